"""Gains and a tube that follow a reference as it moves, with the prices that shape them."""

import numpy as np
from numpy.typing import NDArray

from velc.controller.certificate import MAX_SUBSTEPS
from velc.controller.plan import Array
from velc.proof.start import Box
from velc.synthesis.descent import FEASIBLE, Descent
from velc.synthesis.envelope import Envelope, Widths, envelope_of, narrowest, widened
from velc.synthesis.gains import Blame, Feedback, belief_for, blame_for, feedback_for, operand_shares
from velc.synthesis.limits import END_OF_SLOT, SIGN, by_end
from velc.synthesis.plant import LARGE

import os

P = lambda k, d: float(os.environ.get(k, d))
CROWDED = 0.8  # A tube that fills more of an interval than this makes the interval dearer.
RENEWAL = 0.4  # The share of each price that a round replaces.


class Tuning:
    """Arrays are replaced and never changed in place, so a shallow copy is a snapshot."""

    def __init__(self, descent: Descent, box: Box, room: Array) -> None:
        plant = descent.plant
        self.plant, self.box, self.descent, self.room = plant, box, descent, room
        self.widths = narrowest(plant, descent.reference, plant.stages, descent.scale)
        self.prices = np.zeros(room.shape[:-1])  # Scaled so that price times radius sums to 1.
        self.urgency = 1.0  # The weight of the prices, which grows while the reference finds no room.
        self.boost = np.ones(room.shape[:-1])  # A factor on the weight of each crowded interval.
        self.shares = np.zeros((len(room), len(plant.system.operands)))  # Of the tube's cost, due to each range.
        self.belief: Array | None = None
        self.gain = np.zeros((len(room), plant.inputs, plant.seen))
        self.has_tube, self.restart = False, True
        self.envelope: Envelope
        self.blame: Blame

    def follow(self, steps: NDArray[np.intp]) -> None:
        """Follow a resampling of the reference."""
        self.room, self.boost, self.gain = self.room[steps], self.boost[steps], self.gain[steps]
        self.prices, self.shares = (_respread(each, steps) for each in (self.prices, self.shares))
        self.widths = self.widths.at(steps)
        self.belief = None if self.belief is None else self.belief[steps]

    @property
    def radius(self) -> Array:
        """Of each signal in each slot, drawn toward its median over time so that the weights stay smooth."""
        unit = self.descent.unit[:, END_OF_SLOT]
        radius = np.clip(self.room.mean(-1), 0, 10 * unit)
        return np.asarray((radius + np.median(radius, 0)) / 2 + 1e-6 * unit)

    def retune(self, limits: Array) -> None:
        """New gains for the present prices, and their tube."""
        feedback = self._feedback(limits)
        self.gain = feedback.gain
        if self.restart:  # Ranges that are too wide sustain themselves, so they are approached from below.
            self.widths = Widths(0 * self.widths.operands, self.widths.monitor)
            self.sweep()
        self._sweep_and_blame(feedback)
        if self._refine_substeps() or self.unrest > 0.15:
            self._sweep_and_blame(feedback)
        belief = belief_for(self.plant, self.envelope, self.blame)
        self.belief = belief if self.belief is None or belief is None else (self.belief + belief) / 2
        shares = operand_shares(self.plant, self.blame, self.envelope.lasso.substeps)
        self.shares = (self.shares + shares) / 2 if self.shares.any() else shares

    def _feedback(self, limits: Array) -> Feedback:
        plant, descent, count, radius = self.plant, self.descent, len(self.room), self.radius
        # A limit weighs by how near it is, and by its price. A command's price is half spread over time, or else
        # all feedback gathers in the few steps where the reference changes its mind.
        spare = (SIGN * (limits - descent.linear.signals[:, END_OF_SLOT, :, None])).min(-1)
        least = np.minimum(0.1 * descent.unit[:, END_OF_SLOT], np.abs(np.diff(limits)[..., 0]) / 2)
        prices, commands = self.urgency * self.prices, np.s_[:, 0, : plant.first_quantity]
        prices[commands] = (prices[commands] + prices[commands].mean(0)) / 2
        weights = (prices / radius + P("NEAR", 0.5) / count / np.maximum(spare, least + 1e-30) ** 2) * self.boost
        bends = plant.curvature(descent.reference.points, 0 * descent.costates, by_end(weights * radius))
        operands = np.s_[:, 0, plant.first_quantity : plant.first_quantity + self.shares.shape[1]]
        weights[operands] += P("ERR", 1) * (weights * radius**2).sum() * self.shares / radius[operands] ** 2
        loop = descent.reference.loop
        return feedback_for(plant, descent.linear, loop, by_end(weights), bends, self.belief, descent.scale)

    def _sweep_and_blame(self, feedback: Feedback) -> None:
        self.sweep()
        self.blame = blame_for(self.plant, self.envelope, feedback)

    def sweep(self, exact: bool = False) -> None:
        """Sweep once, and take the widths that the tube needs for the next time."""
        plant, descent = self.plant, self.descent
        self.envelope = envelope_of(plant, self.box, descent.reference, self.gain, self.widths, exact)
        needs = widened(self.envelope.needs)
        self.widths = Widths(np.fmin(needs.operands, LARGE), np.fmin(needs.monitor, 8 * descent.scale[: plant.seen]))
        self.room, self.has_tube = self.envelope.room(plant), True

    @property
    def unrest(self) -> float:
        """About the share by which the tube would grow in another sweep."""
        if self.envelope.laps is None:
            return 3.0
        lacking = np.clip(np.nan_to_num(self.envelope.lacking[:, :-1], nan=9).mean((1, 3)), 0, 9)
        if len(self.blame.noise) != len(lacking) or self.blame.substeps != self.envelope.lasso.substeps:
            return float((self.shares * lacking).sum())
        return float((operand_shares(self.plant, self.blame, self.blame.substeps) * lacking).sum())

    def crowding(self, limits: Array) -> Array:
        """The share of each interval that the tube fills."""
        return np.asarray(self.room.sum(-1) / np.maximum(np.diff(limits)[..., 0], 1e-300))

    def relieve(self, limits: Array) -> None:
        """Make crowded intervals dearer."""
        crowding = self.crowding(limits)
        self.restart = bool(crowding.max() > 3 or self.unrest > 0.5)
        ratios = np.clip(crowding / max(CROWDED, crowding.max() / 3), 0.9, 2)
        # Raising one step's weight mostly moves the crowd to its neighbours, so those are raised with it.
        nearby = ratios.copy()
        for leg in self.descent.reference.legs:
            own = np.abs(np.subtract.outer(*[np.arange(leg.stop - leg.start)] * 2)) / (
                1 + 0.25 * (leg.stop - leg.start)
            )
            worst = np.log(ratios[leg.start : leg.stop].max(1) / 0.9)
            nearby[leg.start : leg.stop] = 0.9 * np.exp((np.exp(-(own**2))[..., None] * worst).max(1))[:, None]
        self.boost = np.clip(self.boost * ratios ** P("EXP", 0.7) * nearby ** P("EXN", 1.5), 1, 1e8)

    def reprice(self) -> None:
        """Move the prices toward the multipliers of the descent's last step."""
        radius, offered = self.radius, self.descent.prices.sum(-1)
        worth = (offered * radius).sum()
        prices = self.prices + RENEWAL * min(1, worth / 1e-3) * (offered / max(worth, 1e-30) - self.prices)
        self.prices = prices / max(1, (prices * radius).sum())
        self.urgency = float(np.clip(self.urgency * (3 if self.descent.violation > FEASIBLE else 0.9), 1, 1e3))

    def _refine_substeps(self) -> bool:
        """Cut the period finer if much of the tube is due to the reference's own motion within a sub-step."""
        plant, widths, ranges = self.plant, self.envelope.assumed, self.envelope.lasso.ranges
        if not plant.system.model.continuous or 2 * widths.substeps > min(MAX_SUBSTEPS, 8 * plant.stages):
            return False
        due = 1 - (widths.operands.sum(-1) / (np.diff(ranges)[..., 0] + 1e-300))[:, :-1].mean(1)
        share = (operand_shares(plant, self.blame, widths.substeps) * due).sum() / 2
        if not share + self.blame.noise[:, -plant.seen :].sum() > P("SUB", 0.12):
            return False
        parts = [*np.repeat(np.arange(widths.substeps), 2), -1]
        self.widths = Widths(self.widths.operands[:, parts], self.widths.monitor)
        return True


def _respread(costs: Array, steps: NDArray[np.intp]) -> Array:
    """Costs by step, shared among the new steps that come from each old one."""
    return np.asarray((costs[steps].T / np.bincount(steps)[steps]).T)
