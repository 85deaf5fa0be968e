"""What the tube's radii cost: how dear room is at each limit, as the reference's optimisation has found."""

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.feedback.refine import Cost
from velc.synthesis.nominal.descent import FEASIBLE, Descent
from velc.synthesis.nominal.limits import END_OF_SLOT, ENDS, SIGN, capacity_of

COMFORT = 0.8  # The share of an interval that a tube may fill at no extra cost.
NEARNESS = 0.1  # The weight of every limit, priced or not, against the duration.
CAUTION = 1.5  # Linearisation errors feed on each other, so their operands are priced high.


@frozen(eq=False)
class Prices:
    """Shapes: (steps, 2, signals)."""

    worth: Array  # Price times radius, as a share of the duration.
    comfort: Array
    urgency: float = 0.3  # The most that the worths may sum to. It grows while the reference finds no room.

    @classmethod
    def none_for(cls, descent: Descent) -> "Prices":
        return cls(np.zeros(descent.unit.shape), np.full(descent.unit.shape, COMFORT))

    def at(self, steps: NDArray[np.intp]) -> "Prices":
        return evolve(
            self, worth=self.worth[steps] / np.bincount(steps)[steps, None, None], comfort=self.comfort[steps]
        )

    def after(self, descent: Descent, radius: Array) -> "Prices":
        """Prices moved toward the multipliers of the descent's last step."""
        multipliers = descent.prices.sum(-1)
        offered = np.stack([multipliers[:, 0] + multipliers[:, 1], multipliers[:, 2]], 1) * _smooth(radius)
        urgency = min(3 * self.urgency, 30) if descent.violation > FEASIBLE else self.urgency
        offered *= min(1, urgency / (offered.sum() + 1e-30))
        return evolve(self, worth=(self.worth + offered) / 2 if self.worth.any() else offered, urgency=urgency)

    def stricter(self, crowding: Array) -> "Prices":
        """Move the barrier in where it has not been quite enough."""
        if crowding.max() >= 1.3:
            return self
        return evolve(self, comfort=self.comfort * np.clip(0.95 / crowding[:, ENDS], 0.85, 1))

    def cost(self, descent: Descent, limits: Array, radius: Array, errors: Array | None = None) -> Cost:
        """The cost about `radius`. `errors`, (steps, operands), is the worth of each operand's radius."""
        smooth, first = _smooth(radius), descent.plant.first_quantity
        nearness = allowance_of(descent, limits) ** -2.0 + 0.1 / descent.unit**2
        weights = self.worth / smooth**2 + NEARNESS / len(limits) * nearness
        if errors is not None:
            operands = np.s_[:, 0, first : first + errors.shape[1]]
            weights[operands] += CAUTION * errors / (radius[operands] ** 2 + 0.01 * smooth[operands] ** 2)
        comfort = self.comfort * capacity_of(descent.plant, limits)[:, ENDS]
        # A limit on one side has no capacity of its own, but the reference may be unable to give much more room.
        comfort[..., first:] = np.minimum(comfort, 1.3 * np.maximum(_spare(descent, limits), radius))[..., first:]
        return Cost(weights, np.maximum(comfort, 1e-6 * descent.unit))


def _spare(descent: Descent, limits: Array) -> Array:
    return np.asarray((SIGN * (limits - descent.linear.signals[:, END_OF_SLOT, :, None])).min(-1)[:, ENDS])


def allowance_of(descent: Descent, limits: Array) -> Array:
    """A radius that each signal could be given without much harm; infinite if it has no limit."""
    plant, unit = descent.plant, descent.unit
    spare = _spare(descent, limits)
    give = np.where(np.arange(plant.signals) < plant.first_quantity, 0.25, 0.1) * unit
    return np.asarray(np.minimum(np.maximum(spare, give), np.maximum(capacity_of(plant, limits)[:, ENDS], 1e-5 * unit)))


def _smooth(radius: Array) -> Array:
    """Drawn toward its median over time, so that a gain that has vanished can return."""
    return np.asarray((radius + np.median(radius, 0)) / 2)
