"""Exact interval arithmetic, for bounds that need no slack: a square is never negative, `init` may touch a limit."""

import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction

from attrs import frozen

from velc.model.expression import Expr
from velc.model.number import Number, float_above, float_below
from velc.model.predicate import Comparison
from velc.proof.elementary import PEAK

End = Fraction | None  # None where there is no bound.
Span = tuple[End, End]

LARGEST = Fraction(sys.float_info.max)
LONGEST_BITS = 512
HIGHEST_POWER = 16


@frozen
class Natural:
    """Operations on spans. A variable that is not in `known` may be anything."""

    known: Mapping[str, Span]

    def variable(self, node: Expr) -> Span:
        return self.known.get(node.name, (None, None))

    def sum(self, node: Expr, terms: Sequence[Span]) -> Span:
        total = _span(node.constant)
        for weight, term in zip(node.weights, terms, strict=True):
            ends = zip(total, _times(_span(weight), term), strict=True)
            total = _shorten(*(None if a is None or b is None else a + b for a, b in ends))
        return total

    def product(self, node: Expr, left: Span, right: Span) -> Span:
        return _shorten(*_times(left, right))

    def function(self, node: Expr, operand: Span) -> Span:
        low, high = operand
        if node.op in PEAK:
            return -Fraction(PEAK[node.op]), Fraction(PEAK[node.op])
        if node.op == "ramp":
            return max(low or Fraction(0), Fraction(0)), None if high is None else max(high, Fraction(0))
        if node.op == "power" and node.constant.is_whole:
            return _whole_power(operand, int(node.constant.low))
        return Fraction(0) if node.op in ("power", "exp") else None, None


def settles(comparison: Comparison, span: Span) -> bool:
    """Whether `comparison` holds for every value of its quantity in `span`."""
    end = span[comparison.upper]
    if end is None:
        return False
    margin = comparison.limit.low - end if comparison.upper else end - comparison.limit.high
    return margin > 0 if comparison.strict else margin >= 0


def as_floats(span: Span) -> tuple[float, float]:
    low, high = span
    return -float("inf") if low is None else float_below(low), float("inf") if high is None else float_above(high)


def _span(number: Number) -> Span:
    return number.low, number.high


def _times(left: Span, right: Span) -> Span:
    corners, signs = [], set()  # The finite corners, and the signs of the infinite ones.
    for a, side_of_a in zip(left, (-1, 1), strict=True):
        for b, side_of_b in zip(right, (-1, 1), strict=True):
            corner = (side_of_a if a is None else a) * (side_of_b if b is None else b)
            if corner != 0 and None in (a, b):
                signs.add(corner > 0)
            else:
                corners.append(Fraction(corner))
    return None if False in signs else min(corners, default=None), None if True in signs else max(corners, default=None)


def _whole_power(base: Span, exponent: int) -> Span:
    low, high = base
    signed = exponent % 2 == 1
    if low is None or high is None or not 0 < exponent <= HIGHEST_POWER:
        return None if signed and (low is None or low < 0) else Fraction(0), None
    ends = [low**exponent, high**exponent, *([Fraction(0)] if low < 0 < high else [])]
    return _shorten(min(ends), max(ends))


def _shorten(low: End, high: End) -> Span:
    """Round long ends outward, so that their digits cannot multiply without limit."""
    if low is not None and (abs(low) > LARGEST or low.denominator.bit_length() > LONGEST_BITS):
        low = None if abs(low) > LARGEST else Fraction(float_below(low))
    if high is not None and (abs(high) > LARGEST or high.denominator.bit_length() > LONGEST_BITS):
        high = None if abs(high) > LARGEST else Fraction(float_above(high))
    return low, high
