"""Comparisons, negation, and ranges of angles."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from language.texts import holds, predicate, value
from velc.model.expression import in_order
from velc.model.predicate import AllOf, AnyOf, comparisons

SIDES = st.sampled_from(["x", "y", "-x", "2 * x", "1 - x", "y - x", "x - 2 * y", "x * y", "0", "1"])
ORDERS = st.sampled_from(["<", "<=", ">", ">="])
TEXTS = st.recursive(
    st.builds("{} {} {}".format, SIDES, ORDERS, SIDES)
    | st.builds("{} {} {} {} {}".format, SIDES, ORDERS, SIDES, ORDERS, SIDES)
    | st.sampled_from(["true", "false"]),
    lambda inner: st.builds(str.format, st.sampled_from(["not {}", "({})", "{} and {}", "{} or {}"]), inner, inner),
    max_leaves=10,
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(TEXTS)
def test_a_predicate_equals_its_text_even_on_its_boundary(text):
    tree = predicate(text)
    for x in (-1.0, 0.0, 0.5, 1.0):
        for y in (-1.0, 0.0, 1.0):
            assert holds(tree, x=x, y=y) == eval(text, {"x": x, "y": y, "true": True, "false": False})


def test_comparisons_of_one_variable_share_it():
    found = list(comparisons(predicate("x <= 1 and 2 * x >= 1 and x in [3, 4] and 1 - 3 * x < 0")))
    assert {comparison.quantity.name for comparison in found} == {"x"}
    assert [(c.limit.low, c.upper, c.strict) for c in found] == [
        (1, True, False),
        (Fraction(1, 2), False, False),
        (3, False, False),
        (4, True, False),
        (Fraction(1, 3), False, True),
    ]


def test_nested_connectives_are_flat():
    tree = predicate("x > 0 or (y > 0 or not (x > 1 and y in [0, 1]))")
    assert isinstance(tree, AnyOf) and len(tree.parts) == 5


@pytest.mark.parametrize(
    "text", ["true or log(x) > 0", "false and log(x) > 0", "log(x) <= log(x)", "a + log(x) in [-4, 4]"]
)
@pytest.mark.parametrize("negation", ["", "not"])
def test_folding_keeps_what_may_leave_its_domain(text, negation):
    quantities = [comparison.quantity for comparison in comparisons(predicate(f"{negation} ({text})"))]
    assert "log" in {node.op for node in in_order(quantities)}


@pytest.mark.parametrize(
    ("quantity", "low", "high"),
    [("a", "3", "3.5"), ("a", "-20", "-15"), ("a - 2 * b + x", "0", "1"), ("a", "b - 1", "b + 0.5"), ("a", "0", "x")],
)
def test_in_is_modulo_a_turn_and_its_negation_is_the_rest(quantity, low, high):
    random = np.random.default_rng(0)
    point = {"a": random.uniform(-20, 20, 500), "b": random.uniform(-20, 20, 500), "x": random.uniform(-1, 7, 500)}
    at, start, end = (eval(text, dict(point)) for text in (quantity, low, high))
    expected = (at - start) % math.tau <= end - start
    assert (holds(predicate(f"{quantity} in [{low}, {high}]"), **point) == expected).all()
    assert (holds(predicate(f"not {quantity} in [{low}, {high}]"), **point) == ~expected).all()


@pytest.mark.parametrize(("text", "middle"), [("a in [3, 4]", 3.5), ("not a in [3, 4]", 3.5 - math.pi)])
def test_an_arc_is_centred_on_its_wrap(text, middle):
    tree = predicate(text)
    assert isinstance(tree, AllOf)
    for comparison in tree.parts:
        assert comparison.quantity.op == "wrap" and comparison.strict == text.startswith("not")
        assert value(comparison.quantity, a=middle) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("ends", ["[-pi, pi]", "[0, 360 * deg]", "[1, 8]"])
def test_a_whole_turn_is_true(ends):
    inside, outside = predicate(f"a in {ends}"), predicate(f"not a in {ends}")
    assert (type(inside), inside.parts, type(outside), outside.parts) == (AllOf, (), AnyOf, ())
