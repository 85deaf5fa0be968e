"""From edges to a certificate: rounding to the controller's precision, and cutting into segments."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from attrs import evolve, frozen

from velc.controller import (
    Array,
    Branch,
    Cell,
    Certificate,
    Controller,
    Guard,
    Hints,
    Segment,
    SegmentHints,
    StoredSet,
    Table,
)
from velc.model.expression import Expr
from velc.model.graph import graph_of
from velc.proof.edge import Edge
from velc.proof.floats import Floats
from velc.proof.keys import keys_of
from velc.proof.structure import label_of
from velc.proof.system import System
from velc.proof.tube import Tube
from velc.synthesis.feedback.envelope import Envelope, columns_for
from velc.synthesis.knots import rounded
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import Reference, Route, wrapped
from velc.synthesis.thinning import Thinned


@frozen(eq=False)
class Case:
    """An edge with its hints, for the cell of the parameters that has these `sides`."""

    sides: tuple[tuple[float, float], ...]
    edge: Edge
    laps: int


@frozen(eq=False)
class Piece:
    """The controller for the runs that start in one box. A `guard` selects it, or its runs arrive in `stored`.

    All its cases have the same tables. `tube` is the first one's.
    """

    system: System
    route: Route
    cases: tuple[Case, ...]
    tube: Tube
    knots: Thinned | None = None
    guard: Guard | None = None
    stored: StoredSet | None = None

    @classmethod
    def of(cls, system: System, route: Route, envelope: Envelope) -> "Piece":
        whole = tuple(unknown.range for unknown in system.interface.parameters)
        return cls(system, route, (Case(whole, envelope.edge, envelope.laps or 1),), envelope.tube, envelope.tables)

    @property
    def edge(self) -> Edge:
        return self.cases[0].edge


def as_stored(plant: Plant, reference: Reference) -> Reference:
    """The reference as the controller holds it: rounded, and with angles within a half turn of 0."""
    precision = plant.system.interface.precision
    states = wrapped(reference.states, plant.is_angle)
    if reference.loop is not None:
        states[-1] = states[reference.loop]
    return evolve(reference, states=rounded(states, precision), commands=rounded(reference.commands, precision))


def certificate_of(pieces: Sequence[Piece], tail: Piece | None = None, cut: int = 0) -> Certificate:
    """With a `tail`, each piece goes on to it after `cut` stages. All have the same cells."""
    system, start = pieces[0].system, []
    keys = keys_of(system.model, graph_of(system.model.task))
    parts = _segments_of(tail, 0, keys) if tail else []
    for piece in pieces:
        start.append(Branch(piece.guard, len(parts)))
        own = _segments_of(piece, len(parts), keys)
        if tail:
            last, hints = own[cut - 1]
            own = [*own[: cut - 1], (replace(last, successors=(Branch(None, 0),)), hints)]
        parts += own
    segments, hinted = zip(*parts, strict=True)
    cells = tuple(Cell(case.sides, own) for case, own in zip(pieces[0].cases, zip(*hinted, strict=True), strict=True))
    return Certificate(Controller(system.interface, tuple(start), segments), Hints(columns_for(system), cells))


def _segments_of(piece: Piece, first: int, keys: Mapping[Expr, str]) -> list[tuple[Segment, list[SegmentHints]]]:
    """Each segment with its hints for each case, numbered from `first`."""
    system, edge, route = piece.system, piece.edge, piece.route
    floats, count = Floats.of(system.interface.precision), len(edge.legs)
    operands = tuple(keys[node] for node in system.operands)

    def widened(table: Table, odometers: float) -> Table:
        wide = np.full((*table.values.shape[:-1], system.interface.width), odometers)
        wide[..., system.places] = table.values[..., system.is_read]
        return Table(wide, table.knots)

    def hints(case: Case, i: int, rows: slice) -> SegmentHints:
        boxes = case.edge.boxes
        is_plain = np.array_equal(boxes.bound, boxes.monitor) and system.is_read.all()
        frame = None if is_plain else np.stack(boxes.at(rows)[:2], 1)
        laps = case.laps if i == route.loop else 1
        return SegmentHints(case.edge.ranges[rows], operands, laps, frame, None if i else piece.stored)

    parts = []
    for i, (rows, (reference, monitor, command, gain)) in enumerate(_tables_of(piece)):
        after = i + 1 if i + 1 < count or route.loop is None else route.loop
        tables = widened(reference, 0.0), widened(monitor, floats.largest), command, widened(gain, 0.0)
        if i < count:
            segment = Segment(route.indices[i], *tables, (Branch(None, first + after),), label_of(route.stages[i]))
        else:
            segment = Segment(None, *tables, ())
        parts.append((segment, [hints(case, i, rows) for case in piece.cases]))
    return parts


def _tables_of(piece: Piece) -> list[tuple[slice, tuple[Table, ...]]]:
    """The rows and the four tables of each leg, and then of the end of the task."""
    system, edge, tables = piece.system, piece.edge, piece.knots
    spans = [slice(leg.start, leg.stop) for leg in edge.legs] + [slice(len(edge), None)] * (edge.loop is None)
    dense = [
        (rows, tuple(Table(rounded(each[rows], system.interface.precision)) for each in _dense(system, edge)))
        for rows in spans
    ]
    if tables is None:
        return dense
    return [*zip(spans, zip(*tables, strict=True), strict=False), *dense[len(edge.legs) :]]


def _dense(system: System, edge: Edge) -> tuple[Array, ...]:
    """The four tables, with a row for the end of the task."""
    idle = [each.idle for each in system.interface.inputs] + [0.0] * system.blocks.memory
    monitor = np.maximum(edge.boxes.monitor, Floats.of(system.interface.precision).flushed)
    return (
        edge.boxes.reference,
        monitor,
        np.vstack([edge.command, idle]),
        np.concatenate([edge.gain, 0 * edge.gain[:1]]),
    )
