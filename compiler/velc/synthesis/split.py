"""Where one linear policy cannot serve all of `init`: halve it until each piece has its own."""

import logging
from collections.abc import Iterator

import numpy as np
from attrs import evolve

from velc.controller.plan import Array, Guard
from velc.proof.floats import Floats
from velc.proof.start import piece_of
from velc.proof.system import System
from velc.synthesis.attempts import Attempts
from velc.synthesis.nominal.reference import wrapped
from velc.synthesis.package import Piece, rounded

log = logging.getLogger(__name__)

MOST_PIECES = 128
WIDE_RESERVE = 0.4
MOST_HALVINGS = 12
WORTH_HALVING = 0.05  # The least share of a tube that is due to the state to be halved.


def split_pieces(whole: Attempts) -> list[Piece] | None:
    """Guarded pieces that cover the box of `whole`, whose own attempts have failed."""
    system = whole.system
    pending = [(ends, 1) for ends in _halves(whole, np.array(whole.box, float))]
    done: list[tuple[Array, Piece]] = []
    substeps = 1
    while pending:
        ends, depth = pending.pop()
        guard = _guard_for(system, ends)
        attempts = Attempts(system, whole.graph, whole.way, piece_of(system, guard), whole.clock, substeps)
        log.info("splitting the start: %d pieces done, %d to go", len(done), len(pending) + 1)
        # A wide start needs much feedback, and a motion that leaves none is no use however the start is cut.
        attempts.sketch(WIDE_RESERVE) or attempts.sketch()
        if piece := next(attempts.first_pieces(patient=False), None):
            if piece.envelope.lasso.substeps > substeps:  # All pieces must cut a period alike.
                substeps, pending, done = piece.envelope.lasso.substeps, [(e, depth) for e, _ in done] + pending, []
            done.append((ends, evolve(piece, guard=guard)))
            continue
        halves = list(_halves(attempts, ends))
        if not halves or depth == MOST_HALVINGS or len(pending) + len(done) >= MOST_PIECES:
            return None
        pending += [(half, depth + 1) for half in halves]
    return [piece for _, piece in done] or None


def _halves(failed: Attempts, ends: Array) -> Iterator[Array]:
    """The box cut across the state whose range did most harm, if any did much."""
    if failed.nearest is None:
        return
    widths = np.diff(ends)[:, 0]
    shares = np.where(widths > 2 * failed.system.sensor_error[: len(ends)], failed.nearest.start_shares, 0)
    if shares.max() < WORTH_HALVING:
        return
    for side in (0, 1):
        half = ends.copy()
        half[np.argmax(shares), side] = ends[np.argmax(shares)].mean()
        yield half


def _guard_for(system: System, ends: Array) -> Guard:
    """A guard that surely passes every measurement of a state in the box, but for those that a neighbour takes."""
    precision, n = system.interface.precision, len(ends)
    floats, is_angle = Floats.of(precision), system.is_angle[:n]
    outermost = ends == np.array([state.initial.outer for state in system.states], float)
    ends = ends + outermost * system.sensor_error[:n, None] * [-1, 1]
    middle, half = wrapped(ends.mean(1), is_angle), np.diff(ends)[:, 0] / 2
    half = half + 4 * floats.difference_error(middle, half, is_angle) + 1e-8 * is_angle
    centre, radius = np.zeros(len(system.model.states)), np.full(len(system.model.states), floats.largest)
    centre[system.seen[:n]], radius[system.seen[:n]] = middle, np.where(is_angle & (half > 3.1), 4.0, half)
    return Guard(rounded(centre, precision), rounded(radius, precision))
