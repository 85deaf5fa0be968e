"""`hidden`, `output` and `cost`, which are statements and also free to use as names."""

import re
from fractions import Fraction

import pytest

from language.texts import PLANT, ROOT, TASK, read, refusal, value
from velc.language import TaskError, read_sources
from velc.language.syntax import UNRESERVED


def test_a_file_without_them_has_none():
    model = read(PLANT + TASK)
    assert (model.outputs, model.cost, [state.is_hidden for state in model.states]) == ((), None, [False] * 4)


def test_hidden_marks_states_and_angles():
    assert [state.is_hidden for state in read(f"{PLANT}hidden b hidden y {TASK}").states] == [False, True, False, True]


def test_outputs_keep_their_order_values_and_errors():
    model = read(f"{PLANT}hidden x, y, a, b output r = hypot(x, y) + m within 0.02 output c = cos(a) within 0 {TASK}")
    r, c = model.outputs
    assert (r.name, r.sensor.size.low, c.name, c.sensor.size.low) == ("r", Fraction(1, 50), "c", 0)
    assert value(r.value, x=3.0, y=4.0, m=1.5) == pytest.approx(6.5)
    assert value(c.value, a=0.0) == 1


def test_the_cost_is_over_states_and_inputs():
    assert value(read(f"{PLANT}cost 1 + 0.5 * u^2 - x * cos(a) {TASK}").cost, u=2.0, x=1.0, a=0.0) == pytest.approx(2)


@pytest.mark.parametrize("word", sorted(UNRESERVED))
def test_each_word_is_still_a_name(word):
    model = read(f"state {word} input u in [0, 1] next {word} =\n{word} + u init {word} = 0 task stay (2 * {word} > 1)")
    assert [state.name for state in model.states] == [word]
    assert read(f"{PLANT}region {word} = x > 0 task achieve\n{word}").task.goal.text == f"achieve {word}"
    assert read(f"{PLANT}const {word} = 3 task achieve true within {word} steps").task.within == 3


def test_a_word_can_be_both_in_one_file():
    model = read(
        "state hidden, cost input u in [0, 1] next hidden = hidden next cost = cost init hidden, cost = 0 "
        f"hidden hidden output output = hidden + cost within 1 cost cost * u {TASK}"
    )
    assert [state.is_hidden for state in model.states] == [True, False]
    assert (model.outputs[0].name, value(model.cost, cost=2.0, u=3.0)) == ("output", 6)


def test_a_missing_product_sign_is_no_statement_when_another_file_has_the_name():
    files = {"t.vel": f'use "c.vel" {PLANT}let e = 2 cost - x\n{TASK}'.encode(), "c.vel": b"const cost = 1"}
    with pytest.raises(TaskError, match="could be the name or the statement"):
        read_sources(files, "t.vel")


def test_a_wrong_output_has_no_echo():
    assert refusal(f"{PLANT}output z = u within 1 always z > 0 {TASK}").others == ()


def test_the_grammar_declares_the_unreserved_words():
    grammar = (ROOT / "compiler/velc/language/grammar.lark").read_text(encoding="utf-8")
    assert set(" ".join(re.findall("%declare (.*)", grammar)).lower().split()) == UNRESERVED
