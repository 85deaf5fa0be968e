"""The solutions of x' = A x + b + E s(t) over one unit of time, where the sources s(t) vary freely in [-1, 1].

With v = A x(0) + b and phi = sum over k >= 0 of A^k / (k + 1)!,

    x(1) = x(0) + phi v + phi E mean(s) + the integral of (exp(A (1 - t)) - phi) E s(t).

Bounds below use W >= sum over k >= 2 of |A^k| / k!.
"""

from fractions import Fraction

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.proof.arithmetic import Arithmetic, Enclosure
from velc.proof.ball import TINY, Ball, up

ORDER = 12


def times(matrix: Array, vector: Array) -> Array:
    """An upper bound on the products of a batch of non-negative matrices and vectors."""
    return up((matrix @ vector[..., None])[..., 0])


@frozen(eq=False)
class Flow:
    """For a batch of A and E. `phi` is the series up to `ORDER`, and `tail` bounds the rest of it and of W."""

    matrix: Enclosure  # A
    phi: Enclosure
    tail: Array
    higher: Array  # W
    sources: Array  # |E| 1
    stirred: Array  # |A E| 1

    def leftover(self, speed: Array) -> Array:
        """A bound on x(1) - x(0) - phi v - phi E mean(s), given |v| <= speed."""
        # The integral of |t^k - 1 / (k + 1)| over [0, 1] is 1/4 for k = 1, and at most 2/3 beyond.
        return up(times(self.tail, speed + self.sources) + self.stirred / 4 + times(self.higher, self.sources))

    def bow(self, speed: Array, acceleration: Array) -> Array:
        """With s = 0, x(t) is within t (1 - t) bow of its chord, given |v| <= speed and |A v| <= acceleration."""
        # The distance is the sum over k >= 1 of (t - t^(k + 1)) A^k v / (k + 1)!, and t - t^(k + 1) <= k t (1 - t).
        return up(acceleration / 2 + times(self.higher, speed))

    def stray(self, speed: Array) -> Array:
        """By time t, the sources and the chord's `tail` move x at most t * stray away from the integral of E s."""
        return up(times(self.tail, speed) + self.stirred / 2 + times(self.higher, self.sources) / 3)


def flow_of(matrix: Enclosure, sources: Enclosure, arithmetic: Arithmetic) -> Flow:
    """The flow for A = `matrix`, (steps, n, n), and E = `sources`, (steps, n, sources)."""

    def over(value: Enclosure, divisor: int) -> Enclosure:
        return value * arithmetic.enclose(Ball.around(Fraction(1, divisor), Fraction(1, divisor)))

    size = arithmetic.size(matrix)
    term, higher = matrix, np.zeros_like(size)  # A^k / k!
    phi = arithmetic.enclose(np.eye(size.shape[-1])) + over(term, 2)
    for k in range(2, ORDER + 1):
        term = over(term @ matrix, k)
        phi, higher = phi + over(term, k + 1), higher + arithmetic.size(term)
    # |A^(ORDER + j)| / (ORDER + j)! <= |term| (|A| / ORDER)^j
    tail = up(arithmetic.size(term) @ _geometric_sum(up(size / ORDER)))
    pushes = up(arithmetic.size(sources).sum(-1))
    return Flow(matrix, phi, tail, up(higher + tail), pushes, up(arithmetic.size(matrix @ sources).sum(-1)))


def _geometric_sum(ratio: Array) -> Array:
    """An upper bound on N + N^2 + ..., for non-negative N. Any R >= 0 with N + N R <= R is one."""
    power = guess = 2 * ratio + 16 * TINY
    for _ in range(ratio.shape[-1].bit_length() + 3):
        guess, power = guess + power @ guess, power @ power + TINY
    confirmed = (up(ratio + ratio @ guess) <= guess).all((-2, -1), keepdims=True)
    return np.where(confirmed, guess, np.inf)
