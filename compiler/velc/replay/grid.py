"""Samples put on a regular grid, as a controller on a timer takes them. Times are in periods."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from velc.replay.log import Log, placed
from velc.replay.recording import Array, Signal, nearest
from velc.replay.sampling import DRIFT, JITTER, LONGEST_BRIDGE, expiries, latest, phase

_EARLIEST = -0.1  # Of a cell: a command may be logged just before the measurement that it answers.


def on_grid(readings: Sequence[Signal], commands: Sequence[Signal], delay: int, parts: int, hold: bool) -> Log | None:
    """With `parts` cells in a period, or None if the samples keep to no such grid."""
    cell = 1 / parts
    stamps = _stamps(readings, cell)
    cells = np.diff(stamps) / cell
    counts = np.maximum(np.round(cells), 1)
    regular = np.abs(cells - counts) <= JITTER
    is_rare = not regular.any() or regular.mean() < (
        0.25 if parts == 1 else 0.75
    )  # Any uneven log would keep to a fine grid at times.
    if is_rare or abs(cells[regular].sum() / counts[regular].sum() - 1) > min(DRIFT, JITTER * cell):
        return None
    joined = regular & (counts <= LONGEST_BRIDGE * parts)
    counts = np.where(joined, counts, 1).astype(np.intp)
    if counts.sum() > 2 * LONGEST_BRIDGE * len(counts):
        return None  # Bursts of samples, with a grid between them that is mostly empty.
    numbers = np.concatenate([[0], np.cumsum(counts)])
    times = np.interp(np.arange(numbers[-1] + 1), numbers, stamps)
    return _filled(
        times, np.repeat(np.where(joined, cell, np.nan), counts), readings, commands, delay * parts, cell, hold
    )


def on_own_ticks(readings: Sequence[Signal], commands: Sequence[Signal], delay: int, hold: bool) -> Log | None:
    """Each measurement is one tick of the controller, whenever it came."""
    cell = min(signal.spacing for signal in readings)
    times = _stamps(readings, cell)
    durations = np.where(np.diff(times) <= LONGEST_BRIDGE * max(cell, 1), np.diff(times), np.nan)
    return _filled(times, durations, readings, commands, delay, cell, hold)


def _stamps(readings: Sequence[Signal], cell: float) -> Array:
    """The times of the reading that has the most samples, and of the others where it has none."""
    stamps, *others = sorted((signal.times for signal in readings), key=len, reverse=True)
    for times in others:
        shifted = times - _lag(stamps, times, cell)
        stamps = np.union1d(stamps, shifted[np.abs(shifted - stamps[nearest(stamps, shifted)]) > cell / 2])
    return stamps


def _lag(grid: Array, times: Array, cell: float) -> float:
    return cell * phase((times - grid[nearest(grid, times)]) / cell)


def _filled(
    times: Array,
    durations: Array,
    readings: Sequence[Signal],
    commands: Sequence[Signal],
    delay: int,
    cell: float,
    hold: bool,
) -> Log | None:
    """`delay` is in cells. None if a reading has two samples in one cell, or a command two values."""
    instants = [nearest(times, signal.times - _lag(times, signal.times, cell)) for signal in readings]
    if any((np.diff(rows) == 0).any() for rows in instants):
        return None
    # A command acts `delay` cells after the instant that it answers. That may lie before the start of its chain.
    index = np.arange(len(durations))
    starts = np.maximum.accumulate(np.where(np.isnan(np.append(np.nan, durations[:-1])), index, 0))
    answered = np.maximum(index - delay, starts)
    issued = times[answered] + (index - delay - answered) * cell
    middle = np.minimum(np.diff(times)[answered], cell) / 2
    acting = np.full((len(durations), len(commands), 2), np.nan)
    for column, command in enumerate(commands):
        telling = command.times[command.changes] if len(command.changes) else command.times[:1]
        lag = _lag(times, telling, cell)
        shifted = evolve(command, times=command.times - lag - cell * (lag < _EARLIEST * cell))
        changes = shifted.times[command.changes]
        rows = nearest(times, changes)
        if (np.diff(rows[np.abs(changes - times[rows]) <= cell / 2]) == 0).any():
            return None
        acting[:, column] = latest(shifted, issued + middle, expiries(shifted, hold))
    return Log(times, placed(readings, instants, len(times)), acting, durations)
