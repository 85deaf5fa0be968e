"""A cycle of one step, e <- T e + N s, as sums of absolute values over the powers of T. No generator is merged away."""

import numpy as np

from velc.controller import Array
from velc.proof.ball import EPSILON, TINY, Ball, up

CHUNK = 2**18  # Numbers multiplied at once.


def dwell(maps: Array, noise: Array, bound: Array, zonotope: Array, laps: int) -> tuple[Array, Array, Array]:
    """The centres and radii of `maps` e after 0 to `laps` laps from `zonotope`, and the size of one lap's noise.

    `maps` begins with T. Its powers Q[j] are guesses, with T Q[j] = Q[j + 1] + E[j]. Then
    e[j] = Q[j] e[0] + the sum over i < j of Q[j - 1 - i] (n[i] + r[i]), where r[j] is the same sum with E for Q. While
    e[0] and each n[i] + r[i] are within `bound`, which the caller confirms, |r| is at most the sum of |E[j]| bound.
    """
    size = len(zonotope)
    powers, stride = np.eye(size)[None], maps[:size]
    while len(powers) <= laps:
        powers, stride = np.concatenate([powers, stride @ powers[: laps + 1 - len(powers)]]), stride @ stride
    errors = (Ball.of(maps[:size]) @ Ball.of(powers[:-1]) - Ball.of(powers[1:])).size
    is_exact = (powers == np.eye(size)).all((0, 2))  # Q[1] is T, so such a row of each E[j] is zero.
    noise = np.hstack([noise, np.diag(np.where(is_exact, 0, up(up(errors.sum(0)) @ bound)))])

    def radii_of(generators: Array) -> Array:
        count = max(CHUNK // (len(maps) * generators.shape[1]), 1)
        parts = ((maps @ powers[i : i + count]).reshape(-1, size) @ generators for i in range(0, laps + 1, count))
        return np.concatenate([np.einsum("ij->i", np.abs(part, out=part)) for part in parts]).reshape(laps + 1, -1)

    def rounding_of(generators: Array) -> Array:
        sums = up(np.abs(generators).sum(1))  # They also multiply what underflows in `maps @ powers`.
        return up(3 * size * EPSILON * up(np.abs(powers) @ sums) @ np.abs(maps).T + TINY * sums.sum())

    added = np.cumsum(up(radii_of(noise) + rounding_of(noise)), 0)
    radii = radii_of(zonotope[:, 1:]) + rounding_of(zonotope) + np.vstack([np.zeros(len(maps)), added[:-1]])
    return powers @ zonotope[:, 0] @ maps.T, up(radii), up(np.abs(noise).sum(1))
