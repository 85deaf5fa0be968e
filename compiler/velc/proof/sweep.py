"""Bounds on every watched value at every step, over all time."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller.plan import Array
from velc.proof.ball import Ball, above, below, up
from velc.proof.flow import times
from velc.proof.steps import Steps
from velc.proof.zonotope import reduce


@frozen(eq=False)
class Swept:
    """Valid if `extent` is within `Steps.bound` and the operands are within their ranges."""

    low: Array  # (steps, watched)
    high: Array  # (steps, watched)
    extent: Array  # (steps + 1, coordinates): bounds on |e|


@frozen(eq=False)
class Closing:
    """How to close a loop that returns to step `start`."""

    start: int
    laps: int
    is_constant: NDArray[np.bool_]


def sweep(steps: Steps, zonotope: Array, closing: Closing | None, keep: int) -> Swept:
    """Sweep `zonotope` through the steps; for a loop, through `laps` laps and then one that stands for all later ones.

    Let P be the linear part of `laps` laps, a be where a run begins its first lap, and e where it begins any lap.
    `laps` laps after e it is at P e + n = (P a + n) + P (e - a), where n comes from the noise. The first term is in
    the set swept from the start. Both e and a are within `bound`, by induction, and agree in constant coordinates.
    """
    count, size = len(steps.transition), zonotope.shape[0]
    maps = np.concatenate([steps.transition, steps.rows], 1)
    low, high = np.full(steps.spread.shape, np.inf), np.full(steps.spread.shape, -np.inf)
    extent = np.zeros((count + 1, size))
    extent[0] = np.abs(zonotope).sum(1)
    most = keep + max(keep // 2, 4 * size)

    def advance(zonotope: Array, first: int) -> Array:
        centres, radii = np.empty((2, count - first, maps.shape[1]))
        for t in range(first, count):
            if zonotope.shape[1] > most:
                zonotope = reduce(zonotope, keep, steps.bound[t])
                extent[t] = np.maximum(extent[t], np.abs(zonotope).sum(1))
            image = maps[t] @ zonotope
            zonotope = np.concatenate([image[:size], steps.noise[t]], 1)
            centres[t - first] = image[:, 0]
            radii[t - first] = np.abs(image, out=image)[:, 1:].sum(1)
        reach = up(radii[:, size:] + steps.spread[first:])
        np.minimum(low[first:], centres[:, size:] - reach, out=low[first:])
        np.maximum(high[first:], centres[:, size:] + reach, out=high[first:])
        after = np.abs(centres[:, :size]) + radii[:, :size] + pushes[first:]
        np.maximum(extent[first + 1 :], after, out=extent[first + 1 :])
        return zonotope

    pushes = np.abs(steps.noise).sum(2)
    zonotope = advance(zonotope, 0)
    if closing is not None:
        for _ in range(closing.laps - 1):
            zonotope = advance(zonotope, closing.start)
        zonotope = np.hstack([zonotope, np.diag(leftover(steps, closing))])
        extent[closing.start] = np.max([extent[closing.start], extent[count], np.abs(zonotope).sum(1)], 0)
        advance(zonotope, closing.start)
        extent[closing.start] = extent[count] = np.maximum(extent[closing.start], extent[count])
    return Swept(below(low), above(high), up(extent))


def leftover(steps: Steps, closing: Closing) -> Array:
    """A bound on P (e - a)."""
    lap = Ball.of(steps.transition[closing.start :])
    while len(lap.middle) > 1:  # Multiplying in pairs keeps the radii small.
        paired = len(lap.middle) // 2 * 2
        lap = Ball.join([lap[1:paired:2] @ lap[0:paired:2], lap[paired:]], 0)
    power = lap[0]
    for bit in bin(closing.laps)[3:]:
        power = power @ power @ lap[0] if bit == "1" else power @ power
    apart = np.where(closing.is_constant, 0, 2 * steps.bound[closing.start])
    return np.concatenate([[0.0], times(power.size[1:], apart)])
