"""Paths round obstacles: evenly scattered points, joined wherever one face of each obstacle keeps both ends clear."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.predicate import AllOf, Comparison, comparisons
from velc.synthesis.seeds.terrain import Terrain

SAMPLES = (3000, 24_000)
NEIGHBOURS = 14


@frozen(eq=False)
class _Edges:
    first: NDArray[np.intp]
    second: NDArray[np.intp]
    costs: Array


class Roadmap:
    """A map of the states that the obstacles in `safe` mention. `clearance` is how much a path shuns narrow places."""

    def __init__(self, terrain: Terrain, safe: AllOf, clearance: float) -> None:
        self.terrain, self.safe, self.clearance = terrain, safe, clearance
        obstacles = [p for p in safe.parts if not (isinstance(p, Comparison) and p.quantity.op == "variable")]
        self.axes = np.flatnonzero(terrain.mentioned(obstacles))
        self.sheets: dict[tuple[float, ...], _Sheet] = {}

    def path(self, start: Array, goals: Array, nearest: bool) -> Array:
        """The shortest way to the `nearest` of `goals`, or else to the first that has one; or a straight line."""
        for samples in SAMPLES if len(self.axes) else ():
            low, high = self._extent(np.vstack([start, goals[:1]]))
            key = (samples, *low, *high)
            if key not in self.sheets:
                states = np.tile(start, (samples, 1))
                states[:, self.axes] = low + (high - low) * _scatter(samples, len(self.axes))
                self.sheets[key] = _Sheet(self, states)
            if (way := self.sheets[key].search(np.vstack([start, goals]), nearest)) is not None:
                path = np.linspace(start, way[-1], len(way))
                path[:, self.axes] = way[:, self.axes]
                return path
        return np.stack([start, goals[0]])

    def _extent(self, ends: Array) -> tuple[Array, Array]:
        """The region to map: round the ends and every face of an obstacle, within the states' bounds."""
        scales, states = self.terrain.scales, self.terrain.plant.system.states
        low, high = ends.min(0), ends.max(0)
        for i in self.axes:
            faces = [float(c.limit) for c in comparisons(self.safe) if c.quantity.name == states[i].name]
            low[i], high[i] = min([low[i], *faces]), max([high[i], *faces])
        extra = scales.size * max(1, 0.75 * ((high - low) / scales.size)[self.axes].max())
        low, high = np.maximum(low - extra, scales.bounds[:, 0]), np.minimum(high + extra, scales.bounds[:, 1])
        return low[self.axes], high[self.axes]


class _Sheet:
    """The free ones of some scattered states, and the edges among them."""

    def __init__(self, roadmap: Roadmap, states: Array) -> None:
        from scipy.spatial import KDTree  # Most tasks need no map, and loading this takes a while.

        terrain, self.roadmap = roadmap.terrain, roadmap
        values, self.unit = terrain.values(states), terrain.units(states)
        free = terrain.margin(roadmap.safe, values, values, self.unit) >= 0
        self.states, self.values = states[free], values[free]
        self.tree = KDTree(self._places(self.states))
        self.edges = self._join(self.states, self.values, 0) if len(self.states) > NEIGHBOURS else None

    def search(self, ends: Array, nearest: bool) -> Array | None:
        """The states of a way from the first of `ends` to one of the others."""
        from scipy.sparse import csgraph, csr_matrix

        if self.edges is None:
            return None
        count, states = len(self.states), np.vstack([self.states, ends])
        both = self.edges, self._join(ends, self.roadmap.terrain.values(ends), count)
        first, second, costs = (
            np.concatenate(parts) for parts in zip(*((e.first, e.second, e.costs) for e in both), strict=True)
        )
        graph = csr_matrix((costs, (first, second)), (len(states), len(states)))
        distances, before = csgraph.dijkstra(graph, directed=False, indices=count, return_predecessors=True)
        reached = np.isfinite(distances[count + 1 :])
        if not reached.any():
            return None
        way = [count + 1 + int(np.argmin(distances[count + 1 :]) if nearest else np.argmax(reached))]
        while way[-1] != count:
            way.append(before[way[-1]])
        return states[way[::-1]]

    def _places(self, states: Array) -> Array:
        return np.asarray((states / self.roadmap.terrain.scales.size)[:, self.roadmap.axes])

    def _join(self, states: Array, values: Array, number: int) -> _Edges:
        """The free edges from `states`, numbered from `number`, to their neighbours on the sheet."""
        lengths, neighbours = (each.ravel() for each in self.tree.query(self._places(states), NEIGHBOURS))
        own = np.repeat(np.arange(len(states)), NEIGHBOURS)
        margins = self.roadmap.terrain.margin(self.roadmap.safe, values[own], self.values[neighbours], self.unit)
        costs = lengths * (1 + self.roadmap.clearance / (np.maximum(margins, 0) + 0.005)) + 1e-12
        free = margins >= -1e-9
        return _Edges(number + own[free], neighbours[free], costs[free])


def _scatter(count: int, dimensions: int) -> Array:
    """Points of the unit cube without clumps or holes: multiples of the powers of a generalised golden ratio."""
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return np.asarray((0.5 + np.arange(count)[:, None] / ratio ** np.arange(1, dimensions + 1)) % 1)
