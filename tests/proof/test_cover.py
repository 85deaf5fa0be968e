"""Covers of a box, against a count of the points of a finer grid."""

from itertools import product

import numpy as np

from velc.proof.cover import is_covered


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


def is_within(value, arcs):
    return any(low <= value <= high for low, high in arcs)
