"""The step of the emitted C, operation for operation."""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from velrt._plan import Plan, Reals

_TURN = math.tau
_TURN_THRESHOLDS = (math.pi, 3 * math.pi, 5 * math.pi)


class Status(IntEnum):
    """Any but RUNNING comes with the idle command, and stays until `reset`."""

    RUNNING = 0
    DONE = 1
    OUTSIDE = 2
    INVALID = 3


class Controller:
    """One run of a controller. `states` and `inputs` name the entries of x and u, and `period` is in seconds."""

    def __init__(self, plan: Plan) -> None:
        self.states, self.inputs, self.period = plan.states, plan.inputs, plan.period
        self.dtype = plan.idle.dtype
        self._plan = plan
        self._thresholds: list[float] = np.array(_TURN_THRESHOLDS, self.dtype).tolist()
        self.reset()

    def reset(self) -> None:
        """Begins a run."""
        self._status = Status.RUNNING
        self._row: int | None = None
        self._past: Reals = np.tile(self._plan.idle, self._plan.history)

    @np.errstate(all="ignore")
    def step(self, x: ArrayLike) -> tuple[Reals, Status]:
        """The command that answers the measurement x, and the status. x is first rounded to `dtype`."""
        measured = np.asarray(x, self.dtype)
        if measured.shape != (len(self.states),):
            raise ValueError(f"x must hold one number for each of {self.states}, but its shape is {measured.shape}")
        if self._status is Status.RUNNING:
            outcome = self._advance(measured)
            if not isinstance(outcome, Status):
                return outcome, Status.RUNNING
            self._status = outcome if np.isfinite(measured).all() else Status.INVALID
        return self._plan.idle.copy(), self._status

    def _advance(self, x: Reals) -> Reals | Status:
        """The command, or why there is none. No monitor passes an x that is not finite."""
        plan = self._plan
        if self._row is None:
            fits = (start.row for start in plan.starts if _within(self._difference(x, start.centre), start.radius))
            self._row = next(fits, None)
            if self._row is None:
                return Status.OUTSIDE
        row = plan.rows[self._row]
        d = self._difference(np.concatenate((x, self._past)) if plan.history else x, row.reference)
        if not _within(d, row.monitor):
            return Status.OUTSIDE
        if row.next is None:
            return Status.DONE
        # `accumulate` adds from left to right, as the C does.
        feedback = np.add.accumulate(row.gain * d, axis=1)[:, -1]
        u: Reals = np.fmin(np.fmax(feedback + row.command, plan.low), plan.high)
        if plan.history:
            self._past = np.concatenate((self._past[len(u) :], u))
        self._row = row.next
        return u

    def _difference(self, y: Reals, centre: Reals) -> Reals:
        d = y - centre
        for index in self._plan.angles:
            angle = d.item(index)
            if abs(angle) > self._thresholds[0]:
                turns = sum((angle > threshold) - (angle < -threshold) for threshold in self._thresholds)
                d[index] -= self.dtype.type(turns) * self.dtype.type(_TURN)
        return d


def _within(d: Reals, radius: Reals) -> bool:
    """False for NaN."""
    return all((np.abs(d) <= radius).tolist())
