"""Zonotopes as matrices: the set of sums of column 0 and of each other column times a number in [-1, 1].

Row 0 is the coordinate that is always 1.
"""

import numpy as np

from velc.controller import Array
from velc.proof.ball import Ball, up


def from_box(box: Ball) -> Array:
    zonotope = np.diag(np.concatenate([[1.0], box.radius]))
    zonotope[1:, 0] = box.middle
    return zonotope


def reduce(zonotope: Array, keep: int, scale: Array) -> Array:
    """A superset with the `keep` longest generators, in units of `scale`, and a parallelotope for the others."""
    generators = zonotope[1:, 1:]
    scaled = generators / scale[1:, None]
    # Ranking on few digits makes the choice all but independent of how the products were rounded.
    digits, exponents = np.frexp(np.einsum("ij,ij->j", scaled, scaled) + 2.0**-80)
    ranked = np.argsort(-(exponents + np.floor(digits * 61) / 61), kind="stable")
    kept, dropped = np.sort(ranked[:keep]), ranked[keep:]
    basis = scale[1:, None] * _axes(scaled[:, dropped])
    # Any basis and weights are sound: dropped = basis weights + residue, and the residue is bounded.
    weights = np.linalg.inv(basis) @ generators[:, dropped]
    residue = (Ball.of(generators[:, dropped]) - Ball.of(basis) @ Ball.of(weights)).size.sum(1)
    sides = Ball.of(basis) * Ball.of(up(np.abs(weights).sum(1)))
    merged = np.hstack([sides.middle, np.diag(up(residue + sides.radius.sum(1)))])
    return np.hstack([zonotope[:, :1], zonotope[:, 1 + kept], np.vstack([np.zeros(merged.shape[1]), merged])])


def _axes(generators: Array) -> Array:
    """A triangular basis along which the generators are uncorrelated."""
    lengths = np.sqrt(np.einsum("ij,ij->j", generators, generators)) + 2.0**-100
    moments = (generators / lengths) @ generators.T
    return np.linalg.cholesky(moments + np.diag(1e-6 * np.diag(moments) + 2.0**-100))
