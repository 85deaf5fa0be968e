"""Whatever flags the C is given, either it does not compile, or it keeps the header's promises."""

import math
import platform
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from support.interpreter import INVALID, RUNNING, Interpreter, row_of
from support.made import KINDS, made_bundle, made_controller, readings_for
from support.programs import attempt, need, run
from velc.controller import FLOAT_TYPES, Table
from velc.proof.floats import Floats

LOOSE = "-ffast-math -fno-finite-math-only"
STOPPED = [
    "gcc -O2 -funsafe-math-optimizations",
    "gcc-11 -O2 -ffast-math",
    "gcc-11 -Ofast",
    "clang -O2 -fno-honor-nans -fno-honor-infinities",
    "clang -O2 -ffp-model=fast",
]
COMPILED = [
    "clang -Os -fno-honor-nans",
    "clang -O3 -fno-honor-infinities",
    f"clang -O2 {LOOSE}",
    "clang -O3 -funsafe-math-optimizations -fno-honor-nans",
    "gcc-11 -O2 -funsafe-math-optimizations",
    f"gcc-11 -O3 {LOOSE} -funroll-loops",
    "gcc -O3 -freciprocal-math -fno-signed-zeros -fno-trapping-math",
]
if platform.machine() == "x86_64":  # Vectors, fused multiply-add, and division by an estimate of the reciprocal.
    COMPILED.append("clang -O3 -funsafe-math-optimizations -fno-honor-infinities -march=native -mrecip=all")
    COMPILED.append(f"gcc-11 -O3 {LOOSE} -march=native -mrecip")

# It is compiled with no flags, and a program of its own, since some flags set the whole process's floating-point mode.
CALLER = """
#include <stdio.h>
#include "made.h"

int main(void)
{
    FILE *in = fopen("in", "rb"), *out = fopen("out", "wb");
    made_real is_first_and_x[1 + MADE_READINGS], status_and_u[1 + MADE_INPUTS];
    made_t c;
    while (fread(is_first_and_x, sizeof is_first_and_x, 1, in)) {
        if (is_first_and_x[0]) made_init(&c);
        status_and_u[0] = made_step(&c, is_first_and_x + 1, status_and_u + 1);
        fwrite(status_and_u, sizeof status_and_u, 1, out);
    }
    return fclose(out);
}
"""


def stepped(folder, controller, command, runs):
    """The status and the commands at each step of those runs, end to end."""
    need(command.split()[0])
    real = FLOAT_TYPES[controller.interface.precision]
    (made_bundle(folder, controller) / "caller.c").write_text(CALLER)
    run(*command.split(), "-c", "made.c", cwd=folder)
    run("gcc", "caller.c", "made.o", "-o", "caller", cwd=folder)
    np.array([(step == 0, *x) for each in runs for step, x in enumerate(each)], real).tofile(folder / "in")
    run(folder / "caller", cwd=folder)
    answers = np.fromfile(folder / "out", real).reshape(-1, 1 + len(controller.interface.inputs))
    return answers[:, 0], answers[:, 1:]


@pytest.mark.parametrize("command", STOPPED)
def test_flags_that_the_code_can_see_stop_the_build(tmp_path, command):
    done = attempt(*command.split(), "-fsyntax-only", made_bundle(tmp_path, made_controller()) / "made.c")
    assert done.returncode != 0 and "the proof does not cover" in done.stderr


@pytest.mark.parametrize("command", COMPILED)
@pytest.mark.parametrize("kind", ["full", "knotted", "everything_double"])
def test_a_reading_that_is_not_finite_is_invalid_and_commands_stay_in_range(tmp_path, command, kind):
    controller, random = made_controller(**KINDS[kind]), np.random.default_rng(0)
    runs = [list(readings_for(controller.interface, random, 20)) for _ in range(20)]
    calm = np.zeros(len(controller.interface.readings))
    for odd in (math.nan, -math.nan, math.inf, -math.inf):
        for wrong in np.where(np.eye(len(calm), dtype=bool), odd, 0):
            runs += [[*[calm] * before, wrong, calm] for before in (0, 3)]
    interpreter, expected = Interpreter(controller), []
    for each in runs:
        interpreter.reset()
        expected += [interpreter.step(x) for x in each]
    statuses, commands = stepped(tmp_path, controller, command, runs)
    assert statuses.tolist() == [status for _, status in expected]
    assert (statuses == INVALID).sum() >= 8 * len(calm) and (statuses == RUNNING).sum() > 100
    assert ((commands >= -1) & (commands <= 1.5)).all()
    np.testing.assert_allclose(commands, [u for u, _ in expected], rtol=0, atol=1e-5)


@pytest.mark.parametrize("command", COMPILED)
def test_commands_stay_in_range_when_the_sum_overflows(tmp_path, command):
    controller = made_controller()
    first, huge = controller.segments[0], 2.0**127
    first.monitor.values[0], first.gain.values[0] = huge, [[huge, -huge, 0], [huge, huge, 0]]
    statuses, commands = stepped(tmp_path, controller, command, [[[1e30, 1e30, 0]], [[-1e30, -1e30, 0]]])
    assert (statuses == RUNNING).all() and ((commands >= -1) & (commands <= 1.5)).all()


def delicate(knots):
    """A controller whose sums any regrouping would spoil.

    Its reference is far from zero. Between knots, its commands and gains pass from large to large through zero.
    """
    controller = made_controller(rows=17, states=tuple("abcdefgh"))
    first, random = controller.segments[0], np.random.default_rng(1)

    def crossing(table, size):
        ends = np.round(random.uniform(0.5, 1, table.values.shape[1:]) * 2**15) * size / 2**15
        return Table(np.array([ends, -ends, ends]), (0, 8, 16))

    reference = Table(4096 + np.abs(crossing(first.reference, 2**11).values) * [[1], [0.5], [1]], (0, 8, 16))
    tables = {"reference": reference, "command": crossing(first.command, 2**-4), "gain": crossing(first.gain, 2**-3)}
    tables = tables if knots else {name: Table(table.rows) for name, table in tables.items()}
    return replace(controller, segments=(replace(first, **tables), *controller.segments[1:]))


@pytest.mark.parametrize("command", COMPILED)
@pytest.mark.parametrize("knots", [False, True])
def test_the_error_of_a_command_is_within_what_the_proof_allows(tmp_path, command, knots):
    controller, random = delicate(knots), np.random.default_rng(2)
    tables = controller.segments[0].tables
    reference, offset, gain = (
        np.array([row_of(tables[name], row) for row in range(17)] * 10) for name in ("reference", "command", "gain")
    )
    x = (reference + random.uniform(-0.9, 0.9, reference.shape)).astype(np.float32)
    statuses, commands = stepped(tmp_path, controller, command, x.reshape(10, 17, -1))
    d, rational = x - reference, np.frompyfunc(Fraction, 1, 1)
    exact = rational(offset) + (rational(gain) * rational(d)[:, None]).sum(-1)
    allowed = Floats.of("single").command_error(offset, gain, np.abs(d))
    assert (statuses == RUNNING).all() and (allowed == 0).any()
    assert (np.abs(rational(commands.astype(float)) - exact) <= allowed).all()
