"""Where one linear policy cannot serve all of `init`: halve it until each piece has its own."""

import logging
from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from velc.controller import Array, Guard
from velc.model.expression import Expr
from velc.model.graph import Graph
from velc.model.predicate import names_of
from velc.proof.entry import initial_box
from velc.proof.floats import Floats
from velc.proof.guards import piece_of
from velc.proof.system import System, system_of
from velc.synthesis.attempts import Attempts
from velc.synthesis.clock import Clock
from velc.synthesis.knots import rounded
from velc.synthesis.nominal.reference import wrapped
from velc.synthesis.package import Piece
from velc.synthesis.routes import Way
from velc.synthesis.sharing import Sharing

log = logging.getLogger(__name__)

MOST_PIECES = 128
WIDE_RESERVE = 0.4
MOST_HALVINGS = 12
WORTH_HALVING = 0.05  # The least share of a tube that is due to the state to be halved.

Part = tuple[tuple[float, float], ...]  # A box of `init`, as each state's least and greatest value.


@frozen(eq=False)
class _Splitting:
    """All that another process needs to attempt a part. `nodes` are pickled first, so that no pickle nests deeply."""

    nodes: tuple[Expr, ...]
    systems: dict[Way, System]
    graph: Graph
    clock: Clock

    def attempt(self, part: Part) -> tuple[tuple[Expr, ...], Way, Piece] | list[Array]:
        """The part's controller, on the first way that gives one; or else its halves."""
        ends, failed = np.array(part), []
        with np.errstate(all="ignore"):
            for way, system in self.systems.items():
                box = piece_of(system, initial_box(system), guard := _guard_for(system, ends))
                assert box
                failed.append(attempts := Attempts(system, self.graph, way, box, self.clock))
                # A wide start needs much feedback, and a motion that leaves none is no use however the start is cut.
                attempts.starts_badly or attempts.sketch(WIDE_RESERVE) or attempts.sketch()
                if piece := next(attempts.first_pieces(patient=False), None):
                    return self.nodes, way, evolve(piece, guard=guard)
        return _halves(failed, ends)


def split_pieces(wholes: Sequence[Attempts], cores: int = 1) -> list[Piece] | None:
    """Guarded pieces that cover `init`, on which those attempts have failed. Each piece may take any of their ways."""
    first = wholes[0]
    model, graph, endless = first.system.model, first.graph, first.way[1] is not None
    stages = {each.way: [graph.stages[i] for i in sorted(each.way[0])] for each in wholes}
    others = [stage for own in stages.values() for stage in own]
    systems = {way: system_of(model, first.system.interface, own, endless, others) for way, own in stages.items()}
    pending = [(ends, 1) for ends in _halves(wholes, np.array(initial_box(systems[first.way]), float))]
    done: list[Piece] = []
    with Sharing(_Splitting(_nodes_of(first), systems, graph, first.clock).attempt, cores) as sharing:
        while pending:
            log.info("splitting the start: %d pieces done, %d to go", len(done), len(pending))
            part, *later = (tuple(map(tuple, ends)) for ends, _ in reversed(pending))
            depth, answer = pending.pop()[1], sharing.answer(part, later)
            if not isinstance(answer, list):
                done.append(evolve(answer[2], system=systems[answer[1]]))
            elif answer and depth < MOST_HALVINGS and len(pending) + len(done) < MOST_PIECES:
                pending += [(half, depth + 1) for half in answer]
            else:
                return None
    return done or None


def _nodes_of(whole: Attempts) -> tuple[Expr, ...]:
    """Every node of the model, operands first."""
    system = whole.system
    return system_of(system.model, system.interface, whole.graph.stages, endless=False).nodes


def _halves(failed: Sequence[Attempts], ends: Array) -> list[Array]:
    """The box cut across the state whose range did most harm, if any did much.

    Where there is a choice of ways and no tube to ask, that is the widest state that a way's first stage names.
    """
    failed = [each for each in failed if len(each.box) == len(ends)]
    widths, shares = np.diff(ends)[:, 0], np.zeros(len(ends))
    for each in failed:
        can = widths > 2 * each.system.sensor_error[: len(ends)]
        if each.nearest:
            shares = np.maximum(shares, can * each.nearest.start_shares)
        elif len(failed) > 1:
            stage = each.route.stages[0]
            named = set().union(*(names_of(clause.predicate) for clause in (stage.goal, *stage.ensure)))
            sizes = can * widths / each.terrain.scales.size * [state.name in named for state in each.system.states]
            shares = np.maximum(shares, sizes / (sizes.sum() or 1))
    halves = [ends.copy(), ends.copy()]
    for side, half in enumerate(halves):
        half[np.argmax(shares), side] = ends[np.argmax(shares)].mean()
    return halves if shares.max() >= WORTH_HALVING else []


def _guard_for(system: System, ends: Array) -> Guard:
    """A guard that surely passes every measurement of a state in the box, but for those that a neighbour takes."""
    precision, n = system.interface.precision, len(ends)
    floats, is_angle = Floats.of(precision), system.is_angle[:n]
    outermost = ends == np.array([state.initial.outer for state in system.states], float)
    ends = ends + outermost * system.sensor_error[:n, None] * [-1, 1]
    middle, half = wrapped(ends.mean(1), is_angle), np.diff(ends)[:, 0] / 2
    half = half + 4 * floats.difference_error(middle, half, is_angle) + 1e-8 * is_angle
    centre, radius = np.zeros(len(system.model.states)), np.full(len(system.model.states), floats.largest)
    centre[system.places[:n]], radius[system.places[:n]] = middle, np.where(is_angle & (half > 3.1), 4.0, half)
    return Guard(rounded(centre, precision), rounded(radius, precision))
