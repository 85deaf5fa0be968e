"""A slow, smooth motion that the nominal plant can really make."""

import math

import numpy as np
from attrs import frozen

from everyday.dynamics import Array, Dynamics
from everyday.lqg import regulator
from everyday.sketch import Sketch, digits

_TRIMS = 17
_BANDWIDTH = 12  # Time constants of the reference's own feedback in one move, so that it settles in half of one.


@frozen(eq=False)
class Reference:
    """`motion` has a row of states and acting inputs for each step. `arrivals` are the steps at each set-point."""

    motion: Array
    arrivals: tuple[slice, ...]


def trims(plant: Dynamics, sketch: Sketch) -> Array:
    """Equilibria at even spaces from the first set-point to the second."""
    guess = [*(sketch.near.get(name, 0.0) for name in plant.names[: plant.n]), *plant.ratings.mean(1)]
    guesses, fixed = np.tile(guess, (_TRIMS, 1)), [plant.names.index(name) for name in sketch.moves]
    first, last = np.transpose(list(sketch.moves.values()))
    guesses[:, fixed] = np.linspace(first, last, _TRIMS)
    return plant.equilibria(guesses, fixed)


def follow(plant: Dynamics, rests: Array, scales: Array, move: int, settle: int, hold: int, legs: int) -> Reference:
    """The nominal plant under an LQR whose set-point goes to and fro through `rests`, with least jerk."""
    n, leg = plant.n, move + settle + hold
    time = np.minimum(np.arange(leg) / move, 1)
    out = time**3 * (10 - 15 * time + 6 * time**2)
    shares = np.concatenate([1 - out if index % 2 else out for index in range(legs)])
    targets = np.transpose([np.interp(shares, np.linspace(0, 1, len(rests)), column) for column in rests.T])
    linear = plant.linear(plant.points(rests[[len(rests) // 2]])).at(0)
    gain = regulator(linear.a, linear.b, scales[:n], scales[n:], _BANDWIDTH / move)
    fastest = np.abs(np.linalg.eigvals(plant.derivatives(plant.points(rests))[1][:, :n, :n])).max()
    pieces = max(math.ceil(2 * fastest * plant.period), 1)
    start = np.array([digits(value, 4) for value in np.round(rests[0], 9) + 0.0])
    motion, state = np.empty_like(targets), start[:n]
    for step, target in enumerate(targets):
        command = start[n:] if step < max(plant.model.delay, 1) else target[n:] + gain @ (state - target[:n])
        motion[step, :n], motion[step, n:] = state, command
        state = plant.advance(state, command, pieces)
    return Reference(motion, tuple(slice(end - hold, end) for end in range(leg, len(motion) + 1, leg)))
