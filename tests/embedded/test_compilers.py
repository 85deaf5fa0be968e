"""The emitted C under strict compilers, sanitisers and a linker."""

from dataclasses import replace

import numpy as np
import pytest

from support.drivers import compiled_c
from support.made import KINDS, made_bundle, made_controller
from support.programs import STRICT, attempt, run
from velc.controller import FLOAT_TYPES, Table

CORTEX_M4F = ["-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"]
COMPILERS = {
    "gcc": ["gcc", "-std=c99"],
    "clang": ["clang", "-std=c99"],
    "g++": ["g++", "-xc++", "-std=c++11"],
    "clang++": ["clang++", "-xc++", "-std=c++11"],
    "arm-gcc": ["arm-none-eabi-gcc", "-std=c99", *CORTEX_M4F],
    "arm-clang": ["clang", "-std=c99", "--target=arm-none-eabi", *CORTEX_M4F],
}
WIDE = {"states": tuple(f"x{i}" for i in range(40)), "inputs": tuple(f"u{i}" for i in range(30)), "history": 4}


def bundle_of(folder, kind, name="made"):
    return made_bundle(folder, made_controller(**(WIDE | {"delay": 4} if kind == "wide" else KINDS[kind])), name)


@pytest.mark.parametrize("compiler", COMPILERS)
@pytest.mark.parametrize("kind", [*KINDS, "wide"])
def test_it_is_clean_and_needs_and_writes_nothing_outside_itself(tmp_path, compiler, kind):
    bundle_of(tmp_path, kind)
    # The Cortex-M4F has no double-precision unit, so the compiler's own library stands in.
    soft = compiler.startswith("arm") and KINDS.get(kind, {}).get("precision") == "double"
    for level in ("-O0", "-Os", "-O3"):
        flags = [*STRICT, "-Wshadow", "-Wundef", "-fno-stack-protector", level]
        run(*COMPILERS[compiler], *flags, "-c", "made.c", cwd=tmp_path)
        symbols = [line.split()[-2:] for line in run("nm", tmp_path / "made.o").splitlines()]
        shared = {name for sort, name in symbols if sort not in "rt"}
        helpers = {name for name in shared if soft and name.startswith(("__aeabi_d", "__aeabi_i2d"))}
        assert shared - helpers == {"made_init", "made_step", "made_stage", "made_finished", "made_waiting"}


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["gcc", "-ffast-math"], "-ffast-math"),
        (["gcc", "-Ofast"], "-ffast-math"),
        (["gcc", "-funsafe-math-optimizations"], "-ffast-math or its parts"),
        (["gcc", "-ffinite-math-only"], "-ffinite-math-only"),
        (["clang", "-ffast-math"], "-ffast-math"),
        (["clang", "-ffinite-math-only"], "-ffinite-math-only"),
        (["clang", "--target=i386-none-elf", "-mno-sse"], "excess precision"),
        (["clang", "--target=avr"], "IEEE 754 double"),
        (["gcc", "-fsingle-precision-constant"], "constants_are_double"),
    ],
)
def test_arithmetic_that_the_proof_does_not_cover_stops_the_build(tmp_path, command, reason):
    done = attempt(*command, "-fsyntax-only", bundle_of(tmp_path, "full_double") / "made.c")
    assert done.returncode != 0
    assert any("error" in line and reason in line for line in done.stderr.splitlines())


STRESS = """
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "made.h"

int main(void)
{
    const made_real odd[] = {NAN, INFINITY, -INFINITY, 3e38f, -3e38f, 1e-42f, 20};
    made_t *c = malloc(sizeof *c);
    made_real *x = malloc(MADE_READINGS * sizeof *x), *u = malloc(MADE_INPUTS * sizeof *u);
    long running = 0;
    for (int step = 0; step < 40000; ++step) {
        if (step % 20 == 0) made_init(c);
        if (step % 101 == 0) c->row = rand() % 60 - 20;
        if (step % 103 == 0) c->segment = rand() % 12 - 6;
        if (step % 37 == 0) ((unsigned char *)c)[(size_t)rand() % sizeof *c] = (unsigned char)rand();
        for (int i = 0; i < MADE_READINGS; ++i) x[i] = (made_real)(rand() % 1000 - 500) / 1000;
        if (rand() % 20 == 0) x[rand() % MADE_READINGS] = odd[rand() % 7];
        running += made_step(c, x, u) == MADE_RUNNING;
        if (made_waiting(c) > 1) return 1;
        for (int i = 0; i < MADE_INPUTS; ++i) if (!(u[i] >= -1 && u[i] <= 1.5f)) return 1;
    }
    free(c), free(x), free(u);
    printf("%ld", running);
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("kind", ["plain", "full", "full_double", "observer", "everything", "everything_double"])
def test_the_sanitisers_find_nothing(tmp_path, compiler, kind):
    (bundle_of(tmp_path, kind) / "main.c").write_text(STRESS)
    sanitise = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    run(compiler, *sanitise, "-O1", "made.c", "main.c", "-o", "main", cwd=tmp_path)
    assert int(run(tmp_path / "main")) > 1000


SIDE_BY_SIDE = """
#include <stdio.h>
#include "one.h"
#include "two.h"

