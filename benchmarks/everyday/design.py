"""Chooses an LQG law for a sketch, and measures its tube along the reference."""

import numpy as np
from attrs import frozen

from everyday import tube
from everyday.dynamics import Array, Dynamics
from everyday.lqg import Law, laws
from everyday.reference import Reference, follow, trims
from everyday.sketch import Sketch

ROOM = 2
"""Every goal and limit is this many times as far from the reference as the tube's edge."""
_GOOD_ENOUGH = 1.25  # A gentler law is preferred while its tube is within this factor of the narrowest.
_WIDEST_GOAL = 0.3  # As a share of the move. A wider goal would make no task.
_STRIDE = 4  # Steps for each linearisation along the reference.
_MEMORY = 8  # Moves after which an impulse has died away, since each takes a loop's slowest mode down by e.


@frozen(eq=False)
class Design:
    """`radii` has, for each step of the reference, the tube's rows. `start` is the half-widths of `init`."""

    plant: Dynamics
    reference: Reference
    law: Law
    start: Array
    radii: Array


def design(plant: Dynamics, sketch: Sketch, start: Array, hold: float, legs: int) -> Design | None:
    """None if no law fits the inputs' ratings and holds a useful goal. `hold` is each stay's length, in moves."""
    n, m, move = plant.n, plant.m, round(sketch.seconds / plant.period)
    rests, held = trims(plant, sketch), [plant.names.index(name) for name in sketch.moves]
    headroom = np.minimum(rests[:, n:].min(0) - plant.ratings[:, 0], plant.ratings[:, 1] - rests[:, n:].max(0))
    if not (headroom > 0).all():
        return None
    scales = np.concatenate([np.maximum(np.ptp(rests[:, :n], axis=0), 50 * start), headroom])
    reference = follow(plant, rests, scales, move, move // 2, max(round(hold * move), 1), legs)
    steps, probes = len(reference.motion), rests[[0, len(rests) // 2, -1]]
    along = plant.linear(plant.points(reference.motion[_STRIDE // 2 :: _STRIDE]))
    corners, ends = plant.linear(plant.corners(probes)), plant.linear(plant.points(probes))
    widest = _WIDEST_GOAL * np.abs(rests[-1] - rests[0])[held] / ROOM
    ranked = []
    for law in laws(plant, ends.at(1), scales, held, move):
        loop = tube.closed(plant, ends.at([-1]), law)
        if tube.slowest(loop) ** move < np.exp(-1):
            radii = tube.stationary(loop, 0, _MEMORY * move) + tube.at_rest(loop, 0)
            if (ROOM * radii[n : n + m] < headroom).all() and (radii[held] < widest).all():
                ranked.append((float((radii[held] / widest).max()), law))
    ranked = [each for each in ranked if tube.slowest(tube.closed(plant, corners, each[1])) ** move < np.exp(-1)]
    while ranked:
        best = min(width for width, _ in ranked)
        good = [each for each in ranked if each[0] <= _GOOD_ENOUGH * best]
        _, law = choice = min(good, key=lambda each: (each[1].integrates, each[1].bandwidth, each[0]))
        ranked.remove(choice)
        loop = tube.closed(plant, along, law)
        radii = tube.transient(loop, start, _STRIDE)
        radii = np.vstack([radii, radii[-_STRIDE:]])[:steps]
        if not _within_ratings(plant, reference, radii):
            continue
        knots = np.linspace(0, len(along.a) - 1, 6 * legs).astype(int)
        noise = np.array([tube.stationary(loop, knot, _MEMORY * move) for knot in knots])
        radii += np.transpose([np.interp(np.arange(steps), _STRIDE * knots, column) for column in noise.T])
        radii[-1] = np.maximum(radii[-1], noise[-1] + tube.at_rest(loop, -1))
        if _within_ratings(plant, reference, radii) and all(
            (radii[at, held] < widest).all() for at in reference.arrivals
        ):
            return Design(plant, reference, law, start, radii)
    return None


def _within_ratings(plant: Dynamics, reference: Reference, radii: Array) -> bool:
    commands = reference.motion[plant.model.delay :, plant.n :]
    reach = ROOM * radii[: len(commands), plant.n : plant.n + plant.m]
    return bool((commands - reach >= plant.ratings[:, 0]).all() and (commands + reach <= plant.ratings[:, 1]).all())
