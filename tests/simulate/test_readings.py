"""Hidden states and outputs in the closed loop, and values that overflow or leave their domain."""

import csv
import io
from fractions import Fraction

import numpy as np
import pytest

from language.texts import read
from simulate.runs import Feedback
from velc.replay import replay
from velc.simulate import Calm, Corner, Extremes, Fault, Greedy, Uniform, judge, simulate
from velc.simulate.uncertainty import scalable, scaled, uncertainties
from velc.trial.table import as_csv

STILL = Feedback(lambda x: 0.0)
WHEEL = """\
period 0.1
state v
angle a
state x
input u in [-1, 1]
parameter bias in [0.1, 0.3]
disturbance w in [-0.1, 0.1]
output tacho = 2 * v + bias within 0.05
hidden v
output lamp = sin(a) within 0.01
sensor x within 0.002
der v = u + w - 0.1 * v
der a = v
der x = 0.3 * v
init v in [3, 4] and a, x = 0
task stay true
"""


def errors_of(run):
    v, a, x = run.states.T
    errors = run.measurements - np.column_stack([a, x, 2 * v + run.parameters[0], np.sin(a)])
    errors[:, 0] = np.sin(errors[:, 0] / 2)
    return errors


@pytest.mark.parametrize("noise", [Corner(1), Extremes(1), Greedy(1)], ids=repr)
def test_the_readings_are_the_measured_states_and_then_the_outputs(noise):
    run = simulate(read(WHEEL), STILL, [4, 0, 0], 60, noise)
    assert np.abs(errors_of(run)) == pytest.approx(np.tile([0, 0.002, 0.05, 0.01], (61, 1)), abs=1e-12)
    assert run.states[-1, 1] > 4 * np.pi > run.measurements[:, 0].max()
    assert judge(read(WHEEL), run)


def test_calm_noise_is_none_and_uniform_noise_fills_its_bounds():
    assert errors_of(simulate(read(WHEEL), STILL, [4, 0, 0], 9, Calm())) == pytest.approx(0, abs=1e-12)
    shares = errors_of(simulate(read(WHEEL), STILL, [4, 0, 0], 99, Uniform()))[:, 1:] / [0.002, 0.05, 0.01]
    assert np.abs(shares).max() <= 1 and (np.ptp(shares, axis=0) > 1.7).all()


@pytest.mark.parametrize("gain", [-2, 2])
def test_greedy_noise_misleads_through_an_output_of_either_sign(gain):
    model = read(
        f"state x input u in [-9, 9] disturbance w in [-1, 1] hidden x output y = {gain} * x within 1"
        " next x = x + u + w init x = 0 always x in [-17, 3] task stay true"
    )
    assert simulate(model, Feedback(lambda y: -y[0] / gain), [0], 10, Greedy()).states[1:, 0] == pytest.approx(1.5)


def test_the_monitor_judges_a_hidden_state_by_its_true_value():
    model = read(WHEEL + "always v <= 4.5")
    verdict = judge(model, simulate(model, Feedback(lambda x: 1.0), [4, 0, 0], 30, Calm()))
    assert (verdict.fault, verdict.step) == (Fault.ALWAYS, 8)


def test_the_error_of_an_output_is_scaled_by_its_name():
    model = read(WHEEL)
    assert scalable(model) == ("x", "tacho", "lamp", "w", "bias")
    wider = scaled(model, scalable(model, ["tacho"]), Fraction(3))
    assert [each.statement for each in uncertainties(wider)[2:4]] == [
        "output tacho = ... within 0.15",
        "output lamp = ... within 0.01",
    ]
    assert np.abs(errors_of(simulate(wider, STILL, [4, 0, 0], 0, Corner()))[0, 1:]) == pytest.approx(
        [0.002, 0.15, 0.01]
    )


@pytest.mark.parametrize(("factor", "status"), [(1, "ok"), (4, "failed")])
def test_the_csv_of_a_run_replays(tmp_path, factor, status):
    model = scaled(read(WHEEL), ["tacho"], Fraction(factor))
    table = as_csv(model, simulate(model, Feedback(lambda x: np.cos(x[0])), [4, 0, 0], 60, Extremes()))
    header = next(csv.reader(io.StringIO(table.decode())))
    assert header[2:] == ["v", "a", "x", "u", "w", "bias", "measured_x", "measured_tacho", "measured_lamp", "status"]
    (tmp_path / "wheel.vel").write_text(WHEEL)
    (tmp_path / "run.csv").write_bytes(table)
    assert replay(tmp_path / "wheel.vel", tmp_path / "run.csv", {}).status == status


OVERFLOW = "(1e299 * x - 0.6e299 * y - 0.6e299 * z)"  # Truly -4e307, and infinite in floats.
HIDING = [
    OVERFLOW,
    f"max({OVERFLOW}, 0)",
    f"min({OVERFLOW}, 0)",
    f"clip({OVERFLOW}, -1, 1)",
    f"tanh({OVERFLOW})",
    f"atan({OVERFLOW})",
    f"exp(-{OVERFLOW})",
    f"1 / {OVERFLOW}",
    "max(sqrt(-x), 0)",
    "0 * log(-x)",
]


@pytest.mark.parametrize("expression", HIDING)
@pytest.mark.parametrize(
    "statements",
    [
        "next q = 0 always {} >= -1e299",
        "next q = 0 always q <= 1 or {} >= 0",
        "next q = {}",
        "next q = 0 output r = {} within 1",
    ],
)
def test_no_operation_hides_an_overflow_or_a_domain(expression, statements):
    model = read(
        "state x, y, z, q input u in [-1, 1] next x = u next y = u next z = u init x, y, z = 2e9 and q = 0 "
        f"{statements.format(expression)} task stay true"
    )
    assert judge(model, simulate(model, STILL, [2e9, 2e9, 2e9, 0], 3, Greedy())).fault == Fault.UNDEFINED
