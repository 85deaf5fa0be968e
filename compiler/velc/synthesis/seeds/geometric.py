"""Seeds that ignore the dynamics: from goal to goal in straight lines, or by a roadmap round what is in the way."""

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.model.predicate import AllOf, Clause
from velc.synthesis.nominal.reference import Reference, Route, interpolate
from velc.synthesis.seeds.roadmap import Roadmap
from velc.synthesis.seeds.terrain import Terrain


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
    roadmaps: dict[tuple[Clause, ...], Roadmap] = {}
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
            roadmap = roadmaps.setdefault(stage.ensure, Roadmap(terrain, safe, style.clearance))
            paths.append(roadmap.path(here, goals, nearest=not style.variety))
        here = paths[-1][-1]
    return _along(terrain, route, paths, style, random)


def is_walled_in(terrain: Terrain, route: Route) -> bool:
    """Whether the straight line to the first goal meets several obstacles. That is quicker to tell than to map them."""
    start, stage = terrain.scales.start[: terrain.plant.states], route.stages[0]
    goal = terrain.places(AllOf((stage.goal.predicate, terrain.safe(stage))), start, np.random.default_rng(0))[0]
    is_unsafe = terrain.margin_at(terrain.safe(stage), np.linspace(start, goal, 400)) < 0
    return bool((is_unsafe[1:] > is_unsafe[:-1]).sum() >= 3)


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
