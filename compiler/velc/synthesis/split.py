"""Where one linear policy cannot serve all of `init`: halve it until each piece has its own."""

import logging
from collections.abc import Iterator

import numpy as np
from attrs import frozen

from velc.controller.plan import Array, Guard
from velc.graph import Graph
from velc.language.expression import Expr
from velc.proof.floats import Floats
from velc.proof.start import piece_of
from velc.proof.system import System, system_of
from velc.synthesis.attempts import Attempts
from velc.synthesis.clock import Clock
from velc.synthesis.feedback.envelope import Envelope
from velc.synthesis.nominal.reference import Route, wrapped
from velc.synthesis.package import Piece, rounded
from velc.synthesis.routes import Way
from velc.synthesis.sharing import Sharing

log = logging.getLogger(__name__)

MOST_PIECES = 128
WIDE_RESERVE = 0.4
MOST_HALVINGS = 12
WORTH_HALVING = 0.05  # The least share of a tube that is due to the state to be halved.


@frozen
class _Part:
    """A box of `init`, as each state's least and greatest value, to be proved with at least `substeps`."""

    ends: tuple[tuple[float, float], ...]
    substeps: int


@frozen(eq=False)
class _Splitting:
    """All that another process needs to attempt a part. `nodes` are pickled first, so that no pickle nests deeply."""

    nodes: tuple[Expr, ...]
    system: System
    graph: Graph
    way: Way
    clock: Clock

    def attempt(self, part: _Part) -> tuple[tuple[Expr, ...], Route, Envelope] | list[Array]:
        """The part's controller, or else its halves."""
        ends = np.array(part.ends)
        with np.errstate(all="ignore"):
            box = piece_of(self.system, _guard_for(self.system, ends))
            attempts = Attempts(self.system, self.graph, self.way, box, self.clock, part.substeps)
            # A wide start needs much feedback, and a motion that leaves none is no use however the start is cut.
            attempts.sketch(WIDE_RESERVE) or attempts.sketch()
            if (piece := next(attempts.first_pieces(patient=False), None)) is None:
                return list(_halves(attempts, ends))
        return self.nodes, piece.route, piece.envelope


def split_pieces(whole: Attempts, cores: int = 1) -> list[Piece] | None:
    """Guarded pieces that cover the box of `whole`, whose own attempts have failed."""
    system = whole.system
    pending = [(ends, 1) for ends in _halves(whole, np.array(whole.box, float))]
    done: list[tuple[Array, Piece]] = []
    substeps = 1
    with Sharing(_Splitting(_nodes_of(whole), system, whole.graph, whole.way, whole.clock).attempt, cores) as sharing:
        while pending:
            log.info("splitting the start: %d pieces done, %d to go", len(done), len(pending))
            part, *others = (_Part(tuple(map(tuple, ends)), substeps) for ends, _ in reversed(pending))
            (ends, depth), answer = pending.pop(), sharing.answer(part, others)
            if isinstance(answer, list):
                if not answer or depth == MOST_HALVINGS or len(pending) + len(done) >= MOST_PIECES:
                    return None
                pending += [(half, depth + 1) for half in answer]
                continue
            piece = Piece(whole.terrain.plant, answer[1], answer[2], _guard_for(system, ends))
            if piece.envelope.lasso.substeps > substeps:  # All pieces must cut a period alike.
                substeps, pending, done = piece.envelope.lasso.substeps, [(e, depth) for e, _ in done] + pending, []
            done.append((ends, piece))
    return [piece for _, piece in done] or None


def _nodes_of(whole: Attempts) -> tuple[Expr, ...]:
    """Every node of the model, operands first."""
    system = whole.system
    return system_of(system.model, system.interface, whole.graph.stages, endless=False).nodes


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
