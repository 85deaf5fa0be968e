"""Whether a run does a task, straight from the language's definition of each construct.

A set of steps is an array of truth values over a stretch of the run. Every split of the run is tried at once.
"""

from collections.abc import Container, Iterator, Mapping
from itertools import pairwise

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.model.predicate import Clause
from velc.model.task import Achieve, Choice, Ensure, Repeat, Series, Stay, Task

Steps = NDArray[np.bool_]
Counts = NDArray[np.int64]


@frozen
class Signal:
    """Where a predicate holds: `at` each step, and `unbroken` for so many whole periods up to it."""

    at: Steps
    unbroken: Counts

    @classmethod
    def of(cls, at: Steps, between: Steps) -> "Signal":
        """`between[t]` says that it holds strictly between steps t and t + 1."""
        step = np.arange(len(at))
        carried = np.concatenate([[False], at[:-1] & between & at[1:]])
        return cls(at, step - np.maximum.accumulate(np.where(carried, 0, step)))


def demands(task: Task) -> Iterator[tuple[Task, Clause]]:
    """Each goal and condition in `task` with the part that demands it, from left to right."""
    match task:
        case Achieve() | Stay():
            yield task, task.goal
        case Ensure(body, condition):
            yield from demands(body)
            yield task, condition
        case Series(parts) | Choice(parts):
            for part in parts:
                yield from demands(part)
        case Repeat(body):
            yield from demands(body)


def is_endless(task: Task) -> bool:
    match task:
        case Ensure(body, _):
            return is_endless(body)
        case Series(parts) | Choice(parts):
            return is_endless(parts[-1])
    return not isinstance(task, Achieve)


@frozen
class Stretch:
    """The steps of a run from `first` on. Each method sees as many of them as its `starts` is long.

    The goals in `unhurried` are read as if they had no `within`.
    """

    signals: Mapping[Clause, Signal]
    unhurried: Container[Clause] = ()
    first: int = 0

    def ends(self, task: Task, starts: Steps) -> Steps:
        """The steps j such that `task`, which ends, holds over i..j for some i in `starts`."""
        step = np.arange(len(starts))
        match self._waived(task):
            case Achieve(goal, within, hold):
                signal = self._signal(goal, len(starts))
                earliest = np.zeros_like(step) if within is None else step - hold - within
                return signal.at & (signal.unbroken >= hold) & _any_in(starts, earliest, step - max(hold, 1))
            case Ensure(body, condition):
                signal = self._signal(condition, len(starts))
                ends = np.zeros_like(starts)
                for begin, end in pairwise([*np.flatnonzero(signal.unbroken == 0), len(starts)]):
                    if end - begin > 1 and starts[begin:end].any():
                        ends[begin:end] = self._from(begin).ends(body, starts[begin:end])
                return ends
            case Series(parts):
                for part in parts:
                    starts = self.ends(part, starts)
                return starts
            case Choice(parts):
                return np.asarray(np.any([self.ends(part, starts) for part in parts], axis=0))
        raise ValueError("an endless task has no end")

    def under_way(self, task: Task, starts: Steps, laps: int, settled: int) -> bool:
        """Whether `task`, begun at some step in `starts`, is unfinished and unbroken at the last step.

        An endless task must also have made `laps` laps of its `repeat`, or held its `stay` for `settled` steps.
        """
        last = len(starts) - 1
        begun = np.flatnonzero(starts)
        if not len(begun):
            return False
        match self._waived(task):
            case Achieve(goal, within, hold):
                if within is None or begun[-1] + within > last:
                    return True
                return self._held(goal, starts, within, fewest=0, most=hold - 1)
            case Stay(goal, within):
                return self._held(goal, starts, last if within is None else within, fewest=settled, most=last)
            case Ensure(body, condition):
                signal = self._signal(condition, len(starts))
                begin = last - signal.unbroken[last]
                return bool(signal.at[last]) and self._from(begin).under_way(body, starts[begin:], laps, settled)
            case Series(parts):
                endless = is_endless(task)
                for part in parts[:-1]:
                    if not endless and self.under_way(part, starts, laps, settled):
                        return True
                    starts = self.ends(part, starts)
                return self.under_way(parts[-1], starts, laps, settled)
            case Choice(parts):
                return any(self.under_way(part, starts, laps, settled) for part in parts)
            case Repeat(body):
                for _ in range(min(laps, len(starts))):
                    starts = self.ends(body, starts)
                tried = starts
                while starts.any():
                    if self.under_way(body, starts, laps, settled):
                        return True
                    starts = self.ends(body, starts) & ~tried
                    tried = tried | starts
                return False

    def _held(self, goal: Clause, starts: Steps, within: int, fewest: int, most: int) -> bool:
        """Whether `goal` holds over the last `fewest` to `most` steps, from at most `within` steps after a start."""
        signal = self._signal(goal, len(starts))
        last = len(starts) - 1
        since = last - np.arange(fewest, min(most, signal.unbroken[last]) + 1)
        return bool(signal.at[last] and _any_in(starts, since - within, since).any())

    def _waived(self, task: Task) -> Task:
        return evolve(task, within=None) if isinstance(task, Achieve | Stay) and task.goal in self.unhurried else task

    def _signal(self, clause: Clause, length: int) -> Signal:
        signal, window = self.signals[clause], slice(self.first, self.first + length)
        return Signal(signal.at[window], np.minimum(signal.unbroken[window], np.arange(length)))

    def _from(self, begin: int) -> "Stretch":
        return evolve(self, first=self.first + begin)


def _any_in(steps: Steps, earliest: Counts, latest: Counts) -> Steps:
    """For each pair of ends, whether some step from `earliest` to `latest` is in `steps`."""
    before = np.concatenate([[0], np.cumsum(steps)])
    return np.asarray(before[np.maximum(latest + 1, 0)] > before[np.maximum(earliest, 0)])
