"""Controllers with an observer and integral action, proved over cells of the parameters."""

import re

import numpy as np
import pytest

import velc
from closed_loop.loops import Loop, document_of, task_file
from support.drivers import DRIVERS

TASKS = [
    "sensing/servo_load",
    "sensing/cartpole_encoders",
    "sensing/reactor_temperature",
    "field/dead_time",
    "field/own_integrator",
    "field/comfort_schedule",
    "field/clamp_corner",
]

# With this delay, no proportional gain leaves an offset small enough.
LOADED = """\
period 0.1
state x
input u in [-2, 2]
parameter load in [-0.5, 0.5]
sensor x within 0.01
delay 2
der x = -x + u + load
init x = 0
task stay (x in [0.96, 1.04])
"""
BLIND = """\
period 0.05
state x, v
input u in [-1, 1]
disturbance w in [-0.01, 0.01]
der x = v
der v = u + w
{sensors}
init x in [-0.05, 0.05] and v = 0
task stay (x in [0.9, 1.1]) within {seconds} s
"""


def build(folder, text):
    (folder / "task.vel").write_text(text, encoding="utf-8")
    return velc.build(folder / "task.vel", folder / "bundle")


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("task", TASKS)
def test_the_task_is_done_under_extreme_noise(built, task, driver):
    bundle = built(task_file(task))
    assert velc.check(bundle, against=task_file(task))
    loop = Loop.of(task, bundle)
    for run in loop.hard_runs(DRIVERS[driver](bundle), seed=list(DRIVERS).index(driver)):
        verdict = loop.judge(run)
        assert verdict, f"from {run.states[0]} with parameters {run.parameters}: {verdict}"


@pytest.mark.parametrize("load", [-0.5, 0.5])
def test_a_constant_load_leaves_no_offset_although_every_state_is_measured(built, tmp_path_factory, load):
    task = tmp_path_factory.getbasetemp() / "loaded.vel"
    task.write_text(LOADED, encoding="utf-8")
    controller, x, sent = DRIVERS["velrt"](built(task)), 0.0, [0.0, 0.0]
    for _ in range(600):
        sent.append(controller.step([x])[0][0])
        x += (1 - np.exp(-0.1)) * (sent[-3] + load - x)
    assert x == pytest.approx(1, abs=0.02)


def test_a_plant_that_needs_no_memory_gets_none(built):
    assert document_of(built(task_file("field/slow_mode"))).certificate.controller.interface.memory == 0


def test_a_speed_is_estimated_from_an_output(tmp_path):
    result = build(tmp_path, BLIND.format(sensors="hidden x, v\noutput volts = 2 * x + 1 within 0.004", seconds=10))
    assert result, result.message


def test_a_state_that_no_reading_shows_is_named(tmp_path):
    result = build(tmp_path, BLIND.format(sensors="hidden x\nsensor v within 0.01", seconds=3))
    assert not result and "no reading depends on `x`" in result.message


def test_a_sensor_that_is_too_coarse_is_refused_with_the_clause_and_the_room(tmp_path):
    result = build(tmp_path, BLIND.format(sensors="hidden v\nsensor x within 0.2", seconds=3))
    assert not result and "`stay (x in [0.9, 1.1]) within 3 s`" in result.message
    strays, room = re.search(r"`x` may stray by an estimated (\S+), and has room for (\S+)", result.message).groups()
    assert float(strays) >= 0.2 and 0.05 < float(room) <= 0.1


def test_a_deadline_that_no_motion_meets_is_not_blamed_on_the_sensors(tmp_path):
    result = build(tmp_path, BLIND.format(sensors="hidden v\noutput volts = 2 * x within 0.001", seconds=0.5))
    assert not result and "`u`" in result.message and "is at its limit" in result.message
