"""Covers of a box, against a count of the points of a finer grid."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from velc.proof import Rejected
from velc.proof.cover import is_covered

WHOLE = ((0, 4),) * 4
GRID = [[[(low, low + 1)] for low in corner] for corner in product(range(4), repeat=4)]


def test_a_box_is_covered_just_when_every_point_is():
    """All ends are even, so a gap holds a whole point."""
    random, outcomes = np.random.default_rng(0), []

    def arcs():
        ends = 2 * np.sort(random.choice(7, random.choice([2, 2, 4]), replace=False)) - 2
        return [tuple(pair) for pair in ends.reshape(-1, 2).tolist()]

    for trial in range(300):
        axes = trial % 4
        whole = tuple(tuple(sorted(2 * random.integers(0, 5, 2))) for _ in range(axes))
        parts = [[arcs() for _ in range(axes)] for _ in range(random.integers(0, 3**axes + 2))]
        points = product(*(range(low, high + 1) for low, high in whole))
        outcomes.append(all(any(all(map(is_within, point, part)) for part in parts) for point in points))
        assert is_covered(whole, parts, "they") == outcomes[-1], (whole, parts)
    assert 0.2 < np.mean(outcomes) < 0.8


def test_a_grid_of_touching_cells_covers_its_box():
    for cells in (GRID, GRID[::-1], [GRID[i] for i in np.random.default_rng(0).permutation(len(GRID))]):
        assert verdict(cells) is True


@pytest.mark.parametrize("fault", ["missing", "shrunk"])
def test_a_grid_has_a_gap_if_any_one_cell_is(fault):
    """The gap is found as such, and not by running into the limit."""
    random, hair = np.random.default_rng(0), Fraction(1, 10**30)
    for index, cell in enumerate(GRID):
        axis = random.integers(4)
        [(low, high)] = cell[axis]
        side = (low + hair, high) if random.integers(2) else (low, high - hair)
        rest = [[*cell[:axis], [side], *cell[axis + 1 :]]] if fault == "shrunk" else []
        assert verdict([*GRID[:index], *rest, *GRID[index + 1 :]]) is False, (cell, rest)


def verdict(cells):
    try:
        return is_covered(WHOLE, cells, "they")
    except Rejected as error:
        return str(error)


def is_within(value, arcs):
    return any(low <= value <= high for low, high in arcs)
