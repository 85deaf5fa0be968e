"""Whether a stored set holds a zonotope."""

import numpy as np

from velc.controller import Array, StoredSet
from velc.proof.ball import Ball, up
from velc.proof.rejection import require
from velc.proof.zonotope import from_box

ROUNDS = 12


def zonotope_of(stored: StoredSet) -> Array:
    sides = Ball.of(stored.directions) * Ball.of(stored.sizes)
    box = from_box(Ball.of(stored.centre, up(np.abs(stored.box) + sides.radius.sum(1))))
    return np.hstack([box, np.pad(sides.middle, ((1, 0), (0, 0)))])


def confirm_inclusion(zonotope: Array, stored: StoredSet, what: str) -> None:
    sizes, box = needs_of(zonotope, stored.centre, stored.directions)
    require((sizes <= stored.sizes).all() and (box <= stored.box).all(), f"{what} may not hold the runs that arrive")


def needs_of(zonotope: Array, centre: Array, directions: Array) -> tuple[Array, Array]:
    """Sizes and a box with which a stored set of that centre and those directions holds `zonotope`.

    Each column of the zonotope, less the centre for the first, is directions @ weights + residue. Any weights are
    sound, since the residue is bounded.
    """
    columns = Ball.join([Ball.of(zonotope[1:, :1]) - Ball.of(centre[:, None]), Ball.of(zonotope[1:, 1:])], 1)
    weights = _weights(directions, columns.middle)
    residue = columns - Ball.of(directions) @ Ball.of(weights)
    return up(np.abs(weights).sum(1)), up(residue.size.sum(1))


def _weights(directions: Array, columns: Array) -> Array:
    """About the least sum of absolute weights for each column, by reweighted least squares."""
    scale = np.abs(directions).max(1, keepdims=True, initial=2.0**-500)
    directions, columns, (size, count) = directions / scale, columns / scale, directions.shape
    inverse = np.linalg.pinv(directions)
    weights = inverse @ columns
    for _ in range(ROUNDS if count > size else 0):
        shares = np.abs(weights) / np.abs(weights).max(0, initial=2.0**-500) + 1e-6
        moments = (shares.T @ (directions[:, None] * directions).reshape(-1, count).T).reshape(-1, size, size)
        weights = shares * (
            directions.T @ np.linalg.solve(moments + 1e-14 * np.eye(size), columns.T[..., None])[..., 0].T
        )
    return np.asarray(weights + inverse @ (columns - directions @ weights))
