"""The step that `velrt.plan` states, one scalar at a time, on the segments themselves."""

import math
from fractions import Fraction

import numpy as np

from velc.controller import FLOAT_TYPES, TURN, TURN_THRESHOLDS

RUNNING, DONE, OUTSIDE, INVALID = range(4)


class Interpreter:
    """`segment` is that of the last step, and `visited` has the index of every segment that any run has entered."""

    def __init__(self, controller):
        self.controller = controller
        self.interface = controller.interface
        self.real = FLOAT_TYPES[self.interface.precision]
        self.idle = [self.real(command.idle) for command in self.interface.inputs]
        self.visited = set()
        self.reset()

    def reset(self):
        self.status, self.segment, self.row = RUNNING, None, 0
        self.past = self.idle * self.interface.history
        self.z = [self.real(0)] * self.interface.memory
        self.stage, self.finished = 0, 0

    @property
    def waiting(self):
        return self.status == RUNNING and self.segment is not None and self.segment.label.waits

    @np.errstate(all="ignore")
    def step(self, x):
        if self.status == RUNNING:
            self.status, u = self._advance([self.real(entry) for entry in x])
        return (u if self.status == RUNNING else self.idle), self.status

    def _advance(self, x):
        if not all(map(math.isfinite, x)):
            return INVALID, None
        kinds = (reading.kind for reading in self.interface.readings)
        x = [self.real(entry > 0.5) if kind == "signal" else entry for entry, kind in zip(x, kinds, strict=True)]
        has_ended = False
        if self.segment is None or self.row == len(self.segment):
            has_ended = self.segment is not None and self.segment.label.ends
            for branch in self.controller.start if self.segment is None else self.segment.successors:
                guard = branch.guard
                if guard is None or _within(self._less(x, guard.centre), guard.radius):
                    self.segment, self.row = self.controller.segments[branch.segment], 0
                    self.visited.add(branch.segment)
                    break
            else:
                return OUTSIDE, None
        reference, monitor, offsets, gains = (row_of(table, self.row) for table in self.segment.tables.values())
        d = self._less(x + self.past + self.z, reference)
        if not _within(d, monitor):
            return OUTSIDE, None
        self.finished += has_ended
        if not self.segment.successors:
            return DONE, None
        results = [
            sum((self.real(gain) * entry for gain, entry in zip(row, d, strict=True)), self.real(0)) + self.real(offset)
            for offset, row in zip(offsets, gains, strict=True)
        ]
        limits = [command.limits for command in self.interface.inputs]
        u = [self.real(min(max(low, total), high)) for total, (low, high) in zip(results, limits, strict=False)]
        self.past, self.z = (self.past + u)[len(u) :], results[len(u) :]
        self.stage, self.row = self.segment.label.number, self.row + 1
        return RUNNING, u

    def _less(self, y, centre):
        d = [entry - self.real(middle) for entry, middle in zip(y, centre, strict=True)]
        for index, reading in enumerate(self.interface.readings):
            if reading.is_angle:
                thresholds = [self.real(threshold) for threshold in TURN_THRESHOLDS]
                turns = sum(d[index] > t for t in thresholds) - sum(d[index] < -t for t in thresholds)
                d[index] -= self.real(turns) * self.real(TURN)
        return d


def row_of(table, row):
    """Between knots it is the straight line in rational arithmetic, so it owes nothing to a way of rounding."""
    if not table.knots:
        return table.values[row]
    if row in table.knots:
        return table.values[table.knots.index(row)]
    after = next(index for index, knot in enumerate(table.knots) if knot > row)
    share = Fraction(row - table.knots[after - 1], table.knots[after] - table.knots[after - 1])
    ends = zip(map(Fraction, table.values[after - 1].flat), map(Fraction, table.values[after].flat), strict=True)
    return np.reshape([float(a + (b - a) * share) for a, b in ends], table.values.shape[1:])


def _within(d, radii):
    return all(abs(entry) <= radius for entry, radius in zip(d, radii, strict=True))
