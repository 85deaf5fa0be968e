"""Margins of predicates, on numbers and on symbols."""

import casadi
import numpy as np
import pytest

from support.forge import model_of
from velc.model.expression import evaluate, in_order
from velc.model.floating import Floating
from velc.model.margins import margin_of, short_of
from velc.model.predicate import comparisons

POINTS = np.array([-3, -0.5, 0.25, 2.5])


def margin(text, x, true, library=np, skipped=None):
    predicate = model_of(
        f"state x  input u in [0, 1]  next x = u  init x = 0  task achieve ({text})"
    ).task.goal.predicate
    values = evaluate(in_order(each.quantity for each in comparisons(predicate)), Floating({"x": x}, library))

    def leaf(comparison):
        return None if float(comparison.limit) == skipped else short_of(comparison, values[comparison.quantity])

    return margin_of(predicate, leaf, true, library)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x <= 1", [4, 1.5, 0.75, -1.5]),
        ("x in [-1, 1]", [-2, 0.5, 0.75, -1.5]),
        ("not (x in [-1, 1])", [2, -0.5, -0.75, 1.5]),
        ("x in [-1, 1] or x >= 2", [-2, 0.5, 0.75, 0.5]),
        ("true", [9] * 4),
        ("false", [-9] * 4),
    ],
)
def test_and_takes_the_least_margin_and_or_the_greatest(text, expected):
    assert margin(text, POINTS, np.full(4, 9)).value.tolist() == expected
    x = casadi.SX.sym("x")
    symbolic = casadi.Function("margin", [x], [margin(text, x, casadi.SX(9), casadi).value])
    assert [float(symbolic(point)) for point in POINTS] == expected


def test_a_margin_that_is_not_a_number_is_not_hidden():
    assert np.isnan(margin("true and (x <= 1 or x >= 2)", np.array([np.nan]), np.ones(1)).value).all()


def test_each_point_chooses_the_best_side_of_an_or():
    found = margin("x in [-1, 1] or x >= 2", POINTS, np.full(4, 9))
    chosen = {float(each.limit): at.tolist() for each, at in found.chosen(np.array([False, True, True, True]))}
    assert chosen == {-1: [False, True, True, False], 1: [False, True, True, False], 2: [False, False, False, True]}


def test_a_comparison_that_always_holds_is_never_chosen():
    found = margin("x in [-1, 1]", POINTS, np.full(4, 9), skipped=1)
    assert found.value.tolist() == [-2, 0.5, 1.25, 3.5]
    assert [float(each.limit) for each, _ in found.chosen(np.ones(4, bool))] == [-1]
