"""The robust solver of one edge: find a proof with a slow reference, then shorten it for as long as proofs come."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
from attrs import evolve, frozen

from velc.synthesis.clock import Clock
from velc.synthesis.nominal.descent import Descent
from velc.synthesis.package import Piece
from velc.synthesis.robust.proving import Lack, attempt_of
from velc.synthesis.robust.settings import SETTINGS
from velc.synthesis.robust.shaping import Shape, slowed
from velc.synthesis.robust.tuning import Tuning, coarsened, first_tuning, hardened, pruned, searched, tuned

log = logging.getLogger(__name__)


@frozen(eq=False)
class Candidate:
    """A reference that is `slowness` times as long as the quickest, with a controller tuned for small cells."""

    slowness: float
    shape: Shape
    tuning: Tuning

    def is_below(self, utilisation: float) -> bool:
        return self.tuning.severity == 1 and self.tuning.utilisation < utilisation


def solve_edge(sketch: Descent, clock: Clock) -> Iterator[Piece | Tuning]:
    """Controllers that should pass the checker, each quicker than the last, for the route of a quick motion.

    Before the first of them comes each tuning that may turn out to be the nearest miss.
    """
    tried, piece, budgets = [], None, (SETTINGS.work, SETTINGS.most_work)
    for candidate in _candidates(sketch, SETTINGS.driving if sketch.plant.planes else SETTINGS.slowness, clock):
        yield candidate.tuning
        tried.append(candidate)
        if candidate.is_below(SETTINGS.promising) and (piece := _proved(candidate, budgets, clock)):
            break
    if tried and not piece:
        candidate = min(tried, key=lambda each: each.tuning.shortfall)
        if SETTINGS.promising <= candidate.tuning.utilisation < SETTINGS.hopeful:
            piece = _proved(candidate, budgets, clock)
        if not piece and candidate.tuning.utilisation < SETTINGS.tame:
            finer = evolve(candidate.tuning, cell=candidate.tuning.cell / 2)
            candidate = _backed_off(evolve(candidate, tuning=searched(finer, clock)), clock)
            yield candidate.tuning
            if candidate.is_below(SETTINGS.hopeful):
                piece = _proved(candidate, budgets[1:], clock)
    for _ in range(SETTINGS.quickenings):
        if not piece:
            return
        yield piece
        is_cheap = len(piece.cases) <= candidate.tuning.course.cells_within(SETTINGS.work // 4)
        slowness = SETTINGS.quickening * min(candidate.slowness, candidate.shape.slowness)
        shape = slowed(sketch, slowness).smoothed() if is_cheap and slowness > 1 else None
        if not shape or shape.is_bang_bang:
            return
        tuning = evolve(candidate.tuning, course=shape.course(sketch.plant.stages), trust=1.0)
        candidate = _backed_off(Candidate(slowness, shape, tuned(tuning, SETTINGS.comfortable, clock)), clock, 1)
        piece = _proved(candidate, [SETTINGS.work // 2], clock) if candidate.is_below(SETTINGS.promising) else None
    yield from filter(None, [piece])


def _candidates(sketch: Descent, slownesses: Sequence[float], clock: Clock) -> Iterator[Candidate]:
    lengths = set()
    for slowness in slownesses:
        rough = slowed(sketch, slowness)
        if len(rough.reference) in lengths or len(rough.reference) > SETTINGS.work:
            continue
        lengths.add(len(rough.reference))
        log.debug("slowed to %s", rough.true.travel)
        shape = rough.smoothed()
        if shape and shape.is_bang_bang and len(slowed(sketch, slownesses[-1]).reference) > len(rough.reference):
            continue
        if shape:
            course = shape.course(sketch.plant.stages)
            yield _backed_off(Candidate(slowness, shape, first_tuning(course, course.structure(), clock)), clock)


def _backed_off(candidate: Candidate, clock: Clock, times: int = 2) -> Candidate:
    """With the reference moved away from each limit that the estimated tube crosses, and tuned again."""
    for _ in range(times):
        tuning = candidate.tuning
        if tuning.utilisation > SETTINGS.tame or not tuning.course.crosses(tuning.room):
            break
        if not (shape := candidate.shape.smoothed(SETTINGS.back_off * tuning.room)):
            break
        tuning = tuned(
            evolve(tuning, course=shape.course(tuning.course.substeps), trust=1.0), SETTINGS.comfortable, clock
        )
        candidate = evolve(candidate, shape=shape, tuning=hardened(tuning, clock))
    return candidate


def _proved(candidate: Candidate, budgets: Sequence[int], clock: Clock) -> Piece | None:
    """Each round takes as few cells as the estimate allows, and a failure corrects the estimate and the reference.

    It takes the first of the `budgets` of work that promises a proof, or else the last.
    """
    shape, tuning, aim = candidate.shape, candidate.tuning, SETTINGS.comfortable
    fine = tuning.cell
    for _ in range(SETTINGS.rounds):
        start = evolve(tuning, cell=fine)
        for work in budgets:
            most = start.course.cells_within(work)
            tuning = coarsened(tuned(coarsened(start, aim, most), aim, clock), aim, most)
            if tuning.utilisation < SETTINGS.promising or tuning.cells < most / 2:
                break
        if tuning.utilisation > (1 if np.ndim(tuning.trust) else SETTINGS.hopeful):
            return None
        found = attempt_of(pruned(tuning, aim), work, clock)
        if isinstance(found, Lack) and found.room is None:
            tuning = evolve(tuning, course=evolve(tuning.course, substeps=found.substeps))
            found = attempt_of(pruned(tuning, aim), work, clock)
        if not isinstance(found, Lack):
            return found
        if found.room is not None:
            tuning, aim = evolve(tuning, trust=found.trust), (aim + SETTINGS.promising) / 2
            shape = shape.with_room((1 + SETTINGS.pad) * np.maximum(found.room, tuning.room)) or shape
        tuning = evolve(tuning, course=shape.course(found.substeps))
    return None
