"""The controller as data: a graph of segments, each a table of affine policies.

One step, in the controller's precision, at one row of one segment:

    y = (readings, past commands, z)             the oldest command first, idle until there are enough; z starts at 0
    d = y - reference[row]                       for an angle, less the whole turns that `TURN_THRESHOLDS` count
    OUTSIDE unless |d| <= monitor[row] in every entry
    DONE if the segment has no successors
    (u, next z) = command[row] + gain[row] d     summed in any order; u is then clamped to its limits

Before that come INVALID, for a reading that is not finite, and the guards, if the last step ended a segment.
A signal enters y as 1 if it is above 0.5, and else as 0.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Precision = Literal["single", "double"]
FLOAT_TYPES: dict[Precision, type[np.float32] | type[np.float64]] = {"single": np.float32, "double": np.float64}

# An angle's difference d becomes d - k * TURN, where k is the number of thresholds t with d > t, less the number
# with d < -t. The constants are rounded to the controller's precision.
TURN = math.tau
TURN_THRESHOLDS = (math.pi, 3 * math.pi, 5 * math.pi)


@dataclass(frozen=True)
class Stated:
    """A state of the plant. Unless it is hidden, it is one of the readings."""

    name: str
    is_angle: bool
    sensor_error: float
    initial: tuple[float, float]
    is_hidden: bool = False


@dataclass(frozen=True)
class Reading:
    """One entry of x."""

    kind: Literal["state", "output", "given", "signal", "wish"]
    name: str
    error: float = 0.0
    is_angle: bool = False


@dataclass(frozen=True)
class Commanded:
    """One entry of the command. The limits and `idle` are numbers of the controller's precision."""

    name: str
    limits: tuple[float, float]
    idle: float


@dataclass(frozen=True)
class Assumed:
    """The range of a disturbance or a parameter."""

    name: str
    range: tuple[float, float]


@dataclass(frozen=True)
class Interface:
    """What a caller must know. The checker derives all but `precision` and `memory` from the source.

    history  how many past commands the controller keeps: `delay`, or one if only `slew` needs any
    extras   the readings that follow the states
    memory   the length of z
    """

    precision: Precision
    states: tuple[Stated, ...]
    inputs: tuple[Commanded, ...]
    disturbances: tuple[Assumed, ...]
    parameters: tuple[Assumed, ...]
    period: float | None
    delay: int
    history: int
    extras: tuple[Reading, ...] = ()
    memory: int = 0

    @cached_property
    def readings(self) -> tuple[Reading, ...]:
        measured = (Reading("state", s.name, s.sensor_error, s.is_angle) for s in self.states if not s.is_hidden)
        return (*measured, *self.extras)

    @property
    def kept(self) -> int:
        """The entries of y that the controller keeps from step to step."""
        return self.history * len(self.inputs) + self.memory

    @property
    def width(self) -> int:
        """The length of y."""
        return len(self.readings) + self.kept


@dataclass(frozen=True, eq=False)
class Table:
    """`values` holds the rows at `knots`, or every row if there are no knots. Those between lie on straight lines.

    In a well-formed table each operation of that interpolation is exact, so all who compute it get the same bits.
    """

    values: Array
    knots: tuple[int, ...] = ()

    def __len__(self) -> int:
        return self.knots[-1] + 1 if self.knots else len(self.values)

    @cached_property
    def rows(self) -> Array:
        if not self.knots:
            return self.values
        knots, rows = np.array(self.knots), np.arange(len(self))
        before, after = np.searchsorted(knots, rows, "right") - 1, np.searchsorted(knots, rows)
        weight = (rows - knots[before]) / np.maximum(knots[after] - knots[before], 1)
        return np.asarray(self.values[before] + ((self.values[after] - self.values[before]).T * weight).T)


@dataclass(frozen=True, eq=False)
class Guard:
    """Passes readings whose difference from `centre`, taken as d is, lies within `radius`. Shapes: (readings,)."""

    centre: Array
    radius: Array


@dataclass(frozen=True, eq=False)
class Branch:
    """A way on to a segment. The first branch whose guard passes is taken; if none does, the status is OUTSIDE."""

    guard: Guard | None
    segment: int


@dataclass(frozen=True)
class Label:
    """What the caller is told during a segment.

    number  that of its `achieve` or `stay`, in the order of the task's text
    ends    whether that has ended when the segment has
    waits   whether the goal is held while the task listens for a signal
    """

    number: int
    ends: bool
    waits: bool = False


@dataclass(frozen=True, eq=False)
class Segment:
    """The steps that do one stage of the task's graph. Every entry is zero or a normal number of the precision.

    A segment without successors is the end of a finite task: it has one row, for its monitor, and no stage or label.
    Format 1 has no labels.
    """

    stage: int | None
    reference: Table  # (rows, width)
    monitor: Table  # (rows, width)
    command: Table  # (rows, inputs + memory)
    gain: Table  # (rows, inputs + memory, width)
    successors: tuple[Branch, ...]
    label: Label | None = None

    def __len__(self) -> int:
        return len(self.reference)

    @property
    def tables(self) -> dict[str, Table]:
        return {"reference": self.reference, "monitor": self.monitor, "command": self.command, "gain": self.gain}

    @property
    def forks(self) -> bool:
        """Whether the readings decide what follows."""
        return len(self.successors) > 1 or any(branch.guard for branch in self.successors)


@dataclass(frozen=True, eq=False)
class Controller:
    interface: Interface
    start: tuple[Branch, ...]
    segments: tuple[Segment, ...]

    def lasso(self, first: int) -> tuple[list[int], list[int]]:
        """The segments from `first` up to a fork or the end: those run once, then those run for ever, if any."""
        order = {first: 0}
        current = self.segments[first]
        while current.successors and not current.forks:
            following = current.successors[0].segment
            if following in order:
                return list(order)[: order[following]], list(order)[order[following] :]
            order[following], current = len(order), self.segments[following]
        return list(order), []

    def reachable(self, *firsts: int) -> set[int]:
        found, pending = set(firsts), list(firsts)
        while pending:
            following = {branch.segment for branch in self.segments[pending.pop()].successors} - found
            found |= following
            pending += following
        return found

    def steps(self) -> tuple[int, int]:
        """The most steps before a cycle or the end, and the most in a cycle. Cycles that a fork joins count as one."""
        lengths = [len(segment) if segment.successors else 0 for segment in self.segments]
        targets = [branch.segment for segment in self.segments for branch in segment.successors]
        entries = np.bincount(np.array(targets, np.intp), minlength=len(lengths)).tolist()
        arrival = {branch.segment: 0 for branch in self.start}
        ready = [index for index in arrival if not entries[index]]
        for index in ready:  # In topological order, which never gets into a cycle.
            for following in (branch.segment for branch in self.segments[index].successors):
                arrival[following] = max(arrival.get(following, 0), arrival[index] + lengths[index])
                entries[following] -= 1
                ready += [] if entries[following] else [following]
        cycles = (sum(lengths[i] for i in self.reachable(index)) for index in arrival if entries[index])
        return max(arrival.values()), max(cycles, default=0)
