"""What the pictures show: the tube of each piece of the start, in the user's variables."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller.certificate import Certificate
from velc.controller.plan import Array, Branch, Controller
from velc.graph import Graph, graph_of
from velc.language.model import Model
from velc.language.predicate import Clause
from velc.proof.checker import enclose, system_for
from velc.proof.demands import Demand, demands_of
from velc.proof.lasso import Lasso, lasso_of
from velc.proof.start import piece_of
from velc.proof.system import System
from velc.proof.tube import Tube

_UNBOUNDED = np.array([[-np.inf], [0], [np.inf]])


@frozen(eq=False)
class Trace:
    """A simulated run: each state at each step, and each command over each step."""

    values: Mapping[str, Array]
    faulty: bool


@frozen(eq=False)
class Piece:
    """The runs that take one branch at the start. `start` is their box, (states, 2)."""

    system: System
    lasso: Lasso
    tube: Tube
    start: Array

    @property
    def demands(self) -> list[Demand]:
        return demands_of(self.system, self.lasso.legs, self.lasso.loop)

    def order(self, steps: int = 0) -> NDArray[np.intp]:
        """The lasso's steps, and then more of its cycle, if it has one, until there are `steps`."""
        count, loop = len(self.lasso), self.lasso.loop
        later = np.arange(0) if loop is None else np.resize(np.arange(loop, count), max(steps - count, 0))
        return np.concatenate([np.arange(count), later]).astype(np.intp)

    def bands(self, steps: int = 0) -> dict[str, Array]:
        """The (least, reference, greatest) of each state at each instant of `order`, and of each command between."""
        order, system = self.order(steps), self.system
        bands = {state.name: self._state(index, order) for index, state in enumerate(system.states)}
        for index, command in enumerate(system.model.inputs):
            low, high = self.tube.commands[order, index].T
            bands[command.name] = np.array([low, self.lasso.command[order, index], high])
        return {name: np.where(np.isfinite(band), band, _UNBOUNDED) for name, band in bands.items()}

    def _state(self, index: int, order: NDArray[np.intp]) -> Array:
        state, rows = self.system.states[index], np.append(0, order + 1)
        middle, extent = self.lasso.reference[rows, index], self.tube.extent[rows, 1 + index]
        start = self.start[index]
        if state.is_angle:
            start = _turned(start, start.mean(), float(state.initial.low + state.initial.high) / 2)
            middle = _turned(np.unwrap(middle), middle[0], start.mean())
        band = np.array([middle - extent, middle, middle + extent])
        band[::2, 0] = start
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


def scene_of(model: Model, certificate: Certificate, tubes: Sequence[Tube] = ()) -> Scene:
    """`tubes` are the checker's, one for each start. Without them they are swept here, and nothing is confirmed."""
    controller, graph = certificate.controller, graph_of(model.task)
    system = system_for(controller, model, graph)

    def piece(index: int, branch: Branch) -> Piece:
        lasso = lasso_of(certificate, branch.segment, system, graph)
        tube = tubes[index] if tubes else enclose(system, branch, lasso, certificate.hints)[1]
        return Piece(system, lasso, tube, np.array(piece_of(system, branch.guard), float))

    with np.errstate(all="ignore"):
        return Scene(model, graph, controller, tuple(piece(*start) for start in enumerate(controller.start)))
