"""A stored set with the sizes that `needs_of` gives holds the set that arrives, in exact rationals."""

from itertools import combinations
from unittest import mock

import numpy as np

from support.precise import exact, support
from velc.controller import StoredSet
from velc.proof.inclusion import confirm_inclusion, needs_of, zonotope_of


def arrival(random, size, count):
    return np.vstack([np.eye(1, 1 + count), random.normal(size=(size, 1 + count))])


def fitted(zonotope, centre, directions, radii=()):
    return StoredSet(centre, directions, *needs_of(zonotope, centre, directions, radii))


def assert_holds(outer, inner):
    """Each face of a zonotope in two or three dimensions is spanned by generators, so this tests all of them."""
    generators = exact(outer[1:, 1:]).T
    planar = ([-y, x] for x, y in generators)
    for normal in planar if len(outer) == 3 else (np.cross(*pair) for pair in combinations(generators, 2)):
        for direction in np.array([0, *normal]) * [[1], [-1]]:
            assert support(inner, direction) <= support(outer, direction)


def test_the_stored_set_holds_the_arrival_at_any_scale():
    random = np.random.default_rng(0)
    for size, count in [(2, 0), (2, 1), (2, 2), (2, 6), (3, 0), (3, 2), (3, 3), (3, 5)] * 2:
        scale = 10.0 ** random.uniform(-8, 8, (size, 1))
        zonotope, directions = arrival(random, size, 5), random.normal(size=(size, count)) * scale
        zonotope[1:] *= scale
        assert_holds(zonotope_of(fitted(zonotope, random.normal(size=size) * scale[:, 0], directions)), zonotope)


def test_any_weights_are_sound():
    random = np.random.default_rng(1)
    zonotope = arrival(random, 2, 5)
    with mock.patch("velc.proof.inclusion._weights", return_value=random.normal(size=(3, 6)) / 9):
        assert_holds(zonotope_of(fitted(zonotope, np.zeros(2), random.normal(size=(2, 3)))), zonotope)


def test_the_rounding_of_a_stored_set_is_held():
    random = np.random.default_rng(2)
    for direction, size in zip(random.normal(size=(9, 2, 1)), random.uniform(1, 2, (9, 1)), strict=True):
        segment = np.vstack([[1, 0], np.hstack([[[0], [0]], exact(direction) * exact(size)])])
        assert_holds(zonotope_of(StoredSet(np.zeros(2), direction, size, np.zeros(2))), segment)


def test_its_own_generators_at_unit_length_widen_a_set_little():
    random = np.random.default_rng(3)
    zonotope = arrival(random, 3, 12)
    stored = zonotope_of(fitted(zonotope, zonotope[1:, 0], zonotope[1:, 1:] / np.linalg.norm(zonotope[1:, 1:], axis=0)))
    for direction in np.pad(random.normal(size=(20, 3)), ((0, 0), (1, 0))):
        assert np.abs(direction @ stored[:, 1:]).sum() <= 1.2 * np.abs(direction @ zonotope[:, 1:]).sum()


def test_a_parameter_keeps_its_radius_and_its_tie_to_a_state():
    """The last coordinate is a parameter within 1/2, and the first follows it."""
    zonotope = np.array([[1, 0, 0, 0], [0, 1.5, 0.01, 0], [0, 0, 0.02, 0.03], [0, 0.5, 0, 0]])
    directions, radii = np.array([[1, 3], [2, 0], [0, 1.0]]), np.array([0.5])
    stored = fitted(zonotope, np.zeros(3), directions, radii)
    assert (stored.sizes[1], stored.box[2]) == (0.5, 0)
    assert max(stored.sizes[0], *stored.box) < 0.03
    assert_holds(zonotope_of(stored), zonotope)
    again = zonotope_of(stored) * [[1], [1], [0.5], [1]]
    wider = StoredSet(stored.centre, directions, np.add(stored.sizes, [0.1, 0]), stored.box + 0.1)
    confirm_inclusion(again, wider, radii, "it")


def test_a_parameter_that_no_direction_has_does_not_disturb_the_weights():
    random = np.random.default_rng(4)
    zonotope, directions = arrival(random, 3, 4), random.normal(size=(3, 5)) * [[1], [0], [1]]
    sizes, box = needs_of(zonotope, np.zeros(3), directions)
    assert max(box[0], box[2]) < 1e-9 < sizes.sum() < 99


def test_a_parameter_is_held_under_other_directions_too():
    random, radii = np.random.default_rng(5), np.array([0.1])
    for directions in ([[1], [0]], [[1], [0.9]], [[0.5], [1]], [[1, 2], [1, 1]], [[1, 2], [1, -3]]):
        zonotope = np.vstack([arrival(random, 1, 3), [0, 0.1, 0, 0]])
        for centre in np.array([[0, 0], [0.3, 0.05]]):
            assert_holds(zonotope_of(fitted(zonotope, centre, np.array(directions, float), radii)), zonotope)
