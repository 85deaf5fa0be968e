"""Arrays of intervals, as midpoints and radii, with a priori bounds on rounding.

numpy rounds to nearest, so each operation on doubles is off by at most EPSILON / 2 of its result, plus what underflows.
A sum of k products, in any order and fused or not, is off by at most k * EPSILON of the sum of their sizes.
A sum that overflows part of the way can end as an infinity of either sign, whatever its true value. So an infinity or
a NaN means that nothing is known, and every signed bound passes through `above` or `below`, which see to that.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, cast

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from velc.controller import Array
from velc.model.number import float_above

EPSILON = 2.0**-52
TINY = 2.0**-400  # Far above anything lost to underflow, and its square is still a normal number.


def up(size: ArrayLike) -> Array:
    """An upper bound on a sum of products of non-negative doubles, from its value after up to 2^20 roundings."""
    return cast(Array, np.multiply(size, 1 + 2.0**-30) + TINY)


def above(value: ArrayLike) -> Array:
    """An upper bound on the exact result of the one addition or subtraction that gave `value`. NaN for -inf."""
    return cast(Array, np.add(value, EPSILON * np.abs(value) + TINY))


def below(value: ArrayLike) -> Array:
    """A lower bound on the exact result of the one addition or subtraction that gave `value`. NaN for +inf."""
    return -above(np.negative(value))


@frozen(eq=False)
class Ball:
    """Real numbers within `radius` of `middle`, entry by entry. Both have the same shape."""

    middle: Array
    radius: Array

    @classmethod
    def of(cls, middle: ArrayLike, radius: ArrayLike = 0.0) -> "Ball":
        return cls(*np.broadcast_arrays(np.positive(middle, dtype=float), np.positive(radius, dtype=float)))

    @classmethod
    def between(cls, low: ArrayLike, high: ArrayLike) -> "Ball":
        middle = np.multiply(low, 0.5) + np.multiply(high, 0.5)
        return cls.of(middle, up(np.maximum(np.subtract(high, middle), np.subtract(middle, low))))

    @classmethod
    @lru_cache(4096)
    def around(cls, low: Fraction, high: Fraction) -> "Ball":
        middle = float((low + high) / 2)
        return cls.of(middle, up(float_above(max(high - Fraction(middle), Fraction(middle) - low))))

    @classmethod
    def join(cls, balls: Sequence["Ball"], axis: int) -> "Ball":
        return cls(np.concatenate([b.middle for b in balls], axis), np.concatenate([b.radius for b in balls], axis))

    @property
    def low(self) -> Array:
        return below(self.middle - self.radius)

    @property
    def high(self) -> Array:
        return above(self.middle + self.radius)

    @property
    def size(self) -> Array:
        return up(np.abs(self.middle) + self.radius)

    def __getitem__(self, index: Any) -> "Ball":
        return Ball(self.middle[index], self.radius[index])

    def __neg__(self) -> "Ball":
        return Ball(-self.middle, self.radius)

    def __add__(self, other: "Ball") -> "Ball":
        middle = self.middle + other.middle
        return Ball(middle, up(self.radius + other.radius + EPSILON * np.abs(middle)))

    def __sub__(self, other: "Ball") -> "Ball":
        return self + -other

    def __mul__(self, other: "Ball") -> "Ball":
        return self._product(other, np.multiply, 1)

    def __matmul__(self, other: "Ball") -> "Ball":
        return self._product(other, np.matmul, self.middle.shape[-1])

    def _product(self, other: "Ball", times: Any, terms: int) -> "Ball":
        # |(a + r)(b + s) - fl(ab)| <= (|r| + terms * EPSILON |a|) |b| + (|a| + |r|) |s|
        size = np.abs(self.middle)
        radius = times(self.radius + terms * EPSILON * size + TINY, np.abs(other.middle))
        return Ball(times(self.middle, other.middle), up(radius + times(size + self.radius, other.radius + TINY)))


TURN = Ball.of(math.tau, 4 * EPSILON)
