"""What the pictures show: the tube of each edge, in the user's variables."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import Array, Certificate, Controller
from velc.model import Model
from velc.model.graph import Graph, graph_of
from velc.model.predicate import Clause
from velc.proof.checker import Case, Enclosed, enclose
from velc.proof.demands import Demand, demands_of
from velc.proof.edge import Edge
from velc.proof.entry import hull_of, initial_box, start_set
from velc.proof.keys import keys_of
from velc.proof.paths import Path
from velc.proof.system import System
from velc.proof.tube import Tube
from velc.report.arrivals import arrivals_of

_UNBOUNDED = np.array([[-np.inf], [0], [np.inf]])


@frozen(eq=False)
class Trace:
    """A simulated run: each state at each step, and each command over each step."""

    values: Mapping[str, Array]
    faulty: bool


@frozen(eq=False)
class Piece:
    """The runs along one edge. `start` is their box, (states, 2).

    The last of them `begins` it at that step, and others up to `lead` steps sooner. Where they go on to another edge,
    `finish` is their box then.
    """

    system: System
    edge: Edge
    tube: Tube
    start: Array
    begins: int
    lead: int = 0
    finish: Array | None = None

    @property
    def demands(self) -> list[Demand]:
        return demands_of(self.system, self.edge.legs, self.edge.ends)

    def order(self, steps: int = 0) -> NDArray[np.intp]:
        """The edge's steps, and then more of its cycle, if it has one, up to step `steps` of the run."""
        count, loop = len(self.edge), self.edge.loop
        later = np.arange(0) if loop is None else np.resize(np.arange(loop, count), max(steps - self.begins - count, 0))
        return np.concatenate([np.arange(count), later]).astype(np.intp)

    def bands(self, steps: int = 0) -> dict[str, Array]:
        """The (least, reference, greatest) of each state at each instant of `order`, and of each command between."""
        order, system = self.order(steps), self.system
        bands = {state.name: self._state(index, order) for index, state in enumerate(system.states)}
        for index, command in enumerate(system.model.inputs):
            low, high = self.tube.commands[order, index].T
            bands[command.name] = np.array([low, (low + high) / 2, high])
        return {name: np.where(np.isfinite(band), band, _UNBOUNDED) for name, band in bands.items()}

    def spreads(self, steps: int) -> dict[str, Array]:
        """The (least, greatest) of each of the `bands` whenever a run began, from step `begins - lead` on."""
        spreads = {}
        for name, band in self.bands(steps + self.lead).items():
            count = band.shape[1]
            spread = np.tile([[np.inf], [-np.inf]], count + self.lead * (self.edge.loop is None))
            for shift in range(self.lead + 1):
                part = spread[:, shift : shift + count]
                low, _, high = band[:, : part.shape[1]]
                part[:] = np.minimum(part[0], low), np.maximum(part[1], high)
            spreads[name] = spread
        return spreads

    def _state(self, index: int, order: NDArray[np.intp]) -> Array:
        state, rows = self.system.states[index], np.append(0, order + 1)
        middle, extent = self.edge.boxes.centre[rows, index], self.tube.extent[rows, 1 + index]
        start = self.start[index]
        if state.is_angle:
            start = _turned(start, start.mean(), float(state.initial.low + state.initial.high) / 2)
            middle = _turned(np.unwrap(middle), middle[0], start.mean())
        band = np.array([middle - extent, middle, middle + extent])
        band[::2, 0] = start
        if self.finish is not None:  # The last row is the next edge's, whose centre may be far from these runs.
            finish = self.finish[index]
            finish = _turned(finish, finish.mean(), middle[-2]) if state.is_angle else finish
            band[:, -1] = finish[0], finish.mean(), finish[1]
        for node, column in self.system.quantities.items():
            if node.name == state.name and not state.is_angle:  # These bounds need not be symmetric, so are tighter.
                low, high = self.tube.quantities[order, -1, column].T
                band[::2, 1:] = np.fmax(band[0, 1:], low), np.fmin(band[2, 1:], high)
        return band


def _turned(angles: Array, anchor: float, target: float) -> Array:
    """`angles`, moved by the whole turns that bring `anchor` nearest to `target`."""
    return angles + math.tau * round((target - anchor) / math.tau)


@frozen(eq=False)
class Scene:
    model: Model
    graph: Graph
    controller: Controller
    pieces: tuple[Piece, ...]

    @property
    def goals(self) -> dict[Clause, int]:
        """Every goal of the task, numbered from 1."""
        return {goal: number for number, goal in enumerate(dict.fromkeys(s.goal for s in self.graph.stages), 1)}


def scene_of(model: Model, certificate: Certificate, found: Sequence[Enclosed] = ()) -> Scene:
    """`found` are the checker's tubes. Without them the first edge is swept here, and nothing is confirmed."""
    controller, graph = certificate.controller, graph_of(model.task)
    by_path: dict[Path, list[Enclosed]] = {}
    with np.errstate(all="ignore"):
        for each in found or [_first_edge(model, certificate, graph)]:
            by_path.setdefault(each.path, []).append(each)
        arrivals = arrivals_of(controller)
        pieces = tuple(_piece(cells, *arrivals[path.segments[0]]) for path, cells in by_path.items())
    return Scene(model, graph, controller, pieces)


def _first_edge(model: Model, certificate: Certificate, graph: Graph) -> Enclosed:
    case = Case(certificate.controller, certificate.hints.cells[0], model, graph, keys_of(model, graph))
    path = case.paths[0]
    system, edge = case.system(path), case.edge(path)
    first = start_set(system, initial_box(system), edge.boxes.centre[0])
    return Enclosed(
        path, system, edge, enclose(system, edge, first, certificate.hints, case.laps(path)), initial_box(system)
    )


def _apart(one: Enclosed, other: Enclosed) -> Array:
    """How far their centres are from each other, in the shape of an extent."""
    gaps = np.abs(one.edge.boxes.centre - other.edge.boxes.centre)
    return np.pad(gaps, ((0, 0), (1, one.system.blocks.parameters)))


def _piece(cells: Sequence[Enclosed], earliest: int, latest: int) -> Piece:
    """One tube that holds those of all the cells. It takes each step as a whole if they do not cut it alike."""

    def hull(bounds: Sequence[Array] | Array) -> Array:
        return np.stack([np.min(bounds, 0)[..., 0], np.max(bounds, 0)[..., 1]], -1)

    def whole_steps(bounds: Array) -> Array:
        return np.stack([hull(bounds[:, :-1].swapaxes(0, 1)), bounds[:, -1]], 1)

    first, tubes = cells[0], [each.tube for each in cells]
    quantities = [tube.quantities for tube in tubes]
    tube = evolve(
        first.tube,
        extent=np.max([each.tube.extent + _apart(each, first) for each in cells], 0),
        commands=hull([tube.commands for tube in tubes]),
        changes=hull([tube.changes for tube in tubes]),
        quantities=hull(
            quantities if len({each.shape for each in quantities}) == 1 else list(map(whole_steps, quantities))
        ),
    )
    start, finish = hull(np.array([each.start for each in cells], float)), None
    if first.path.leaves and first.path.loop is None:
        finish = hull(
            np.array([hull_of(each.system, each.tube.ends, each.edge.boxes.centre[-1]) for each in cells], float)
        )
    return Piece(first.system, first.edge, tube, start, latest, latest - earliest, finish)
