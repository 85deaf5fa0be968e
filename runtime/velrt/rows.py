"""A controller's segments laid end to end, with their knots expanded."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from velrt.plan import FLOAT_TYPES, Array, Controller, Guard, Label

START = -1
RUNNING, DONE, OUTSIDE, INVALID = range(4)


@dataclass(frozen=True, eq=False)
class Forks:
    """Every branch that readings decide, in order. A fork is a negative number, and the first is `START`.

    A branch without a guard has the largest radius of the precision, which passes all finite readings.
    """

    after: list[int]  # For each segment: the segment or the fork that follows it. The end of the task leads to itself.
    fork: list[int]  # (branches,)
    centre: Array  # (branches, readings)
    radius: Array  # (branches, readings)
    segment: list[int]  # (branches,)


@dataclass(frozen=True, eq=False)
class Rows:
    reference: Array  # (rows, width)
    monitor: Array  # (rows, width)
    command: Array  # (rows, inputs + memory)
    gain: Array  # (rows, inputs + memory, width)
    first: NDArray[np.int64]  # (segments,)
    after: NDArray[np.int64]  # (rows,): the next row, or a fork
    is_done: NDArray[np.bool_]  # (rows,)
    stage: NDArray[np.int64]  # (rows,)
    ends: NDArray[np.bool_]  # (rows,): whether a stage ends at the next step
    waits: NDArray[np.bool_]  # (rows,)


def forks_of(controller: Controller) -> Forks:
    interface, forks, after = controller.interface, [controller.start], []
    for index, segment in enumerate(controller.segments):
        if segment.forks:
            forks.append(segment.successors)
        after.append(-len(forks) if segment.forks else segment.successors[0].segment if segment.successors else index)
    count = len(interface.readings)
    everything = Guard(np.zeros(count), np.full(count, float(np.finfo(FLOAT_TYPES[interface.precision]).max)))
    guards = [branch.guard or everything for branches in forks for branch in branches]
    return Forks(
        after=after,
        fork=[START - index for index, branches in enumerate(forks) for _ in branches],
        centre=np.array([guard.centre for guard in guards]),
        radius=np.array([guard.radius for guard in guards]),
        segment=[branch.segment for branches in forks for branch in branches],
    )


def rows_of(controller: Controller) -> Rows:
    segments = controller.segments
    lengths = np.array([len(segment) for segment in segments], np.int64)
    stops, labels = np.cumsum(lengths), [segment.label or Label(0, ends=False) for segment in segments]
    first, after, ends = stops - lengths, np.arange(1, stops[-1] + 1), np.zeros(stops[-1], bool)
    after[stops - 1] = [place if place < 0 else first[place] for place in forks_of(controller).after]
    ends[stops - 1] = [label.ends for label in labels]
    return Rows(
        **{name: np.concatenate([segment.tables[name].rows for segment in segments]) for name in segments[0].tables},
        first=first,
        after=after,
        is_done=np.repeat([not segment.successors for segment in segments], lengths),
        stage=np.repeat([label.number for label in labels], lengths),
        ends=ends,
        waits=np.repeat([label.waits for label in labels], lengths),
    )
