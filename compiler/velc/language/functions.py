"""The built-in functions, written in the few operations that nodes have."""

from collections.abc import Sequence
from functools import reduce
from typing import cast

from velc.language.algebra import MINUS, Algebra, Linear
from velc.language.real import HALF, ONE, TWO
from velc.model.expression import Function
from velc.model.place import Place

ARGUMENTS: dict[str, int | None] = {
    **dict.fromkeys(("sin", "cos", "tan", "atan", "tanh", "exp", "log", "sqrt", "abs"), 1),
    **dict.fromkeys(("min", "max", "hypot"), None),
    "clip": 3,
}
"""How many arguments each function takes. None is two or more."""


def apply(algebra: Algebra, name: str, arguments: Sequence[Linear], place: Place) -> Linear:
    def ramp(value: Linear) -> Linear:
        return algebra.function("ramp", value, place)

    def ordered(a: Linear, b: Linear) -> tuple[Linear, Linear]:
        """The pair with a constant, if it has one, second."""
        return (a, b) if a.terms else (b, a)

    def greater(a: Linear, b: Linear) -> Linear:
        """max(a, b) = b + ramp(a - b)."""
        a, b = ordered(a, b)
        return algebra.sum([(ONE, b), (ONE, ramp(algebra.difference(a, b)))])

    def lesser(a: Linear, b: Linear) -> Linear:
        """min(a, b) = b - ramp(b - a)."""
        a, b = ordered(a, b)
        return algebra.difference(b, ramp(algebra.difference(b, a)))

    if name not in ("sin", "cos", "tan"):
        for argument in arguments:
            algebra.refuse_angles(argument, f"inside `{name}`")
    x = arguments[0]
    match name:
        case "sqrt":
            return algebra.power(x, HALF, place)
        case "hypot":
            return algebra.power(algebra.sum((ONE, algebra.power(side, TWO, place)) for side in arguments), HALF, place)
        case "abs":
            return algebra.absolute(x, place)
        case "max":
            return reduce(greater, arguments)
        case "min":
            return reduce(lesser, arguments)
        case "clip":
            _, low, high = arguments
            if low.terms or high.terms or (high.constant - low.constant).sign not in (0, 1):
                return lesser(greater(x, low), high)
            above_low, above_high = ramp(algebra.difference(x, low)), ramp(algebra.difference(x, high))
            return algebra.sum([(ONE, low), (ONE, above_low), (MINUS, above_high)])
    return algebra.function(cast(Function, name), x, place)
