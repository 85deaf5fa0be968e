"""Rounds in which the gains, the tube and the reference are fitted to each other."""

import copy
import logging

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.feedback.envelope import narrowest
from velc.synthesis.feedback.gains import bettered, plain_gains
from velc.synthesis.feedback.measure import measure
from velc.synthesis.feedback.prices import Prices
from velc.synthesis.nominal.descent import FEASIBLE, Descent
from velc.synthesis.nominal.limits import END_OF_SLOT
from velc.synthesis.nominal.motion import reserve_for

log = logging.getLogger(__name__)

HOPELESS = 2.5  # A tube this crowded says nothing about where the reference should be.
INERTIA = 0.05  # Holds the reference near the one whose tube is known.
PAD = 0.03  # The share by which a reference makes more room than the last tube took.
GENTLE, GENTLEST = 0.3, 5.0  # Weights of the commands' effort against the duration.
MOST_ROUNDS = 30


class Design:
    """One reference with its gains. Arrays are replaced and never changed in place, so copies share them."""

    def __init__(self, descent: Descent, substeps: int = 1) -> None:
        self.descent, descent.inertia = descent, INERTIA
        descent.longest = np.minimum(descent.longest, np.round(5 * descent.reference.duration + 60))
        self.granted = reserve_for(descent, descent.reserve)  # The room left for the tube.
        self.needed = self.granted  # The room that it took.
        self.prices, self.gains = Prices.none_for(descent), plain_gains(descent, descent.limits(self.granted))
        self.widths = narrowest(descent.plant, len(self.granted), max(substeps, descent.plant.stages))
        self.crowding = np.full(len(descent.reference), np.inf)  # Of the fullest interval at each step.
        self.excess = np.inf  # How far the last round was from fitting; below 1 if it did.
        self.steady = False  # Whether the last round granted all that was needed, and hardly changed the durations.
        self.drifts = False  # Whether the loop fails to close although the tube is tame.
        self.error_share = 0.0  # How fast the tube grows with the ranges of the operands.
        self.nearest = self  # A copy from the round with the least excess.
        self.start_shares = np.zeros(descent.plant.states)  # Of the tube, due to each state's initial range.

    def copy(self) -> "Design":
        other = copy.copy(self)
        other.descent = copy.copy(self.descent)
        return other

    def resample(self, travel: NDArray[np.intp], fix_time: bool = False) -> None:
        steps = self.descent.resample(travel, fix_time)
        self.prices, self.gains, self.widths = self.prices.at(steps), self.gains.at(steps), self.widths.at(steps)
        self.granted, self.needed, self.crowding = self.granted[steps], self.needed[steps], self.crowding[steps]

    def round(self, free_time: bool, greedy: bool = False) -> None:
        """Measure the tube, better the gains if it is cramped or if `greedy`, and move the reference to make room."""
        descent = self.descent
        found = measure(descent, descent.limits(self.needed), self.prices, self.gains.table, self.widths, None)
        self.error_share, self.start_shares = float(found.rough_blame.operands.sum()), found.rough_blame.start
        cramped = found.crowding.max() > 0.9 or descent.violation > FEASIBLE or found.unrest > 0.05
        cramped |= self.error_share > 0.6
        too_wild = free_time and found.unrest > 2 and descent.effort < GENTLE and found.envelope.laps is not None
        if (greedy or cramped) and not too_wild:
            self.prices = self.prices.stricter(found.crowding)
            self.gains, found = bettered(self.gains, evolve(found, prices=self.prices, earlier=found.rough_blame))
        # An error that no gain pulls back is no better on another motion, or from a smaller start.
        self.drifts = found.envelope.laps is None and self.error_share < 0.1
        self.start_shares = self.start_shares * (not self.drifts)
        self.needed, self.widths, self.crowding = found.room, found.widths, found.crowding.max((1, 2))
        radius, unrest, merit, self.steady = found.radius, found.unrest, descent.reference.merit, False
        if self.crowding.max() < HOPELESS:
            extent = found.envelope.tube.extent[:, 1 : 1 + descent.plant.states].max(0)
            descent.scales = evolve(descent.scales, size=np.maximum(descent.scales.size, 2 * extent))
            granted_all = self.grant(PAD, by_degrees=free_time and self.crowding.max() > 1)
            radius = radius[self.settle(free_time)]
            self.prices = self.prices.after(descent, radius)
            self.steady = granted_all and abs(descent.reference.merit - merit) < 0.03 * merit
        violated = 1 + 0.1 * np.log(max(descent.violation / FEASIBLE, 1e-9))
        self.excess = float(np.nan_to_num(np.max([self.crowding.max(), 0.95 + unrest, violated]), nan=np.inf))
        if self.nearest is self or self.excess < 0.95 * self.nearest.excess:
            self.nearest = self.copy()
        log.debug(
            "round: %s, excess %.3g, errors %.2f, %d sub-steps",
            descent,
            self.excess,
            self.error_share,
            self.widths.substeps,
        )

    def grant(self, pad: float, by_degrees: bool) -> bool:
        """Set aside the room that the tube needs, and `pad` more. Returns whether that is all of it."""
        descent, m, ranges = self.descent, self.descent.plant.inputs, np.diff(self.descent.plant.limits)
        floor = 1e-3 * descent.unit[:, END_OF_SLOT, :, None]
        room: Array = self.needed + pad * (np.abs(self.needed).mean(-1, keepdims=True) + floor)
        room[:, 0, :m] += 0.03 * pad * ranges
        # A command's range is handed to feedback by degrees, so that the gains have time to learn its price.
        most = 0.5 * self.granted[:, 0, :m].mean(-1, keepdims=True) + 0.25 * ranges if by_degrees else np.inf
        room[:, 0, :m] = np.minimum(room[:, 0, :m], most)
        self.granted = room
        return bool((self.needed[:, 0, :m] <= most).all())

    def settle(self, free_time: bool) -> NDArray[np.intp]:
        """Move the reference within the room granted, until it is a motion again. Returns each step's old step."""
        descent, origins = self.descent, np.arange(len(self.granted))
        descent.trust = max(descent.trust, 0.2)
        ceiling = 1.6 * descent.reference.duration + 1
        for _ in range(4):
            descent.step(descent.limits(self.granted), self.granted, ceiling if free_time else None)
            if free_time and descent.is_stretched(0.01):
                origins = origins[descent.reference.source_steps(descent.whole_steps())]
                self.resample(descent.whole_steps())
            elif descent.defect < (0.15 if free_time else 2e-5) or descent.defect < 1.5 * descent.violation:
                break
        return origins

    def fit(self, rounds: int, easings: int = 0) -> bool:
        """Run rounds with free durations until the tube fits a steady reference, easing the motion when that stalls."""
        descent, before, may_ease = self.descent, np.inf, easings > 0
        stalls: list[float] = []
        for done in range(rounds):
            self.round(free_time=True)
            if self.excess < 1 and self.steady:
                return True
            if may_ease and done:  # Gains that were fitted to one duration do badly on a much shorter one.
                descent.shortest = np.maximum(descent.shortest, 0.93 * descent.reference.duration)
            stalled, before = min(self.excess, before) > 1 and self.excess - 0.9 > 0.6 * (before - 0.9), self.excess
            if may_ease and (
                stalled or (self.error_share > 0.7 and self.crowding.max() > 0.7 and descent.effort < GENTLE)
            ):
                stalls.append(self.excess)
                if self.drifts or len(stalls) > easings or (len(stalls) > 2 and 2 < stalls[-1] > 0.7 * stalls[-3]):
                    return False
                self._ease()
                before = np.inf
        return False

    def _ease(self) -> None:
        """Make the motion gentler where that is what widens the tube, and else slower."""
        descent = self.descent
        gentler = self.error_share > 0.35 and descent.effort < GENTLEST
        if not gentler or self.excess > 2:
            self._lengthen(1.5 if descent.reference.route.rests else min(1.5, self.excess + 0.1))
        if gentler:
            descent.effort, descent.inertia = max(4 * descent.effort, GENTLE), 0.0
            if self.excess > 1.3:
                self.granted = self.needed = reserve_for(descent, 2 * descent.reserve)
        for _ in range(2):
            self.settle(free_time=True)
        if gentler:
            descent.inertia, self.gains = INERTIA, plain_gains(descent, descent.limits(self.needed))
            self.widths = self.widths.emptied()
        log.debug("eased: %s, effort %g", descent, descent.effort)

    def _lengthen(self, factor: float) -> None:
        """A tube needs time to shrink, which the reference's own optimisation cannot see."""
        descent = self.descent
        reference, route = descent.reference, descent.reference.route
        wanting = np.array([self.crowding[leg.start : leg.stop].max() > 1 for leg in reference.legs])
        if descent.violation > FEASIBLE:
            wanting |= descent.strain() >= 0.5 * descent.strain().max()
        if route.rests:
            wanting[-2], wanting[-1] = wanting[-2:].any(), False
        longer = reference.duration * factor + 0.5
        start = np.array(descent.scales.box[: descent.plant.states], float)
        longer[0] += descent.scales.steps_for(np.diff(start)[:, 0] / 2) - 1
        longer = np.minimum(longer, descent.longest)
        descent.shortest = np.where(wanting, longer, descent.shortest)
        self.resample(
            np.where(wanting, np.minimum(np.ceil(longer), route.most_travel), reference.travel).astype(np.intp)
        )
