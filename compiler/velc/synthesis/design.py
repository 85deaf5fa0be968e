"""From a motion to a certificate: the gains, the tube and the reference are improved in turn."""

import copy
import logging

import numpy as np
from numpy.typing import NDArray

from velc.controller.certificate import Certificate
from velc.controller.plan import Array
from velc.proof.start import Box
from velc.synthesis.clock import Clock
from velc.synthesis.descent import FEASIBLE, Descent
from velc.synthesis.limits import END_OF_SLOT
from velc.synthesis.motion import RESERVE, reserve_for
from velc.synthesis.package import certify
from velc.synthesis.tuning import Tuning

log = logging.getLogger(__name__)

HOPELESS = 2.5  # A tube this crowded says nothing about where the reference should be.
MOST_EASINGS = 6
INERTIA = float(__import__("os").environ.get("IN", 0.05))
PAD = 0.03  # The share by which a reference makes more room than the last tube took.


class Design:
    """One reference with its gains and tube."""

    def __init__(self, descent: Descent, box: Box, clock: Clock) -> None:
        self.descent, self.clock = descent, clock
        self.granted = reserve_for(descent, RESERVE)  # The room that the reference leaves.
        self.tuning = Tuning(descent, box, self.granted)
        self.crowding = np.full(len(descent.reference), np.inf)  # Of the fullest interval at each step.
        self.excess = np.inf  # How far the last round was from fitting; below 1 if it did.
        self.pad, self.moved, descent.inertia = PAD, np.inf, INERTIA
        self.denied = True  # Whether the tube asked more of a command than was granted.

    def copy(self) -> "Design":
        other = copy.copy(self)
        other.descent, other.tuning = copy.copy(self.descent), copy.copy(self.tuning)
        other.tuning.descent = other.descent
        return other

    def resample(self, travel: NDArray[np.intp], fix_time: bool = False) -> None:
        steps = self.descent.resample(travel, fix_time)
        self.tuning.follow(steps)
        self.granted, self.crowding = self.granted[steps], self.crowding[steps]

    def round(self, free_time: bool, greedy: bool = False, may_refine: bool = True) -> None:
        """Measure the tube, refine the gains if it is crowded or if `greedy`, and move the reference to make room."""
        self.clock.check()
        descent, tuning = self.descent, self.tuning
        limits = descent.limits(tuning.room)
        if not tuning.has_tube:
            tuning.start(limits)
        elif may_refine:
            tuning.measure(limits)
        else:
            tuning.sweep(exact=descent.defect < 1e-3)
        cramped = tuning.crowding(limits).max() > 0.9 or descent.violation > FEASIBLE or tuning.unrest > 0.05
        if may_refine and (greedy or cramped):
            tuning = self.tuning = tuning.refine(limits)
        self.crowding = tuning.crowding(descent.limits(tuning.room)).max((1, 2))
        self.moved = np.inf
        if self.crowding.max() < HOPELESS:
            self._grant(free_time)
            before = descent.reference.merit
            self.settle(free_time)
            self.moved = abs(descent.reference.merit / before - 1)
            tuning.reprice()
        violated = 1 + 0.1 * np.log(max(descent.violation / FEASIBLE, 1e-9))
        self.excess = float(np.nan_to_num(np.max([self.crowding.max(), 0.95 + tuning.unrest, violated]), nan=np.inf))
        log.debug("round: %s crowding %.3g unrest %.2g errors %.2f laps %s S %s w %.2g", descent, self.crowding.max(), tuning.unrest, tuning.blame.operands.sum(), tuning.envelope.laps, tuning.widths.substeps, tuning.worth.sum())

    def _grant(self, free_time: bool) -> None:
        descent, needed, m = self.descent, self.tuning.room, self.descent.plant.inputs
        room = needed + self.pad * (
            np.abs(needed).mean(-1, keepdims=True) + 1e-3 * descent.unit[:, END_OF_SLOT, :, None]
        )
        room[:, 0, :m] += self.pad * 0.03 * np.diff(descent.plant.limits)
        # A command's range is handed to feedback by degrees, so that the gains have time to learn its price.
        most = 0.5 * self.granted[:, 0, :m].mean(-1, keepdims=True) + 0.25 * np.diff(descent.plant.limits)
        self.denied = bool((needed[:, 0, :m] > most).any()) and free_time
        if free_time:
            room[:, 0, :m] = np.minimum(room[:, 0, :m], most)
        self.granted = room

    def settle(self, free_time: bool) -> None:
        """Move the reference within the room granted, until it is a motion again."""
        descent = self.descent
        descent.trust = max(descent.trust, 0.2)
        for _ in range(4):
            descent.step(descent.limits(self.granted), self.granted, free_time)
            if free_time and descent.is_stretched():
                self.resample(descent.whole_steps())
            elif descent.defect < (0.15 if free_time else 1e-3) or descent.defect < 1.5 * descent.violation:
                break

    def fit(self, rounds: int, may_ease: bool) -> bool:
        """Run rounds with free durations until the tube fits a reference that has stopped moving."""
        excesses, eased = [np.inf] * 2, 0
        for done in range(rounds):
            self.round(free_time=True)
            if self.excess < 1 and not self.denied and self.moved < 0.03:
                return True
            excesses.append(self.excess)
            if may_ease and done:  # Gains that were fitted to one duration do badly on a much shorter one.
                self.descent.shortest = np.maximum(self.descent.shortest, 0.93 * self.descent.reference.duration)
            errors = self.tuning.blame.operands.sum()
            slow = self.excess > 1 and self.excess - 0.9 > 0.6 * (excesses[-2] - 0.9)
            if may_ease and (slow or (errors > 0.7 and self.descent.effort < 0.3)):
                if eased == MOST_EASINGS:
                    return False
                eased, excesses = eased + 1, [np.inf] * 2
                self._ease(errors)
        return False

    def _ease(self, errors: float) -> None:
        """Make the motion gentler where that is what widens the tube, and else slower."""
        descent = self.descent
        if errors > 0.35 and descent.effort < 5:
            descent.effort, descent.inertia = max(4 * descent.effort, 0.3), 0.0
            for _ in range(2):
                self.settle(free_time=True)
            descent.inertia = INERTIA
            self.tuning.has_tube = False
        else:
            self._lengthen(min(1.5, self.excess + 0.1))
        log.debug("eased: %s effort %g", descent, descent.effort)

    def _lengthen(self, factor: float) -> None:
        """A tube needs time to shrink, which the reference's own optimisation cannot see."""
        descent = self.descent
        reference, route = descent.reference, descent.reference.route
        wanting = np.array([self.crowding[leg.start : leg.stop].max() > 1 for leg in reference.legs])
        if descent.violation > FEASIBLE:
            wanting |= descent.strain() >= 0.5 * descent.strain().max()
        if route.rests:
            wanting[-2], wanting[-1] = wanting[-2:].any(), False
        longer = np.minimum(reference.duration * factor + 0.5, np.maximum(route.most_travel, 1))
        descent.shortest = np.where(wanting, longer, descent.shortest)
        self.resample(
            np.where(wanting, np.minimum(np.ceil(longer), route.most_travel), reference.travel).astype(np.intp)
        )
        for _ in range(2):
            self.settle(free_time=True)

    def close(self, travel: NDArray[np.intp], rounds: int) -> Certificate | None:
        """Fix the steps of each stage, and run rounds until the checker accepts."""
        self.resample(travel, fix_time=True)
        for done in range(rounds):
            self.round(free_time=False, may_refine=done >= 3 and done % 3 == 0)
            if self.descent.violation < 1e-4 and self.excess < 1 and self.descent.defect < 1e-2:
                if certificate := certify(self.descent, self.tuning):
                    return certificate
                self.pad *= 1.3
            elif rounds <= 3 and self.descent.violation > 2 * FEASIBLE:
                return None
        return None


