"""Gains and a tube that follow a reference as it moves, with the prices that shape them."""

import numpy as np
from numpy.typing import NDArray

from velc.controller.certificate import MAX_SUBSTEPS
from velc.controller.plan import Array
from velc.proof.start import Box
from velc.synthesis.descent import Descent
from velc.synthesis.envelope import Envelope, Widths, envelope_of, narrowest, widened
from velc.synthesis.gains import Blame, belief_for, blame_for, feedback_for, operand_prices
from velc.synthesis.limits import END_OF_SLOT, SIGN
from velc.synthesis.plant import LARGE

CROWDED = 0.8  # A tube that fills more of an interval than this makes the interval dearer.
import os

NEAR = float(os.environ.get("NEAR", 0.5))
RENEWAL = 0.4  # The share of each price that a round replaces.


class Tuning:
    def __init__(self, descent: Descent, box: Box, room: Array) -> None:
        plant = descent.plant
        self.plant, self.box, self.descent, self.room = plant, box, descent, room
        self.widths = narrowest(plant, descent.reference, plant.stages, descent.scale)
        self.prices = np.zeros(room.shape[:-1])
        self.boost = np.ones(room.shape[:-1])
        self.errors = np.zeros((len(room), len(plant.system.operands)))  # The prices of the operands.
        self.belief: Array | None = None
        self.gain = np.zeros((len(room), plant.inputs, plant.seen))
        self.settled, self.has_tube = True, False
        self.envelope: Envelope
        self.blame: Blame

    def __str__(self) -> str:
        return f"shortfall {self.envelope.shortfall:.3g} laps {self.envelope.laps} substeps {self.widths.substeps}"

    def follow(self, steps: NDArray[np.intp]) -> None:
        """Follow a resampling of the reference."""
        self.room, self.prices, self.errors, self.gain = (
            a[steps] for a in (self.room, self.prices, self.errors, self.gain)
        )
        self.widths, self.boost = self.widths.at(steps), self.boost[steps]
        self.belief = None if self.belief is None else self.belief[steps]

    @property
    def radius(self) -> Array:
        """Of each signal in each slot, drawn toward its mean over time so that the weights stay smooth."""
        unit = self.descent.unit[:, END_OF_SLOT]
        radius = np.clip(self.room.mean(-1), 0, 10 * unit)
        return np.asarray((radius + np.median(radius, 0)) / 2 + 1e-6 * unit)

    def retune(self, limits: Array) -> None:
        """New gains for the present prices, and their tube."""
        plant, descent, count = self.plant, self.descent, len(self.room)
        # A limit that has no price yet weighs by how near it is.
        unit, radius = descent.unit[:, END_OF_SLOT], self.radius
        spare = (SIGN * (limits - descent.linear.signals[:, END_OF_SLOT, :, None])).min(-1)
        least = np.minimum(0.1 * unit, np.abs(np.diff(limits)[..., 0]) / 2)
        nearness = 1 / count / np.maximum(spare, np.maximum(radius, least)) ** 2
        prices = self.prices.copy()
        prices[:, 0, : plant.inputs] = (prices[:, 0, : plant.inputs] + prices[:, 0, : plant.inputs].mean(0)) / 2
        weights = (prices / radius + NEAR * nearness) * self.boost
        operands = slice(plant.first_quantity, plant.first_quantity + self.errors.shape[1])
        weights[:, 0, operands] += self.errors / radius[:, 0, operands]
        weights = np.stack([weights[:, 0], weights[:, 1] + weights[:, 2]], 1)
        floor = np.full(plant.seen + plant.inputs, 0.02 / count)
        feedback = feedback_for(
            plant, descent.linear, descent.reference.loop, weights, floor, self.belief, descent.scale
        )
        self.gain = feedback.gain
        self.sweep(3)
        self.blame = blame_for(plant, self.envelope, feedback)
        if self.refine_substeps():
            self.sweep(2)
            self.blame = blame_for(plant, self.envelope, feedback)
        belief = belief_for(plant, self.envelope, self.blame)
        self.belief = belief if self.belief is None or belief is None else (self.belief + belief) / 2
        self.errors = self.errors + (1 if not self.errors.any() else 0.5) * (
            operand_prices(plant, self.envelope, self.blame) - self.errors
        )

    def sweep(self, most: int, tolerance: float = 1.15) -> None:
        """Sweep until the tube keeps to the widths that it assumed, within `tolerance`."""
        plant, descent = self.plant, self.descent
        if not self.settled:  # Widths that are too great sustain themselves, so approach them from below.
            self.widths = Widths(0 * self.widths.operands, self.widths.monitor)
        for _ in range(most):
            self.envelope = envelope_of(plant, self.box, descent.reference, self.gain, self.widths, exact=False)
            needs = widened(self.envelope.needs, 0.02)
            self.widths = Widths(
                np.fmin(needs.operands, LARGE), np.fmin(needs.monitor, 8 * descent.scale[: plant.seen])
            )
            if self.envelope.shortfall <= tolerance:
                break
        self.settled, self.has_tube = self.envelope.shortfall <= 2, True
        self.room = self.envelope.room(plant)

    def crowding(self, limits: Array) -> Array:
        """The share of each interval that the tube fills."""
        return np.asarray(self.room.sum(-1) / np.maximum(np.diff(limits)[..., 0], 1e-300))

    def reprice(self, limits: Array) -> None:
        """Move the prices toward the multipliers of the last step of the descent."""
        radius, offered = self.radius, self.descent.prices.sum(-1)
        worth = (offered * radius).sum()
        prices = self.prices + RENEWAL * min(1, worth / 1e-3) * (offered / max(worth, 1e-30) - self.prices)
        self.prices = prices / max(1, (prices * radius).sum())
        self.boost = np.clip(self.boost * np.clip(self.crowding(limits) / CROWDED, 0.9, 2) ** 2.5, 1, 1e6)

    def refine_substeps(self) -> bool:
        """Cut the period finer if the errors due to the reference's own motion within a sub-step cost much."""
        plant, widths, ranges = self.plant, self.envelope.assumed, self.envelope.lasso.ranges
        if not plant.system.model.continuous or 2 * widths.substeps > min(MAX_SUBSTEPS, 16 * plant.stages):
            return False
        motion = (np.diff(ranges)[..., 0] - widths.operands.sum(-1))[:, :-1].mean(1) / 2
        share = (operand_prices(plant, self.envelope, self.blame) * motion).sum() / 2
        share += self.blame.noise[:, -plant.seen :].sum()
        if share < 0.12:
            return False
        parts = [*np.repeat(np.arange(widths.substeps), 2), -1]
        self.widths = Widths(self.widths.operands[:, parts], self.widths.monitor)
        return True
