"""Textbook LQG: an LQR over the plant, the commands in flight and any integrators, and a stationary Kalman filter."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import frozen
from scipy.linalg import solve_discrete_are

from everyday.dynamics import Array, Dynamics, Linear

BANDWIDTHS = (3, 5, 8, 12, 18, 27)
"""Least decay rates to try, in time constants for each move."""
DOUBTS = (0.003, 0.03, 0.3)
"""Process noises to try for the filter, beyond the disturbances: shares of the parameters' and the inputs' effect."""


@frozen(eq=False)
class Law:
    """On differences from the reference: (command, next memory) = `gains` @ (readings, memory).

    The memory is the predicted state, the last `delay` + 1 commands from the oldest on, and the integrators.
    """

    gains: Array
    bandwidth: int
    integrates: bool


def regulator(a: Array, b: Array, states: Array, inputs: Array, decay: float) -> Array:
    """LQR by Bryson's rule on those scales, with every mode made to decay at that rate for each step."""
    growth = np.exp(decay)
    a, b = growth * a * states / states[:, None], growth * b * inputs / states[:, None]
    cost = solve_discrete_are(a, b, 0.01 * np.eye(len(a)), np.eye(len(inputs)))
    return np.asarray(-np.linalg.solve(np.eye(len(inputs)) + b.T @ cost @ b, b.T @ cost @ a) * inputs[:, None] / states)


def laws(plant: Dynamics, linear: Linear, scales: Array, held: Sequence[int], move: int) -> Iterator[Law]:
    """The designs that an engineer would try, about one point. Integrators are on the `held` states."""
    n = plant.n
    filters = [_kalman(plant, linear, scales, doubt) for doubt in DOUBTS]
    for summed in ([], list(held)):
        a = np.block([[linear.a, np.zeros((n, len(summed)))], [np.eye(n)[summed], np.eye(len(summed))]])
        b = np.vstack([linear.b, np.zeros((len(summed), plant.m))])
        sizes = np.concatenate([scales[:n], move * scales[summed]])
        for bandwidth in BANDWIDTHS:
            gain = regulator(a, b, sizes, scales[n:], bandwidth / move)
            for innovation in filters:
                yield Law(_assembled(plant, linear, (a, b), gain, innovation, summed), bandwidth, bool(summed))


def _kalman(plant: Dynamics, linear: Linear, scales: Array, doubt: float) -> Array:
    states = scales[: plant.n]
    noise = np.hstack([linear.g, doubt * linear.e, doubt * linear.b * scales[plant.n :]]) / states[:, None]
    a, c = linear.a * states / states[:, None], linear.c * states / plant.errors[:, None]
    spread = solve_discrete_are(a.T, c.T, noise @ noise.T, np.eye(len(c)))
    return np.asarray(states[:, None] * np.linalg.solve(np.eye(len(c)) + c @ spread @ c.T, c @ spread).T / plant.errors)


def _assembled(
    plant: Dynamics, linear: Linear, extended: tuple[Array, Array], gain: Array, innovation: Array, summed: list[int]
) -> Array:
    """Each quantity is a matrix over (readings, memory). The LQR acts on the state predicted past the delay."""
    sizes = [len(linear.c), plant.n, *[plant.m] * (plant.model.delay + 1), len(summed)]
    readings, predicted, _, *in_flight, sums = np.split(np.eye(sum(sizes)), np.cumsum(sizes)[:-1])
    estimate = predicted + innovation @ (readings - linear.c @ predicted)
    ahead = np.vstack([estimate, sums])
    for past in in_flight:
        ahead = extended[0] @ ahead + extended[1] @ past
    commands = [*in_flight, gain @ ahead]
    known = estimate.copy()
    known[plant.measured] = readings[: len(plant.measured)]
    return np.vstack([commands[-1], linear.a @ estimate + linear.b @ commands[0], *commands, sums + known[summed]])