int main(void)
{
    one_t early, late;
    two_t other;
    one_init(&early), one_init(&late), two_init(&other);
    for (int step = 0; step < 5; ++step) {
        one_real x[ONE_STATES] = {0.125f, 0, 0}, y[ONE_STATES] = {0, 0.25f, 0}, u[ONE_INPUTS], v[ONE_INPUTS] = {0};
        two_real z[TWO_STATES] = {0, 0, 0.25}, w[TWO_INPUTS];
        one_step(&early, x, u);
        if (step >= 2) one_step(&late, y, v);
        two_step(&other, z, w);
        printf("%.17g %.17g %.17g\\n", (double)u[1], (double)v[1], w[1]);
    }
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_two_controllers_and_two_instances_run_in_one_program(tmp_path, compiler):
    one, two = bundle_of(tmp_path / "one", "full", "one"), bundle_of(tmp_path / "two", "slewed", "two")
    (tmp_path / "main.c").write_text(SIDE_BY_SIDE)
    run("gcc", "-std=c99", "-c", one / "one.c", two / "two.c", cwd=tmp_path)
    run(compiler, "-I", one, "-I", two, "main.c", "one.o", "two.o", "-o", "main", cwd=tmp_path)

    def alone(bundle, x, steps):
        driver = compiled_c(bundle)
        outcomes = [driver.step(x) for _ in range(steps)]
        assert not any(status for _, status in outcomes)
        return [float(u[1]) for u, _ in outcomes]

    expected = [alone(one, [0.125, 0, 0], 5), [0, 0, *alone(one, [0, 0.25, 0], 3)], alone(two, [0, 0, 0.25], 5)]
    assert np.loadtxt(run(tmp_path / "main").splitlines()).T.tolist() == expected


@pytest.mark.parametrize("offset", [0, 1])
def test_the_measurement_and_the_command_may_overlap(tmp_path, offset):
    bundle = bundle_of(tmp_path, "full")
    apart, together = compiled_c(bundle), compiled_c(bundle, flags=["-O3", "-ffp-contract=off"])
    for x in [[0.1, 0.2, -0.1]] * 8 + [[3, 3, 3]]:
        shared = np.array(x, np.float32)
        status = together.step_function(together.memory, shared.ctypes.data, shared[offset:].ctypes.data)
        u, expected_status = apart.step(x)
        assert (shared[offset : offset + 2].tolist(), status) == (u.tolist(), expected_status)


DUMP = """
#include <stdio.h>
#include "made.c"

int main(void)
{
    FILE *file = fopen("gains", "wb");
    fwrite(made_gain, sizeof made_gain, 1, file);
    return fclose(file);
}
"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_constants_read_back_bit_for_bit(tmp_path, compiler, precision):
    controller, real = made_controller(precision=precision, rows=300), FLOAT_TYPES[precision]
    first, limits = controller.segments[0], np.finfo(real)
    gain = np.frombuffer(np.random.default_rng(0).bytes(first.gain.values.size * limits.bits // 8), real).copy()
    gain[~np.isfinite(gain) | (np.abs(gain) < limits.smallest_normal)] = 1
    gain[:8] = [-0.0, limits.max, limits.min, limits.smallest_normal, 1e9, 2.0**24, 1e17, 0.1]
    first = replace(first, gain=Table(gain.astype(float).reshape(first.gain.values.shape)))
    made_bundle(tmp_path, replace(controller, segments=(first, *controller.segments[1:])))
    (tmp_path / "main.c").write_text(DUMP)
    run(compiler, "-std=c99", *STRICT, "main.c", "-o", "main", cwd=tmp_path)
    run(tmp_path / "main", cwd=tmp_path)
    assert (tmp_path / "gains").read_bytes().startswith(gain.tobytes())
