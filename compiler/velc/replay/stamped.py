"""Samples of a `der` plant, each at its own time. Times are in periods."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from velc.replay.log import Log, placed
from velc.replay.recording import Signal, nearest
from velc.replay.sampling import JITTER, LONGEST_BRIDGE, expiries, keeps_step, latest, phase

_DECIMALS = 6  # Instants that agree to these are one.


def as_stamped(readings: Sequence[Signal], commands: Sequence[Signal], delay: int, hold: bool) -> Log:
    """The chain has an instant for each measurement, and for each time that a command starts or stops being known."""
    measured = np.unique(np.round(np.concatenate([signal.times for signal in readings]), _DECIMALS))
    acting = [(evolve(each, times=each.times + delay), expiries(each, hold) + delay) for each in commands]
    switches = np.concatenate([part for command, ends in acting for part in (command.times, ends)])
    switches = np.round(switches[(measured[0] < switches) & (switches < measured[-1])], _DECIMALS)
    times = np.union1d(measured, switches)
    middles = (times[:-1] + times[1:]) / 2
    unmeasured = np.diff(measured)[np.searchsorted(measured, middles) - 1]
    durations = np.where(unmeasured <= LONGEST_BRIDGE, np.diff(times), np.nan)
    values = np.full((len(middles), len(commands), 2), np.nan)
    for column, (command, ends) in enumerate(acting):
        values[:, column] = latest(command, middles, ends)
    return Log(
        times, placed(readings, [nearest(times, each.times) for each in readings], len(times)), values, durations
    )


def back_on_ticks(command: Signal) -> Signal:
    """A logger that is out of step with the controller sees each command late, by up to one of its own samples."""
    changes = command.changes
    if not len(changes) or command.spacing > 1 - JITTER or keeps_step(command):
        return command
    before, seen = command.times[changes - 1], command.times[changes]
    offset = phase((before + seen) / 2)
    ticks = np.round((before + seen) / 2 - offset) + offset
    # The tick of each change lies between the two samples, which narrows the phase.
    ticks += ((before - ticks).max() + (seen - ticks).min()) / 2
    times = command.times.copy()
    times[changes] = np.clip(ticks, before + 10.0**-_DECIMALS, seen)
    return evolve(command, times=times)
