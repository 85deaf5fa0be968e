"""Merged noise holds the noise that it replaces, in exact rationals."""

from fractions import Fraction
from unittest import mock

import numpy as np

from support.precise import exact
from velc.proof.merging import merged
from velc.proof.steps import Steps


def steps_with(columns):
    """`columns` is (steps, 2, count), for two moving coordinates. They are given a box of 0, and one parameter."""
    noise = np.pad(columns, ((0, 0), (1, 1), (0, 2)))
    return Steps(np.ones((len(noise) + 1, 4)), None, noise, None, None, None)


def assert_holds(steps, found):
    """In the plane, a zonotope's faces are those of its generators."""
    assert not found.noise[:, [0, 3]].any()
    for old, new in zip(exact(steps.noise[:, 1:3]), exact(found.noise[:, 1:3]), strict=True):
        for x, y in new.T:
            assert np.abs(np.array([-y, x]) @ old).sum() <= np.abs(np.array([-y, x]) @ new).sum()


def test_parallel_columns_become_one_and_lose_only_rounding():
    random = np.random.default_rng(0)
    for _ in range(20):
        axes = random.normal(size=(3, 2, 3)) * 10.0 ** random.uniform(-9, 9)
        steps = steps_with(axes[..., [0, 1, 0, 2, 1, 0]] * random.normal(size=(3, 1, 6)))
        found = merged(steps, 2)
        assert found.noise.shape[2] == 3 + 2
        assert_holds(steps, found)
        assert (np.abs(found.noise).sum(2) <= (1 + 1e-8) * np.abs(steps.noise).sum(2) + 1e-100).all()


def test_a_product_that_is_rounded_is_still_held():
    """The two columns are exactly parallel, and their sum is not."""
    random = np.random.default_rng(1)
    steps = steps_with(np.stack([np.ones(40), random.uniform(0, 1, 40)], 1)[..., None] * [1, -2])
    found = merged(steps, 2)
    assert found.noise.shape[2] == 1 + 2
    assert_holds(steps, found)


def test_any_groups_are_sound():
    random = np.random.default_rng(2)
    steps = steps_with(random.normal(size=(4, 2, 5)) * (random.random((4, 1, 5)) > 0.2))
    assert merged(steps, 2).noise.shape[2] == 5 + 2
    with mock.patch("numpy.unique", return_value=(None, np.array([0, 3]), np.array([0, 0, 1, 1, 0]))):
        found = merged(steps, 2)
    assert found.noise.shape[2] == 2 + 2
    assert_holds(steps, found)


def test_the_box_that_was_there_is_kept():
    steps = steps_with(np.zeros((1, 2, 1)))
    steps.noise[0, [1, 2], [1, 2]] = 0.25, 0.5
    assert (exact(merged(steps, 2).noise[0, 1:3].sum(1)) >= [Fraction(1, 4), Fraction(1, 2)]).all()
