"""A sparse quadratic program, put together from blocks and solved by PIQP."""

from collections.abc import Sequence

import numpy as np
import piqp
from attrs import frozen
from numpy.typing import NDArray
from scipy.sparse import csc_matrix

from velc.controller import Array

Indices = NDArray[np.intp]
Block = tuple[Indices, Indices, Array | float]  # Rows, columns and values, which broadcast together.


@frozen(eq=False)
class Rows:
    blocks: Sequence[Block]
    right_side: Array


@frozen(eq=False)
class Solution:
    """The variables, and the multipliers of each kind of constraint."""

    values: Array
    equalities: Array
    inequalities: Array
    bounds: Array  # (variables, 2)


def solve(hessian: Sequence[Block], gradient: Array, equal: Rows, at_most: Rows, bounds: Array) -> Solution | None:
    """The minimum within `bounds`, (variables, 2), or the solver's last guess at it; None if that is not finite."""
    size, solver = len(gradient), piqp.SparseSolver()
    settings = solver.settings
    settings.eps_abs = settings.eps_rel = 1e-7
    settings.eps_duality_gap_abs = settings.eps_duality_gap_rel = 1e-5
    settings.max_iter = 60
    equalities, inequalities = (_sparse((len(rows.right_side), size), rows.blocks) for rows in (equal, at_most))
    low, high = np.ascontiguousarray(bounds.T)
    solver.setup(
        _sparse((size, size), hessian),
        gradient,
        equalities,
        equal.right_side,
        inequalities,
        None,
        at_most.right_side,
        low,
        high,
    )
    solver.solve()
    result = solver.result
    if not np.isfinite(result.x).all():
        return None
    return Solution(
        np.clip(result.x, low, high), np.array(result.y), np.array(result.z_u), np.stack([result.z_bl, result.z_bu], 1)
    )


def _sparse(shape: tuple[int, int], blocks: Sequence[Block]) -> csc_matrix:
    spread = [np.broadcast_arrays(*block) for block in blocks]
    rows, columns, values = (np.concatenate([block[i].ravel() for block in spread]) for i in range(3))
    kept = values != 0
    return csc_matrix((values[kept], (rows[kept], columns[kept])), shape)
