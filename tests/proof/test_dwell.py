"""The sums for a cycle of one step hold the exact reachable sets, in rationals."""

import numpy as np

from support.precise import exact
from velc.proof.dwell import dwell


def assert_holds(maps, noise, zonotope, laps):
    """Returns the least share of a radius, over the last lap, that the exact set fills."""
    size = len(zonotope)
    centres, radii, pushed = dwell(maps, noise, np.abs(zonotope).sum(1) + np.abs(noise).sum(1) + 1e-3, zonotope, laps)
    assert centres.shape == radii.shape == (laps + 1, len(maps))
    assert (exact(pushed) >= np.abs(exact(noise)).sum(1)).all()
    reached = exact(zonotope)
    for centre, radius in zip(exact(centres), exact(radii), strict=True):
        image = exact(maps) @ reached
        needs = np.abs(image[:, 0] - centre) + np.abs(image[:, 1:]).sum(1)
        assert (needs <= radius).all()
        reached = np.hstack([image[:size], exact(noise)])
    return (needs / radius)[1:].min()


def system(random, size, scale):
    """The map of (1, states), with two rows that are watched, and a set to begin with."""
    maps = np.vstack([np.eye(1, 1 + size), random.normal(size=(size + 2, 1 + size))])
    maps[1 : 1 + size, 1:] *= scale / np.abs(np.linalg.eigvals(maps[1 : 1 + size, 1:])).max()
    return maps, np.vstack([np.eye(1, 3), random.normal(size=(size, 3))])


def test_the_sums_hold_every_lap_and_are_tight():
    random = np.random.default_rng(0)
    for size, laps, scale in [(1, 1, 0.5), (2, 2, 0.9), (2, 7, 1.0), (3, 8, 0.7), (3, 13, 1.2), (4, 5, 0.99)]:
        maps, zonotope = system(random, size, scale)
        noise = np.pad(random.normal(size=(size, 2)), ((1, 0), (0, 0)))
        assert assert_holds(maps, noise, zonotope, laps) > 1 - 1e-6


def test_a_point_without_noise_is_held_despite_rounding():
    maps, zonotope = system(np.random.default_rng(1), 3, 0.9)
    assert_holds(maps, np.zeros((4, 1)), zonotope * [1, 0, 0], 6)


def test_the_error_of_the_powers_is_held():
    """The square of this map is almost 0, so the rounding of its powers is as large as they are."""
    random = np.random.default_rng(2)
    for _ in range(5):
        a, b = random.uniform(1, 2, 2)
        maps = np.array([[1, 0, 0], [0, a * b, -a * a], [0, b * b, -a * b]])
        assert_holds(maps, np.zeros((3, 1)), np.array([[1, 0], [1, 0], [-1.0, 0]]), 4)


def test_a_product_that_underflows_is_held():
    """The watched row of the second lap is 2^-1100, and a generator of 2^1000 brings that back."""
    maps = np.array([[1, 0], [0, 2.0**-200], [0, 2.0**-900]])
    assert_holds(maps, np.zeros((2, 1)), np.array([[1, 0], [0, 2.0**1000]]), 1)
