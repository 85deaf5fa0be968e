"""Seeds that obey the dynamics: a breadth-first search in time, for plants that must swing, reverse or go round.

Each particle holds one command until it enters another cell of a grid. The first to enter a cell, in its stage of the
route, branches there into every command; later ones are dropped.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from velc.controller.plan import Array
from velc.synthesis.clock import Clock
from velc.synthesis.nominal.reference import MOST_TRAVEL, Reference, Route
from velc.synthesis.seeds.geometric import reference_through
from velc.synthesis.seeds.terrain import Terrain

MOST_PARTICLES = 6000
MOST_WORK = 6_000_000  # Steps of all particles together.
FARTHEST = 12  # From the start, in sizes of a state.
LONGEST_DWELL = 100
TABLE = 1 << 23


def dynamic_seed(terrain: Terrain, route: Route, cells: int, authority: float, clock: Clock) -> Reference | None:
    """The quickest motion found with `cells` cells to a state's size, and that share of each command's range."""
    plant, random = terrain.plant, np.random.default_rng(cells)
    # One stage beyond the route, so that its last does not arrive in a way that dooms the next lap.
    stages = [*route.stages, *([] if route.loop is None else [route.stages[route.loop]])]
    safe = [terrain.safe(stage) for stage in stages]
    commands = plant.limits.mean(1) + authority * np.diff(plant.limits)[:, 0] / 2 * directions(plant.inputs, random)
    start, side = terrain.scales.start[: plant.states], terrain.scales.size / cells
    unit = terrain.units(start + terrain.scales.size * random.standard_normal((64, plant.states)))
    mixer, visited = random.integers(1, 1 << 40, plant.states + 1), np.zeros(TABLE, bool)

    def cell_of(states: Array, stage: NDArray[np.intp]) -> NDArray[np.intp]:
        place = np.clip((terrain.unwound(states, start) - start) / side, -1e6, 1e6).round().astype(np.intp)
        return np.asarray((np.column_stack([place, stage]) @ mixer >> 8) % TABLE)

    states, choice = np.tile(start, (len(commands), 1)), np.arange(len(commands))
    stage, dwell, parent = np.zeros((3, len(commands)), np.intp)
    cell, values, work = cell_of(states, stage), terrain.values(states), 0
    history: list[tuple[Array, NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]] = []
    while len(states) and work < MOST_WORK and len(history) < MOST_TRAVEL:
        clock.check()
        work += len(states) + 300
        states, before = plant.step(states, commands[choice]), values
        values = terrain.values(states)
        history.append((states, choice, stage, parent))
        alive, lack = np.zeros(len(states), bool), np.zeros(len(states))
        for i in np.unique(stage):
            own = stage == i
            here = values[own]
            alive[own] = (
                terrain.margin(safe[i], before[own] if plant.system.model.continuous else here, here, unit) >= 0
            )
            lack[own] = -terrain.margin(stages[i].goal.predicate, here, here, unit)
        alive &= (np.abs(terrain.unwound(states, start) - start) < FARTHEST * terrain.scales.size).all(1)
        stage = stage + (alive & (lack <= 0.5 / cells))
        if (stage == len(stages)).any():
            return _retrace(terrain, route, history, commands, int(np.argmax(stage)))
        entered = cell_of(states, stage)
        staying = np.flatnonzero(alive & (entered == cell) & (dwell < LONGEST_DWELL))
        fresh = random.permutation(np.flatnonzero(alive & (entered != cell) & ~visited[entered]))
        fresh = fresh[np.unique(entered[fresh], return_index=True)[1]]
        visited[entered[fresh]] = True
        parent = np.concatenate([staying, np.repeat(fresh, len(commands))])
        choice = np.concatenate([choice[staying], np.tile(np.arange(len(commands)), len(fresh))])
        dwell = np.concatenate([dwell[staying] + 1, np.zeros(len(parent) - len(staying), np.intp)])
        # Particles two stages behind the leaders are no longer needed. In a crowd, keep the most advanced.
        rank = stage[parent] - 0.5 * np.tanh(lack[parent]) + 0.3 * random.random(len(parent))
        kept = np.argsort(-rank, kind="stable")[:MOST_PARTICLES]
        kept = kept[stage[parent[kept]] >= stage.max() - 1]
        parent, choice, dwell = parent[kept], choice[kept], dwell[kept]
        states, values, stage, cell = states[parent], values[parent], stage[parent], entered[parent]
    return None


def directions(inputs: int, random: np.random.Generator) -> Array:
    if inputs <= 2:
        return np.array(list(product((-1.0, 0.0, 1.0), repeat=inputs)))
    return np.vstack([np.zeros(inputs), np.eye(inputs), -np.eye(inputs), random.choice([-1.0, 1.0], (8, inputs))])


def _retrace(
    terrain: Terrain,
    route: Route,
    history: list[tuple[Array, NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]],
    commands: Array,
    particle: int,
) -> Reference:
    steps = []
    for states, choice, stage, parent in reversed(history):
        steps.append((states[particle], commands[choice[particle]], stage[particle]))
        particle = parent[particle]
    path, given, owner = (np.array(column) for column in zip(*reversed(steps), strict=True))
    rows = []
    for i, stage_of_route in enumerate(route.stages):
        own = np.flatnonzero(owner == i)
        rows += [*own, *[own[-1]] * stage_of_route.hold]
    travel = np.bincount(owner)[: len(route.stages)].tolist()
    start = terrain.scales.start[None, : terrain.plant.states]
    seed = reference_through(terrain, route, travel, np.vstack([start, path[rows]]), given[rows])
    return seed.resampled(np.minimum(seed.travel, route.most_travel))
