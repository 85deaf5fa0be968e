"""Seeds that obey the dynamics: a breadth-first search in time, for plants that must swing, reverse or go round.

Each particle holds one command until it enters another cell of a grid. The first to enter a cell, in its stage of the
route, branches there into every command; later ones are dropped.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.clock import Clock
from velc.synthesis.nominal.reference import MOST_TRAVEL, Reference, Route
from velc.synthesis.seeds.geometric import reference_through
from velc.synthesis.seeds.terrain import Terrain

MOST_PARTICLES = 6000
MOST_WORK = 6_000_000  # Steps of all particles together.
SPAN = 2.5  # How many sizes from the start the grid reaches before it widens.
MOST_WIDENING = 32
RESTING = 8  # Steps for which a goal that is to be kept must be kept.
LONGEST_DWELL = 100
TABLE = 1 << 23
Indices = NDArray[np.intp]
Generation = tuple[Array, Indices, Indices, Indices]  # Each particle's state, command, stage and parent.


class _Grid:
    """Cells that widen as the search spreads, since a state's size is only a guess."""

    def __init__(self, terrain: Terrain, cells: int, random: np.random.Generator) -> None:
        self.terrain, self.cells, self.start = terrain, cells, terrain.scales.start[: terrain.plant.states]
        self.sizes = terrain.scales.size
        self.mixer, self.visited = random.integers(1, 1 << 40, len(self.start) + 1), np.zeros(TABLE, bool)

    def places(self, states: Array) -> Array:
        return np.asarray((self.terrain.unwound(states, self.start) - self.start) / self.sizes)

    def widen(self, states: Array) -> bool:
        """Make room for `states`. Returns whether the cells changed."""
        outgrown = (np.abs(self.places(states)) > SPAN).any(0) & (self.sizes < MOST_WIDENING * self.terrain.scales.size)
        if outgrown.any():
            self.sizes, self.visited = np.where(outgrown, 2, 1) * self.sizes, np.zeros(TABLE, bool)
        return bool(outgrown.any())

    def cells_of(self, states: Array, stage: Indices) -> Indices:
        place = np.clip(self.places(states) * self.cells, -1e6, 1e6).round().astype(np.intp)
        return np.asarray((np.column_stack([place, stage]) @ self.mixer >> 8) % TABLE)

    def claim(self, cells: Indices, candidates: Indices) -> Indices:
        """The first of `candidates` in each cell that none has entered before."""
        fresh = candidates[~self.visited[cells[candidates]]]
        self.visited[cells[fresh]] = True
        return np.asarray(fresh[np.unique(cells[fresh], return_index=True)[1]])


def dynamic_seed(terrain: Terrain, route: Route, cells: int, authority: float, clock: Clock) -> Reference | None:
    """The quickest motion found with `cells` cells to a state's size, and that share of each command's range."""
    plant, random = terrain.plant, np.random.default_rng(cells)
    # It goes on beyond the route, so that the last stage does not arrive in a way that dooms what follows.
    beyond = [] if route.loop is None else [route.stages[route.loop]] * (RESTING if route.rests else 1)
    stages = [*route.stages, *beyond]
    safe, grid = [terrain.safe(stage) for stage in stages], _Grid(terrain, cells, random)
    commands = plant.limits.mean(1) + authority * np.diff(plant.limits)[:, 0] / 2 * directions(plant.inputs, random)
    unit = terrain.units(grid.start + terrain.scales.size * random.standard_normal((64, plant.states)))
    states, choice = np.tile(grid.start, (len(commands), 1)), np.arange(len(commands))
    stage, dwell, parent = np.zeros((3, len(commands)), np.intp)
    cell, values, work = grid.cells_of(states, stage), terrain.values(states), 0
    history: list[Generation] = []
    hops = route.hops and not plant.system.model.continuous
    while len(states) and work < MOST_WORK and len(history) < MOST_TRAVEL:
        clock.check()
        work += len(states) + 300
        previous, before = states, values
        states = plant.step(states, commands[choice])
        values = terrain.values(states)
        history.append((states, choice, stage, parent))
        alive, lack = np.zeros(len(states), bool), np.zeros(len(states))
        for i in np.unique(stage):
            own = stage == i
            here = values[own]
            alive[own] = terrain.margin(safe[i], here if hops else before[own], here, unit) >= 0
            lack[own] = -terrain.margin(stages[i].goal.predicate, here, here, unit)
        if grid.widen(states[alive]):
            cell[:] = -1
        alive &= (np.abs(grid.places(states)) < 2 * SPAN).all(1)
        arrived = alive & (lack <= 0.5 / cells)
        stage, is_stuck = stage + arrived, (states == previous).all(1) & ~arrived
        if (stage == len(stages)).any():
            return _retrace(terrain, route, history, commands, int(np.argmax(stage)))
        entered = grid.cells_of(states, stage)
        staying = np.flatnonzero(alive & (entered == cell) & (dwell < LONGEST_DWELL) & ~is_stuck)
        fresh = grid.claim(entered, random.permutation(np.flatnonzero(alive & (entered != cell))))
        parent = np.concatenate([staying, np.repeat(fresh, len(commands))])
        choice = np.concatenate([choice[staying], np.tile(np.arange(len(commands)), len(fresh))])
        dwell = np.concatenate([dwell[staying] + 1, np.zeros(len(parent) - len(staying), np.intp)])
        # Particles two stages behind the leaders are no longer needed. In a crowd, keep the most advanced.
        rank = stage[parent] - 0.5 * np.tanh(lack[parent]) + 0.3 * random.random(len(parent))
        kept = np.argsort(-rank, kind="stable")[:MOST_PARTICLES]
        kept = kept[stage[parent[kept]] >= min(stage.max(), len(route.stages) - 1) - 1]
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
    history: list[Generation],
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