def quickest(design: Design) -> Certificate | None:
    """The certificate with the fewest steps that comes of `design`, which is left as its nearest miss if there is none."""
    free = design.descent.reference.duration
    if not design.fit(30, may_ease=True):
        return None
    best = safest = design
    for _ in range(2):  # Give up feedback where the room that it takes is dear.
        if best.tuning.worth.sum() < 0.02:
            break
        trial = best.copy()
        trial.round(free_time=True, greedy=True)
        if not (trial.descent.reference.merit < 0.995 * best.descent.reference.merit and (trial.moved < 0.03 and trial.excess < 1 or trial.fit(2, may_ease=False))):
            break
        best = trial
    for _ in range(2):  # Take back what was added for the tube's sake, as far as it allows.
        reference, trial = best.descent.reference, best.copy()
        trial.descent.shortest = np.minimum(best.descent.shortest, np.sqrt(np.maximum(free, 1) * best.descent.shortest))
        held_back = reference.duration < best.descent.shortest * 1.01
        gain = reference.weights @ (held_back * (best.descent.shortest - trial.descent.shortest))
        if gain < max(0.04 * reference.merit, 0.5 * reference.weights.max()):
            break
        if trial.fit(3, may_ease=False):
            best = trial
        else:
            free = np.where(held_back, trial.descent.shortest, free)
    for travel in _roundings(best.descent):
        if certificate := best.copy().close(travel, 3):
            return certificate
    route, whole = design.descent.reference.route, best.descent.whole_steps()
    if certificate := best.copy().close(whole, 9):
        return certificate
    longer = np.minimum(np.ceil(1.1 * safest.descent.reference.duration + 0.5).astype(np.intp), route.most_travel)
    return safest.close(np.where(route.rests & (np.arange(len(whole)) == len(whole) - 1), whole, longer), 12)


def _roundings(descent: Descent) -> list[NDArray[np.intp]]:
    """Whole steps for the stages, fewer than rounding each one up; the fewest first."""
    reference, whole = descent.reference, descent.whole_steps()
    spare: Array = np.where(reference.duration < 1.001, 1.0, whole - reference.duration)
    can = (whole > reference.route.least_travel) & (reference.weights == reference.weights.max())
    order = [i for i in np.argsort(-spare, kind="stable") if can[i] and spare[i] > 0.4]
    most = min(len(order), int(spare[can].sum() + 0.25))
    return [
        whole - np.isin(np.arange(len(whole)), order[:count]) for count in sorted({most, most // 2} - {0}, reverse=True)
    ]
