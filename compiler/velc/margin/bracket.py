"""The search for the greatest factor that passes a test."""

import math
from collections.abc import Callable
from fractions import Fraction

LARGEST = 1024
RESOLUTION = 1.1
_LEAP = 4


def bracket(passes: Callable[[Fraction], bool]) -> tuple[Fraction, Fraction | None]:
    """A factor that passes, and one that fails within `RESOLUTION` of it; None if `LARGEST` passes. 1 is taken to pass.

    Factors have three digits, so that the ranges that they give can be typed exactly.
    """
    good, bad = Fraction(1), None
    while good < LARGEST if bad is None else bad > RESOLUTION * good:
        factor = good * _LEAP if bad is None else Fraction(f"{math.sqrt(good * bad):.3g}")
        good, bad = (factor, bad) if passes(factor) else (good, factor)
    return good, bad
