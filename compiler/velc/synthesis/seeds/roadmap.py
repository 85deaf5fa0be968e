"""Seeds that ignore the dynamics: from goal to goal in straight lines, or by a roadmap round what is in the way."""

import numpy as np
from attrs import frozen

from velc.controller.plan import Array
from velc.language.predicate import AllOf, Comparison, comparisons
from velc.synthesis.nominal.reference import Reference, Route, interpolate
from velc.synthesis.seeds.terrain import Terrain

SAMPLES = (3000, 24_000)
NEIGHBOURS = 14


@frozen
class Style:
    """`clearance`: how much a path shuns narrow places. `variety`: 0 takes the nearest point of each goal."""

    clearance: float = 0.02
    variety: int = 0
    slowness: float = 1.5


def geometric_seed(terrain: Terrain, route: Route, style: Style) -> Reference:
    plant, random = terrain.plant, np.random.default_rng(style.variety)
    here, stages = terrain.scales.start[: plant.states], route.stages
    paths: list[Array] = []
    roadmaps: dict[tuple[object, ...], _Roadmap] = {}
    following = [*stages[1:], stages[-1 if route.loop is None else route.loop]]
    for i, stage in enumerate(stages):
        if i == len(stages) - 1 and route.loop:
            goals = terrain.unwound(paths[route.loop - 1][-1:], here)
        else:
            # The stage before a loop ends where the loop does.
            arrivals = [stage, stages[-1]] if i + 1 == route.loop else [stage]
            wanted = AllOf((*(each.goal.predicate for each in arrivals), terrain.safe(*arrivals, following[i])))
            goals = terrain.places(wanted, here, random)
            goals = goals[random.integers(len(goals)) if style.variety else 0 :]
        safe, line = terrain.safe(stage), np.linspace(here, goals[0], 200)
        values = terrain.values(line)
        if (terrain.margin(safe, values[:-1], values[1:], terrain.units(line)) >= 0).all():
            paths.append(line[[0, -1]])
        else:
            roadmap = roadmaps.setdefault(stage.ensure, _Roadmap(terrain, safe, style))
            paths.append(roadmap.path(here, goals))
        here = paths[-1][-1]
    return _along(terrain, route, paths, style, random)


def is_obstructed(terrain: Terrain, seed: Reference) -> bool:
    """Whether some stage of the seed is far from straight."""
    places = seed.states[:, : terrain.plant.states] / terrain.scales.size
    paths = [places[leg.start : leg.stop + 1] for leg in seed.legs]
    return any(
        np.linalg.norm(np.diff(p, axis=0), axis=1).sum() > 1.5 * np.linalg.norm(p[-1] - p[0]) + 1e-9 for p in paths
    )


