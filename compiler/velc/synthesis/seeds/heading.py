"""Seeds for a vehicle: the path of a geometric one, with a heading and a time for each straight part."""

import numpy as np

from velc.controller import Array
from velc.synthesis.nominal.reference import Reference, interpolate
from velc.synthesis.seeds.geometric import reference_through
from velc.synthesis.seeds.terrain import Terrain
from velc.synthesis.seeds.vehicle import Vehicle

SLOWNESS = 1.3


def aimed(terrain: Terrain, vehicle: Vehicle, seed: Reference) -> Reference:
    """`seed` as the vehicle would drive it if it could turn on the spot."""
    route, plant, n = seed.route, terrain.plant, terrain.plant.states
    ends, travel, rows = [seed.states[0, :n]], [], []
    reach = np.linalg.norm(terrain.scales.reach[:, vehicle.plane], axis=1)
    for leg, steps, most in zip(seed.legs, seed.travel, route.most_travel, strict=True):
        corners = _corners(seed.states[leg.start : leg.start + steps + 1, :n], vehicle.plane)
        must_face = terrain.mentioned([leg.stage.goal.predicate])[vehicle.heading]
        facing = corners[-1, vehicle.heading] if must_face else None
        if route.loop and leg is seed.legs[-1]:
            facing = ends[route.loop][vehicle.heading]
        times, driven = _driven(vehicle, ends[-1][vehicle.heading], corners, facing)
        # Gaits know nothing of inertia, but the reach from the start does.
        length = np.linalg.norm(np.diff(corners[:, vehicle.plane], axis=0), axis=1).sum()
        least = (reach < length).sum() * (reach[-1] >= length)
        travel.append(int(np.fmin(np.ceil(SLOWNESS * max(times[-1], least)) + plant.system.model.delay, most)))
        positions = np.interp(np.linspace(0, times[-1], travel[-1] + 1)[1:], times, range(len(times)))
        rows += [interpolate(driven, positions), np.tile(driven[-1], (leg.stage.hold, 1))]
        ends.append(driven[-1, :n])
    states, commands = np.hsplit(np.vstack(rows), [n])
    return reference_through(terrain, route, travel, np.vstack([ends[0], states]), commands)


def _corners(path: Array, plane: list[int]) -> Array:
    """The ends of `path`, and the states at which it bends."""
    bends = np.abs(np.diff(np.arctan2(*np.diff(path[:, plane], axis=0).T))) > 1e-6
    return np.vstack([path[0], path[1:-1][bends], path[-1]])


def _driven(vehicle: Vehicle, heading: Array, corners: Array, facing: Array | None) -> tuple[Array, Array]:
    """The times and the (state, command) rows of the quickest way to turn and drive from corner to corner."""
    moves = np.diff(corners[:, vehicle.plane], axis=0)
    progress = np.array([vehicle.progress(move) if move.any() else 1e3 + 0 * vehicle.moves[..., 0] for move in moves])
    steps = 1 / (progress.max(2) + 1e-3 * progress.max((1, 2))[:, None] + 1e-9)
    headings = _quickest(vehicle, steps, heading, facing)
    gaits = [int(each[choice].argmax()) for each, choice in zip(progress, headings, strict=True)]
    times: list[Array] = []
    rows: list[Array] = []

    def add(time: Array, corner: Array, gait: int) -> None:
        times.append(time + 1e-6)
        rows.append(np.concatenate([corner, vehicle.commands[gait]]))
        rows[-1][vehicle.heading], rows[-1][vehicle.paces] = heading, vehicle.values[gait] / SLOWNESS

    def turn(wanted: Array, corner: Array, gait: int) -> None:
        nonlocal heading
        time, heading = vehicle.steps_to_turn(heading, wanted), heading + vehicle.turn(heading, wanted)
        add(time, corner, gait)

    turn(heading, corners[0], gaits[0])
    for i, choice in enumerate(headings):
        turn(vehicle.headings[choice], corners[i], gaits[i])
        add(steps[i, choice], corners[i + 1], gaits[i])
    if facing is not None:
        turn(facing, corners[-1], gaits[-1])
    return np.cumsum(times), np.array(rows)


def _quickest(vehicle: Vehicle, steps: Array, first: Array, last: Array | None) -> list[int]:
    """A heading for each part of a path, given the `steps` that it takes at each, (parts, headings)."""
    turning = vehicle.steps_to_turn(vehicle.headings[:, None], vehicle.headings)
    best, origins = vehicle.steps_to_turn(first, vehicle.headings) + steps[0], []
    for part in steps[1:]:
        origins.append((best[:, None] + turning).argmin(0))
        best = (best[:, None] + turning).min(0) + part
    chosen = [int(np.argmin(best if last is None else best + vehicle.steps_to_turn(vehicle.headings, last)))]
    for origin in reversed(origins):
        chosen.append(origin[chosen[-1]])
    return chosen[::-1]
