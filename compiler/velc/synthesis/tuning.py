"""Gains and a tube that follow a reference as it moves, with the prices that shape them."""

import copy

import numpy as np
from numpy.typing import NDArray

from velc.controller.certificate import MAX_SUBSTEPS
from velc.controller.plan import Array
from velc.proof.start import Box
from velc.synthesis.descent import FEASIBLE, Descent
from velc.synthesis.envelope import Envelope, Widths, envelope_of, narrowest
from velc.synthesis.fitting import Blame, blame_for, fitted, scaled_gain
from velc.synthesis.limits import END_OF_SLOT, SIGN, capacity_of
from velc.synthesis.plant import LARGE
from velc.synthesis.refine import Cost, refined
from velc.synthesis.riccati import riccati_gains
from velc.synthesis.spread import Radii, Slope

import os
P = lambda k, d: float(os.environ.get(k, d))
COMFORT = 0.8  # The share of an interval that a tube may fill at no extra cost.
ENDS = [0, 2]  # The slots whose radii the model follows.


class Tuning:
    """Arrays are replaced and never changed in place, so a shallow copy is a snapshot."""

    def __init__(self, descent: Descent, box: Box, room: Array) -> None:
        plant = descent.plant
        self.plant, self.box, self.descent, self.room = plant, box, descent, room
        self.widths = narrowest(plant, descent.reference, plant.stages, descent.scale)
        self.gain = np.zeros((len(room), plant.inputs, plant.seen))
        self.worth = np.zeros((len(room), 2, plant.signals))  # Price times radius, as a share of the duration.
        self.errors = np.zeros((len(room), len(plant.system.operands)))  # The same for operands.
        self.comfort = np.full(self.worth.shape, COMFORT)
        self.urgency, self.sensor_share, self.slowest = 0.3, 0.5, 1.0
        self.radii: Radii
        self.fit: Array
        self.has_tube, self.restart, self.unrest = False, True, np.inf
        self.envelope: Envelope
        self.blame: Blame

    def follow(self, steps: NDArray[np.intp]) -> None:
        """Follow a resampling of the reference."""
        self.room, self.comfort, self.gain = self.room[steps], self.comfort[steps], self.gain[steps]
        copies = np.bincount(steps)[steps, None]
        self.worth, self.errors = self.worth[steps] / copies[..., None], self.errors[steps] / copies
        self.widths = self.widths.at(steps)

    @property
    def radius(self) -> Array:
        """Of each signal at each end of a step."""
        return np.asarray(np.clip(self._reach[:, ENDS], 1e-6 * self.descent.unit, 1e3 * self.descent.unit))

    @property
    def _reach(self) -> Array:
        return np.asarray(np.sqrt(self.room.mean(-1) ** 2 @ self.plant.mix.T))

    def start(self, limits: Array) -> None:
        """Begin again from plain gains."""
        self.gain, self.restart, self.slowest = self._first_gains(limits) / scaled_gain(self.descent), True, 1.0
        self.measure(limits)

    def measure(self, limits: Array) -> None:
        """Find the tube of the present gains, sweeping until its hints are about settled or it is hopeless."""
        if self.restart:  # Ranges that are too wide sustain themselves, so they are approached from below.
            self.widths = Widths(0 * self.widths.operands, self.widths.monitor)
            self.sweep()
        for _ in range(4):
            self._sweep_and_fit(limits)
            crowding = self.crowding(limits).max()
            if not (self._refine_substeps() or (self.unrest > 0.02 and crowding < 2)):
                break
        self.restart = bool(crowding > 3 or self.unrest > 0.3)

    def refine(self, limits: Array) -> "Tuning":
        """A copy with better gains for the present prices, if the true tube bears the model out."""
        crowding = self.crowding(limits)[:, ENDS]
        if crowding.max() < 1.3:  # Where the barrier has not been enough, move it in.
            self.comfort = self.comfort * np.clip(0.95 / crowding, 0.85, 1)
        cost, judge = self._cost(limits, self.errors), self._cost(limits, 0 * self.errors)
        gain = refined(self.radii, cost, self.slowest, int(P("IT", 2))).gain / scaled_gain(self.descent)
        for share in (1.0, 0.35):
            trial = copy.copy(self)
            trial.gain = self.gain + share * (gain - self.gain)
            trial.measure(limits)
            before, after = (judge.at(each.radius * (1 + 2 * min(each.unrest, 1)))[0] for each in (self, trial))
            __import__("logging").debug("   refine %.3g -> %.3g c %.2f -> %.2f", before, after, crowding.max(), trial.crowding(limits).max())
            if after < before:
                return trial
        return self

    def _allowance(self, limits: Array) -> Array:
        """A radius that each signal could be given without much harm; infinite if it has no limit."""
        descent = self.descent
        spare = (SIGN * (limits - descent.linear.signals[:, END_OF_SLOT, :, None])).min(-1)[:, ENDS]
        half = capacity_of(self.plant, limits)[:, ENDS]
        give = np.where(np.arange(self.plant.signals) < self.plant.first_quantity, 0.25, 0.1) * descent.unit
        return np.asarray(np.minimum(np.maximum(spare, give), np.maximum(half, 1e-5 * descent.unit)))

    def _first_gains(self, limits: Array) -> Array:
        """Bryson's rule: each signal weighs the inverse square of its allowance."""
        descent, scale, seen = self.descent, self.descent.scale[:-1], self.plant.seen
        weights, count = self._allowance(limits) ** -2.0 @ self.plant.mix, len(limits)
        weights[:, 1] *= 1 + 0.05 * count * (descent.reference.loop != count - 1)
        slopes = (descent.linear.slopes[..., :-1] * scale).reshape(count, -1, len(scale))
        costs = slopes.mT @ (slopes * weights.reshape(count, -1, 1)) + np.diag(1 + 15.0 * np.pad(self.plant.is_curved, (0, self.plant.inputs)))
        return riccati_gains(descent.linear.motion[..., :-1] * scale / scale[:seen, None], costs, descent.reference.loop)

    def _cost(self, limits: Array, errors: Array) -> Cost:
        plant, count, radius = self.plant, len(limits), self.radius
        smooth = (radius + np.median(radius, 0)) / 2
        weights = self.worth / smooth**2 + P("NEAR", 0.1) / count * (self._allowance(limits) ** -2.0 + 0.1 / self.descent.unit**2)
        operands = np.s_[:, 0, plant.first_quantity : plant.first_quantity + self.errors.shape[1]]
        weights[operands] += P("ERR", 1.5) * errors / (radius[operands] ** 2 + 0.01 * smooth[operands] ** 2)
        half = capacity_of(self.plant, limits)[:, ENDS]
        return Cost(weights, np.maximum(self.comfort * half, 1e-6 * self.descent.unit), self.fit)

    def _sweep_and_fit(self, limits: Array) -> None:
        """Sweep, fit the model to the tube, and price the operands by what their errors cost."""
        self.sweep()
        self.radii, self.fit = fitted(self.descent, self.envelope, self.radius, self.sensor_share)
        radii, self.errors = self.radii, 0 * self.errors
        self.slowest = min(self.slowest, max(radii.decay() ** 0.6, 0.3))
        operands = slice(self.plant.first_quantity, self.plant.first_quantity + self.errors.shape[1])
        ranges = np.diff(self.envelope.lasso.ranges)[:, :-1, :, 0].mean(1) / 2
        for _ in range(3 if self.errors.size else 1):  # An operand's price counts the later operands that it widens.
            pulls = self._cost(limits, self.errors).of(radii)[1]
            self.blame = blame_for(self.descent, self.envelope, radii, Slope(radii, pulls))
            total = (pulls * radii.values).sum()
            self.errors = total * self.blame.operands * np.minimum(self.radius[:, 0, operands] / ranges, 1)
        sensed = self.blame.noise[:, : np.count_nonzero(self.plant.system.sensor_error)].sum()
        self.sensor_share = float(np.clip(sensed / (self.blame.noise.sum() + 1e-30), 0.1, 0.9))
        lacking = np.clip(np.nan_to_num(self.envelope.lacking[:, :-1], nan=9).mean((1, 3)), 0, 9)
        self.unrest = 3.0 if self.envelope.laps is None else float((self.blame.operands * lacking).sum())

    def sweep(self, exact: bool = False) -> None:
        """Sweep once, and take the widths that the tube needs for the next time."""
        plant, descent = self.plant, self.descent
        self.envelope = envelope_of(plant, self.box, descent.reference, self.gain, self.widths, exact)
        needs = self.envelope.next_widths(1.0 if self.widths.operands.any() else 0.0)
        self.widths = Widths(np.fmin(needs.operands, LARGE), np.fmin(needs.monitor, 8 * descent.scale[: plant.seen]))
        self.room, self.has_tube = self.envelope.room(plant), True

    def crowding(self, limits: Array) -> Array:
        """The share of each interval that the tube fills."""
        return np.asarray(self._reach / np.maximum(capacity_of(self.plant, limits), 1e-300))

    def reprice(self) -> None:
        """Move the prices toward the multipliers of the descent's last step."""
        prices, radius = self.descent.prices.sum(-1), self.radius
        offered = np.stack([prices[:, 0] + prices[:, 1], prices[:, 2]], 1) * (radius + np.median(radius, 0)) / 2
        self.urgency = min(3 * self.urgency, 30) if self.descent.violation > FEASIBLE else self.urgency
        offered *= min(1, self.urgency / (offered.sum() + 1e-30))
        self.worth = self.worth + (0.5 if self.worth.any() else 1) * (offered - self.worth)

    def _refine_substeps(self) -> bool:
        """Cut the period finer if much of the tube is due to motion within a sub-step."""
        plant, widths, ranges = self.plant, self.envelope.assumed, self.envelope.lasso.ranges
        if not plant.system.model.continuous or 2 * widths.substeps > min(MAX_SUBSTEPS, 8 * plant.stages):
            return False
        spread = widths.operands[:, :-1].sum(-1) - self.envelope.steps.bow[..., : ranges.shape[2]]
        due = np.clip(1 - spread / (np.diff(ranges)[:, :-1, :, 0] + 1e-300), 0, 1).mean(1)
        if not (self.blame.operands * due).sum() / 2 + self.blame.noise[:, -plant.seen :].sum() > P("SUB", 0.1):
            return False
        parts = [*np.repeat(np.arange(widths.substeps), 2), -1]
        self.widths = Widths(self.widths.operands[:, parts], self.widths.monitor)
        return True
