"""What a log file holds, whatever its format: the samples of each reading and command."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from velc.language import TaskError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@frozen(eq=False)
class Signal:
    """The samples of one variable, none of them missing.

    marks      where the user finds each: its line, or its seconds from the start of a file that has no lines
    rounding   how far each may have been rounded when it was written
    unit       as the log states it, if it does
    """

    title: str
    times: Array
    marks: Array
    values: Array
    rounding: Array
    unit: str = ""

    def only(self, kept: Indices | Mask) -> "Signal":
        times, marks, values, rounding = (each[kept] for each in (self.times, self.marks, self.values, self.rounding))
        return evolve(self, times=times, marks=marks, values=values, rounding=rounding)

    @property
    def changes(self) -> Indices:
        """The samples that differ from the one before."""
        return np.flatnonzero(np.diff(self.values)) + 1

    @property
    def spacing(self) -> float:
        """The usual time between samples."""
        return usual(np.diff(self.times))


@frozen
class Gap:
    """A part of the log that could not be held against the model, and why."""

    first_line: float
    last_line: float
    reason: str


@frozen(eq=False)
class Recording:
    """`signals` has the readings, then the commands. `times` and `marks` are of every row or message, in time's order.

    clock   the title of the time, or None if `times` only counts the rows
    unit    of the times: a key of `clock.SECONDS`, "step", or None if the file does not say
    error   makes an error that points at a mark, or for None at the header
    gaps    those that the file's reader found
    notes   sentences on how the file was understood
    is_cut  whether the file ends within its last row
    """

    signals: dict[str, Signal]
    times: Array
    marks: Array
    counted_in: Literal["lines", "seconds"]
    clock: str | None
    unit: str | None
    error: Callable[[float | None, str, str], TaskError] = field(repr=False)
    gaps: tuple[Gap, ...] = ()
    notes: tuple[str, ...] = ()
    is_cut: bool = False

    def noting(self, *notes: str) -> "Recording":
        return evolve(self, notes=(*self.notes, *notes))

    def marks_at(self, times: Array) -> Array:
        """Of the nearest row or message."""
        return self.marks[nearest(self.times, times)]


def usual(spans: Array) -> float:
    """The median, as one of the values. With none, it is infinite."""
    return float(np.quantile(spans, 0.5, method="lower")) if len(spans) else np.inf


def nearest(rising: Array, values: Array) -> Indices:
    """The index in `rising` that is nearest to each value."""
    return np.searchsorted((rising[:-1] + rising[1:]) / 2, values)


def runs(wanted: Mask) -> list[tuple[int, int]]:
    """The start and the end, as of a slice, of each run of true entries."""
    edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
