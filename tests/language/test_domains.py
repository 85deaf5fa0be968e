"""A partial operation is demanded wherever it is written, even where its value does not matter."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import velc
from language.texts import PLANT, TASK, holds, read, structure
from velc.model.expression import in_order
from velc.model.predicate import comparisons

DEFINITIONS = """\
let first(p, q) = p
let passed_on(p, q) = first(p, 2 * q)
let one(p) = 1
let hidden(y) = x
region low(p, q) = p <= 3
region anywhere(p) = true
region nowhere(p) = false
region through(p) = low(x, p)
"""
NUMBERS = [
    *("first(x, {})", "first({}, x)", "passed_on(x, {})", "one({})", "hidden({})", "0 * {}", "({})^0", "{0} - ({0})"),
    *("x * {}", "x / one({})", "sin({})", "abs({})", "min({}, 1)", "clip({}, 1, 1)", "clip(x, {}, 1)", "hypot(0, {})"),
]
TESTS = [
    *("{} <= 1", "low(x, {})", "low(1, {})", "low(4, {})", "anywhere({})", "nowhere({})", "through({})"),
    *("1 < 0 < {}", "a + {} in [-4, 4]", "a in [0, 7 + 0 * {}]", "a in [0, one({})]", "x in [{0}, {0}]"),
]
CONNECTIVES = ["not ({})", "true or ({})", "({}) and false", "({}) or x > 0", "true and ({})"]


def nested(inner, forms):
    return st.recursive(inner, lambda each: st.builds(str.format, st.sampled_from(forms), each), max_leaves=4)


WITH_A_LOG = nested(st.just("log(y)"), NUMBERS)
repeatably = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def operations(roots):
    return {node.op for node in in_order(roots)}


def always(text):
    return read(f"{PLANT}{DEFINITIONS}always {text}\n{TASK}").always[0].predicate


@repeatably
@given(WITH_A_LOG)
def test_an_update_keeps_it(text):
    model = read(f"{PLANT}{DEFINITIONS}state z next z = {text} init z = 0\n{TASK}")
    assert "log" in operations([model.states[-1].update])


@repeatably
@given(nested(st.builds(str.format, st.sampled_from(TESTS), WITH_A_LOG), CONNECTIVES))
def test_a_predicate_keeps_it(text):
    assert "log" in operations(comparison.quantity for comparison in comparisons(always(text)))


@pytest.mark.parametrize("text", ["first(x, log(y)) <= 3", "low(x, log(y))", "through(1 / y)"])
def test_keeping_it_changes_no_value(text):
    for x in (2.0, 3.0, 4.0):
        assert holds(always(text), x=x, y=2.0) == (x <= 3) != holds(always(f"not {text}"), x=x, y=2.0)


def test_an_unused_argument_that_is_always_defined_leaves_nothing():
    assert structure(always("low(first(x, sin(y) + a), y^2)")) == structure(always("x <= 3"))


@pytest.mark.parametrize(
    "use",
    [
        "always first(x, {}) <= 3 task achieve (x >= 2)",
        "task achieve (x >= 2) ensure low(x, {})",
        "task achieve (not low(x + 1, {}))",
    ],
)
@pytest.mark.parametrize(("argument", "status"), [("log(x - 5)", "failed"), ("log(x + 5)", "certified")])
def test_there_is_a_proof_only_within_the_domain(tmp_path, use, argument, status):
    task = tmp_path / "t.vel"
    task.write_text(f"state x input u in [-1, 1] next x = x + u init x = 0\n{DEFINITIONS}{use.format(argument)}")
    assert velc.build(task, tmp_path / "out").status == status
