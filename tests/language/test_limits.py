"""Each limit refuses with a located message, and what is below it reads without deep recursion."""

import pytest

from language.texts import PLANT, ROOT, TASK, read, refusal
from velc.language import TaskError, limits, read_sources
from velc.model.expression import in_order
from velc.model.graph import graph_of
from velc.model.predicate import comparisons


def listed(form, count, joint=" "):
    return joint.join(form.format(i=i, j=i + 1) for i in range(count))


PAST = {
    "file": ("#" * limits.FILE_BYTES.most, "bytes in one file"),
    "tokens": ("let e = x" + "+x" * 40_000, "names, numbers and signs"),
    "name": ("const " + "n" * 1000 + " = 1", "characters"),
    "digits": ("const c = " + "9" * 5000, "characters"),
    "parentheses": ("let e = " + "(" * 90_000 + "x" + ")" * 90_000, "nesting"),
    "few parentheses": ("let e = " + "(" * 200 + "x" + ")" * 200, "nesting"),
    "signs": ("let e = " + "-" * 100_000 + "x", "nesting"),
    "powers": ("let e = " + "1^" * 50_000 + "1", "nesting"),
    "negations": ("always " + "not " * 40_000 + "true", "nesting"),
    "calls": ("let f0(p) = p " + listed("let f{j}(p) = f{i}(p)", 300), "nesting"),
    "regions": ("region r0 = x > 0 " + listed("region r{j} = not r{i} and x > 0", 300), "nesting"),
    "task parentheses": ("task " + "(" * 300 + "achieve true" + ")" * 300, "nesting"),
    "conditions": ("task achieve true" + " ensure true" * 1000, "nesting"),
    "doubling let": ("let f0(p) = sin(p) " + listed("let f{j}(p) = f{i}(p) + f{i}(p + 1)", 60), "expanding"),
    "doubling region": ("region r0 = x > 0 " + listed("region r{j} = r{i} or r{i}", 60), "expanding"),
    "growing sums": ("let s0 = x " + listed("let s{j} = s{i} + sin(x + {i})", 1000), "terms"),
    "tower": ("const c = 9^9^9^9", "1e1000"),
    "exponent": ("const c = 1e999999999999", "1e1000"),
    "exponential": ("const c = exp(exp(exp(9)))", "1e1000"),
    "squaring": ("const c0 = 3 " + listed("const c{j} = c{i} * c{i}", 60), "1e1000"),
    "variable's exponent": ("let e = x^-1001", "exponent"),
    "states": ("state " + listed("s{i}", limits.STATES.most, ", "), "states"),
    "inputs": ("input " + listed("u{i}", limits.INPUTS.most, ", ") + " in [0, 1]", "inputs"),
    "unknowns": ("parameter " + listed("p{i}", limits.UNKNOWNS.most, ", ") + " in [0, 1]", "parameters"),
    "outputs": (listed("output z{i} = x within 1", limits.OUTPUTS.most + 1), "outputs"),
    "delay": ("delay 101", "delay"),
    "stages": ("task " + listed("achieve true", limits.STAGES.most + 1, "; "), "stages"),
    "steps": ("task stay true for 50001 steps", "50,000 steps"),
    "seconds": ("period 1e-200 task achieve true within 1e200 s", "50,000 steps"),
}


@pytest.mark.parametrize("case", PAST)
def test_past_a_limit_is_refused(case):
    text, words = PAST[case]
    error = refusal(PLANT + text)
    assert words in error.message and error.place
    assert len(str(error)) < 1000


@pytest.mark.parametrize(("size", "words"), [(1, "files"), (150_000, "bytes in a task")])
def test_too_much_through_use_is_refused(size, words):
    files = {f"{i}.vel": f'use "{i + 1}.vel" use "{i + 1}.vel" {"#" * size}'.encode() for i in range(30)}
    with pytest.raises(TaskError, match=words):
        read_sources(files | {"30.vel": b""}, "0.vel")


@pytest.mark.parametrize(
    ("opening", "closing"), [("(", ")"), ("sin(", ")"), ("-", ""), ("f(", ")"), ("(1 + x * ", ")"), ("abs(", ")")]
)
def test_nesting_is_read_or_refused_at_every_depth(opening, closing):
    outcomes = []
    for depth in (60, 66, 190, 198, 210, 1000):
        try:
            read(f"{PLANT} let f(p) = p let e = {opening * depth}x{closing * depth} {TASK}")
            outcomes.append("read")
        except TaskError as error:
            outcomes.append(error.message)
    assert (outcomes[0], outcomes[-1]) == ("read", "more than 200 levels of nesting")


def test_long_chains_are_not_nesting():
    model = read(
        f"{PLANT} state z init z = 0 next z = {listed('sin(x + {i})', 1500, ' + ')}"
        f" always {listed('x > {i}', 1500, ' or ')}"
        f" task {listed('achieve true', limits.STAGES.most, '; ')}"
    )
    assert len(model.states[-1].update.operands) == 1500
    assert len(list(comparisons(model.always[0].predicate))) == 1500
    assert len(graph_of(model.task).stages) == limits.STAGES.most


def test_a_let_without_formals_is_shared_and_not_expanded():
    chain = listed("let e{j} = sin(e{i}) * cos(e{i})", 1200)
    model = read(f"{PLANT} let e0 = x {chain} state z init z = 0 next z = e1200 {TASK}")
    assert len(in_order([model.states[-1].update])) == 3 * 1200 + 1


def test_the_most_states_and_steps_are_read():
    states = listed("state s{i} next s{i} = s{i} + u init s{i} = 0", limits.STATES.most)
    model = read(f"input u in [0, 1] {states} task stay true for 50000 steps")
    assert (len(model.states), model.task.hold) == (limits.STATES.most, 50_000)


def test_the_reference_states_every_limit():
    table = (ROOT / "docs/language.md").read_text(encoding="utf-8").split("## Limits")[1]
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            assert f"| {limit.most:,} |" in table, limit.what
