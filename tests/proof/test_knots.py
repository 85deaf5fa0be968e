"""Where knots are well formed, every way of interpolating in the controller's precision gives the exact rows."""

from fractions import Fraction

import numpy as np
import pytest

from support.forge import Leg, draft
from support.forgeries import WALK
from velc.controller import FLOAT_TYPES, Malformed, Table


def is_well_formed(made, table):
    try:
        made.with_segment(0, command=table)
    except Malformed as error:
        assert "knots" in str(error)
        return False
    return True


def ends_near_the_rule(random, facts):
    """Two normal numbers with few or many digits, of like or unlike size, anywhere from underflow to overflow."""
    top = random.choice([0, facts.maxexp, facts.minexp + facts.nmant + 2, facts.minexp + 8])
    for exponent in random.permutation([top, top - random.choice([0, 0, 1, 3])]):
        digits = int(
            random.choice([3, facts.nmant - 5, facts.nmant - 3, facts.nmant - 2, facts.nmant - 1, facts.nmant])
        )
        whole = int(random.integers(2 ** (digits - 1), 2**digits)) * int(random.choice([-1, 1]))
        yield np.ldexp(float(whole), exponent - digits)


@pytest.mark.parametrize("precision", FLOAT_TYPES)
@np.errstate(all="ignore")
def test_the_rows_between_well_formed_knots_are_exact(precision):
    random, real, accepted = np.random.default_rng(0), FLOAT_TYPES[precision], 0
    facts = np.finfo(real)
    for span in (2, 3, 4, 16):
        made = draft(WALK + "init x = 0  task achieve true", Leg(0, span + 1), precision=precision)
        for _ in range(200):
            a, b = ends_near_the_rule(random, facts)
            table = Table(np.array([[a], [b]]), (0, span))
            if not is_well_formed(made, table):
                continue
            accepted += 1
            for k, row in enumerate(table.rows[:, 0]):
                difference = real(b) - real(a)
                step = difference * (real(k) / real(span))
                assert np.isfinite([difference, step]).all()
                assert Fraction(float(step)) == (Fraction(b) - Fraction(a)) * k / span  # So fusing changes nothing.
                assert Fraction(row) == Fraction(a) + Fraction(float(step)) == Fraction(float(real(a) + step))
                assert all(each == 0 or abs(each) >= facts.smallest_normal for each in (difference, step, row))
    assert accepted > 40


@pytest.mark.parametrize(
    ("values", "knots", "accepted"),
    [
        ([0, 1], (0, 4), True),
        ([0.1, 0.1], (0, 4), True),
        ([0.1, 0.7, 0.3, 0.5, 1], (0, 1, 2, 3, 4), True),
        ([0.1, 0.7], (0, 4), False),
        ([0, 1], (0, 2), False),
        ([0, 1], (2, 4), False),
        ([0, 3, 3], (0, 3, 4), False),
        ([0, 1, 1], (0, 4, 4), False),
        ([0, 1, 1], (0, 8, 4), False),
    ],
)
def test_knots_span_their_segment_by_powers_of_two(values, knots, accepted):
    made = draft(WALK + "init x = 0  task achieve true", Leg(0, 5))
    assert is_well_formed(made, Table(np.float32(values).astype(float)[:, None], knots)) == accepted
