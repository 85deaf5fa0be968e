"""Balls, their roundings and zonotopes, against exact rationals."""

import itertools
import operator
from fractions import Fraction
from unittest import mock

import numpy as np
from flint import arb, ctx

from support.precise import exact, support
from velc.proof.ball import TURN, Ball, above, below, up
from velc.proof.zonotope import from_box, reduce

SCALES = [(-3, 3), (-60, 60), (-1074, -1000), (-560, -500), (500, 520), (1015, 1024), (-1074, 1024)]


def doubles(random, scale, *shape):
    """Numbers of either sign with exponents in `scale`, a tenth of them zero."""
    return np.ldexp(random.uniform(-1, 1, shape), random.integers(*scale, shape)) * (random.random(shape) > 0.1)


def ball(random, scale, *shape):
    middle = doubles(random, scale, *shape)
    return Ball(middle, np.abs(middle) * random.choice([0, 0, 1e-16, 0.5]))


def corner(random, value):
    return exact(value.middle) + exact(value.radius) * random.choice([-1, 1], value.middle.shape).astype(object)


def count_within(low, truth, high):
    """Asserts that each bound which a comparison could accept is true, and counts the finite ones."""
    for least, value, greatest in zip(*(np.ravel(each).tolist() for each in (low, truth, high)), strict=True):
        assert not least > value
        assert not greatest < value
    return int((np.isfinite(low) & np.isfinite(high)).sum())


def count_inside(value, truth):
    finite = np.isfinite(value.middle) & np.isfinite(value.radius)
    for middle, radius, each in zip(value.middle[finite], value.radius[finite], truth[finite], strict=True):
        assert abs(each - Fraction(middle)) <= Fraction(radius)
    count_within(-value.size, truth, value.size)
    return count_within(value.low, truth, value.high)


@np.errstate(all="ignore")
def test_sums_and_products_hold_the_exact_result_from_underflow_to_overflow():
    random, finite = np.random.default_rng(0), 0
    for scales in itertools.product(SCALES, SCALES):
        for operation in (operator.add, operator.sub, operator.mul, operator.matmul):
            left, right = (ball(random, scale, 2, 3, 3) for scale in scales)
            finite += count_inside(operation(left, right), operation(corner(random, left), corner(random, right)))
    assert finite > 2500


def test_a_long_product_that_cancels_holds_the_exact_result():
    random = np.random.default_rng(1)
    left, right = random.uniform(1, 2, (4, 600)), random.uniform(1, 2, (600, 4))
    right[300:] *= -1
    product = Ball.of(left) @ Ball.of(right)
    assert count_inside(product, exact(left) @ exact(right)) == 16
    assert product.radius.max() < 1e-9


def test_a_long_sum_that_loses_every_term_holds_the_exact_result():
    """Each term after the first is just small enough to vanish beside it."""
    left = np.tile(np.repeat([1.0, 2.0**-53], [1, 999]), (3, 1))
    right = np.ones((1000, 3))
    assert count_inside(Ball.of(left) @ Ball.of(right), exact(left) @ exact(right)) == 9


@np.errstate(all="ignore")
def test_a_sum_that_overflows_part_of_the_way_bounds_nothing():
    for signs in set(itertools.permutations([1.0, 1.0, -1.0, -1.0])):
        product = Ball.of(1e299 * np.tile(signs, (2, 1))) @ Ball.of(np.full((4, 2), 1.5e9))
        count_inside(product, exact(np.zeros((2, 2))))
    assert np.isnan([below(np.inf), above(-np.inf)]).all()


@np.errstate(all="ignore")
def test_the_directed_roundings_hold_the_exact_result():
    random, finite = np.random.default_rng(2), 0
    for scale in SCALES:
        a, b = doubles(random, scale, 2, 60)
        finite += count_within(below(a + b), exact(a) + exact(b), above(a + b))
        sizes = np.abs(doubles(random, scale, 2, 20, 9))
        count_within(np.zeros(20), exact(sizes).prod(0).sum(1), up(sizes.prod(0).sum(1)))
    assert finite > 400


@np.errstate(all="ignore")
def test_a_ball_holds_the_ends_that_it_is_made_from():
    random = np.random.default_rng(3)
    for scale in SCALES:
        ends = np.sort(doubles(random, scale, 2, 40), 0)
        ends[1, :5] = ends[0, :5]
        assert all(count_inside(Ball.between(*ends), end) > 30 for end in exact(ends))
        for low, high in exact(ends).T / 3:
            assert all(count_inside(Ball.around(low, high)[None], np.array([end])) for end in (low, high))


def test_a_turn_holds_two_pi():
    with ctx.workprec(200):
        assert abs(2 * arb.pi() - float(TURN.middle)) < float(TURN.radius)


def test_the_zonotope_of_a_box_is_the_box():
    zonotope = from_box(Ball.of([1.0, -2.0], [0.5, 0.0]))
    assert [support(zonotope, sign * axis) for axis in np.eye(3) for sign in (1, -1)] == [1, -1, 1.5, -0.5, -2, 2]


def test_reduction_holds_the_original_set_at_any_scale():
    """A set holds another if it reaches as far in every direction. The result's own faces are the hardest ones."""
    random = np.random.default_rng(4)
    for size, rank, keep in [(1, 1, 1), (2, 1, 1), (2, 2, 0), (2, 2, 3), (3, 1, 0), (3, 2, 2), (4, 4, 5)] * 3:
        scale = np.concatenate([[1], 10.0 ** random.uniform(-6, 6, size)])
        zonotope = np.zeros((1 + size, 25))
        zonotope[0, 0] = 1
        zonotope[1:] = random.normal(size=(size, rank)) @ random.normal(size=(rank, 25)) * scale[1:, None]
        reduced = reduce(zonotope, keep, scale)
        assert reduced.shape[1] == 1 + keep + 2 * size
        assert np.array_equal(reduced[0], np.eye(reduced.shape[1])[0])
        faces = np.linalg.inv(reduced[1:, 1 + keep : 1 + keep + size])
        directions = np.vstack([faces, np.eye(size), random.normal(size=(4, size)) / scale[1:]])
        for direction in np.pad(np.vstack([directions, -directions]), ((0, 0), (1, 0))):
            assert support(zonotope, direction) <= support(reduced, direction)
        assert (np.abs(reduced).sum(1) <= size * np.abs(zonotope).sum(1) * 1.01).all()


def test_reduction_holds_the_original_set_however_poor_the_inverse():
    inverse = np.linalg.inv
    zonotope = np.vstack([np.eye(1, 9), np.random.default_rng(5).normal(size=(2, 9))])
    with mock.patch("numpy.linalg.inv", lambda matrix: inverse(matrix) / 3):
        reduced = reduce(zonotope, 1, np.ones(3))
    for _, x, y in np.hstack([reduced, -reduced]).T:  # In the plane, these are all of its faces.
        assert support(zonotope, [0, -y, x]) <= support(reduced, [0, -y, x])
