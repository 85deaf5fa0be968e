"""The `task` statement: its syntax to a `Task`, with times turned into steps."""

import math

from attrs import evolve
from lark import Token

from velc.language import hints, limits
from velc.language.error import TaskError, located
from velc.language.meaning import Meaning
from velc.language.real import Real
from velc.language.scope import GOAL
from velc.language.source import Branch, Syntax
from velc.model.task import Achieve, Choice, Ensure, Repeat, Series, Stay, Task


class TaskReader:
    def __init__(self, meaning: Meaning, period: Real | None) -> None:
        self._meaning = meaning
        self._source = meaning.source
        self._period = period
        self._stages = 0

    def chain(self, syntax: Branch, depth: int = 0) -> tuple[Task, bool]:
        """The task, and whether it is endless."""
        parts = syntax.children
        operators = parts[1::2]
        for index, operator in enumerate(operators):
            if operator != operators[0]:
                hint = hints.both_readings(self._source, syntax, 2 * index + 1)
                raise self._error(f"`{operators[0]}` and `{operator}` do not mix without parentheses", operator, hint)
        depth += max(operators.count("ensure"), 1) + 1
        limits.NESTING.check(depth, self._source.place(syntax))
        if not operators or operators[0] == "ensure":
            task, endless = self._stage(parts[0], depth)
            for keyword, operand in zip(operators, parts[2::2], strict=True):
                task = Ensure(task, self._meaning.clause(keyword, operand, GOAL))
            return task, endless
        tasks, ends = zip(*[self._stage(part, depth) for part in parts[::2]], strict=True)
        for part, endless, before in zip(parts[2::2], ends[1:], ends, strict=False):
            if operators[0] == ";" and before:
                raise self._error("nothing can follow an endless task", part, "`stay P for 2 s` is a task that ends")
            if operators[0] == "or" and endless != before:
                raise self._error("the sides of `or` must all end or all be endless", part)
        return Series(tasks) if operators[0] == ";" else Choice(tasks), ends[-1]

    def _stage(self, syntax: Branch, depth: int) -> tuple[Task, bool]:
        parts = syntax.children
        if syntax.data == "nested":
            return self.chain(parts[1], depth)
        if syntax.data == "repeat":
            body, endless = self.chain(parts[2], depth)
            if endless:
                raise self._error("the body of `repeat` must end", parts[2], "`stay P for 2 s` is a task that ends")
            return Repeat(body), True
        self._stages += 1
        limits.STAGES.check(self._stages, self._source.place(syntax))
        goal = self._meaning.clause(parts[0], parts[1], GOAL)
        goal = evolve(goal, text=self._source.words(syntax))
        within = self._steps(*parts[2].children) if parts[2] else None
        if syntax.data == "achieve":
            return Achieve(goal, within, 0), False
        return (
            (Achieve(goal, within, self._steps(*parts[3].children)), False) if parts[3] else (Stay(goal, within), True)
        )

    def _steps(self, keyword: Token, amount: Token, unit: Token) -> int:
        time = self._meaning.constant(amount)
        if unit not in ("s", "step", "steps"):
            raise self._error(f"unknown unit `{unit}`", unit, "a time is in `s` or in `steps`")
        with located(self._source.place(amount)):
            if unit == "s":
                if self._period is None:
                    raise TaskError("a time in seconds needs a `period`", hint="add one, or count in `steps`")
                time /= self._period
            if time.sign == -1:
                raise TaskError("a time cannot be negative")
            rounded = math.floor if keyword == "within" else math.ceil
            steps: int = rounded(time.number.low)
            limits.STEPS.check(steps)
            if steps != rounded(time.number.high):
                raise TaskError("cannot tell how many whole steps this time is", hint="count it in `steps`")
        return steps

    def _error(self, message: str, syntax: Syntax, hint: str = "") -> TaskError:
        return TaskError(message, self._source.place(syntax), hint)
