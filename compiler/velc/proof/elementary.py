"""A line that stays close to a function of one operand, over a batch of ranges."""

import math

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.expression import Expr
from velc.model.number import ONE
from velc.proof.arithmetic import Arithmetic
from velc.proof.ball import TURN, Ball, above, below, up

PEAK = {"sin": 1.0, "cos": 1.0, "tanh": 1.0, "atan": 1.571, "wrap": 3.1416}  # Bounds on |f|.
INSIDE_A_HALF_TURN = 3.14159


@frozen(eq=False)
class Line:
    """|f(a) - slope * a - offset| <= error for every a in the range."""

    slope: Array
    offset: Array
    error: Array


def is_defined(node: Expr, low: Array, high: Array, arithmetic: Arithmetic) -> NDArray[np.bool_]:
    """Whether the whole range lies in the function's domain."""
    if node.op == "log":
        return low > 0
    if node.op == "power" and node.constant.is_whole:
        return (low > 0) | (high < 0) | (node.constant.low >= 0)
    if node.op == "power":
        return low >= 0 if node.constant.low > 0 else low > 0
    if node.op == "tan":
        # A range shorter than pi holds at most one zero of the cosine, and then the cosine changes sign.
        ends = arithmetic.apply(Expr("cos", node.place), np.stack([low, high]))
        return np.asarray((high - low < INSIDE_A_HALF_TURN) & ((ends.low > 0).all(0) | (ends.high < 0).all(0)))
    return np.ones(low.shape, bool)


def linearise(node: Expr, low: Array, high: Array, arithmetic: Arithmetic) -> Line:
    """The line for `node` over [low, high], which must lie in its domain."""
    line = _unwrapped(low, high) if node.op == "wrap" else _chord(node, low, high, arithmetic)
    if node.op not in PEAK:
        return line
    close = line.error <= PEAK[node.op]
    return Line(
        np.where(close, line.slope, 0), np.where(close, line.offset, 0), np.where(close, line.error, PEAK[node.op])
    )


def _unwrapped(low: Array, high: Array) -> Line:
    shift = Ball.of(-np.round((low + high) / (2 * math.tau))) * TURN
    uncut = (Ball.between(low, high) + shift).size < INSIDE_A_HALF_TURN
    return Line(np.ones_like(low), shift.middle, np.where(uncut, shift.radius, np.inf))


def _chord(node: Expr, low: Array, high: Array, arithmetic: Arithmetic) -> Line:
    """Take the chord's slope, and bound the gap g(a) = f(a) - slope * a from its values at three points."""
    inner = np.clip(0.0 if node.op == "ramp" else low / 2 + high / 2, low, high)
    points = np.stack([low, inner, high])
    values = Ball.of(np.maximum(points, 0)) if node.op == "ramp" else arithmetic.apply(node, points)
    slope = np.where(high > low, (values.middle[2] - values.middle[0]) / (high - low), 0.0)
    gap = values - Ball.of(slope) * Ball.of(points)
    least, greatest = gap.low.min(0), gap.high.max(0)  # That is all for a ramp, and for a range of zero width.
    if node.op != "ramp":
        convexity, concavity = _bend(node, points, values)
        least = np.where(high > low, _floor(gap, points, convexity, concavity), least)
        greatest = np.where(high > low, -_floor(-gap, points, concavity, convexity), greatest)
    band = Ball.between(least, greatest)
    return Line(slope, band.middle, band.radius)


def _floor(gap: Ball, points: Array, convexity: Array, concavity: Array) -> Array:
    """A lower bound on g over the range, given g at the points and -concavity <= g'' <= convexity."""
    halves = np.diff(points, axis=0)
    longer, shorter = up(halves.max(0)), halves.min(0)
    # Between two points a distance w apart, g is at most convexity * w^2 / 8 below its chord.
    sag = up(up(convexity * longer) * longer / 8)
    by_bend = np.maximum(below(gap.low[[0, 2]].min(0) - 4 * sag), below(gap.low.min(0) - sag))
    # On each half, a convex g lies above the extension of the other half's chord.
    rise = up(np.maximum(gap.high[[0, 2]].max(0) - gap.low[1], 0))
    by_convexity = below(gap.low[1] - up(rise * (longer / shorter)))
    return np.where(concavity == 0, np.maximum(by_bend, by_convexity), by_bend)


def _bend(node: Expr, points: Array, values: Ball) -> tuple[Array, Array]:
    """Non-negative bounds on f'' and on -f'' over the range. A zero is exact."""
    low, high, none = points[0], points[2], np.zeros(points.shape[1:])
    if node.op in ("sin", "cos"):  # f'' = -f, and f is within w^2 / 8 of its chords.
        sag = up(np.diff(points, axis=0).max(0) ** 2 / 8)
        return np.clip(above(sag - values.low.min(0)), 0, 1), np.clip(above(sag + values.high.max(0)), 0, 1)
    if node.op == "exp":
        return values.high[2], none
    if node.op == "log":
        return none, up(1 / low / low)
    if node.op == "tan":  # f'' = 2 f (1 + f^2) grows with f.
        top, bottom = np.maximum(values.high[2], 0), np.maximum(-values.low[0], 0)
        return up(2 * top * (1 + top * top)), up(2 * bottom * (1 + bottom * bottom))
    if node.op in ("atan", "tanh"):  # f'' has the sign of -a, and |f''| <= min(2 |a|, 0.77).
        return np.clip(-2 * low, 0, 0.77), np.clip(2 * high, 0, 0.77)
    return _bend_of_power(node, points[[0, 2]], values.size[[0, 2]])


def _bend_of_power(node: Expr, ends: Array, sizes: Array) -> tuple[Array, Array]:
    """|f''| = |p (p - 1)| |f| / a^2 is monotone on each side of 0, so it is greatest at an end."""
    exponent = node.constant
    factor = exponent * (exponent - ONE)
    steep = up(Ball.around(factor.low, factor.high).size * up(sizes / np.abs(ends) / np.abs(ends)))
    steep = np.where(ends == 0, 0.0 if exponent.low >= 2 else np.inf, steep)
    if exponent.is_whole and exponent.low % 2 == 1:  # f'' has the sign of a.
        return np.where(ends > 0, steep, 0).max(0), np.where(ends < 0, steep, 0).max(0)
    most, none = steep.max(0), np.zeros(ends.shape[1:])
    return most if factor.high > 0 else none, most if factor.low < 0 else none
