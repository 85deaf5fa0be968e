"""The fewest steps that come of one motion."""

import contextlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from velc.synthesis.clock import OutOfTime
from velc.synthesis.closing import close
from velc.synthesis.design import MOST_ROUNDS, Design
from velc.synthesis.nominal.descent import FEASIBLE, Descent
from velc.synthesis.package import Piece

TRIMMING = 3000  # Over the square of the steps, how many single steps are tried without.
MOST_TRIMS = 16
REVISIONS = 4
LONG = 100


def pieces_of(design: Design, easings: int) -> Iterator[Piece]:
    """Controllers that should pass the checker, the quickest first. `design` is left as it fitted or as it stalled."""
    unhindered = design.descent.reference.duration
    if not design.fit(MOST_ROUNDS, easings):
        return
    if design.descent.plant.system.model.cost is not None:  # Then fewer steps are no better.
        yield from (piece for _, piece in _closings(design.copy(), design))
        return
    best, clock = design.copy(), design.descent.clock
    best.descent.clock = clock.share(0.4)  # Leave time to close what already fits.
    with contextlib.suppress(OutOfTime):
        best = _emboldened(best)
        best = _hurried(best, unhindered)
    best.descent.clock = clock
    for closed, piece in _closings(best, design):
        yield _trimmed(closed, piece)


def revised_pieces(design: Design) -> Iterator[Piece]:
    """The same for a design that was a proof before a small edit. Its gains have had their time."""
    if design.fit(REVISIONS):
        yield from (_trimmed(*closed) for closed in _closings(design, None))


def _closings(best: Design, safest: Design | None) -> Iterator[tuple[Design, Piece]]:
    """Each design that closes, with its piece, from the fewest whole steps up. The last resort is `safest`, slowed."""
    reference, whole = best.descent.reference, best.descent.whole_steps()
    most = np.minimum(reference.route.most_travel, np.ceil(best.descent.longest)).astype(np.intp)
    trial = best  # Each attempt begins with the room that the last one found its tube to need.
    if reference.route.rests:  # A few steps more before an equilibrium save many rounds.
        whole = np.minimum(np.maximum(whole, (1.04 * reference.duration).astype(np.intp)), most)
    else:
        for travel in _roundings(best.descent):
            if piece := close(trial := trial.copy(), travel, 3, may_retune=False):
                yield trial, piece
        for _ in range(3):  # Where whole steps fall just short, add one to the stage that needs it most.
            if piece := close(trial := trial.copy(), whole, 4, may_retune=False):
                yield trial, piece
            if trial.descent.violation < FEASIBLE / 10:  # Time is not what it lacks.
                (trial := trial.copy()).round(free_time=False, greedy=True)
                break
            if (whole >= most).all():
                break
            need = trial.descent.strain() / (np.maximum(whole - reference.duration, 0) + 0.1)
            whole = whole + (np.arange(len(whole)) == np.argmax(np.where(whole < most, need, -1)))
    if piece := close(trial := trial.copy(), whole, 5, may_retune=True):
        yield trial, piece
    if safest:
        longer = np.minimum(np.ceil(1.1 * safest.descent.reference.duration + 0.5).astype(np.intp), most)
        if piece := close(trial := safest.copy(), longer, 10, may_retune=True):
            yield trial, piece


def _trimmed(design: Design, piece: Piece) -> Piece:
    """Try a short plan with single steps taken out, since a stretched step is a poor guide to so few."""
    trials = TRIMMING // len(design.descent.reference) ** 2
    weights = design.descent.reference.weights
    for stage in np.argsort(-weights, kind="stable"):
        fewer = 1
        while trials > 0 and fewer <= 2:
            travel = design.descent.reference.travel - fewer * (np.arange(len(weights)) == stage)
            if (travel < design.descent.reference.route.least_travel).any():
                break
            trials, fewer = min(trials, MOST_TRIMS) - 1, fewer + 1
            if shorter := close(trial := design.copy(), travel, 2, may_retune=False):
                design, piece, fewer = trial, shorter, 1
    return piece


def _emboldened(design: Design) -> Design:
    """Give up feedback where the room that it takes is dear.

    Bold gains are fragile, so not for a prefix alone, nor for a long tube that its own errors feed.
    """
    is_fragile = design.error_share > 1.5 and len(design.descent.reference) > LONG
    for _ in range(0 if design.descent.reference.route.rests or is_fragile else 2):
        reference = design.descent.reference
        if design.prices.worth.sum() * reference.merit < max(0.02 * reference.merit, 0.1):
            break
        trial = design.copy()
        trial.round(free_time=True, greedy=True)
        gain = 1 - trial.descent.reference.merit / reference.merit
        if gain < 0.005 or not ((trial.steady and trial.excess < 1) or trial.fit(2)):
            break
        design = trial
        if gain < 0.015:
            break
    return design


def _hurried(design: Design, too_short: NDArray[np.float64]) -> Design:
    """Take back the time that was added for the tube's sake, as far as it allows."""
    for attempt in range(2):
        reference, floor, trial = design.descent.reference, design.descent.shortest, design.copy()
        trial.descent.shortest = np.minimum(floor, np.sqrt(np.maximum(too_short, 1) * floor))
        held_back = reference.duration < 1.01 * floor
        gain = reference.weights @ (held_back * (floor - trial.descent.shortest))
        worthwhile = 0.25 if attempt and reference.route.rests else 0.04  # A prefix alone counts for less.
        if gain < max(worthwhile * reference.merit, 0.5 * reference.weights.max()):
            break
        trial.settle(free_time=True)
        if trial.fit(4) and trial.descent.reference.merit < reference.merit:
            design = trial
        else:
            too_short = np.where(held_back, trial.descent.shortest, too_short)
    return design


def _roundings(descent: Descent) -> list[NDArray[np.intp]]:
    """Whole steps for the stages, fewer than from rounding each one up; the fewest first."""
    reference, whole = descent.reference, descent.whole_steps()
    spare = np.where(reference.duration < 1.001, 1.0, whole - reference.duration)
    can = (whole > reference.route.least_travel) & ((reference.weights == 1) | (whole == 1))
    order = [i for i in np.argsort(-spare, kind="stable") if can[i] and spare[i] > 0.4]
    most = min(len(order), int(spare[can].sum() + 0.25))
    counts = sorted({most, (most + 1) // 2, int((spare[can] == 1).sum())} - {0}, reverse=True)
    return [whole - np.isin(np.arange(len(whole)), order[:count]) for count in counts]
