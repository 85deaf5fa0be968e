"""Logs of plants whose true uncertainty is known, held against task files that state it rightly or wrongly."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from support.programs import velc
from support.tasks import write_task
from velc.language import read_task
from velc.replay import replay
from velc.simulate import Extremes, corners, simulate
from velc.simulate.uncertainty import scaled

DRIFT = "state x input u in [-1, 1] disturbance w in [-0.01, 0.01] next x = x + u + w init x = 0 task achieve (x > 1)"
ROTOR = """\
period 0.1 delay 1
angle θ state ω input u in [0, 4]
parameter mass in [0.98, 1.02]
disturbance knock in [-0.02, 0.02]
sensor θ within 0.001
sensor ω within 0.002
der θ = ω
der ω = (u + knock - 0.5 * ω) / mass - sin(θ)
init θ, ω = 0
task achieve (ω >= 1)
"""


class Wobble:
    def reset(self):
        self.time = 0

    def step(self, _):
        self.time += 1
        return [2.5 + 1.5 * math.sin(self.time)], 0


def replayed(tmp_path, task, log):
    (tmp_path / "log.csv").write_text(log, encoding="utf-8")
    return replay(write_task(tmp_path, task), tmp_path / "log.csv", {})


def rotor_log(tmp_path, *names, factor=1):
    """The angle is logged within one turn, and makes several."""
    model = read_task(write_task(tmp_path, ROTOR)).model
    run = simulate(scaled(model, names, Fraction(factor)), Wobble(), corners(model)[0], 80, Extremes(3))
    assert run.states[-1, 0] > 2 * math.tau
    rows = np.column_stack([run.measurements[:, 0] % math.tau, run.measurements[:, 1], run.commands])
    return "θ,ω,u\n" + "\n".join(",".join(f"{value:.6f}" for value in row) for row in rows)


def test_extreme_noise_within_the_bounds_is_explained(tmp_path):
    result = replayed(tmp_path, ROTOR, rotor_log(tmp_path))
    assert (result.status, result.steps, result.unexplained, result.remedies) == ("ok", 79, (), ())


@pytest.mark.parametrize(("name", "factor", "true_radius"), [("mass", 5, 0.1), ("knock", 10, 0.2), ("ω", 4, 0.008)])
def test_the_true_cause_is_among_the_remedies_and_each_remedy_explains_the_log(tmp_path, name, factor, true_radius):
    log = rotor_log(tmp_path, name, factor=factor)
    result = replayed(tmp_path, ROTOR, log)
    assert result.status == "failed"
    (change,) = (change for remedy in result.remedies for change in remedy if change.name == name)
    middle = 1 if name == "mass" else 0
    assert 0.5 * true_radius <= max(middle - change.low, change.high - middle) <= 1.05 * true_radius
    for remedy in result.remedies:
        task = ROTOR
        for change in remedy:
            task = task.replace(change.stated, change.statement)
        assert replayed(tmp_path, task, log).status == "ok"


def test_one_push_is_located_and_measured(tmp_path):
    result = replayed(tmp_path, DRIFT, "x,u\n0,0.5\n0.51,0.5\n1.06,0\n1.05,0\n")
    (stretch,) = result.unexplained
    assert (stretch.state, stretch.first_line, stretch.last_line) == ("x", 3, 4)
    assert stretch.excess == pytest.approx(0.04, rel=0.01)
    (push,), (sensor,) = result.remedies
    assert (push.low, push.high, sensor.high) == pytest.approx((-0.01, 0.05, 0.02), rel=0.06)


def test_a_slow_drift_that_each_step_could_hide_in_the_sensor_is_found(tmp_path):
    log = "x,u\n" + "\n".join(f"{0.02 * step:.2f},0" for step in range(40))
    assert replayed(tmp_path, DRIFT + " sensor x within 0.1", log).status == "failed"
    assert replayed(tmp_path, DRIFT + " sensor x within 0.2", log).status == "ok"


def test_a_parameter_may_not_change_during_a_log(tmp_path):
    log = "x,u\n0,0\n0.01,0\n0,0\n"
    assert replayed(tmp_path, DRIFT, log).status == "ok"
    assert replayed(tmp_path, DRIFT.replace("disturbance", "parameter"), log).status == "failed"


def test_a_plant_with_no_uncertainty_explains_only_its_own_run(tmp_path):
    task = DRIFT.replace("disturbance w in [-0.01, 0.01]", "const w = 0")
    assert replayed(tmp_path, task, "x,u\n0,0.1\n0.1,0.2\n0.3,0\n").status == "ok"
    assert replayed(tmp_path, task, "x,u\n0,0.1\n0.1,0.2\n0.301,0\n").remedies[0][0].name == "x"


def test_a_state_outside_the_plants_domain_is_named(tmp_path):
    result = replayed(tmp_path, DRIFT.replace("x + u", "sqrt(x) + u"), "x,u\n1,0\n1,-1\n0,-1\n-1,0\n0,0\n")
    assert [(each.first_line, each.excess) for each in result.unexplained] == [(5, None)]


@pytest.mark.parametrize(
    ("log", "code", "words"),
    [
        ("x,u\n0,1\n1,0\n", 0, "no proof that the robot"),
        ("step,x,u\n0,0,1\n1,1,0\n5,3,0\n", 1, "left out 3 steps\n  lines 3 to 4: the time jumps by 4 steps"),
        ("x,u\n0,1\n1.5,0\n", 1, "lines 2 to 3: `x` ends a step up to 0.49 too high"),
        ("x,u\n0,2\n2,0\n", 1, "`u` leaves its range, first on line 2"),
        ("x,v\n0,1\n1,0\n", 2, "no column `u` (log.csv:1:1)"),
    ],
)
def test_the_command(tmp_path, log, code, words):
    (tmp_path / "log.csv").write_text(log)
    done = velc("replay", write_task(tmp_path, DRIFT), "log.csv", cwd=tmp_path)
    assert done.returncode == code and words in done.stdout + done.stderr


def test_the_command_answers_in_json(tmp_path):
    (tmp_path / "log.csv").write_text("east,u\n0,1\n1.5,0\n")
    done = velc("replay", write_task(tmp_path, DRIFT), "log.csv", "--column", "x=east", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["remedies"][0][0]["statement"] == "disturbance w in [-0.01, 0.51]"


def test_one_small_command_does_not_make_the_round_ones_vague(tmp_path):
    assert replayed(tmp_path, DRIFT, "x,u\n0,0.00001\n0,1\n1,0\n").status == "ok"
    assert replayed(tmp_path, DRIFT, "x,u\n0,0.00001\n0,1\n1.4,0\n").status == "failed"


def test_four_decimals_are_not_forgiven_in_a_command_that_needs_more(tmp_path):
    task = DRIFT.replace("[-1, 1]", "[-0.0001, 0.0001]").replace("x + u", "x + 10000 * u")
    assert replayed(tmp_path, task, "x,u\n0,0.0001\n1,0\n").status == "ok"
    assert replayed(tmp_path, task, "x,u\n0,0.0001\n1.4,0\n").status == "failed"
