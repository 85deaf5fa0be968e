"""The checker: it confirms a certificate's hints, and searches for nothing."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property

import numpy as np
from attrs import frozen

from velc.controller import Array, Branch, Cell, Certificate, Controller, Hints
from velc.model import Model
from velc.model.expression import Expr
from velc.model.graph import Graph, graph_of
from velc.proof import bounds, structure
from velc.proof.arithmetic import RIGOROUS
from velc.proof.cells import confirm_cells, within_cell
from velc.proof.cost import confirm_sizes
from velc.proof.cover import Box
from velc.proof.edge import Boxes, Edge, boxes_of, edge_of
from velc.proof.entry import handed_set, hull_of, initial_box, start_set
from velc.proof.guards import confirm_cover, piece_of
from velc.proof.inclusion import confirm_inclusion, zonotope_of
from velc.proof.interface import interface_of
from velc.proof.keys import keys_of
from velc.proof.merging import merged
from velc.proof.paths import START, Entry, Path, paths_of
from velc.proof.rejection import Rejected, require
from velc.proof.statement import Proof, statement_of
from velc.proof.steps import steps_of
from velc.proof.sweep import Closing, sweep
from velc.proof.system import System, system_of
from velc.proof.tube import Tube, tube_of


@frozen(eq=False)
class Enclosed:
    """The runs of one cell along one edge, whose states begin in `start`."""

    path: Path
    system: System
    edge: Edge
    tube: Tube
    start: Box


def verify(model: Model, certificate: Certificate, found: list[Enclosed] | None = None) -> Proof:
    """What `certificate` proves about `model`. Raises `Rejected` unless that is the model's whole task.

    Each edge's tube is added to `found`, for drawing.
    """
    controller, hints, graph = certificate.controller, certificate.hints, graph_of(model.task)
    interface = interface_of(model, controller.interface.precision, controller.interface.memory)
    require(controller.interface == interface, "the controller was made for other states, inputs or uncertainty")
    structure.confirm_plan(controller, graph)
    confirm_cells(model, hints.cells)
    system, keys = system_for(controller, model, graph), keys_of(model, graph)
    cases = [Case(controller, cell, within_cell(model, cell.parameters), graph, keys) for cell in hints.cells]
    edges = ((case.cell, path, case.system(path)) for case in cases for path in case.paths)
    confirm_sizes(certificate, system, edges)
    with np.errstate(all="ignore"):
        structure.confirm_tests(controller, system)
        confirm_cover(system, initial_box(system), [branch.guard for branch in controller.start], "of the start")
        try:
            for enclosed in (each for case in cases for each in case.confirmed(hints)):
                if found is not None:
                    found.append(enclosed)
        except np.linalg.LinAlgError as error:
            raise Rejected("the reachable set cannot be bounded") from error
    return statement_of(controller, system, graph)


def system_for(controller: Controller, model: Model, graph: Graph, own: Sequence[int] | None = None) -> System:
    """The system that watches the `own` stages, or else all that the controller uses."""
    used = sorted({segment.stage for segment in controller.segments if segment.stage is not None})
    stages, others = ([graph.stages[i] for i in group] for group in ((used, ()) if own is None else (own, used)))
    return system_of(model, controller.interface, stages, not graph.last, others)


def enclose(system: System, edge: Edge, first: Array, hints: Hints, laps: int, forks: bool = False) -> Tube:
    """The tube of the runs that begin the edge in the zonotope `first`. It means nothing until it is confirmed."""
    steps = steps_of(system, edge, RIGOROUS)
    steps = merged(steps, system.blocks.moving) if hints.tight else steps
    closing = None if edge.loop is None else Closing(edge.loop, laps, system.is_constant, hints.tight, forks)
    return tube_of(system, steps, sweep(steps, first, closing, hints.columns))


class Case:
    """The proof for one cell. `model` has that cell's ranges."""

    def __init__(
        self, controller: Controller, cell: Cell, model: Model, graph: Graph, keys: Mapping[Expr, str]
    ) -> None:
        self.controller, self.cell, self.graph, self.keys = controller, cell, graph, keys
        self._systems = cache(lambda own: system_for(controller, model, graph, own))
        self._handed: dict[Entry, tuple[Array, Box]] = {}

    @cached_property
    def paths(self) -> list[Path]:
        return paths_of(self.controller, self.cell)

    def system(self, path: Path) -> System:
        return self._systems(tuple(sorted({self.controller.segments[i].stage or 0 for i in path.segments})))

    def edge(self, path: Path) -> Edge:
        return edge_of(self.controller, self.cell, path, self.system(path), self.graph, self.keys)

    def laps(self, path: Path) -> int:
        return self.cell.segments[path.segments[path.loop or 0]].laps

    def confirmed(self, hints: Hints) -> Iterator[Enclosed]:
        """Each edge that a run can take, once all that is demanded of it and of its exits is confirmed."""
        self._begin(self.system(self.paths[0]))
        for index, path in enumerate(self.paths):
            if path.entry is not None and path.entry not in self._handed:
                continue  # No run passes its guard.
            system, edge = self.system(path), self.edge(path)
            first, box = self._handed.pop(path.entry) if path.entry else self._stored(path, edge)
            structure.confirm_arithmetic(edge, system)
            bounds.confirm_domains(system, edge)
            forks = self.controller.segments[path.segments[-1]].forks
            tube = enclose(system, edge, first, hints, self.laps(path), forks)
            bounds.confirm_tube(system, edge, tube, is_handed_on=path.leaves and path.loop is None)
            if forks or path.leaves:
                self._leave(index, system, edge, tube)
            yield Enclosed(path, system, edge, tube, box)

    def _stored(self, path: Path, edge: Edge) -> tuple[Array, Box]:
        stored = self.cell.segments[path.segments[0]].stored
        assert stored
        first = zonotope_of(stored)
        return first, hull_of(self.system(path), [first], edge.boxes.centre[0])

    def _begin(self, system: System) -> None:
        whole = initial_box(system)
        for position, branch in enumerate(self.controller.start):
            piece = piece_of(system, whole, branch.guard)
            require(piece is not None, "a guard of the start passes no initial state")
            first = start_set(system, piece or whole, self._boxes(branch, system).centre[0])
            self._arrive(system, (START, position), branch, first, piece or whole)

    def _leave(self, index: int, system: System, edge: Edge, tube: Tube) -> None:
        path, old = self.paths[index], edge.boxes.centre[-1]
        last, whole = path.segments[-1], hull_of(system, tube.ends, old)
        guards = [branch.guard for branch in self.controller.segments[last].successors]
        confirm_cover(system, whole, guards, f"after segment {last}")
        for position, branch in enumerate(path.exits):
            if branch is None or (piece := piece_of(system, whole, branch.guard)) is None:
                continue
            boxes = self._boxes(branch, system)
            for end in tube.ends:
                handed = handed_set(system, end, whole, piece, old, boxes.centre[0])
                if self.controller.segments[branch.segment].successors:
                    self._arrive(system, (index, position), branch, handed, piece)
                else:
                    bounds.confirm_end(system, boxes, handed, tube)

    def _arrive(self, system: System, entry: Entry, branch: Branch, zonotope: Array, box: Box) -> None:
        if stored := self.cell.segments[branch.segment].stored:
            confirm_inclusion(zonotope, stored, system.parameters.radius, f"the stored set of segment {branch.segment}")
        else:
            self._handed[entry] = zonotope, box

    def _boxes(self, branch: Branch, system: System) -> Boxes:
        return boxes_of(self.controller.segments[branch.segment], self.cell.segments[branch.segment], system, 1)
