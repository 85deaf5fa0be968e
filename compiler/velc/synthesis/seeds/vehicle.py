"""Vehicles: plants that move in a plane, but only about the way that they point."""

import math
from itertools import accumulate

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.model.expression import names_in
from velc.synthesis.nominal.reference import wrapped
from velc.synthesis.seeds.terrain import Terrain

HEADINGS = 48
GAITS = 96
NARROW = 0.5  # The most sideways motion, against that along the heading.
SIDEWAYS = 2.0  # What a unit of motion off a line takes from one along it.


@frozen(eq=False)
class Vehicle:
    """A gait is a command, tried with some values of the states that set the pace, such as a speed."""

    heading: int
    plane: list[int]
    is_angle: bool
    headings: Array  # (HEADINGS,)
    paces: list[int]  # The other states that the motion in the plane depends on.
    values: Array  # (GAITS, paces)
    commands: Array  # (GAITS, inputs), in the middle of its range for one that does not move the vehicle at once
    moves: Array  # (HEADINGS, GAITS, 2): in the plane, in one step
    turns: Array  # (GAITS,): the size of the heading's change in one step

    @property
    def stride(self) -> float:
        """The farthest that it goes in a step."""
        return float(np.abs(self.moves).max())

    def turn(self, first: Array, second: Array) -> Array:
        return wrapped(second - first, np.array(self.is_angle))

    def steps_to_turn(self, first: Array, second: Array) -> Array:
        return np.asarray(np.abs(self.turn(first, second)) / self.turns.max())

    def progress(self, move: Array) -> Array:
        """The share of `move` that each heading and gait make in a step. A gait that turns counts for less."""
        along, across = self.moves @ move, np.abs(self.moves @ [-move[1], move[0]])
        straightness = 1 / (1 + self.turns / self.turns.max())
        return np.asarray(np.maximum(along - SIDEWAYS * across, 0) / (move @ move) * straightness)


def vehicle_of(terrain: Terrain) -> Vehicle | None:
    return next(filter(None, (_probed(terrain, *each) for each in terrain.plant.planes)), None)


def is_helpless_at_rest(terrain: Terrain, vehicle: Vehicle) -> bool:
    """Whether the vehicle can stand still, and some error in its plane can then never shrink."""
    plant, plane, state = terrain.plant, vehicle.plane, terrain.scales.start.copy()
    state[vehicle.paces] = np.clip(0, *terrain.scales.bounds[vehicle.paces].T)
    linear = plant.linearise(np.array([[*state, *plant.idle, 1]]))
    carry, push, _ = np.hsplit(linear.motion[0], [plant.moving, -1])
    if (linear.following[0, plane] != state[plane]).any() or (np.abs(np.diag(carry)[plane]) < 1).all():
        return False
    pushes = np.hstack(list(accumulate([carry] * plant.moving, lambda moved, by: by @ moved, initial=push)))
    return bool(np.linalg.matrix_rank(np.nan_to_num(pushes[plane]), rtol=1e-9) < 2)


def _probed(terrain: Terrain, heading: int, plane: list[int]) -> Vehicle | None:
    plant, scales, random = terrain.plant, terrain.scales, np.random.default_rng(0)
    system, start, middle = plant.system, scales.start[: plant.states], plant.limits.mean(1)
    is_angle, read = bool(system.is_angle[heading]), names_in([system.states[i].update for i in plane])
    reach = np.where([state.name in read for state in system.states], 2 * scales.size, 0)
    states = np.clip(start + reach * random.integers(-1, 2, (GAITS, plant.states)), *scales.bounds.T)
    commands = middle + np.diff(plant.limits)[:, 0] / 2 * random.integers(-1, 2, (GAITS, plant.inputs))
    span = start[heading] + np.array([-1, 1]) * (math.pi if is_angle else max(reach[heading], math.pi))
    least, most = span if is_angle else np.clip(span, *scales.bounds[heading])
    headings = np.linspace(least, most, HEADINGS, endpoint=False)
    before = np.tile(states, (HEADINGS, 1))
    before[:, heading] = np.repeat(headings, GAITS)
    change = (plant.step(before, np.tile(commands, (HEADINGS, 1))) - before).reshape(HEADINGS, GAITS, -1)
    moves, turns = change[..., plane], np.abs(change[..., heading]).mean(0)
    widest, narrowest = np.linalg.svd(moves, compute_uv=False).mean(0)
    if not (narrowest < NARROW * widest and turns.max() > 0):
        return None
    commands = np.where([command.name in read for command in system.model.inputs], commands, middle)
    paces = [i for i in np.flatnonzero(reach).tolist() if i not in (heading, *plane)]
    return Vehicle(heading, plane, is_angle, headings, paces, states[:, paces], commands, moves, turns)
