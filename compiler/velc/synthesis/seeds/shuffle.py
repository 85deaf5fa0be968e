"""Seeds for a vehicle that is to stay in one place. At rest it cannot undo a sideways error, so it goes to and fro."""

import math

import numpy as np
from attrs import evolve

from velc.controller import Array
from velc.model.predicate import AllOf
from velc.synthesis.nominal.reference import Reference
from velc.synthesis.seeds.geometric import reference_through
from velc.synthesis.seeds.swing import directions
from velc.synthesis.seeds.terrain import Terrain
from velc.synthesis.seeds.vehicle import Vehicle

PERIODS = (4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
ROOM = 0.3  # The share of the margin at the centre that is left for the tube.
# The share of the way from a command's idle value to its nearer limit, if it sets the speed and if it only changes it.
VIGOUR = (0.7, 0.5)


def shuffling(terrain: Terrain, vehicle: Vehicle, seed: Reference) -> Reference | None:
    """`seed` with a shuffle for its cycle; None if the cycle's goals share no place, or the vehicle cannot go back."""
    route, n, loop = seed.route, terrain.plant.states, seed.loop
    assert route.loop and loop
    stages, entry = route.stages[route.loop :], seed.states[loop, :n]
    wanted = AllOf((*(stage.goal.predicate for stage in stages), terrain.safe(*stages)))
    still = entry.copy()
    still[vehicle.paces] = 0
    places = terrain.places(wanted, still, np.random.default_rng(0))
    places = np.vstack([places.mean(0), places])
    margins = terrain.margin_at(wanted, places)
    centre = places[np.argmax(margins)]
    if not margins.max() > 0 or (period := _period(terrain, vehicle, centre, wanted)) is None:
        return None
    holds = np.array([stage.hold for stage in stages])
    travel = np.clip(-(-period // len(stages)) - holds, 1, route.most_travel[route.loop :])
    steps = int((travel + holds).sum())
    if (swung := _swung(terrain, vehicle, centre, steps, max(steps // period, 1))) is None:
        return None
    arrival = seed.legs[route.loop - 1]
    approach = np.interp(np.arange(loop), [arrival.start, arrival.stop], [0, 1])
    states = np.vstack([seed.states[:loop, :n] + approach[:, None] * (swung[0][0] - entry), swung[0]])
    travel = np.concatenate([seed.travel[: route.loop], travel]).tolist()
    commands = np.vstack([seed.commands[:loop], swung[1]])
    return reference_through(terrain, evolve(route, stirs=True), travel, states, commands)


def _period(terrain: Terrain, vehicle: Vehicle, centre: Array, wanted: AllOf) -> int | None:
    """The steps of the longest shuffle that leaves room in `wanted`. Going beyond a turning radius gains little."""
    period, radius = None, vehicle.stride / vehicle.turns.max()
    for longer in PERIODS:
        if (swung := _swung(terrain, vehicle, centre, longer, 1)) is None:
            break
        margins = terrain.margin_at(wanted, np.vstack([centre, swung[0]]))
        if period and (margins.min() < ROOM * margins[0] or np.ptp(swung[0][:, vehicle.plane], axis=0).max() > radius):
            break
        period = longer
    return period


def _swung(terrain: Terrain, vehicle: Vehicle, centre: Array, steps: int, swings: int) -> tuple[Array, Array] | None:
    """The states and commands of the cosine of commands that goes farthest from `centre` without turning, and back."""
    plant, idle = terrain.plant, terrain.plant.idle
    largest = VIGOUR[bool(vehicle.paces)] * np.abs(plant.limits - idle[:, None]).min(1)
    sizes = largest * directions(plant.inputs, np.random.default_rng(0))
    commands = idle + np.cos(math.tau * swings * (np.arange(steps) + 0.5) / steps)[:, None, None] * sizes
    visited = [np.tile(centre, (len(sizes), 1))]
    for command in commands:
        visited.append(plant.step(visited[-1], command))
    states = np.array(visited)
    distances = np.linalg.norm((states - centre)[..., vehicle.plane], axis=2)
    worth = (distances.max(0) - 4 * distances[-1]) / (1 + 10 * np.ptp(states[..., vehicle.heading], axis=0))
    if not worth.max() > 0:
        return None
    path = states[:, np.argmax(worth)]
    path[:, vehicle.plane] += (centre - path.mean(0))[vehicle.plane]
    return path, commands[:, np.argmax(worth)]
