"""The C, the ONNX and velrt each do the step that the plan states."""

import math
import platform
from dataclasses import replace

import numpy as np
import pytest

from support.drivers import DRIVERS, compiled_c
from support.interpreter import DONE, INVALID, OUTSIDE, RUNNING, Interpreter, row_of
from support.made import KINDS, made_bundle, made_controller, readings_for
from velc.controller import FLOAT_TYPES, TURN_THRESHOLDS, Branch, Guard, Label, Reading, Table

each_driver = pytest.mark.parametrize("driver", DRIVERS)


def told(driver):
    return driver.stage, driver.finished, driver.waiting


@each_driver
@pytest.mark.parametrize("kind", KINDS)
def test_it_agrees_with_a_plain_interpreter(tmp_path, driver, kind):
    controller = made_controller(**KINDS[kind])
    actual, expected = DRIVERS[driver](made_bundle(tmp_path, controller)), Interpreter(controller)
    # ONNX may sum in another order. The others must agree to the bit.
    tolerance = 100 * np.finfo(expected.real).eps * (driver == "onnx")
    random, statuses, steps = np.random.default_rng(2), set(), 2 + sum(map(len, controller.segments))
    for _ in range(1500 // steps):
        actual.reset()
        expected.reset()
        for x in readings_for(controller.interface, random, steps):
            (u, status), (expected_u, expected_status) = actual.step(x), expected.step(x)
            assert (status, *told(actual)) == (expected_status, *told(expected))
            assert u.dtype == expected.real
            np.testing.assert_allclose(u, expected_u, rtol=0, atol=tolerance)
            statuses.add(status)
    assert statuses == {RUNNING, OUTSIDE, INVALID} | (set() if KINDS[kind].get("endless", True) else {DONE})
    assert expected.visited == set(range(len(controller.segments)))


def with_first(controller, **changes):
    return replace(controller, segments=(replace(controller.segments[0], **changes), *controller.segments[1:]))


def filled(table, row):
    """A table with the same knots, whose every row is that one."""
    return Table(np.broadcast_to(row, table.values.shape).astype(float), table.knots)


def centred(controller, radius, follows=0):
    """The controller with its first segment centred on zero, and the first input following one entry of y."""
    first = controller.segments[0]
    gain = np.zeros_like(first.gain.values[0])
    gain[0, follows] = 0.25
    rows = {"reference": 0, "monitor": radius, "command": 0, "gain": gain}
    return with_first(controller, **{name: filled(first.tables[name], row) for name, row in rows.items()})


@each_driver
@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_the_monitor_includes_its_edge_and_no_more(tmp_path, driver, precision):
    actual = DRIVERS[driver](made_bundle(tmp_path, centred(made_controller(precision=precision), 1)))
    beyond = 1 + float(np.finfo(FLOAT_TYPES[precision]).eps)
    for x, status in [(1, RUNNING), (-1, RUNNING), (beyond, OUTSIDE), (-beyond, OUTSIDE)]:
        actual.reset()
        assert actual.step([0, 0, x])[1] == status


@each_driver
@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_an_angle_wraps_just_past_each_threshold(tmp_path, driver, precision):
    actual = DRIVERS[driver](made_bundle(tmp_path, centred(made_controller(precision=precision, angles=(0,)), 4)))
    for threshold in np.outer([1, -1], TURN_THRESHOLDS).astype(FLOAT_TYPES[precision]).flat:
        for angle, side in [(threshold, 1), (np.nextafter(threshold, 2 * threshold), -1)]:
            actual.reset()
            assert actual.step([angle, 0, 0])[0][0] == pytest.approx(side * np.sign(angle) * math.pi / 4, abs=1e-5)


@each_driver
def test_past_commands_are_monitored(tmp_path, driver):
    controller = centred(made_controller(history=1), 0.125)  # the second input idles at 0.25
    assert DRIVERS[driver](made_bundle(tmp_path, controller)).step([0, 0, 0])[1] == OUTSIDE


@each_driver
def test_a_start_without_a_guard_takes_what_the_guards_before_it_leave(tmp_path, driver):
    controller = made_controller(guarded=True)
    controller = replace(controller, start=(controller.start[0], Branch(None, 0), controller.start[2]))
    actual, expected = DRIVERS[driver](made_bundle(tmp_path, controller)), Interpreter(controller)
    for x in np.random.default_rng(3).uniform(-0.6, 0.6, (50, 3)):
        actual.reset()
        expected.reset()
        np.testing.assert_allclose(actual.step(x)[0], expected.step(x)[0], atol=1e-5)
    assert expected.visited == {0, 2}


@each_driver
def test_commands_are_clamped(tmp_path, driver):
    actual = DRIVERS[driver](made_bundle(tmp_path, centred(made_controller(), 100)))
    assert [actual.step([x, 0, 0])[0][0] for x in (-50, 2, 50)] == [-1, 0.5, 1.5]


@each_driver
def test_commands_stay_in_range_when_the_sum_overflows(tmp_path, driver):
    controller = centred(made_controller(), 2.0**127)
    controller.segments[0].gain.values[0] = [[2.0**127, -(2.0**127), 0], [2.0**127, 2.0**127, 0]]
    u, status = DRIVERS[driver](made_bundle(tmp_path, controller)).step([1e30, 1e30, 0])
    assert (u.tolist(), status) == ([-1, 1.5], RUNNING)


def fused(compiler):
    def load(bundle):
        return compiled_c(bundle, compiler, ["-O2", "-ffp-contract=fast", *["-march=native"] * is_x86])

    is_x86 = platform.machine() == "x86_64"  # Elsewhere a fused multiply-add needs no flag.
    return load


WITH_FUSED = DRIVERS | {"gcc fused": fused("gcc"), "clang fused": fused("clang")}


@pytest.mark.parametrize("driver", WITH_FUSED)
@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_rows_between_knots_are_exact_however_they_are_computed(tmp_path, driver, precision):
    """Each table in turn is all that counts, in sums whose other terms are zero. So no order or fusing may show."""
    whole = made_controller(precision=precision, knots=True, rows=40, states=("x",), inputs=("u",))
    tables, real = whole.segments[0].tables, FLOAT_TYPES[precision]
    rows = {name: [row_of(table, row).item() for row in range(40)] for name, table in tables.items()}
    assert all(len(table.knots) < 15 for table in tables.values())

    def steps(name, *runs):
        controller = with_first(centred(whole, 4), **{name: tables[name]})
        actual = WITH_FUSED[driver](made_bundle(tmp_path / name, controller))
        for run in runs:
            actual.reset()
            yield [(u.item(), status) for u, status in (actual.step([x]) for x in run)]

    assert next(steps("command", [0] * 40)) == [(entry, RUNNING) for entry in rows["command"]]
    assert next(steps("gain", [1] * 40)) == [(entry, RUNNING) for entry in rows["gain"]]
    assert next(steps("reference", [0] * 40)) == [(-entry / 4, RUNNING) for entry in rows["reference"]]
    edges = rows["monitor"]
    beyond = ([*edges[:row], np.nextafter(real(edges[row]), real(9))] for row in range(40))
    for row, run in enumerate(steps("monitor", *beyond)):
        assert [status for _, status in run] == [RUNNING] * row + [OUTSIDE]


@each_driver
def test_a_signal_is_true_above_a_half_and_invalid_if_it_is_not_finite(tmp_path, driver):
    controller = centred(made_controller(states=("x",), extras=(Reading("signal", "go"),)), 1, follows=1)
    actual, above = DRIVERS[driver](made_bundle(tmp_path, controller)), np.nextafter(np.float32(0.5), 1)
    for signal, u in [(-3e38, 0), (0, 0), (0.5, 0), (above, 0.25), (1, 0.25), (3e38, 0.25)]:
        actual.reset()
        command, status = actual.step([0, signal])
        assert (command[0], status) == (u, RUNNING)
    for signal in (math.nan, math.inf, -math.inf):
        actual.reset()
        assert actual.step([0, signal])[1] == INVALID


@each_driver
def test_the_controllers_state_starts_at_zero_is_not_clamped_and_is_monitored(tmp_path, driver):
    controller = centred(made_controller(states=("x",), inputs=("u",), memory=1, rows=9), 5)
    integrator = filled(controller.segments[0].gain, [[0, 0.25], [1, 1]])
    actual = DRIVERS[driver](made_bundle(tmp_path, with_first(controller, gain=integrator)))
    for _ in range(2):
        steps = [(u.item(), status) for u, status in (actual.step([2]) for _ in range(4))]
        assert steps == [(0, RUNNING), (0.5, RUNNING), (1, RUNNING), (0, OUTSIDE)]
        actual.reset()


@each_driver
def test_a_dwell_waits_for_its_signal_and_stops_where_no_guard_passes(tmp_path, driver):
    controller = centred(made_controller(states=("x",), extras=(Reading("signal", "go"),), rows=1, endless=False), 2)
    dwell, _, end = controller.segments
    go = Guard(np.array([0.0, 1.0]), np.array([0.5, 0.5]))
    stay = Guard(np.zeros(2), go.radius)
    waiting = replace(dwell, label=Label(4, ends=False, waits=True), successors=(Branch(go, 1), Branch(stay, 0)))
    leaving = replace(dwell, label=Label(5, ends=True), successors=(Branch(None, 2),))
    end = replace(end, monitor=filled(end.monitor, 2))
    actual = DRIVERS[driver](made_bundle(tmp_path, replace(controller, segments=(waiting, leaving, end))))
    steps = [(actual.step([0, signal])[1], *told(actual)) for signal in (1, 0, 0, 1, 0, 0)]
    assert steps == [(RUNNING, 4, 0, True)] * 3 + [(RUNNING, 5, 0, False)] + [(DONE, 5, 1, False)] * 2
    actual.reset()
    assert [(actual.step([x, 0])[1], actual.waiting) for x in (0, 1)] == [(RUNNING, True), (OUTSIDE, False)]
