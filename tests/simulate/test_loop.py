"""The closed loop against closed forms, and what each noise policy does."""

import math

import numpy as np
import pytest

from language.texts import read
from simulate.runs import Feedback, Script
from velc.simulate import Calm, Corner, Extremes, Fault, Greedy, Plant, corners, judge, simulate

STILL = Feedback(lambda x: 0.0)
SPRING = """
period 0.1 state x, v input u in [-1, 1] disturbance w in [-1, 1]
der x = v der v = -x + u + w init x, v = 0 always x in [-3, 3] task stay true
"""
NOISY = """
period 0.5 state x, y input u in [-1, 1] disturbance w in [1, 3] parameter k in [4, 6] sensor x within 0.25
der x = w der y = k init x, y = 0 task stay true
"""


def test_a_spring_follows_its_closed_form_between_steps_too():
    run = simulate(read(SPRING), Feedback(lambda x: 0.5), [1, 0], 200, Calm())
    times = 0.1 * (np.arange(200)[:, None] + np.arange(1, 8) / 8)
    assert run.states[:, 0] == pytest.approx(0.5 + 0.5 * np.cos(0.1 * np.arange(201)), abs=1e-8)
    assert run.between[:, :, 0] == pytest.approx(0.5 + 0.5 * np.cos(times), abs=1e-8)


@pytest.mark.parametrize(
    ("rate", "exact"), [("-x^2", lambda t: 1 / (1 + t)), ("-300 * (x - 2)", lambda t: 2 - np.exp(-300 * t))]
)
def test_the_integration_refines_itself(rate, exact):
    model = read(f"period 1 state x input u in [0, 1] der x = {rate} init x = 1 task stay true")
    assert simulate(model, STILL, [1], 5, Calm()).states[:, 0] == pytest.approx(exact(np.arange(6)), abs=1e-8)


def test_updates_read_the_old_state():
    model = read("state x, y input u in [0, 1] next x = y next y = x + y init x, y = 1 task stay true")
    assert simulate(model, STILL, [1, 1], 4, Calm()).states[:, 1].tolist() == [1, 2, 3, 5, 8]


def test_idle_acts_until_the_first_command_arrives():
    model = read("state x input u in [0, 9] idle u = 7 delay 2 next x = u init x = 0 task stay true")
    run = simulate(model, Script([1, 2, 3, 4]), [0], 4, Calm())
    assert run.states[:, 0].tolist() == [0, 7, 7, 1, 2]
    assert run.acting[:, 0].tolist() == [7, 7, 1, 2, 3]


@pytest.mark.parametrize(
    ("ends", "precision", "idle"),
    [
        ("[0.7, 1]", np.float32, float(np.nextafter(np.float32(0.7), np.float32(1)))),
        ("[-1, -0.7]", np.float32, -float(np.nextafter(np.float32(0.7), np.float32(1)))),
        ("[0.1, 1]", np.float64, 0.1),
    ],
)
def test_idle_is_the_nearest_float_in_range(ends, precision, idle):
    model = read(f"state x input u in {ends} next x = u init x = 0 task stay true")
    assert simulate(model, STILL, [0], 0, Calm(), precision).idle.tolist() == [idle]


def test_an_angle_is_handed_over_within_two_turns():
    model = read("angle a input u in [-1, 1] next a = a + u init a = 0 task stay true")
    run = simulate(model, Feedback(lambda x: -1.0), [0], 100, Calm())
    assert run.states[-1, 0] == -100
    assert 3 * math.pi < np.abs(run.measurements).max() <= 4 * math.pi
    assert np.exp(1j * run.measurements) == pytest.approx(np.exp(1j * run.states))


@pytest.mark.parametrize(("noise", "varies"), [(Corner(1), False), (Extremes(1), True)])
def test_noise_is_at_the_ends_of_its_ranges_and_acts_on_the_plant(noise, varies):
    plant = Plant(read(NOISY), pieces=4)
    run = simulate(plant, STILL, [0, 0], 30, noise)
    errors = run.measurements - run.states
    assert np.abs(errors) == pytest.approx(np.tile([0.25, 0], (31, 1)))
    assert set(run.disturbances.ravel()) <= {1, 3} and run.parameters[0] in (4, 6)
    assert np.ptp(run.disturbances, axis=1).any() == (np.ptp(errors[:, 0]) > 0.1) == varies
    assert run.states[-1] == pytest.approx([run.disturbances.sum() / 8, 15 * run.parameters[0]])
    assert (simulate(plant, STILL, [0, 0], 30, noise).states == run.states).all()


def test_greedy_noise_finds_a_resonance_that_constant_noise_misses():
    model = read(SPRING)
    calm = simulate(model, STILL, [0, 0], 200, Calm())
    assert all(judge(model, simulate(model, STILL, [0, 0], 200, Corner(seed))) for seed in range(3))
    assert judge(model, simulate(model, STILL, [0, 0], 200, Greedy(undisturbed=calm))).fault == Fault.ALWAYS


@pytest.mark.parametrize("side", [-1, 1])
def test_greedy_noise_reaches_the_worst_case_on_the_nearer_side(side):
    model = read(
        "state x input u in [-9, 9] disturbance w in [-1, 1] sensor x within 0.5 next x = x + u + w init x = 0"
        f" always x in [{-10 - 7 * side}, {10 - 7 * side}] task stay true"
    )
    run = simulate(model, Feedback(lambda x: -x[0]), [0], 10, Greedy())
    assert run.states[1:, 0] == pytest.approx(1.5 * side)


def test_corners_are_all_given_or_sampled():
    text = "state x, y, z input u in [0, 1] next x = x next y = y next z = z init x, y in [0, 1] and z = 2"
    model = read(text + " task stay true")
    assert [corner.tolist() for corner in corners(model)] == [[0, 0, 2], [0, 1, 2], [1, 0, 2], [1, 1, 2]]
    assert len({tuple(corner) for corner in corners(model, most=3)}) == 3
