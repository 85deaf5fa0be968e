"""The array operations and the rounding with which enclosures are computed. Only `RIGOROUS` gives verdicts.

The code that encloses makes its arrays `like=` those that it is given, so that numpy can hand it to another library.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from flint import arb, fmpq

from velc.controller import Array
from velc.model.expression import Expr
from velc.proof.ball import EPSILON, Ball, up

Enclosure = Any  # An arithmetic's own array, with + - * @ and indexing.


class Arithmetic(Protocol):
    def enclose(self, value: Array | Ball) -> Enclosure: ...

    def split(self, value: Enclosure) -> tuple[Array, Array]:
        """The midpoints, and the radii or 0."""

    def size(self, value: Enclosure) -> Array:
        """Upper bounds on the absolute values."""

    def join(self, values: Sequence[Enclosure], axis: int) -> Enclosure: ...

    def apply(self, node: Expr, points: Array) -> Ball:
        """The elementary function of `node` at `points`."""


class Rigorous:
    """Balls of doubles, with elementary functions from Arb."""

    def enclose(self, value: Array | Ball) -> Ball:
        return value if isinstance(value, Ball) else Ball.of(value)

    def split(self, value: Ball) -> tuple[Array, Array]:
        return value.middle, value.radius

    def size(self, value: Ball) -> Array:
        return value.size

    def join(self, values: Sequence[Ball], axis: int) -> Ball:
        return Ball.join(values, axis)

    def apply(self, node: Expr, points: Array) -> Ball:
        arguments = map(arb, points.ravel().tolist())
        if node.op == "power":
            low, high = (arb(fmpq(*end.as_integer_ratio())) for end in (node.constant.low, node.constant.high))
            exponent = int(node.constant.low) if node.constant.is_whole else low.union(high)
            values = [argument**exponent for argument in arguments]
        else:
            values = list(map(getattr(arb, node.op), arguments))
        middle, radius = np.array([(float(value), float(value.rad())) for value in values]).reshape(-1, 2).T
        # Arb's midpoint and radius are each rounded once more on their way to a double.
        radius = np.where(np.isfinite(points.ravel()), up(radius + EPSILON * np.abs(middle)), np.nan)
        return Ball(middle.reshape(points.shape), radius.reshape(points.shape))


RIGOROUS = Rigorous()
