"""Whether a stored set holds a zonotope."""

from collections.abc import Sequence

import numpy as np

from velc.controller import Array, StoredSet
from velc.proof.ball import Ball, up
from velc.proof.rejection import require
from velc.proof.zonotope import from_box

ROUNDS = 12


def zonotope_of(stored: StoredSet) -> Array:
    sides = Ball.of(stored.directions) * Ball.of(stored.sizes)
    rounding = np.where(stored.directions == 1, 0, sides.radius).sum(1)
    box = from_box(Ball.of(stored.centre, up(np.abs(stored.box) + rounding)))
    return np.hstack([box, np.pad(sides.middle, ((1, 0), (0, 0)))])


def confirm_inclusion(zonotope: Array, stored: StoredSet, radii: Array, what: str) -> None:
    sizes, box = needs_of(zonotope, stored.centre, stored.directions, radii)
    require((sizes <= stored.sizes).all() and (box <= stored.box).all(), f"{what} may not hold the runs that arrive")


def needs_of(
    zonotope: Array, centre: Array, directions: Array, radii: Sequence[float] | Array = ()
) -> tuple[Array, Array]:
    """Sizes and a box with which a stored set of that centre and those directions holds the runs in `zonotope`.

    Each column of the zonotope, less the centre for the first, is directions @ weights + residue. Any weights are
    sound, since the residue is bounded.

    The last coordinates are parameters, which a run keeps within `radii`. A parameter's own direction has 1 in its
    row and 0 in those of the others. Its weight is then the parameter, and needs no more than the radius. Otherwise
    rounding would widen the parameter at each visit, and no cycle could close.
    """
    columns = Ball.join([Ball.of(zonotope[1:, :1]) - Ball.of(centre[:, None]), Ball.of(zonotope[1:, 1:])], 1)
    first, count = len(centre) - len(radii), directions.shape[1]
    weights, sizes, is_free = np.zeros((count, zonotope.shape[1])), np.zeros(count), np.ones(count, bool)
    for i, axis in enumerate(np.eye(len(radii))):
        own = np.flatnonzero((axis == directions[first:].T).all(1))[:1]
        weights[own], sizes[own], is_free[own] = zonotope[1 + first + i], radii[i], False
    spanned = directions[:, is_free].any(1)
    if spanned.any():
        weights[is_free] = _weights(directions[spanned][:, is_free], (columns.middle - directions @ weights)[spanned])
    box = up((columns - Ball.of(directions) @ Ball.of(weights)).size.sum(1))
    # Such a row's residue is the parameter itself, or exactly 0 if it has a direction of its own.
    is_plain = (centre[first:] == 0) & ~directions[first:, is_free].any(1)
    box[first:] = np.where(is_plain, np.where(directions[first:].any(1), 0, radii), box[first:])
    return np.where(is_free, up(np.abs(weights).sum(1)), sizes), box


def _weights(directions: Array, columns: Array) -> Array:
    """About the least sum of absolute weights for each column, by reweighted least squares."""
    scale = np.abs(directions).max(1, keepdims=True)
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
