"""Runs that follow a script."""

import numpy as np

from velc.simulate import Run


class Script:
    """A controller that plays `commands` and then returns `status` with the command `last`."""

    def __init__(self, commands, status=0, last=0.0):
        self.answers = [*(([command], 0) for command in commands), ([last], status)]

    def reset(self):
        self.remaining = iter(self.answers)

    def step(self, x):
        return next(self.remaining)


class Feedback:
    def __init__(self, law):
        self.law = law

    def reset(self):
        pass

    def step(self, x):
        return [self.law(x)], 0


def visiting(values, done):
    """The run of a `next` plant with one state and one input, whose state takes these values."""
    steps = len(values) - 1
    states, zeros = np.array(values, dtype=float)[:, None], np.zeros((steps + 1, 1))
    statuses = np.array([0] * steps + [int(done)])
    return Run(states, np.zeros((steps, 0, 1)), states, zeros, statuses, zeros, np.zeros((steps, 1, 0)), [], zeros[0])
