"""Joining the pieces of a split start, so that they share the rest of the plan."""

import logging
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from attrs import evolve

from velc.language.number import Number, Range
from velc.proof.start import Box
from velc.proof.system import System
from velc.synthesis.attempts import Attempts
from velc.synthesis.nominal.reference import wrapped
from velc.synthesis.package import Piece
from velc.synthesis.routes import rest_of

log = logging.getLogger(__name__)

HUB_SLACK = 1.05


def joins_of(whole: Attempts, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, int]]:
    """Tails that all the pieces can share, each with the number of stages before it; the fewest first.

    A box round all their tubes, at the end of a stage, is the start of one controller for the remaining stages.
    """
    (path, loop), substeps = whole.way, pieces[0].envelope.lasso.substeps
    last = len(path) - 1 if loop is None else min(loop + 1, *(piece.route.loop or 0 for piece in pieces))
    longest_cycle = max(map(_cycle, pieces))
    for cut in range(1, last + 1):
        if all(len(piece.envelope.lasso) - piece.envelope.lasso.legs[cut].start == 1 for piece in pieces):
            return  # One row is all that is left to share.
        log.info("joining the pieces after `%s`", pieces[0].route.stages[cut - 1].goal.text)
        hub = _hub(whole.system, pieces, cut)
        system = _starting_in(whole.system, hub)
        attempts = Attempts(system, whole.graph, rest_of(whole.way, cut), hub, whole.clock, substeps)
        attempts.sketch()
        tail = next(attempts.first_pieces(patient=False), None)
        if tail and tail.envelope.lasso.substeps == substeps and _cycle(tail) <= longest_cycle:
            yield tail, cut


def _cycle(piece: Piece) -> int:
    lasso = piece.envelope.lasso
    return 0 if lasso.loop is None else len(lasso) - lasso.loop


def _hub(system: System, pieces: Sequence[Piece], cut: int) -> Box:
    """A box round the states and past commands of every piece after `cut` stages."""
    steps = [piece.envelope.lasso.legs[cut].start for piece in pieces]
    centres = np.array([piece.envelope.lasso.reference[step] for piece, step in zip(pieces, steps, strict=True)])
    radii = np.array([piece.envelope.needs.monitor[step] for piece, step in zip(pieces, steps, strict=True)])
    centres = centres[0] + wrapped(centres - centres[0], system.is_angle)
    radii = HUB_SLACK * (radii - system.sensor_error)
    return tuple(zip(map(Fraction, (centres - radii).min(0)), map(Fraction, (centres + radii).max(0)), strict=True))


def _starting_in(system: System, box: Box) -> System:
    ranges = [Range(Number.of(low), Number.of(high)) for low, high in box]
    return evolve(system, states=tuple(evolve(s, initial=ends) for s, ends in zip(system.states, ranges, strict=False)))
