"""The gains and the model of the tube, against closed forms and differences."""

import numpy as np
import pytest
from scipy.linalg import solve_discrete_are

from velc.synthesis.feedback.refine import Cost, refined
from velc.synthesis.feedback.riccati import riccati_gains
from velc.synthesis.feedback.spread import Radii, Slope, Spread

STEPS, SEEN, INPUTS, SIGNALS = 7, 3, 2, 4


def random_spread(random, loop):
    pushes = random.normal(size=(STEPS, SEEN, SEEN))
    return Spread(
        motion=0.4 * random.normal(size=(STEPS, SEEN, SEEN + INPUTS)),
        slopes=random.normal(size=(STEPS, SIGNALS, SEEN + INPUTS)),
        mix=np.eye(SIGNALS) + random.uniform(0, 0.2, (SIGNALS, SIGNALS)),
        start=random.uniform(size=SEEN),
        pushes=0.01 * pushes @ pushes.mT,
        sensors=random.uniform(0, 0.01, SEEN),
        least=np.full(SIGNALS, 1e-6),
        factor=random.uniform(1, 3, (STEPS, 2, SIGNALS)),
        fit=random.uniform(0.5, 2, (STEPS, 2, SIGNALS)),
        loop=loop,
        laps=1 if loop is None else 4,
    )


def random_cost(random):
    return Cost(random.uniform(size=(STEPS, 2, SIGNALS)), random.uniform(1, 3, (STEPS, 2, SIGNALS)))


@pytest.mark.parametrize("cycle", [1, 2, 5])
def test_a_constant_loop_gets_the_gain_of_the_algebraic_riccati_equation(cycle):
    random = np.random.default_rng(cycle)
    motion, root = random.normal(size=(SEEN, SEEN + INPUTS)), random.normal(size=(SEEN + INPUTS,) * 2)
    costs = root @ root.T + np.eye(SEEN + INPUTS)
    a, b, cross, effort = motion[:, :SEEN], motion[:, SEEN:], costs[:SEEN, SEEN:], costs[SEEN:, SEEN:]
    to_go = solve_discrete_are(a, b, costs[:SEEN, :SEEN], effort, s=cross)
    expected = -np.linalg.solve(effort + b.T @ to_go @ b, b.T @ to_go @ a + cross.T)
    gains = riccati_gains(np.tile(motion, (2 + cycle, 1, 1)), np.tile(costs, (2 + cycle, 1, 1)), loop=2)
    assert gains == pytest.approx(np.tile(expected, (2 + cycle, 1, 1)), rel=1e-6)


@pytest.mark.parametrize("loop", [None, 2, STEPS - 1])
def test_the_moments_obey_their_recurrence(loop):
    random = np.random.default_rng(1)
    spread = random_spread(random, loop)
    radii = Radii(spread, np.zeros((STEPS, INPUTS, SEEN)))
    once, each_step = np.diag(spread.start**2), np.zeros((SEEN, SEEN))
    for step in spread.order[:-1]:
        a = spread.motion[step, :, :SEEN]
        once, each_step = a @ once @ a.T, a @ each_step @ a.T + spread.pushes[step]
    assert radii.moments[:, -1] == pytest.approx(np.stack([once, each_step]))


@pytest.mark.parametrize("loop", [None, 2, STEPS - 1])
def test_the_gradient_matches_differences(loop):
    random = np.random.default_rng(2)
    spread, cost = random_spread(random, loop), random_cost(random)
    gain, direction = 0.2 * random.normal(size=(2, STEPS, INPUTS, SEEN))
    radii = Radii(spread, gain)
    ahead, behind = (cost.at(Radii(spread, gain + step * direction).values)[0] for step in (1e-6, -1e-6))
    slope = np.vdot(Slope(radii, cost.at(radii.values)[1]).gradient, direction)
    assert slope == pytest.approx((ahead - behind) / 2e-6, rel=1e-4)


@pytest.mark.parametrize("loop", [None, 2])
def test_refining_lowers_the_cost_and_keeps_the_loop_closing(loop):
    random = np.random.default_rng(3)
    radii, cost = Radii(random_spread(random, loop), np.zeros((STEPS, INPUTS, SEEN))), random_cost(random)
    better = refined(radii, cost, slowest=0.5)
    assert cost.at(better.values)[0] < 0.8 * cost.at(radii.values)[0]
    assert better.decay() <= max(0.5, radii.decay())
