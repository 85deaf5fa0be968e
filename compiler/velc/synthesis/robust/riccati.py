"""Riccati's equation over stretches of constant dynamics, for a batch of weights."""

from collections.abc import Sequence

import numpy as np

from velc.controller import Array

Stretch = tuple[Array, Array, Array]  # It takes a later cost to go P to H + A' P (I + G P)^-1 A.


def then(first: Stretch, second: Stretch) -> Stretch:
    (a1, g1, h1), (a2, g2, h2) = first, second
    mix = np.linalg.inv(np.eye(a1.shape[-1]) + g1 @ h2)
    ahead = a2 @ mix
    return ahead @ a1, g2 + ahead @ g1 @ a2.mT, h1 + a1.mT @ h2 @ mix @ a1


def doubled(stretch: Stretch, times: int) -> Stretch:
    for _ in range(times):
        stretch = then(stretch, stretch)
    return stretch


def costs_to_go(steps: Stretch, level: int, order: Sequence[int], beyond: int) -> Array:
    """For each point, the cost to go in the middle of its stretch of 2^level steps, when it is first met in `order`.

    The points are on the third axis from the end. After the last comes a stretch like it, of 2^beyond steps.
    """
    halves = doubled(steps, max(level - 1, 0))
    a, g, h = (np.moveaxis(each, -3, 0) for each in np.broadcast_arrays(*halves))
    eye, found = np.eye(a.shape[-1]), np.zeros(a.shape)
    cost = doubled((a[order[-1]], g[order[-1]], h[order[-1]]), max(beyond - max(level - 1, 0), 0))[2]

    def earlier(i: int) -> Array:
        return np.asarray(h[i] + a[i].mT @ cost @ np.linalg.solve(eye + g[i] @ cost, a[i]))

    for i in reversed(order):
        found[i] = cost = earlier(i) if level else cost
        cost = earlier(i)
        cost = (cost + cost.mT) / 2
    return np.moveaxis(found, 0, -3)
