"""A cart that is integrated in closed form, without velc, and the logs that robots would write of it."""

import math

import numpy as np

from velc.replay import replay

PERIOD = 0.05
TASK = """\
period 0.05 delay 1
state position, speed
input drive in [-2, 2]
disturbance push in [-0.1, 0.1]
sensor position within 0.002
sensor speed within 0.01
der position = speed
der speed = drive - 0.5 * speed + push
init position, speed = 0
task achieve (position >= 1)
"""
HEADER = ["time", "position", "speed", "drive"]


class Cart:
    """Its noise is within 95 % of the bounds, but for a `shove` in the steps `during` and a `blur` of the sensors."""

    def __init__(self, steps=60, shove=0.0, during=range(20, 40), blur=1.0, ticks=None, delay=1, seed=0):
        self.random, self.blur = np.random.default_rng(seed), blur
        self.ticks = PERIOD * np.arange(steps + 1) if ticks is None else np.asarray(ticks)
        steps = np.arange(len(self.ticks))
        self.commands = 1.4 * np.sin(0.23 * steps) + self.random.uniform(-0.5, 0.5, len(steps))
        pushes = self.random.uniform(-0.095, 0.095, len(steps)) + shove * np.isin(steps, during)
        self.forces = np.append(np.zeros(delay), self.commands)[: len(steps)] + pushes
        self.states = [(0.0, 0.5)]
        for force, duration in zip(self.forces, np.diff(self.ticks), strict=False):
            self.states.append(_coast(*self.states[-1], force, duration))

    def measured(self, times):
        steps = self._steps(times)
        true = [_coast(*self.states[i], self.forces[i], t - self.ticks[i]) for i, t in zip(steps, times, strict=True)]
        return true + self.blur * self.random.uniform(-0.95, 0.95, (len(times), 2)) * [0.002, 0.01]

    def rows(self, times=None):
        """(time, position, speed, drive), at each tick unless told."""
        times = self.ticks if times is None else times
        return np.column_stack([times, self.measured(times), self.commands[self._steps(times)]])

    def every(self, seconds):
        return np.arange(0, self.ticks[-1] + 1e-9, seconds)

    def _steps(self, times):
        return np.searchsorted(self.ticks, np.asarray(times) + 1e-9) - 1


def _coast(position, speed, force, duration):
    final, decay = 2 * force, math.exp(-0.5 * duration)
    return position + final * duration + 2 * (speed - final) * (1 - decay), final + (speed - final) * decay


def as_text(rows, header=HEADER, form="{:.6f}"):
    """NaN is left blank."""
    lines = [",".join("" if math.isnan(value) else form.format(value) for value in row) for row in rows]
    return "\n".join([",".join(header), *lines, ""])


def interleaved(*topics):
    """Each topic is (times, first column, values), and has rows of its own."""
    rows = []
    for times, column, values in topics:
        block = np.full((len(times), 4), np.nan)
        values = np.reshape(values, (len(times), -1))
        block[:, 0], block[:, column : column + values.shape[1]] = times, values
        rows += list(block)
    return np.array(sorted(rows, key=lambda row: row[0]))


def replayed(folder, log, columns=None, task=TASK, **options):
    """`log` is a path, or else the rows, the text or the bytes of a CSV file."""
    (folder / "cart.vel").write_text(task, encoding="utf-8")
    if isinstance(log, np.ndarray | str | bytes):
        text = as_text(log) if isinstance(log, np.ndarray) else log
        (log := folder / "log.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return replay(folder / "cart.vel", log, columns or {}, **options)
