"""The controller's rounding, against exact rationals and the worst orders of summation."""

import math
from fractions import Fraction

import numpy as np
import pytest

from support.forge import model_of
from velc.controller import FLOAT_TYPES, TURN, TURN_THRESHOLDS
from velc.proof import interface_of
from velc.proof.floats import WIDEST_ANGLE_ERROR, WIDEST_ANGLE_REFERENCE, Floats

PI = Fraction("3.14159265358979323846264338327950288419716939937510")


def rounding(precision, flush):
    """To nearest, from an exact rational, with or without subnormal numbers."""
    facts = np.finfo(FLOAT_TYPES[precision])

    def rounded(value):
        exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
        exponent -= abs(value) < Fraction(2) ** exponent
        if flush and exponent < facts.minexp:
            return Fraction(0)
        step = Fraction(2) ** (max(exponent, facts.minexp) - facts.nmant)
        return round(value / step) * step

    return rounded


def totals(terms, rounded, random):
    """Sums of exact `terms`: in a row, fused and not, in several orders, and in pairs."""
    for order in (terms, sorted(terms), sorted(terms, key=abs)[::-1], list(random.permutation(terms))):
        fused = plain = Fraction(0)
        for term in order:
            fused, plain = rounded(fused + term), rounded(plain + rounded(term))
        pairs = list(map(rounded, order))
        while len(pairs) > 1:
            pairs = [rounded(sum(pairs[i : i + 2])) for i in range(0, len(pairs), 2)]
        yield from (fused, plain, pairs[0])


@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_a_command_is_within_its_error_in_any_order(precision):
    random, floats, real = np.random.default_rng(0), Floats.of(precision), FLOAT_TYPES[precision]
    closest = 0
    for trial in range(60):
        width = int(random.choice([1, 2, 5, 14]))
        scale = math.sqrt(floats.flushed) if trial % 3 == 0 else 1
        gain, d = (scale * random.normal(size=(2, width))).astype(real).astype(float)
        command = float(real(random.normal())) * (scale == 1)
        if trial % 3 == 1:  # Each term is just too small to change the total.
            command, gain, d = 1.0, np.full(width, floats.unit), np.ones(width)
        terms = [Fraction(command), *(Fraction(a) * Fraction(b) for a, b in zip(gain, d, strict=True))]
        bound = Fraction(floats.command_error(np.array([command]), gain[None], np.abs(d))[0])
        for flush in (False, True):
            error = max(abs(total - sum(terms)) for total in totals(terms, rounding(precision, flush), random))
            assert error <= bound
            closest = max(closest, error / bound)
    assert closest > 0.9


@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_a_difference_is_within_its_error(precision):
    random, floats = np.random.default_rng(1), Floats.of(precision)
    for flush in (False, True):
        rounded = rounding(precision, flush)
        for scales in random.choice([0, floats.flushed / 8, floats.flushed * 4, 1e-3, 1, 1e6], (400, 2)):
            reference, d = (Fraction(scale) * Fraction(random.uniform(-1, 1)) / 3 for scale in scales)
            reference = rounding(precision, True)(reference)
            found = rounded(rounded(reference + d) - reference)
            for size in (abs(d), abs(found)):  # The monitor needs the first, and a guard the second.
                bound = floats.difference_error(np.array(float(reference)), np.array(float(size)), np.array(False))
                assert abs(found - d) <= Fraction(float(bound))


@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_a_difference_of_angles_is_within_its_error_for_any_whole_turns(precision):
    random, rounded = np.random.default_rng(2), rounding(precision, False)
    bound = Fraction(float(Floats.of(precision).difference_error(np.zeros(()), np.zeros(()), np.array(True))))
    thresholds, turn = [rounded(Fraction(t)) for t in TURN_THRESHOLDS], rounded(Fraction(TURN))
    taken = set()
    for _ in range(300):
        reference = rounded(Fraction(WIDEST_ANGLE_REFERENCE * np.clip(random.uniform(-1.3, 1.3), -1, 1)))
        d = Fraction(WIDEST_ANGLE_ERROR * np.clip(random.uniform(-1.3, 1.3), -1, 1))
        for y in (y for k in range(-4, 5) if abs(y := reference + d + 2 * PI * k) <= 4 * PI):
            raw = rounded(rounded(y) - reference)
            turns = sum((raw > t) - (raw < -t) for t in thresholds)
            taken.add(turns)
            assert abs(rounded(raw - rounded(turns * turn)) - d) <= bound
            assert abs(rounded(raw - turns * turn) - d) <= bound
    assert taken == set(range(-3, 4))


@pytest.mark.parametrize("precision", FLOAT_TYPES)
def test_limits_round_inward_and_assumptions_outward(precision):
    real = FLOAT_TYPES[precision]
    for size in ("0.1", "1/3", "0.7", "16777217", "1e-30"):
        text = f"state x  input u in [-{size}, {size}]  disturbance w in [-{size}, {size}]  sensor x within {size}\n"
        model = model_of(text + f"idle u = {size}  next x = u + w  init x in [-{size}, {size}]  task achieve true")
        interface, size = interface_of(model, precision), Fraction(size)
        (low, high), state = interface.inputs[0].limits, interface.states[0]
        assert -low == high == interface.inputs[0].idle <= size < float(np.nextafter(real(high), real(np.inf)))
        for low, high in (state.initial, interface.disturbances[0].range, (-state.sensor_error, state.sensor_error)):
            assert math.nextafter(high, 0) < size <= high == -low
