"""The step that `velc.controller.plan` states, one scalar at a time, on the segments themselves."""

import math

from velc.controller import FLOAT_TYPES, TURN, TURN_THRESHOLDS

RUNNING, DONE, OUTSIDE, INVALID = range(4)


class Interpreter:
    def __init__(self, controller):
        self.controller = controller
        self.interface = controller.interface
        self.real = FLOAT_TYPES[self.interface.precision]
        self.idle = [self.real(command.idle) for command in self.interface.inputs]
        self.reset()

    def reset(self):
        self.status, self.segment, self.row = RUNNING, None, 0
        self.past = self.idle * self.interface.history

    def step(self, x):
        if self.status == RUNNING:
            self.status, u = self._advance([self.real(entry) for entry in x])
        return (u if self.status == RUNNING else self.idle), self.status

    def _advance(self, x):
        if not all(map(math.isfinite, x)):
            return INVALID, None
        if self.segment is None:
            for branch in self.controller.start:
                guard = branch.guard
                if guard is None or _within(self._less(x, guard.centre), guard.radius):
                    self.segment = self.controller.segments[branch.segment]
                    break
            else:
                return OUTSIDE, None
        segment, row = self.segment, self.row
        d = self._less(x + self.past, segment.reference[row])
        if not _within(d, segment.monitor[row]):
            return OUTSIDE, None
        if not segment.successors:
            return DONE, None
        u = []
        for command, offset, gains in zip(self.interface.inputs, segment.command[row], segment.gain[row], strict=True):
            total = sum((self.real(gain) * entry for gain, entry in zip(gains, d, strict=True)), self.real(0))
            u.append(self.real(min(max(total + self.real(offset), command.limits[0]), command.limits[1])))
        self.past = (self.past + u)[len(u) :]
        self.row += 1
        if self.row == len(segment):
            self.segment, self.row = self.controller.segments[segment.successors[0].segment], 0
        return RUNNING, u

    def _less(self, y, centre):
        d = [entry - self.real(middle) for entry, middle in zip(y, centre, strict=True)]
        for index, state in enumerate(self.interface.states):
            if state.is_angle:
                thresholds = [self.real(threshold) for threshold in TURN_THRESHOLDS]
                turns = sum(d[index] > t for t in thresholds) - sum(d[index] < -t for t in thresholds)
                d[index] -= self.real(turns) * self.real(TURN)
        return d


def _within(d, radii):
    return all(abs(entry) <= radius for entry, radius in zip(d, radii, strict=True))
