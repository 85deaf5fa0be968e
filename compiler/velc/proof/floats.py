"""How far the controller's floating-point arithmetic can be from real arithmetic.

Each operation is off by at most `unit` times its result, plus `flushed` if that underflows or is flushed to zero.
"""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import FLOAT_TYPES, Array, Precision
from velc.proof.ball import up
from velc.proof.flow import times

WIDEST_ANGLE_ERROR = 3.14  # Below pi by far more than rounding, so the right number of turns is taken off.
WIDEST_ANGLE_REFERENCE = 4.0  # A difference from a measurement then lies within the 7 pi that can be wrapped.


@frozen
class Floats:
    unit: float
    flushed: float
    largest: float

    @classmethod
    def of(cls, precision: Precision) -> "Floats":
        facts = np.finfo(FLOAT_TYPES[precision])
        return cls(float(facts.eps) / 2, float(facts.tiny), float(facts.max))

    def difference_error(self, reference: Array, bound: Array, is_angle: NDArray[np.bool_]) -> Array:
        """The error of d = y - reference, the rounding of y included, while |d| <= bound.

        For an angle, five roundings act on y < 16, y - reference < 20, three turns (twice, each < 19) and d < 4.
        """
        scale = np.where(is_angle, 96, 1.001 * np.abs(reference) + 3 * bound)
        return up(self.unit * scale + 4 * self.flushed)

    def command_size(self, command: Array, gain: Array, bound: Array) -> Array:
        """A bound on every partial sum of command + gain d, before rounding, while |d| <= bound."""
        return up(np.abs(command) + times(np.abs(gain), bound))

    def command_error(self, command: Array, gain: Array, bound: Array) -> Array:
        """The error of command + gain d, summed in any order, fused or not. A row of zero gains has none."""
        terms = gain.shape[-1] + 1
        relative = terms * self.unit / (1 - terms * self.unit)
        error = up(relative * self.command_size(command, gain, bound) + 4 * terms * self.flushed)
        return np.where(gain.any(-1), error, 0.0)
