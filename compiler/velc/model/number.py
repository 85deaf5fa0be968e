"""Real constants: exact where they are rational, and otherwise between two close rationals."""

import math
from fractions import Fraction

from attrs import frozen


def float_below(value: Fraction) -> float:
    """The greatest double that is at most `value`."""
    nearest = float(value)
    return nearest if Fraction(nearest) <= value else math.nextafter(nearest, -math.inf)


def float_above(value: Fraction) -> float:
    """The least double that is at least `value`."""
    return -float_below(-value) + 0.0


@frozen
class Number:
    """One real number, known to lie in [low, high]."""

    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, value: Fraction | int) -> "Number":
        return cls(Fraction(value), Fraction(value))

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def is_whole(self) -> bool:
        return self.is_exact and self.low.denominator == 1

    def __float__(self) -> float:
        return float((self.low + self.high) / 2)

    def __neg__(self) -> "Number":
        return Number(-self.high, -self.low)

    def __add__(self, other: "Number") -> "Number":
        return Number(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Number") -> "Number":
        return self + -other

    def __mul__(self, other: "Number") -> "Number":
        corners = [a * b for a in {self.low, self.high} for b in {other.low, other.high}]
        return Number(min(corners), max(corners))


ZERO = Number.of(0)
ONE = Number.of(1)


@frozen
class Range:
    """The closed interval from `low` to `high`."""

    low: Number
    high: Number

    @property
    def outer(self) -> tuple[Fraction, Fraction]:
        """Rational ends that hold the whole range."""
        return self.low.low, self.high.high

    @property
    def doubles(self) -> tuple[float, float]:
        """Doubles that hold the whole range."""
        return float_below(self.low.low), float_above(self.high.high)

    @property
    def inner(self) -> tuple[Fraction, Fraction]:
        """Rational ends that the range holds."""
        return self.low.high, self.high.low
