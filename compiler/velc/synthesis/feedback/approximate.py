"""The proof's arithmetic without its rounding: several times quicker, and good for guesses only."""

from collections.abc import Sequence

import numpy as np

from velc.controller import Array
from velc.model.expression import Expr
from velc.model.floating import Floating
from velc.proof.ball import EPSILON, Ball


class Approximate:
    def enclose(self, value: Array | Ball) -> Array:
        return value.middle if isinstance(value, Ball) else value

    def split(self, value: Array) -> tuple[Array, Array]:
        return value, np.zeros(())

    def size(self, value: Array) -> Array:
        return np.abs(value)

    def join(self, values: Sequence[Array], axis: int) -> Array:
        return np.concatenate(values, axis)

    def apply(self, node: Expr, points: Array) -> Ball:
        values = Floating({}).function(node, points)
        return Ball(values, 4 * EPSILON * np.abs(values))


APPROXIMATE = Approximate()
