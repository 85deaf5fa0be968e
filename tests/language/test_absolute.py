"""A comparison of an absolute value with a constant is read as an interval, and keeps its meaning."""

from itertools import product

import numpy as np
import pytest

import velc
from language.texts import PLANT, TASK, holds, predicate, read, refusal
from support.tasks import WALK, write_task
from velc.model.expression import in_order
from velc.model.predicate import comparisons

ORDERS = ["<", "<=", ">", ">="]
NUMPY = {"abs": np.abs, "max": np.maximum, "sqrt": np.sqrt, "pi": np.pi}
SIDES = [
    "abs(x)",
    "abs(1 - x)",
    "abs(2 * x - y + 0.5)",
    "abs(x * y)",
    "-abs(x)",
    "1 - 2 * abs(x - y)",
    "abs(x) / 4 + 0.25",
    "0 * abs(x)",
    "abs(abs(x) - 1)",
    "abs(1 - 2 * abs(abs(x) - 1))",
    "abs(x) + abs(y)",
    "abs(x) - abs(y)",
    "abs(x) + abs(-x)",
    "abs(x) + abs(2 * x)",
    "abs(x) + y",
    "abs(x) + max(x, 0)",
    "abs(x) - 2 * max(x, 0)",
    "max(x, 0) + max(-x, 0)",
    "max(x, 0) + max(-x, 0) + 0 * abs(x)",
    "max(x, 0) + max(-y, 0) + 0 * abs(x) + 0 * abs(y)",
    "max(x, 0) + max(-2 * x, 0) + 0 * abs(x) + 0 * abs(2 * x)",
    "abs(sqrt(x * x) - 1)",
    "abs(0 * sqrt(x * x) + 1)",
]


def scattered():
    return np.random.default_rng(0).uniform(-3, 3, (2, 200))


def with_boundaries():
    """On multiples of 1/8 the arithmetic of SIDES is exact."""
    grid = np.array(list(product(np.arange(-24, 25) / 8, repeat=2))).T
    return np.hstack([grid, np.round(scattered() * 2**20) / 2**20])


def assert_agrees(text, x, y, python=None):
    expected = eval(python or text, {**NUMPY, "x": x, "y": y})
    assert (holds(predicate(text), x=x, y=y) == expected).all(), text
    assert (holds(predicate(f"not {text}"), x=x, y=y) == ~expected).all(), f"not {text}"


def operations(text):
    return {node.op for node in in_order(each.quantity for each in comparisons(predicate(text)))}


@pytest.mark.parametrize("side", SIDES)
def test_each_spelling_agrees_with_numpy_even_on_its_boundary(side):
    x, y = with_boundaries()
    for order, limit in product(ORDERS, ["-1", "0", "0.5"]):
        assert_agrees(f"{side} {order} {limit}", x, y)
        assert_agrees(f"{limit} {order} {side}", x, y)
    for low, high in [(-1, 1), (0, 0.5), (0.5, 1), (1, 1)]:
        assert_agrees(f"{side} in [{low}, {high}]", x, y, f"({low} <= {side}) & ({side} <= {high})")


@pytest.mark.parametrize("multiple", ["pi", "-pi", "(1 - sqrt(2))", "(sqrt(2) * sqrt(2) - 2)"])
def test_irrational_multiples_and_limits_agree_with_numpy(multiple):
    for order, limit in product(ORDERS, ["-1", "1", "pi", "-sqrt(2)"]):
        assert_agrees(f"{multiple} * abs(pi * x - y) {order} {limit}", *scattered())


@pytest.mark.parametrize("text", ["abs(x - 1) <= 2", "abs(x - y) > 2", "-1 < -pi * abs(x)", "abs(x) in [1, 2]"])
def test_the_interval_needs_no_ramp(text):
    assert "ramp" not in operations(text)


@pytest.mark.parametrize("text", ["abs(x) <= {0}", "{0} * abs(x) <= 1"])
def test_a_constant_of_undecided_sign_is_left_as_written(text):
    assert "ramp" in operations(text.format("(sqrt(2)^2 - 2)"))


@pytest.mark.parametrize(
    "text", ["abs(log(x)) <= 1", "abs(y + 0 * log(x)) <= 1", "abs(y) + 0 * log(x) <= 1", "0 * abs(log(x)) <= 1"]
)
@pytest.mark.parametrize("context", ["{}", "not {}", "true or {}", "false and {}"])
def test_the_interval_keeps_what_may_leave_its_domain(text, context):
    assert "log" in operations(context.format(text))


def test_an_angle_has_no_absolute_value():
    assert "the angle `a` cannot stand inside `abs`" in str(refusal(f"{PLANT}always abs(a) <= 1\n{TASK}"))


@pytest.mark.parametrize(("fold", "depth"), [("abs(2 * c{} - 1)", 12), ("abs(c{})", 1500)])
def test_nesting_does_not_multiply_the_comparisons(fold, depth):
    lets = "".join(f"let c{i + 1} = {fold.format(i)}\n" for i in range(depth))
    model = read(f"{PLANT}let c0 = x\n{lets}always c{depth} <= 0.5\n{TASK}")
    assert len(list(comparisons(model.always[0].predicate))) == 2


def test_the_interval_does_not_reorder_the_factors_of_a_later_product():
    """A certificate of format 1 gives their ranges in this order."""
    *_, last = comparisons(predicate("abs(x + y - 1) <= 4 and (x - y + 2) * (x + y) <= 9"))
    assert [float(factor.constant) for factor in last.quantity.operands] == [2, 0]


def test_both_spellings_build_to_the_same_steps(tmp_path):
    def steps(name, goal):
        task = write_task(tmp_path / name, WALK.replace("x in [0.8, 1.2]", goal))
        result = velc.build(task, tmp_path / name / "out")
        assert result
        return result.prefix_steps, result.cycle_steps

    assert steps("absolute", "abs(x - 1) <= 0.2") == steps("interval", "x in [1 - 0.2, 1 + 0.2]")
