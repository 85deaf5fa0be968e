"""What each statement puts in the model."""

import re
import unicodedata
from fractions import Fraction

import pytest

from language.texts import PLANT, ROOT, TASK, holds, read, structure, value
from velc.model.number import ZERO, Number
from velc.model.task import Achieve, Choice, Ensure, Repeat, Series, Stay

ROBOT = """\
# Véhicule
period 0.1 delay 1 + 1
state x, é in [0,  3]  # metres
angle θ
input u, v in [-1, +1]
idle u = 0.25
slew v within 0.2
disturbance w in [0, 0]
parameter mass in [0.9, 1.1]
sensor x, θ within 0.01
let push(x, s) = x * s / mass
der x = push(u, cos(θ)) + w
der é = u * sin(θ)
der θ = v
region near(c) = (x - c)^2 <= 1
init x, é in [1, 2] and θ = pi
always u + v   # both
   <= 1
task (achieve near(2) within 0.25 s; stay near(1) for 0.25 s) ensure not near(5)
"""


def exactly(text):
    return Number.of(Fraction(text))


def test_every_statement_reaches_the_model():
    model = read(ROBOT)
    assert (model.continuous, model.period, model.delay) == (True, exactly("0.1"), 2)
    assert [(s.name, s.is_angle, s.sensor and s.sensor.size) for s in model.states] == [
        ("x", False, exactly("0.01")),
        ("é", False, None),
        ("θ", True, exactly("0.01")),
    ]
    assert [(i.name, i.range.outer, i.idle, i.slew and i.slew.size) for i in model.inputs] == [
        ("u", (-1, 1), exactly("0.25"), None),
        ("v", (-1, 1), ZERO, exactly("0.2")),
    ]
    assert [(d.name, d.range.outer) for d in model.disturbances] == [("w", (0, 0))]
    assert [(p.name, p.range.low) for p in model.parameters] == [("mass", exactly("0.9"))]
    assert model.states[1].initial.outer == (1, 2)
    assert float(model.states[2].initial.low) == pytest.approx(3.141592653589793)
    assert value(model.states[0].update, u=3.0, θ=0.0, mass=2.0, w=1.0) == 2.5


def test_clauses_keep_the_users_words():
    model = read(ROBOT)
    assert [clause.text for clause in model.always] == ["state x in [0, 3]", "state é in [0, 3]", "always u + v <= 1"]
    assert [holds(model.always[0].predicate, x=x) for x in (-0.1, 0, 3, 3.1)] == [False, True, True, False]
    assert model.task.condition.text == "ensure not near(5)"
    first, second = model.task.body.parts
    assert (first.goal.text, second.goal.text) == ("achieve near(2) within 0.25 s", "stay near(1) for 0.25 s")
    assert str(second.goal.place) == "t.vel:19:38"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("der é", "der e\u0301"),
        lambda text: re.sub("#.*", "", text).replace("\n", " "),
    ],
)
def test_how_a_file_is_saved_changes_nothing(saved):
    assert structure(read(saved(ROBOT))) == structure(read(ROBOT))


@pytest.mark.parametrize(
    ("text", "within", "hold"),
    [
        ("achieve true", None, 0),
        ("achieve true within 0 steps", 0, 0),
        ("achieve true within 1 step", 1, 0),
        ("achieve true within 0.3 s", 3, 0),
        ("achieve true within 0.39s", 3, 0),
        ("stay true for 0.3 s", None, 3),
        ("stay true for 0.31 s", None, 4),
        ("stay true within s s for s steps", 31, 4),
    ],
)
def test_times_round_down_for_within_and_up_for_for(text, within, hold):
    task = read(f"{PLANT} const s = pi task {text} period 0.1").task
    assert (type(task), task.within, task.hold) == (Achieve, within, hold)


def test_tasks_nest_as_written():
    task = read(f"{PLANT} task (achieve true; stay true within 2 steps) or (repeat (achieve true) ensure true)").task
    assert isinstance(task, Choice)
    series, ensured = task.parts
    assert [type(series), *map(type, series.parts), series.parts[1].within] == [Series, Achieve, Stay, 2]
    assert [type(ensured), type(ensured.body)] == [Ensure, Repeat]


def test_a_formal_hides_a_name_only_in_its_own_body():
    model = read(f"{PLANT} let g(p) = p + x let f(x) = g(2 * x) state z next z = f(y) init z = 0 {TASK}")
    assert value(model.states[-1].update, x=1.0, y=10.0) == 21


def test_always_may_pass_inputs_to_a_region():
    model = read(f"{PLANT} region small(p) = p^2 <= 0.25 always small(u) {TASK}")
    assert [holds(model.always[0].predicate, u=u) for u in (0.5, 0.6)] == [True, False]


def test_the_whole_examples_in_the_reference_are_right():
    examples = re.findall(r"```vel\n(.*?)```", (ROOT / "docs/language.md").read_text(encoding="utf-8"), re.DOTALL)
    assert examples and all(read(example).states for example in examples)