def _along(terrain: Terrain, route: Route, paths: list[Array], style: Style, random: np.random.Generator) -> Reference:
    """Spread each stage's steps evenly over its path."""
    plant, scales = terrain.plant, terrain.scales
    travel, states = [], [paths[0][:1]]
    for stage, path, most in zip(route.stages, paths, route.most_travel, strict=True):
        moves = np.abs(np.diff(path, axis=0))
        steps = int(style.slowness * scales.steps_for(moves.sum(0))) + plant.system.model.delay if moves.any() else 1
        travel.append(min(max(steps, len(path) // 2), most))
        covered = np.concatenate([[0], np.cumsum(np.linalg.norm(moves / scales.size, axis=1) + 1e-12)])
        positions = np.interp(np.linspace(0, covered[-1], travel[-1] + 1)[1:], covered, np.arange(len(path)))
        states += [interpolate(path, positions), np.tile(path[-1], (stage.hold, 1))]
    line = np.concatenate(states)
    # A little off the middle, since a plant at rest can be blind to a command: steering does nothing without speed.
    offset = 0.2 * (random.uniform(-2, 2, plant.inputs) if style.variety else 1) * np.diff(plant.limits)[:, 0] / 2
    return reference_through(terrain, route, travel, line, np.tile(plant.limits.mean(1) + offset, (len(line) - 1, 1)))


def reference_through(terrain: Terrain, route: Route, travel: list[int], states: Array, commands: Array) -> Reference:
    """The reference with those states of the plant, and with the past commands that `commands` leave."""
    plant, history = terrain.plant, terrain.plant.system.interface.history
    given = np.vstack([terrain.scales.start[plant.states :].reshape(history, plant.inputs), commands])
    past = [given[age : age + len(states)] for age in range(history)]
    return Reference(route, np.array(travel), np.ones(len(travel)), np.hstack([states, *past]), commands)


class _Roadmap:
    """Evenly scattered points, in the states that obstacles mention, joined where one face of each keeps both clear."""

    def __init__(self, terrain: Terrain, safe: AllOf, style: Style) -> None:
        self.terrain, self.safe, self.style = terrain, safe, style
        obstacles = [p for p in safe.parts if not (isinstance(p, Comparison) and p.quantity.op == "variable")]
        self.axes = np.flatnonzero(terrain.mentioned(obstacles))

    def path(self, start: Array, goals: Array) -> Array:
        """The shortest way to one of `goals` that the map has, or else the straight one to the first."""
        for samples in SAMPLES if len(self.axes) else ():
            if (way := self._search(start, goals, samples)) is not None:
                path = np.linspace(start, goals[way[0]], len(way[1]))
                path[:, self.axes] = way[1]
                return path
        return np.stack([start, goals[0]])

    def _search(self, start: Array, goals: Array, samples: int) -> tuple[int, Array] | None:
        from scipy.sparse import csgraph, csr_matrix
        from scipy.spatial import cKDTree

        terrain, axes = self.terrain, self.axes
        low, high = self._extent(np.vstack([start, goals[:1]]))
        states = np.vstack([start, goals, np.tile(start, (samples, 1))])
        states[1 + len(goals) :, axes] = low + (high - low) * _scatter(samples, len(axes))
        places, values, unit = (
            states[:, axes] / terrain.scales.size[axes],
            terrain.values(states),
            terrain.units(states),
        )
        # Goals may crowd together, so every point looks for neighbours among the scattered ones only.
        scattered = (
            1 + len(goals) + np.flatnonzero(terrain.margin(self.safe, values, values, unit)[1 + len(goals) :] >= 0)
        )
        if len(scattered) <= NEIGHBOURS:
            return None
        sources = np.concatenate([np.arange(1 + len(goals)), scattered])
        lengths, nearest = cKDTree(places[scattered]).query(places[sources], NEIGHBOURS)
        first, second = np.repeat(sources, NEIGHBOURS), scattered[nearest.ravel()]
        margins = terrain.margin(self.safe, values[first], values[second], unit)
        free = margins >= -1e-9
        costs = lengths.ravel() * (1 + self.style.clearance / (np.maximum(margins, 0) + 0.005)) + 1e-12
        graph = csr_matrix((costs[free], (first[free], second[free])), (len(states),) * 2)
        distances, before = csgraph.dijkstra(graph, directed=False, indices=0, return_predecessors=True)
        reached = np.isfinite(distances[1 : 1 + len(goals)])
        if not reached.any():
            return None
        goal = int(np.argmax(reached) if self.style.variety else np.argmin(distances[1 : 1 + len(goals)]))
        way = [1 + goal]
        while way[-1] != 0:
            way.append(before[way[-1]])
        return goal, states[way[::-1]][:, axes]

    def _extent(self, ends: Array) -> tuple[Array, Array]:
        """The region to map: round the ends and every face of an obstacle, within the states' bounds."""
        scales, states = self.terrain.scales, self.terrain.plant.system.states
        low, high = ends.min(0), ends.max(0)
        for i in self.axes:
            faces = [float(c.limit) for c in comparisons(self.safe) if c.quantity.name == states[i].name]
            low[i], high[i] = min([low[i], *faces]), max([high[i], *faces])
        extra = np.maximum(scales.size, ((high - low) / scales.size)[self.axes].max() * scales.size * 0.75)
        return np.maximum(low - extra, scales.bounds[:, 0])[self.axes], np.minimum(high + extra, scales.bounds[:, 1])[
            self.axes
        ]


def _scatter(count: int, dimensions: int) -> Array:
    """Points of the unit cube without clumps or holes: multiples of the powers of a generalised golden ratio."""
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (dimensions + 1))
    return np.asarray((0.5 + np.arange(count)[:, None] / ratio ** np.arange(1, dimensions + 1)) % 1)
