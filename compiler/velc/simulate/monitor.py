"""Judges a recorded run against everything that its model demands."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import Enum

import numpy as np
from attrs import frozen

from velc.model import Model
from velc.model.expression import evaluate, in_order
from velc.model.floating import Floating
from velc.model.number import float_above, float_below
from velc.model.place import Place
from velc.model.predicate import Clause, Comparison, comparisons, holds
from velc.model.task import Ensure, Task
from velc.simulate.run import Array, Run, Status, recorded_names
from velc.simulate.tasks import Signal, Steps, Stretch, demands, is_endless


class Fault(Enum):
    UNDEFINED = "a value is not a number"
    ALWAYS = "a condition is broken"
    RANGE = "a command is out of range"
    SLEW = "a command changes too fast"
    STATUS = "the status is wrong"
    IDLE = "a command is not idle after the end"
    UNFINISHED = "the run is too short for the task"
    ENSURE = "a condition of the task is broken"
    DEADLINE = "a goal is met too late"
    GOAL = "a goal is not met"


@frozen
class Verdict:
    """True if the run did all that was demanded. Otherwise `subject` names the clause or variable that failed."""

    fault: Fault | None = None
    subject: str = ""
    step: int | None = None
    place: Place | None = None

    def __bool__(self) -> bool:
        return self.fault is None

    def __str__(self) -> str:
        if self.fault is None:
            return "the run does the task"
        when = "" if self.step is None else f" at step {self.step}"
        return f"{self.fault.value}{when}: `{self.subject}`" + (f" ({self.place})" if self.place else "")


def judge(model: Model, run: Run, laps: int = 1, settled: int = 1) -> Verdict:
    """The earliest fault of `run` at a single step or, if it has none, whether it does the task.

    A task that ends must hold from step 0 to the step of DONE. An endless task must still be possible at the end of
    the run, with `laps` laps of its `repeat` complete, or its `stay` held over the last `settled` steps.
    A `der` plant is judged at the recorded instants only.
    """
    clauses = [clause for _, clause in demands(model.task)]
    truths, undefined = _truths(model, run, [*model.always, *clauses])
    faults = [*_undefined_values(model, run), *undefined, *_commands(model, run), *_statuses(model, run)]
    for clause in model.always:
        at, through = truths[clause]
        faults += _first(Fault.ALWAYS, ~at | ~np.append(through, True), clause.text, clause.place)
    if faults:
        return min(faults, key=lambda verdict: verdict.step or 0)
    return _task(model.task, {clause: truths[clause] for clause in clauses}, run, laps, settled)


def _first(fault: Fault, wrong: Steps, subject: str, place: Place | None = None) -> list[Verdict]:
    return [Verdict(fault, subject, int(step), place) for step in np.flatnonzero(wrong)[:1]]


def _undefined_values(model: Model, run: Run) -> Iterator[Verdict]:
    for state, values in zip(model.states, run.states.T, strict=True):
        yield from _first(Fault.UNDEFINED, ~np.isfinite(values), state.name, state.place)
    for output, values in zip(model.outputs[::-1], run.measurements.T[::-1], strict=False):
        yield from _first(Fault.UNDEFINED, ~np.isfinite(values), output.name, output.place)


def _commands(model: Model, run: Run) -> Iterator[Verdict]:
    running = run.statuses == Status.RUNNING
    for command, values, idle in zip(model.inputs, run.commands.T, run.idle, strict=True):
        low, high = command.range.outer
        inside = (values >= float_above(low)) & (values <= float_below(high))
        yield from _first(Fault.RANGE, ~inside, command.name, command.place)
        yield from _first(Fault.IDLE, ~running & (values != idle), command.name, command.place)
        if command.slew:
            gentle = np.abs(np.diff(values, prepend=idle)) <= float_below(command.slew.size.high)
            yield from _first(Fault.SLEW, running & ~gentle, command.name, command.slew.place)


def _statuses(model: Model, run: Run) -> Iterator[Verdict]:
    for status in np.unique(run.statuses):
        if status != Status.RUNNING and (status != Status.DONE or is_endless(model.task)):
            name = Status(status).name if status in list(Status) else str(status)
            yield from _first(Fault.STATUS, run.statuses == status, name)


def _truths(
    model: Model, run: Run, clauses: Sequence[Clause]
) -> tuple[dict[Clause, tuple[Steps, Steps]], list[Verdict]]:
    """For each clause, whether it holds at each step and through each period; and where one is undefined."""
    inside = np.concatenate([run.between, run.states[1:, None]], axis=1) if model.continuous else run.between
    shape = inside.shape[:2]
    steps = np.concatenate([np.arange(run.steps + 1), np.repeat(np.arange(run.steps), shape[1])])
    states: Array = np.concatenate([run.states, inside.reshape(-1, len(model.states))])
    variables = dict(zip(recorded_names(model), [*states.T, *run.acting[steps].T], strict=True))
    nodes = in_order(comparison.quantity for clause in clauses for comparison in comparisons(clause.predicate))
    with np.errstate(all="ignore"):
        values = evaluate(nodes, Floating(variables))
    undefined = [
        Verdict(Fault.UNDEFINED, node.op, int(steps[~np.isfinite(values[node])].min()), node.place)
        for node in nodes
        if node.operands and not np.isfinite(values[node]).all()
    ]

    def test(comparison: Comparison) -> Steps:
        value, limit = values[comparison.quantity], float(comparison.limit)
        lesser, greater = (value, limit) if comparison.upper else (limit, value)
        return np.asarray(lesser < greater if comparison.strict else lesser <= greater)

    true = np.ones(len(steps), dtype=bool)
    truths = {}
    for clause in clauses:
        at, during = np.split(holds(clause.predicate, test, true), [run.steps + 1])
        truths[clause] = at, np.asarray(during.reshape(shape).all(axis=1))
    return truths, undefined


def _task(task: Task, truths: dict[Clause, tuple[Steps, Steps]], run: Run, laps: int, settled: int) -> Verdict:
    """To name what failed, conditions, then deadlines, then goals are waived, last first, until the run passes."""
    signals = {clause: Signal.of(*truth) for clause, truth in truths.items()}
    unhurried: set[Clause] = set()
    start = np.arange(run.steps + 1) == 0

    def passes() -> bool:
        if is_endless(task):
            return Stretch(signals, unhurried).under_way(task, start, laps, settled)
        return bool(Stretch(signals, unhurried).ends(task, start)[-1])

    def passes_waiving(clause: Clause, since: int) -> bool:
        at, through = truths[clause]
        waived = np.arange(run.steps + 1) >= since
        signals[clause] = Signal.of(at | waived, through | waived[:-1])
        return passes()

    if not is_endless(task) and run.statuses[-1] != Status.DONE:
        return Verdict(Fault.UNFINISHED, "task", run.steps)
    if passes():
        return Verdict()
    last_first = list(demands(task))[::-1]
    goals = [clause for part, clause in last_first if not isinstance(part, Ensure)]
    for clause in (clause for part, clause in last_first if isinstance(part, Ensure)):
        if passes_waiving(clause, 0):
            step = bisect_left(range(run.steps + 1), True, key=lambda since: not passes_waiving(clause, since)) - 1
            return Verdict(Fault.ENSURE, clause.text, step, clause.place)
    for goal in goals:
        unhurried.add(goal)
        if passes():
            return Verdict(Fault.DEADLINE, goal.text, None, goal.place)
    for goal in goals:
        if passes_waiving(goal, 0):
            return Verdict(Fault.GOAL, goal.text, None, goal.place)
    return Verdict(Fault.UNFINISHED, "task", run.steps)
