"""For any rows, the knots make a well-formed table that stays within its tolerance."""

from dataclasses import replace

import numpy as np
import pytest

from support.interpreter import row_of
from support.made import made_certificate, made_controller
from velc.controller import FLOAT_TYPES
from velc.synthesis.knots import knotted, rounded


def random_column(random, count, precision):
    """Smooth or rough, at any scale of the precision, and often just beside zero or a power of two."""
    facts, time = np.finfo(FLOAT_TYPES[precision]), np.linspace(0, 1, count)
    shape = [
        np.sin(random.uniform(0, 12) * time + random.uniform(0, 6)),
        np.exp(-random.uniform(0, 40) * time),
        time - random.uniform(0, 1),
        np.where(time > random.uniform(0, 1), 1.0, -0.3),
        np.full(count, random.uniform(-1, 1)),
        random.uniform(-1, 1, count),
        1 + (time - random.uniform(0, 1)) * 10 ** random.uniform(-9, -2),
        1 - random.uniform(0, 8, count) * float(facts.eps),
    ][random.integers(8)]
    exponent = random.choice([random.integers(-10, 10), random.integers(facts.minexp - 4, facts.maxexp - 1)])
    extreme = random.choice([facts.minexp + random.integers(40), facts.maxexp - 1])
    return np.ldexp(shape, extreme if random.random() < 0.15 else exponent)


def assert_well_formed(table, precision):
    """As the command of a controller, which makes no certificate otherwise."""
    inputs, count = tuple(f"u{i}" for i in range(table.values.shape[1])), len(table)
    controller = made_controller(precision=precision, states=("x",), inputs=inputs, rows=count)
    made_certificate(
        replace(controller, segments=(replace(controller.segments[0], command=table), *controller.segments[1:]))
    )


@pytest.mark.parametrize("precision", FLOAT_TYPES)
@pytest.mark.parametrize("seed", range(4))
def test_any_table_is_well_formed_exact_and_within_its_tolerance(precision, seed):
    random, real, thinned = np.random.default_rng(seed), FLOAT_TYPES[precision], 0
    for _ in range(150):
        count = int(
            random.choice([1, 2, 3, random.integers(4, 40), random.integers(40, 600)], p=[0.03] * 3 + [0.41, 0.5])
        )
        rows = np.column_stack([random_column(random, count, precision) for _ in range(random.integers(1, 3))])
        share = 10 ** random.uniform(-7, -0.5) * random.choice([0, 1, 1, 1])
        tolerance = share * np.abs(rows).max(0) * random.uniform(random.choice([0, 1]), 1, rows.shape)
        with np.errstate(all="ignore"):
            table = knotted(rows, tolerance, precision)
        assert table.rows.shape == rows.shape
        assert_well_formed(table, precision)
        assert (table.rows.astype(real) == table.rows).all()
        assert all((row_of(table, row) == table.rows[row]).all() for row in random.integers(count, size=3).tolist())
        assert (np.abs(table.rows - rounded(rows, precision)) <= tolerance).all()
        thinned += len(table.values) < count / 2
    assert thinned > 15


@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_the_knots_follow_the_motion_and_not_the_rate(precision):
    def knots(count):
        rows = np.sin(np.linspace(0, 6, count))[:, None]
        return len(knotted(rows, np.full(1, 0.01), precision).knots)

    assert knots(10_000) < 2 * knots(200) < 80


def test_a_constant_keeps_all_its_digits_and_noise_gets_no_knots():
    third = rounded(np.full((33, 1), 1 / 3), "single")
    table = knotted(third, np.zeros(1), "single")
    assert table.knots == (0, 32) and (table.rows == third).all()
    noise = rounded(np.random.default_rng(0).normal(size=(33, 2, 2)), "single")
    table = knotted(noise, np.full(1, 1e-6), "single")
    assert not table.knots and (table.values == noise).all()
