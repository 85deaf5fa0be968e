"""Folding keeps the value, shares equal nodes, and hides no domain fault."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.texts import nodes, value
from velc.model.expression import in_order
from velc.model.number import ONE, ZERO, Number

PLAIN = {name: getattr(math, name) for name in ("sin", "cos", "atan", "tanh", "exp", "log", "sqrt", "hypot", "pi")}
PLAIN["clip"] = lambda x, low, high: min(max(x, low), high)
FORMS = [
    *("{} + {}", "{} - {}", "{} * {}", "-{}", "({})", "({})^2", "({})^3", "({})^1", "({})^0", "{} / 4"),
    *("sin({})", "cos({})", "atan({})", "tanh({})", "abs({})", "exp(sin({}))", "min({}, {})", "max({}, {})"),
    *("{} / (2 * (3 + sin({})))", "log(1 + abs({}))", "(1 + abs({}))^-1.5", "sqrt(1 + abs({}))", "hypot({}, 1)"),
    *("clip({}, -1, 0.5)", "clip({}, 1, -1)", "clip({}, {}, {})"),
]
TEXTS = st.recursive(
    st.sampled_from(["x", "y", "z", "0", "1", "2", "0.3", "pi"]),
    lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner, inner),
    max_leaves=20,
)
POINTS = st.fixed_dictionaries(dict.fromkeys("xyz", st.floats(-2, 2)))


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(TEXTS, POINTS)
def test_a_folded_expression_equals_its_text_and_is_in_normal_form(text, point):
    [node] = nodes(text)
    assert value(node, **point) == pytest.approx(eval(text.replace("^", "**"), PLAIN | point), rel=1e-9, abs=1e-9)
    every = in_order([node])
    assert len({(n.op, n.name, n.operands, n.weights, n.constant) for n in every}) == len(every)
    for each in every:
        if each.op == "sum":
            assert all(operand.op != "sum" for operand in each.operands)
            assert (each.weights, each.constant) != ((ONE,), ZERO)
        else:
            assert all(operand.operands or operand.op == "variable" for operand in each.operands)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("1 * x + 0", "x"),
        ("x + 0 * y + z - z", "x"),
        ("x^1", "x"),
        ("x * y", "y * x"),
        ("x + 2 * (y + 1)", "2 + y + x + y"),
        ("(2 * x) * (3 * y)", "6 * (y * x)"),
        ("2 * (x + y) * z", "(y + x) * z * 2"),
        ("x * x", "x^2"),
        ("(2 * x)^2", "4 * x * x"),
        ("x / (2 * y)", "0.5 * x * y^-1"),
        ("sqrt(x)", "x^(1/2)"),
        ("hypot(x, y)", "sqrt(y^2 + x^2)"),
        ("abs(x)", "max(x, 0) + max(0, -x)"),
        ("min(1, x)", "1 - max(1 - x, 0)"),
        ("clip(x, -1, 2)", "-1 + max(x + 1, 0) - max(x - 2, 0)"),
        ("sin(x + pi)", "sin(180 * deg + x)"),
        ("0 * sin(x)", "0"),
        ("x^0", "1"),
    ],
)
def test_equal_expressions_are_one_node(left, right):
    one, other = nodes(left, right)
    assert one is other


def test_a_power_of_a_power_is_left_alone():
    [node] = nodes("(x^2)^0.5")
    assert value(node, x=-3.0) == 3


@pytest.mark.parametrize(
    ("text", "partial"),
    [
        ("0 * sqrt(x)", "sqrt(x)"),
        ("sqrt(x) - sqrt(x)", "sqrt(x)"),
        ("(1 / x)^0", "1 / x"),
        ("0 / x", "1 / x"),
        ("x / x", "1 / x"),
        ("0 * sin(y + log(x))", "log(x)"),
        ("(0 * tan(x)) * y", "tan(x)"),
        ("cos(0 * log(x))", "log(x)"),
        ("max(log(x), log(x))", "log(x)"),
        ("clip(log(x), 1, 1)", "log(x)"),
        ("sqrt(x) * sqrt(x)", "sqrt(x)"),
    ],
)
def test_folding_keeps_what_may_leave_its_domain(text, partial):
    whole, part = nodes(text, partial)
    assert part in in_order([whole])


def test_weights_are_exact():
    [node] = nodes("x / 3 + x / 3 + x / 3 + 0.1 * (10 * y + 20)")
    assert (node.weights, node.constant) == ((ONE, ONE), Number.of(2))
