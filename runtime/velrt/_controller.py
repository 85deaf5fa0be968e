"""The step of the emitted C, operation for operation."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from velrt import plan
from velrt.rows import START, forks_of, rows_of

Reals = NDArray[np.floating[Any]]


class Status(IntEnum):
    """Any but RUNNING comes with the idle command, and stays until `reset`."""

    RUNNING = 0
    DONE = 1
    OUTSIDE = 2
    INVALID = 3


class Controller:
    """One run of a controller. `readings` and `inputs` name the entries of x and u, and `period` is in seconds.

    `states` names the first readings, which are the measured states. A command acts `delay` steps after its readings.
    """

    def __init__(self, controller: plan.Controller) -> None:
        interface, rows, forks = controller.interface, rows_of(controller), forks_of(controller)
        readings = interface.readings
        self.readings = tuple(reading.name for reading in readings)
        self.states = tuple(reading.name for reading in readings if reading.kind == "state")
        self.inputs = tuple(command.name for command in interface.inputs)
        self.period, self.delay = interface.period, interface.delay
        self.dtype = np.dtype(plan.FLOAT_TYPES[interface.precision])
        self._interface = interface
        self._is_labelled = all(segment.label or not segment.successors for segment in controller.segments)
        self._angles = [index for index, reading in enumerate(readings) if reading.is_angle]
        self._signals = [index for index, reading in enumerate(readings) if reading.kind == "signal"]
        self._thresholds: list[float] = np.array(plan.TURN_THRESHOLDS, self.dtype).tolist()
        self._low, self._high, self._idle = np.array([(*u.limits, u.idle) for u in interface.inputs], self.dtype).T
        tables = (table.astype(self.dtype) for table in (rows.reference, rows.monitor, rows.command, rows.gain))
        marks = (column.tolist() for column in (rows.after, rows.is_done, rows.stage, rows.ends, rows.waits))
        self._rows = list(zip(*tables, *marks, strict=True))
        guards = (forks.centre.astype(self.dtype), forks.radius.astype(self.dtype))
        self._branches = list(zip(forks.fork, *guards, rows.first[forks.segment].tolist(), strict=True))
        self.reset()

    def reset(self) -> None:
        """Begins a run."""
        self._status, self._row = Status.RUNNING, START
        self._stage, self._finished, self._ends, self._waits = 0, 0, False, False
        past = np.tile(self._idle, self._interface.history)
        self._kept: Reals = np.concatenate((past, np.zeros(self._interface.memory, self.dtype)))

    @property
    def stage(self) -> int | None:
        """The `achieve` or `stay` that the last command works on, from 0. None for a bundle of format 1."""
        return self._stage if self._is_labelled else None

    @property
    def finished(self) -> int | None:
        """How many times a stage has ended, modulo 2^32. None for a bundle of format 1."""
        return self._finished % 2**32 if self._is_labelled else None

    @property
    def waiting(self) -> bool:
        """Whether the goal is held while the task listens for a signal."""
        return self._waits and self._status is Status.RUNNING

    @np.errstate(all="ignore")
    def step(self, x: ArrayLike) -> tuple[Reals, Status]:
        """The command that answers the readings x, and the status. x is first rounded to `dtype`."""
        read = np.asarray(x, self.dtype)
        if read.shape != (len(self.readings),):
            raise ValueError(f"x must hold one number for each of {self.readings}, but its shape is {read.shape}")
        if self._status is Status.RUNNING:
            outcome = self._advance(read)
            if not isinstance(outcome, Status):
                return outcome, Status.RUNNING
            self._status = outcome if np.isfinite(read).all() else Status.INVALID
        return self._idle.copy(), self._status

    def _advance(self, x: Reals) -> Reals | Status:
        """The command, or why there is none. No monitor passes an x that is not finite."""
        if self._signals:
            if not np.isfinite(x).all():
                return Status.INVALID
            x = x.copy()
            x[self._signals] = x[self._signals] > 0.5
        if self._row < 0:
            guards = (branch[1:] for branch in self._branches if branch[0] == self._row)
            passed = (row for centre, radius, row in guards if _within(self._difference(x, centre), radius))
            self._row = next(passed, self._row)
            if self._row < 0:
                return Status.OUTSIDE
        reference, monitor, command, gain, after, is_done, stage, ends, waits = self._rows[self._row]
        d = self._difference(np.concatenate((x, self._kept)) if len(self._kept) else x, reference)
        if not _within(d, monitor):
            return Status.OUTSIDE
        self._finished += self._ends
        if is_done:
            return Status.DONE
        self._row, self._stage, self._ends, self._waits = after, stage, ends, waits
        # `accumulate` adds from left to right, as the C does.
        results, inputs = np.add.accumulate(gain * d, axis=1)[:, -1] + command, len(self.inputs)
        u: Reals = np.fmin(np.fmax(results[:inputs], self._low), self._high)
        past = self._interface.history * inputs
        self._kept = np.concatenate((self._kept[inputs:past], u, results[inputs:])) if past else results[inputs:]
        return u

    def _difference(self, y: Reals, centre: Reals) -> Reals:
        d = y - centre
        for index in self._angles:
            angle = d.item(index)
            if abs(angle) > self._thresholds[0]:
                turns = sum((angle > threshold) - (angle < -threshold) for threshold in self._thresholds)
                d[index] -= self.dtype.type(turns) * self.dtype.type(plan.TURN)
        return d


def _within(d: Reals, radius: Reals) -> bool:
    """False for NaN."""
    return all((np.abs(d) <= radius).tolist())
