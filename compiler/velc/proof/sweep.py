"""Bounds on every watched value at every step, over all time."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.proof.ball import Ball, above, up
from velc.proof.dwell import dwell
from velc.proof.flow import times
from velc.proof.steps import Steps
from velc.proof.zonotope import reduce

LONG_DWELL = 1000  # Laps, beyond which the set that arrives is given fewer generators.


@frozen(eq=False)
class Swept:
    """Valid if `extent` is within `Steps.bound` and the operands are within their ranges."""

    low: Array  # (steps, watched)
    high: Array  # (steps, watched)
    extent: Array  # (steps + 1, coordinates): bounds on |e|
    ends: list[Array]  # Sets that hold e after the last step; for a loop, only if it `forks`.


@frozen(eq=False)
class Closing:
    """How to close a loop that returns to step `start`. If `sums`, a loop of one step is summed, unless it `forks`."""

    start: int
    laps: int
    is_constant: NDArray[np.bool_]
    sums: bool = False
    forks: bool = False


def sweep(steps: Steps, zonotope: Array, closing: Closing | None, keep: int) -> Swept:
    """Sweep `zonotope` through the steps; for a loop, through `laps` laps and then one that stands for all later ones.

    Let P be the linear part of `laps` laps, a be where a run begins its first lap, and e where it begins any lap.
    `laps` laps after e it is at P e + n = (P a + n) + P (e - a), where n comes from the noise. The first term is in
    the set swept from the start. Both e and a are within `bound`, by induction, and agree in constant coordinates.
    """
    count, size = len(steps.transition), zonotope.shape[0]
    loop = [] if closing is None else list(range(closing.start, count))
    order = [*range(count), *(loop * closing.laps if closing else [])]
    maps, noise = list(np.concatenate([steps.transition, steps.rows], 1)), list(steps.noise)
    summed = closing if closing and closing.sums and len(loop) == 1 and not closing.forks else None
    middles, sizes, ends = [], [], []
    extent = np.zeros((count + 1, size), like=steps.transition)
    extent[0] = np.abs(zonotope).sum(1)
    for i, t in enumerate(order[: count - 1] if summed else order):
        closes, crowded = i == len(order) - len(loop), zonotope.shape[1] > 2 * keep + 2 * size
        if closing and closes:
            zonotope = np.hstack([zonotope, np.diag(leftover(steps, closing))])
        if crowded:
            zonotope = reduce(zonotope, keep, steps.bound[t])
        if closes or crowded:
            extent[t] = np.maximum(extent[t], np.abs(zonotope).sum(1))
        image = maps[t] @ zonotope
        zonotope = np.concatenate([image[:size], noise[t]], 1)
        middles.append(image[None, :, 0].copy())
        sizes.append(np.einsum("ij->i", np.abs(image, out=image)[:, 1:])[None])
        if t == count - 1 and (not closing or closing.forks):
            ends.append(zonotope)
    if summed:
        if summed.laps > LONG_DWELL and zonotope.shape[1] > (fewer := keep * LONG_DWELL // summed.laps) + 2 * size:
            zonotope = reduce(zonotope, fewer, steps.bound[-2])
        centres, radii, pushed = dwell(maps[-1], noise[-1], steps.bound[-2], zonotope, summed.laps)
        radii[-1] += times(np.abs(maps[-1]), leftover(steps, summed))
        middles, sizes, extent[-1] = [*middles, centres], [*sizes, radii], pushed
    centres, radii = np.concatenate(middles), np.concatenate(sizes)

    def greatest(values: Array) -> Array:
        """For each step, over all laps."""
        most, later = values[:count].copy(), values[count:].reshape(-1, len(loop) or 1, values.shape[1])
        most[count - len(loop) :] = np.maximum(most[count - len(loop) :], later.max(0, initial=-np.inf))
        return most

    extent[1:] = np.maximum(
        extent[1:], greatest(np.abs(centres[:, :size]) + radii[:, :size]) + np.abs(steps.noise).sum(2)
    )
    if closing:
        extent[closing.start] = extent[count] = np.maximum(extent[closing.start], extent[count])
    reach = up(radii[:, size:] + steps.spread[order])
    # `above` comes first, since the greatest over the laps would hide a sum that overflowed to -inf.
    low, high = -greatest(above(reach - centres[:, size:])), greatest(above(reach + centres[:, size:]))
    return Swept(low, high, up(extent), ends)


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
