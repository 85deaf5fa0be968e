"""The C, the ONNX and velrt each do the step that the plan states."""

import math

import numpy as np
import pytest
from attrs import evolve

from support.drivers import DRIVERS
from support.interpreter import DONE, INVALID, OUTSIDE, RUNNING, Interpreter
from support.made import KINDS, made_bundle, made_controller
from velc.controller import FLOAT_TYPES, TURN_THRESHOLDS, Branch

each_driver = pytest.mark.parametrize("driver", DRIVERS)


def measurements(random, interface):
    """Mostly inside the monitors, with angles some turns away, and now and then anything."""
    angles = np.array([state.is_angle for state in interface.states])
    for _ in range(14):
        x = random.uniform(-0.65, 0.65, len(angles)) + math.tau * angles * random.integers(-3, 4, len(angles))
        if random.random() < 0.06:
            x[random.integers(len(x))] = random.choice([math.nan, math.inf, -math.inf, 3e38, -3e38, 2, 26, 1e-42])
        yield x


@each_driver
@pytest.mark.parametrize("kind", KINDS)
def test_it_agrees_with_a_plain_interpreter(tmp_path, driver, kind):
    controller = made_controller(**KINDS[kind])
    actual, expected = DRIVERS[driver](made_bundle(tmp_path, controller)), Interpreter(controller)
    # ONNX may sum in another order. The others must agree to the bit.
    tolerance = 100 * np.finfo(expected.real).eps * (driver == "onnx")
    random, statuses = np.random.default_rng(2), set()
    for _ in range(150):
        actual.reset()
        expected.reset()
        for x in measurements(random, controller.interface):
            (u, status), (expected_u, expected_status) = actual.step(x), expected.step(x)
            assert status == expected_status
            assert u.dtype == expected.real
            np.testing.assert_allclose(u, expected_u, rtol=0, atol=tolerance)
            statuses.add(status)
    assert statuses == {RUNNING, OUTSIDE, INVALID} | (set() if KINDS[kind].get("endless", True) else {DONE})


def centred(controller, radius):
    """The controller with its first row centred on zero, and the first input following the first state."""
    first = controller.segments[0]
    gain = np.zeros_like(first.gain)
    gain[:, 0, 0] = 0.25
    zeros = {"reference": np.zeros_like(first.reference), "command": np.zeros_like(first.command)}
    first = evolve(first, monitor=np.full_like(first.monitor, radius), gain=gain, **zeros)
    return evolve(controller, segments=(first, *controller.segments[1:]))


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
    controller = evolve(controller, start=(controller.start[0], Branch(None, 0), controller.start[2]))
    actual, expected = DRIVERS[driver](made_bundle(tmp_path, controller)), Interpreter(controller)
    reached = set()
    for x in np.random.default_rng(3).uniform(-0.6, 0.6, (50, 3)):
        actual.reset()
        expected.reset()
        np.testing.assert_allclose(actual.step(x)[0], expected.step(x)[0], atol=1e-5)
        reached.add(expected.segment.stage)
    assert len(reached) == 2


@each_driver
def test_commands_are_clamped(tmp_path, driver):
    actual = DRIVERS[driver](made_bundle(tmp_path, centred(made_controller(), 100)))
    assert [actual.step([x, 0, 0])[0][0] for x in (-50, 2, 50)] == [-1, 0.5, 1.5]


@each_driver
def test_commands_stay_in_range_when_the_sum_overflows(tmp_path, driver):
    controller = centred(made_controller(), 2.0**127)
    controller.segments[0].gain[0] = [[2.0**127, -(2.0**127), 0], [2.0**127, 2.0**127, 0]]
    u, status = DRIVERS[driver](made_bundle(tmp_path, controller)).step([1e30, 1e30, 0])
    assert (u.tolist(), status) == ([-1, 1.5], RUNNING)
