"""Joining the pieces of a split start, so that they share the rest of the plan."""

import logging
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from attrs import evolve

from velc.controller import StoredSet
from velc.model.number import Number, Range
from velc.proof.cover import Box
from velc.proof.entry import start_set
from velc.proof.floats import Floats
from velc.proof.steps import parameter_bound
from velc.proof.system import System
from velc.synthesis.attempts import Attempts
from velc.synthesis.nominal.reference import wrapped
from velc.synthesis.package import Piece
from velc.synthesis.routes import rest_of

log = logging.getLogger(__name__)

HUB_SLACK = 1.05


def joins_of(whole: Attempts, pieces: Sequence[Piece]) -> Iterator[tuple[Piece, int]]:
    """Tails that all the pieces can share, each with the number of stages before it; the fewest first.

    A box round all their tubes, at the end of a stage, is stored as the start of one edge for the remaining stages.
    """
    path, loop = whole.way
    last = len(path) - 1 if loop is None else min(loop + 1, *(piece.route.loop or 0 for piece in pieces))
    longest_cycle = max(map(_cycle, pieces))
    for cut in range(1, last + 1):
        if all(len(piece.edge) - piece.edge.legs[cut].start == 1 for piece in pieces):
            return  # One row is all that is left to share.
        log.info("joining the pieces after `%s`", pieces[0].route.stages[cut - 1].goal.text)
        hub = _hub(whole.system, pieces, cut)
        system = _starting_in(whole.system, hub)
        attempts = Attempts(system, whole.graph, rest_of(whole.way, cut), hub, whole.clock)
        attempts.sketch()
        tail = next(attempts.first_pieces(patient=False), None)
        if tail and _cycle(tail) <= longest_cycle:
            yield evolve(tail, stored=_stored(tail, hub)), cut


def _stored(tail: Piece, hub: Box) -> StoredSet:
    system = tail.system
    zonotope = start_set(system, hub, tail.edge.boxes.centre[0])[1:]
    box = np.abs(zonotope[:, 1:]).sum(1)
    box[system.blocks.moving :] = 0.9 * system.parameters.radius + 0.1 * parameter_bound(system)
    return StoredSet(zonotope[:, 0], np.zeros((len(box), 0)), np.zeros(0), box)


def _cycle(piece: Piece) -> int:
    edge = piece.edge
    return 0 if edge.loop is None else len(edge) - edge.loop


def _hub(system: System, pieces: Sequence[Piece], cut: int) -> Box:
    """A box round the states and past commands of every piece after `cut` stages."""
    steps = [piece.edge.legs[cut].start for piece in pieces]
    centres = np.array([piece.edge.boxes.centre[step] for piece, step in zip(pieces, steps, strict=True)])
    radii = np.array(
        [piece.tube.extent[step, system.blocks.of_moving] for piece, step in zip(pieces, steps, strict=True)]
    )
    centres = centres[0] + wrapped(centres - centres[0], system.is_angle)
    radii = HUB_SLACK * radii + Floats.of(system.interface.precision).difference_error(centres, radii, system.is_angle)
    return tuple(zip(map(Fraction, (centres - radii).min(0)), map(Fraction, (centres + radii).max(0)), strict=True))


def _starting_in(system: System, box: Box) -> System:
    ranges = [Range(Number.of(low), Number.of(high)) for low, high in box]
    return evolve(system, states=tuple(evolve(s, initial=ends) for s, ends in zip(system.states, ranges, strict=False)))
