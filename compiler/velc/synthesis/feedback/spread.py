"""A smooth, quick model of the tube's radii as a function of the gains, with its gradient.

A zonotope's radius is a sum of absolute values. The model takes two roots of sums of squares in its place, one for
what is drawn once (the start and the parameters) and one for what is drawn at each step, and is fitted to the true
tube at the present gains. Sums of squares obey a linear recurrence, which runs for all steps at once.

The model's coordinates are the scaled errors, the parameters, and then the scaled commands.
"""

from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import Array

PEAK_SQUARINGS = 4  # The greatest radius over the laps is smoothed to a 16-norm.


@frozen(eq=False, slots=False)
class Spread:
    motion: Array  # (steps, errors, coordinates)
    slopes: Array  # (steps, signals, coordinates)
    mix: Array  # (signals, signals): a squared radius as a sum of those that the slopes give
    start: Array  # (errors,): radii
    pushes: Array  # (steps, errors, errors)
    sensors: Array  # (moving,): squared errors
    least: Array  # (signals,): the smallest radius
    factor: Array  # (steps, 2, signals): the radius that one unit of each root stands for
    fit: Array  # (steps, 2, signals): a last factor, at each end of a step
    loop: int | None
    laps: int

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The step at each time, with the loop unrolled, and then the step after the last."""
        count = len(self.motion)
        if self.loop is None:
            return np.append(np.arange(count), count - 1)
        return np.concatenate([np.arange(count), np.tile(np.arange(self.loop, count), self.laps - 1), [self.loop]])

    def over_laps(self, values: Array) -> Array:
        """Sum values by time, with or without the last, into values by step."""
        count = len(self.motion)
        totals = values[:count].copy()
        if self.loop is not None:
            totals[self.loop :] += values[count : len(self.order) - 1].reshape(-1, *totals[self.loop :].shape).sum(0)
        totals[self.order[-1]] += values[len(self.order) - 1 :].sum(0)
        return totals


class Radii:
    """The model at one table of gains, (steps, inputs, moving)."""

    def __init__(self, spread: Spread, gain: Array) -> None:
        self.spread, self.gain = spread, gain
        order, (count, errors, _), moving = spread.order, spread.motion.shape, gain.shape[2]
        self.lift = np.tile(np.eye(errors + gain.shape[1], errors), (count, 1, 1))  # From errors to all coordinates.
        self.lift[:, errors:, :moving] = gain
        self.closed, self.rows = spread.motion @ self.lift, spread.slopes @ self.lift
        self.jitter = (gain * spread.sensors) @ gain.mT
        drive, direct = spread.motion[..., errors:], spread.slopes[..., errors:]
        added = np.zeros((2, len(order), errors, errors))
        added[0, 0], added[1, 1:] = (
            np.diag(spread.start**2),
            (spread.pushes + drive @ self.jitter @ drive.mT)[order[:-1]],
        )
        self.moments = _recur(self.closed[np.roll(order, 1)], added)
        rows = self.rows[order]
        squares = np.einsum("guki,uki->guk", rows @ self.moments, rows)
        squares[1] += np.einsum("tki,tki->tk", direct @ self.jitter, direct)[order]
        self.roots = np.sqrt(np.abs(squares) @ spread.mix.T + spread.least**2)
        self.factors = spread.factor[order].swapaxes(0, 1)
        self.by_time = (self.factors * self.roots).sum(0)
        self.unfitted = self.peaks(self.by_time)
        self.values = spread.fit * self.unfitted

    def peaks(self, by_time: Array) -> Array:
        """About the greatest value over the laps, at the start and at the end of each step: (steps, 2, signals)."""
        top = by_time.max(0)
        powers = (by_time / top) ** 2**PEAK_SQUARINGS + 1e-300
        sums = np.stack([self.spread.over_laps(powers[:-1]), self.spread.over_laps(powers[1:])], 1)
        return np.asarray(top * sums ** (0.5**PEAK_SQUARINGS))

    def decay(self) -> float:
        """The factor by which a lap shrinks the slowest error."""
        if self.spread.loop is None:
            return 0.0
        moving = self.gain.shape[2]
        lap = self.closed[self.spread.loop :, :moving, :moving]
        while len(lap) > 1:
            paired = len(lap) // 2 * 2
            lap = np.concatenate([lap[1:paired:2] @ lap[0:paired:2], lap[paired:]])
        return float(np.abs(np.linalg.eigvals(np.nan_to_num(lap[0]))).max())


class Slope:
    """The gradient of a cost whose slopes in the logarithms of `Radii.values` are `worths`."""

    def __init__(self, radii: Radii, worths: Array) -> None:
        spread, gain = radii.spread, radii.gain
        order, errors, moving = spread.order, spread.motion.shape[1], gain.shape[2]
        by_time, pulls = np.zeros_like(radii.by_time), worths / radii.unfitted
        for end, times in enumerate((slice(0, -1), slice(1, None))):
            ratio = radii.by_time[times] / radii.unfitted[order[:-1], end]
            by_time[times] += pulls[order[:-1], end] * ratio ** (2**PEAK_SQUARINGS - 1)
        weights = by_time * radii.factors / (2 * radii.roots)
        self.worths = 2 * (weights * radii.roots**2).sum((1, 2))  # Of the two roots.
        weights = weights @ spread.mix
        rows, closed = radii.rows[order], radii.closed[order]
        weighted = weights[..., None] * rows
        stage = rows.mT @ weighted
        self.to_go = _recur(closed.mT[::-1], stage[:, ::-1])[:, ::-1]
        direct, drive = spread.slopes[order, :, errors:], spread.motion[order, :, errors:]
        ahead = drive.mT @ np.concatenate([self.to_go[:, 1:], 0 * self.to_go[:, :1]], 1)
        self.stiffness = direct.mT @ (weights[..., None] * direct) + ahead @ drive  # (2, times, inputs, inputs)
        cross = direct.mT @ weighted + ahead @ closed
        gradient = spread.over_laps((cross @ radii.moments[..., :moving]).sum(0))
        self.gradient = 2 * (gradient + spread.over_laps(self.stiffness[1]) @ gain * spread.sensors)


def _recur(maps: Array, added: Array) -> Array:
    """X[0] = added[0] and X[t] = maps[t] X[t - 1] maps[t]' + added[t], by halving. `added` is (groups, times, n, n)."""
    if len(maps) == 1:
        return added
    odd, paired = maps[1::2], len(maps) // 2 * 2
    result = np.empty_like(added)
    result[:, 0] = added[:, 0]
    result[:, 1::2] = _recur(odd @ maps[0:paired:2], odd @ added[:, 0:paired:2] @ odd.mT + added[:, 1::2])
    even = maps[2::2]
    result[:, 2::2] = even @ result[:, 1:-1:2] @ even.mT + added[:, 2::2]
    return result
