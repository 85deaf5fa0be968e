"""The monitor passes good runs, and names the fault planted in bad ones."""

import math

import pytest

from language.texts import read
from simulate.runs import Script, visiting
from velc.simulate import Calm, Fault, Status, judge, simulate

LINE = "state x input u in [-1, 1] next x = x + u init x = 0 region p = x in [1, 1] region q = x in [2, 2]\n"
SLIDE = "period 1 state x input u in [-1, 1] der x = u init x = 0\n"


def verdict(task, digits, done, **progress):
    return judge(read(f"{LINE} task {task}"), visiting(list(map(int, digits)), done), **progress)


@pytest.mark.parametrize(
    ("task", "good", "bad", "subject"),
    [
        ("achieve p", "001", "010", "achieve p"),
        ("achieve p", "11", "1", "task"),
        ("achieve p within 2 steps", "001", "0001", "achieve p within 2 steps"),
        ("stay p for 2 steps", "0111", "1011", "stay p for 2 steps"),
        ("stay p for 2 steps", "111", "11", "task"),
        ("stay p within 1 step for 1 step", "011", "0011", "stay p within 1 step for 1 step"),
        ("achieve p ensure not q", "001", "021", "ensure not q"),
        ("achieve p ensure not q", "001", "201", "ensure not q"),
        ("achieve p ensure (x < 1 or x > 0) ensure (x < 2)", "01", "21", "ensure (x < 2)"),
        ("achieve p; achieve q", "0102", "0202", "achieve p"),
        ("achieve p; achieve q", "012", "011", "achieve q"),
        ("achieve p; stay p for 1 step", "011", "01", "task"),
        ("achieve p; achieve q within 1 step", "01012", "01002", "achieve q within 1 step"),
        ("achieve p; (achieve q ensure (x > 0))", "01012", "0102", "ensure (x > 0)"),
        ("achieve p; (achieve q ensure (x > 1))", None, "0122", "ensure (x > 1)"),
        ("(achieve p ensure (x < 1)); achieve q", None, "012", "ensure (x < 1)"),
        ("achieve p or achieve q", "02", "03", "achieve q"),
    ],
)
def test_a_task_that_ends(task, good, bad, subject):
    assert good is None or verdict(task, good, done=True)
    failed = verdict(task, bad, done=True)
    assert not failed and failed.subject == subject


@pytest.mark.parametrize(
    ("task", "good", "bad", "subject"),
    [
        ("stay p", "010111", "011101", "stay p"),
        ("stay p", "00111", "00011", "stay p"),
        ("stay p within 1 step", "01111", "010111", "stay p within 1 step"),
        ("stay p within 0 steps", "1111", "0111", "stay p within 0 steps"),
        ("repeat (achieve p; achieve q)", "0121020", "0121010", "achieve q"),
        ("repeat (achieve p within 2 steps)", "0101010", "01010100", "achieve p within 2 steps"),
        ("repeat (stay p within 0 steps for 2 steps)", "111111", "111110", "stay p within 0 steps for 2 steps"),
        ("repeat (achieve p) ensure not q", "01010", "01012", "ensure not q"),
        ("achieve p; repeat (achieve p ensure p)", "00111", "001110", "ensure p"),
        ("achieve q; stay p", "02111", "00111", "achieve q"),
        ("stay p or stay q", "0222", "0122", "stay q"),
    ],
)
def test_an_endless_task(task, good, bad, subject):
    assert verdict(task, good, done=False, laps=2, settled=2)
    failed = verdict(task, bad, done=False, laps=2, settled=2)
    assert not failed and failed.subject == subject


@pytest.mark.parametrize(("digits", "fault"), [("0001", Fault.DEADLINE), ("0000", Fault.GOAL)])
def test_a_late_goal_is_told_from_a_missed_one(digits, fault):
    assert verdict("achieve p within 2 steps", digits, done=True).fault == fault


def test_a_broken_ensure_is_dated_within_its_own_stretch():
    failed = verdict("achieve p; (achieve q ensure (x > 0))", "00130302", done=True)
    assert (failed.fault, failed.step) == (Fault.ENSURE, 4)
    assert str(failed) == "a condition of the task is broken at step 4: `ensure (x > 0)` (t.vel:2:29)"


@pytest.mark.parametrize(
    ("text", "script", "fault", "step"),
    [
        (LINE, Script([0.5, 0.5], Status.DONE), None, None),
        (LINE, Script([0.5, 0.5]), Fault.UNFINISHED, 2),
        (LINE, Script([0.5, 0.5], Status.OUTSIDE), Fault.STATUS, 2),
        (LINE, Script([0.5], Status.INVALID), Fault.STATUS, 1),
        (LINE, Script([0.5], 7), Fault.STATUS, 1),
        (LINE, Script([1], Status.DONE, last=0.5), Fault.IDLE, 1),
        (LINE, Script([0, math.nextafter(1, 2)], Status.DONE), Fault.RANGE, 1),
        (LINE, Script([math.nan, 0], Status.DONE), Fault.RANGE, 0),
        (LINE + "slew u within 0.5", Script([0.5, 1], Status.DONE), None, None),
        (LINE + "slew u within 0.5", Script([1], Status.DONE), Fault.SLEW, 0),
        (LINE + "slew u within 0.5", Script([0.25, 1], Status.DONE), Fault.SLEW, 1),
        (LINE + "slew u within 0.5 idle u = 0.5", Script([1], Status.DONE, last=0.5), None, None),
        (LINE + "always x <= 1", Script([1], Status.DONE), None, None),
        (LINE + "always x < 1", Script([1], Status.DONE), Fault.ALWAYS, 1),
        (LINE + "always x > 0", Script([1], Status.DONE), Fault.ALWAYS, 0),
        (LINE + "always u >= 0.5", Script([0.5, 0.5], Status.DONE), None, None),
        (LINE + "always x + u <= 1.25", Script([0.5, 0.5], Status.DONE), Fault.ALWAYS, 2),
        (LINE + "always u >= 0.5 delay 1", Script([1, 1], Status.DONE), Fault.ALWAYS, 0),
        (LINE + "always true or log(0.75 - x) > 0", Script([0.5, 0.5], Status.DONE), Fault.UNDEFINED, 2),
        (LINE.replace("x + u", "x + u + 0 * sqrt(x)"), Script([-1, 1, 1], Status.DONE), Fault.UNDEFINED, 2),
        (SLIDE + "always not x in [1.4, 1.6]", Script([1, 1], Status.DONE), Fault.ALWAYS, 1),
        (SLIDE + "always not x in [2.4, 2.6]", Script([1, 1], Status.DONE), None, None),
    ],
)
def test_a_fault_at_one_step(text, script, fault, step):
    model = read(f"{text} task achieve (x >= 1)")
    found = judge(model, simulate(model, script, [0], len(script.answers) - 1, Calm()))
    assert (found.fault, found.step) == (fault, step)


def test_done_is_wrong_for_an_endless_task():
    assert verdict("stay p", "111", done=True).fault == Fault.STATUS


@pytest.mark.parametrize(
    ("task", "fault"), [("achieve true ensure clear", Fault.ENSURE), ("stay clear for 1 s", Fault.GOAL)]
)
def test_throughout_covers_the_instants_between_steps(task, fault):
    model = read(f"{SLIDE} region clear = not x in [0.4, 0.6] task {task}")
    assert judge(model, simulate(model, Script([0.25], Status.DONE), [0], 1, Calm()))
    assert judge(model, simulate(model, Script([1], Status.DONE), [0], 1, Calm())).fault == fault
