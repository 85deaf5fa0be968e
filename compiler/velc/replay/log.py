"""A log as a chain of instants, with the readings at each and the commands that act in between."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from velc.replay.recording import Array, Indices, Mask, Signal


@frozen(eq=False)
class Log:
    """Times are in periods. The last axis of `readings` and `commands` is (value, rounding), and NaN if it is missing.

    times       of each instant, by the log's clock
    readings    (instants, readings, 2)
    commands    (instants - 1, inputs, 2), as they act from each instant to the next
    durations   (instants - 1,) for which the plant runs, or NaN where the chain is broken
    """

    times: Array
    readings: Array
    commands: Array
    durations: Array

    @property
    def links(self) -> Indices:
        """The instants from which the plant is run to the next."""
        return np.flatnonzero(np.isfinite(self.durations))

    @property
    def measured(self) -> Mask:
        return np.isfinite(self.readings[..., 0])

    @property
    def commanded(self) -> Mask:
        """Whether all that acts from each instant on is known."""
        return np.asarray(np.isfinite(self.commands[..., 0]).all(1))


def placed(signals: Sequence[Signal], instants: Sequence[Indices], count: int) -> Array:
    """`Log.readings`, given the instant of each sample."""
    readings = np.full((count, len(signals), 2), np.nan)
    for column, (signal, rows) in enumerate(zip(signals, instants, strict=True)):
        readings[rows, column] = np.column_stack([signal.values, signal.rounding])
    return readings
