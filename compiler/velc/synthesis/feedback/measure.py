"""The tube of given gains about the present reference, with its hints about settled and its causes known."""

from functools import cached_property

import numpy as np
from attrs import frozen

from velc.controller import MAX_SUBSTEPS, Array
from velc.synthesis.feedback.envelope import Envelope, Widths, envelope_of
from velc.synthesis.feedback.fitting import Blame, blame_for, fitted
from velc.synthesis.feedback.prices import Prices
from velc.synthesis.feedback.spread import Radii, Slope
from velc.synthesis.nominal.descent import Descent
from velc.synthesis.nominal.limits import ENDS, capacity_of

MOST_SWEEPS = 4
SETTLED = 0.02
LONG = 150  # Steps.
CHEAP = 100  # Sub-steps in all.


@frozen(eq=False, slots=False)
class Measure:
    """It describes `descent` only until that takes its next step."""

    descent: Descent
    limits: Array
    prices: Prices
    envelope: Envelope
    earlier: Blame | None  # Of a like tube, if one is at hand.

    @cached_property
    def room(self) -> Array:
        return self.envelope.room(self.descent.plant)

    @cached_property
    def _reach(self) -> Array:
        return np.asarray(np.sqrt(self.room.mean(-1) ** 2 @ self.descent.plant.gauge.mix.T))

    @cached_property
    def radius(self) -> Array:
        """Of each signal at each end of a step."""
        return np.asarray(np.clip(self._reach[:, ENDS], 1e-6 * self.descent.unit, 1e3 * self.descent.unit))

    @cached_property
    def crowding(self) -> Array:
        """The share of each interval that the tube fills, (steps, 3, signals)."""
        return np.asarray(self._reach / np.maximum(capacity_of(self.descent.plant, self.limits), 1e-300))

    @cached_property
    def model(self) -> Radii:
        return fitted(self.descent, self.envelope, self.radius, self.earlier.sensors if self.earlier else 0.5)

    @cached_property
    def _causes(self) -> tuple[Blame, Array]:
        plant, errors = self.descent.plant, None
        ranges = np.diff(self.envelope.edge.ranges)[:, :-1, :, 0].mean(1) / 2
        own = np.minimum(self.radius[:, 0, plant.first_quantity :][:, : ranges.shape[1]] / ranges, 1)
        for _ in range(3 if plant.system.errors else 1):  # An operand's price counts the later ones that it widens.
            worths = self.prices.cost(self.descent, self.limits, self.radius, errors).at(self.radius)[1]
            # Errors can run away where no limit is near, so every quantity counts as well.
            evenly = np.zeros_like(worths)
            quantities = evenly[:, 0, plant.first_quantity :]
            quantities[:] = 0.5 * worths.sum() / max(quantities.size, 1)
            blame = blame_for(self.descent, self.envelope, self.model, Slope(self.model, worths + evenly))
            errors = worths.sum() * blame.operands * own
        assert errors is not None
        return blame, errors

    @property
    def blame(self) -> Blame:
        return self._causes[0]

    @property
    def errors(self) -> Array:
        """The worth of each operand's radius, through the errors that grow with it."""
        return self._causes[1]

    @property
    def rough_blame(self) -> Blame:
        return self.earlier or self.blame

    @cached_property
    def unrest(self) -> float:
        """About the share by which the tube would grow in another sweep."""
        if self.envelope.laps is None:
            return 3.0
        if not self.descent.plant.system.errors:
            return 0.0
        lacking = np.clip(np.nan_to_num(self.envelope.lacking[:, :-1], nan=9).mean((1, 3)), 0, 9)
        return float((self.rough_blame.operands * lacking).sum())

    @property
    def widths(self) -> Widths:
        """Widths for the next sweep."""
        return self.envelope.assumed.emptied() if self.is_astray else self.envelope.next_widths()

    @property
    def is_astray(self) -> bool:
        return bool(self.crowding.max() > 3 or self.unrest > 0.3)

    def is_coarse(self) -> bool:
        """Whether the tube matters, and much of it is due to motion within a sub-step."""
        plant, widths, ranges = self.descent.plant, self.envelope.assumed, self.envelope.edge.ranges
        if not plant.system.model.continuous or 2 * widths.substeps > min(MAX_SUBSTEPS, 8 * plant.stages):
            return False
        if self.unrest > 1 or (self.crowding.max() < 0.3 and self.prices.worth.sum() < 0.02):
            return False
        spread = widths.operands[:, :-1].sum(-1) - self.envelope.steps.bow[..., : ranges.shape[2]]
        due = np.clip(1 - spread / (np.diff(ranges)[:, :-1, :, 0] + 1e-300), 0, 1).mean(1)
        # A long tube that fits must gain more, the dearer that its sweeps already are.
        dearness = len(ranges) * widths.substeps / CHEAP if len(ranges) > LONG and self.crowding.max() < 1 else 1
        return bool((self.rough_blame.operands * due).sum() / 2 + self.rough_blame.leftover > 0.1 * dearness)


def measure(
    descent: Descent, limits: Array, prices: Prices, gain: Array, widths: Widths, earlier: Blame | None
) -> Measure:
    """Sweep from `widths` until the hints are about settled, or the tube is hopeless."""

    def sweep(widths: Widths) -> Envelope:
        descent.clock.check()
        return envelope_of(descent.plant, descent.scales.box, descent.reference, gain, widths, exact=False)

    if widths.is_empty:
        least = Widths(
            widths.operands, np.broadcast_to(1e-6 * descent.scale[: descent.plant.moving], widths.monitor.shape)
        )
        widths = sweep(least).next_widths(lead=0.0)
    for _ in range(MOST_SWEEPS):
        found = Measure(descent, limits, prices, sweep(widths), earlier)
        widths = found.envelope.next_widths()
        if found.is_coarse():
            widths, earlier = widths.finer(), None
        elif found.unrest > SETTLED and found.crowding.max() < 2:
            earlier = found.rough_blame
        else:
            break
    return found
