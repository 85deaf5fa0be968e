"""The gains: plain ones to begin with, and two ways to better them, of which the true tube is the judge."""

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.feedback.envelope import Widths
from velc.synthesis.feedback.fitting import unscaled
from velc.synthesis.feedback.measure import Measure, measure
from velc.synthesis.feedback.prices import allowance_of
from velc.synthesis.feedback.refine import Cost, refined
from velc.synthesis.feedback.riccati import riccati_gains
from velc.synthesis.nominal.descent import Descent
from velc.synthesis.nominal.limits import ENDS

PATIENCE = 40  # A loop may always be made as slow as to shrink an error e-fold in this many steps.
FAR = 1.3  # Beyond this crowding, new weights for the Riccati pass are tried before a descent.


@frozen(eq=False)
class Gains:
    table: Array  # (steps, inputs, moving)
    weights: Array  # (steps, 2, signals): those of the Riccati pass that the table started from
    may_reweigh: bool = True
    slowest: float | None = None  # The weakest decay in a lap that a descent may bring about.

    def at(self, steps: NDArray[np.intp]) -> "Gains":
        return evolve(self, table=self.table[steps], weights=self.weights[steps], may_reweigh=True)


def plain_gains(descent: Descent, limits: Array) -> Gains:
    """Bryson's rule: each signal weighs the inverse square of its allowance. A goal, met only once, counts for more."""
    weights = allowance_of(descent, limits) ** -2.0
    weights[:, 1] *= 1 + 0.05 * len(limits) * (descent.reference.loop != len(limits) - 1)
    return _weighted(descent, weights)


def bettered(gains: Gains, found: Measure) -> tuple[Gains, Measure]:
    """Gains whose tube costs less than the one `found`, with their tube; or else the same again."""
    descent = found.descent
    cost = found.prices.cost(descent, found.limits, found.radius, found.errors)
    judge = found.prices.cost(descent, found.limits, found.radius)

    def tried(trial: Gains, widths: Widths) -> tuple[Measure, float]:
        result = measure(descent, found.limits, found.prices, trial.table, widths, found.blame)
        return result, _settled_cost(judge, result) / _settled_cost(judge, found)

    def reweighed() -> tuple[Gains, Measure] | None:
        trial = _weighted(descent, _reweighed(gains.weights, cost, found))
        result, ratio = tried(trial, found.widths.emptied())
        return (evolve(trial, may_reweigh=ratio < 0.7), result) if ratio < 1 else None

    if found.crowding.max() > FAR and gains.may_reweigh and (better := reweighed()):
        return better
    slowest = gains.slowest or max(found.model.decay() ** 0.6, np.exp(-descent.reference.cost()[0] / PATIENCE))
    gains = evolve(gains, may_reweigh=gains.may_reweigh and found.crowding.max() <= FAR, slowest=slowest)
    step = unscaled(descent, refined(found.model, cost, slowest).gain) - gains.table
    for share in (1.0, 0.35):
        trial = evolve(gains, table=gains.table + share * step)
        result, ratio = tried(trial, found.widths)
        if ratio < 1:
            return trial, result
    if 1 < found.crowding.max() <= FAR and gains.may_reweigh:  # The model misleads, and the tube does not fit.
        return reweighed() or (evolve(gains, may_reweigh=False), found)
    return gains, found


def _settled_cost(cost: Cost, found: Measure) -> float:
    return cost.at(found.radius * (1 + 2 * min(found.unrest, 1)))[0]


def _weighted(descent: Descent, weights: Array) -> Gains:
    plant, scale, count = descent.plant, descent.scale[:-1], len(weights)
    slopes = (descent.linear.slopes[..., :-1] * scale).reshape(count, -1, len(scale))
    # Every state is pulled back a little, and more so if a nonlinear operation reads it.
    floor = np.diag(np.where(np.pad(plant.is_curved, (0, plant.inputs)), 16.0, 1.0))
    costs = slopes.mT @ (slopes * (weights @ plant.gauge.mix).reshape(count, -1, 1)) + floor
    motion = descent.linear.motion[..., :-1] * scale / scale[: plant.moving, None]
    return Gains(unscaled(descent, riccati_gains(motion, costs, descent.reference.loop)), weights)


def _reweighed(weights: Array, cost: Cost, found: Measure) -> Array:
    """Add the weights that the cost asks for, evened out over each stage."""
    asked, squares = cost.at(found.radius)[1], found.radius**2
    # A tube that has run away says little about which interval is at fault.
    factors = np.clip(found.crowding[:, ENDS], 1, 1e3 if found.unrest < 0.3 else 1) ** 2
    for leg in found.descent.reference.legs:
        own = np.s_[leg.start : leg.stop, 0]
        asked[own] = (asked[own] + asked[own].mean(0)) / 2
        squares[own] = (squares[own] + squares[own].mean(0)) / 2
        factors[own] = factors[own].max(0)
    return np.asarray(weights * factors + 2 * (weights * squares).sum() * asked / asked.sum() / squares)
