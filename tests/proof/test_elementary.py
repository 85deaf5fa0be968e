"""Lines about elementary functions, and exact spans, against Arb at 400 bits."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from support.forge import model_of
from support.precise import Precise, point, precisely
from velc.model.expression import Expr, evaluate, in_order
from velc.model.number import Number
from velc.model.predicate import Comparison
from velc.proof.arithmetic import RIGOROUS
from velc.proof.elementary import is_defined, linearise
from velc.proof.natural import Natural, as_floats, settles

POWERS = ["2", "4", "3", "7", "-1", "-2", "-3", "0.5", "(1/3)", "1.5", "2.5", "-0.5", "pi", "-sqrt(2)", "1000"]
FUNCTIONS = ["sin", "cos", "tan", "atan", "tanh", "exp", "log", "ramp", "wrap", *POWERS]
SPECIAL = [0, 0, 1, -1, 0.6585, -0.6585, *(k * math.pi / 2 for k in (-3, -2, -1, 1, 2, 3, 4, 1001)), 709, -745]
EXTREME = [5e-324, 1e-310, 1e-160, 1e-30, 1e22, 1e154, 1e308]


def expression(text):
    source = f"state x, y  input u in [0, 1]  next x = {text}  next y = y  init x, y = 0  task achieve true"
    return model_of(source).states[0].update


def node_of(name):
    return expression(f"x^{name}") if name in POWERS else Expr(name, None)


def ranges(seed):
    """About, beside and at extrema, poles, zero and the edges of the doubles; from zero width to several turns."""
    random = np.random.default_rng(seed)
    centres = np.array([*SPECIAL * 6, *EXTREME * 2, *np.negative(EXTREME), *random.uniform(-4, 4, 60)])
    sizes = np.where(np.isin(np.abs(centres), EXTREME), np.abs(centres) / 16, 1)
    widths = sizes * random.choice([0, 1e-16, 1e-9, 1e-3, 0.1, 0.5, 1, 2, 3, 8], len(centres))
    low = centres - widths * random.choice([0, 1, 0.5, 0.3, 0.9, -0.01], len(centres))
    return low, low + widths


def points_in(low, high):
    inner = [point(low) + (point(high) - point(low)) * k / 16 for k in range(17)]
    return inner + [point(each) for each in SPECIAL[1:] if low < each < high]


@np.errstate(all="ignore")
def test_a_ball_from_arb_holds_the_value():
    points = np.array([*SPECIAL, *EXTREME, *np.negative(EXTREME)], float)
    for node in (node_of(name) for name in FUNCTIONS if name not in ("ramp", "wrap")):
        values = RIGOROUS.apply(node, points)
        finite = np.flatnonzero(np.isfinite(values.middle + values.radius))
        assert len(finite) > 5
        with precisely():
            for i in finite:
                assert not abs(Precise({}).function(node, arb(points[i])) - values.middle[i]) > values.radius[i]
        assert np.isnan(RIGOROUS.apply(node, np.array([np.nan, np.inf])).high).all()


@pytest.mark.parametrize("name", FUNCTIONS)
@np.errstate(all="ignore")
def test_a_line_holds_its_function(name):
    node, (low, high) = node_of(name), ranges(FUNCTIONS.index(name))
    line = linearise(node, low, high, RIGOROUS)
    usable = is_defined(node, low, high, RIGOROUS) & np.isfinite([line.slope, line.offset, line.error]).all(0)
    assert usable.sum() > 40
    with precisely():
        for i in np.flatnonzero(usable):
            for a in points_in(low[i], high[i]):
                value = Precise({}).function(node, a)
                assert value.is_finite() or name == "wrap"
                assert not abs(value - point(line.slope[i]) * a - point(line.offset[i])) > point(line.error[i])


@pytest.mark.parametrize("name", FUNCTIONS)
@np.errstate(all="ignore")
def test_a_line_is_close_over_a_narrow_range(name):
    low, high = np.array([0.7, 0.7]), np.array([0.7, 0.701])
    error = linearise(node_of(name), low, high, RIGOROUS).error
    assert error[0] < 1e-14
    assert error[1] < 1e-5


@np.errstate(all="ignore")
def test_a_root_has_a_line_at_the_edge_of_its_domain():
    error = linearise(node_of("0.5"), np.zeros(2), np.array([0.0, 1.0]), RIGOROUS).error
    assert error[0] < 1e-100
    assert error[1] < 0.25


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("log", [(5e-324, 1)], [(0, 1), (-1, -0.5), (0, 0)]),
        ("0.5", [(0, 1), (0, 0)], [(-5e-324, 1)]),
        ("pi", [(0, 1)], [(-1, 1)]),
        ("-0.5", [(5e-324, 1)], [(0, 1)]),
        ("-1", [(5e-324, 1), (-1, -5e-324)], [(0, 1), (-1, 0), (-1, 1), (0, 0)]),
        ("3", [(-1, 1)], []),
        ("tan", [(-1.57, math.pi / 2), (1.58, 4.7)], [(1.57, 1.58), (-1.58, 1.58), (0, 6.3), (4.7, 4.72)]),
    ],
)
def test_domains(name, inside, outside):
    low, high = np.array([*inside, *outside], float).T
    assert is_defined(node_of(name), low, high, RIGOROUS).tolist() == [True] * len(inside) + [False] * len(outside)


SPANNED = [
    *(f"x^{power}" for power in POWERS),
    *(f"{name}(x)" for name in ("sin", "cos", "tan", "atan", "tanh", "exp", "log", "abs", "sqrt")),
    *("x * y", "x / y", "-x^2", "pi * x - y / 3 + 1", "min(x, y)", "max(x, y)", "clip(x, -1, 1)", "clip(x, y, y)"),
    *("hypot(x, y)", "(x^16)^16 * y", "x^2 * exp(y)", "-exp(x) * exp(y)", "(x / 3^400 + y / 7^300)^3"),
]


def test_a_span_holds_its_expression():
    random, compared = np.random.default_rng(5), 0
    ends = [Fraction(end) for end in (-(10**300), -30, -2, "-1/3", 0, 0, "1/7", 1, 40, 10**300)]
    with precisely():
        for nodes in (in_order([expression(text)]) for text in SPANNED):
            for _ in range(40):
                boxes = {name: sorted(random.choice(ends, 2)) for name in "xy"}
                known = {name: tuple(None if random.random() < 0.2 else e for e in box) for name, box in boxes.items()}
                low, high = evaluate(nodes, Natural(known))[nodes[-1]]
                floats = as_floats((low, high))
                for _ in range(4):
                    at = {
                        n: point(random.choice([a, b, min(max(a, 0), b), (a + b) / 2])) for n, (a, b) in boxes.items()
                    }
                    value = evaluate(nodes, Precise(at))[nodes[-1]]
                    compared += value.is_finite()
                    assert low is None or (not value < point(low) and not value < arb(floats[0]))
                    assert high is None or (not value > point(high) and not value > arb(floats[1]))
    assert compared > 3500


@pytest.mark.parametrize(
    ("text", "span"),
    [("-x^2", (-9, 0)), ("25 - 10 + 10 + x", (23, 28)), ("1e400 / 1e399 * x", (-20, 30)), ("x^3", (-8, 27))],
)
def test_a_span_is_exact(text, span):
    nodes = in_order([expression(text)])
    assert evaluate(nodes, Natural({"x": (Fraction(-2), Fraction(3))}))[nodes[-1]] == span


def test_a_long_sum_keeps_short_ends():
    nodes = in_order([expression(" + ".join(f"sin(x + {k}) / (3^900 + {k})" for k in range(1, 40)))])
    assert all(end.denominator.bit_length() <= 1075 for end in evaluate(nodes, Natural({}))[nodes[-1]])


def test_a_span_settles_a_comparison_only_for_every_value_of_the_limit():
    span, one, about_one = (Fraction(1), Fraction(1)), Number.of(1), Number(Fraction(9, 10), Fraction(11, 10))
    for upper in (False, True):
        assert settles(Comparison(None, one, upper, strict=False), span)
        assert not settles(Comparison(None, one, upper, strict=True), span)
        assert not settles(Comparison(None, about_one, upper, strict=False), span)
        assert not settles(Comparison(None, one, upper, strict=False), (None, None))
