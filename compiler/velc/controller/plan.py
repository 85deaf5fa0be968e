"""The controller as data: a graph of segments, each a table of linear policies.

One step, in the controller's precision, at one row of one segment:

    y = (measurement, past commands)        the oldest command first; the idle command until there are enough
    d = y - reference[row]                  for an angle, less the whole turns that `TURN_THRESHOLDS` count
    OUTSIDE unless |d| <= monitor[row] in every entry
    DONE if the segment has no successors
    u = clamp(command[row] + gain[row] d)   summed in any order

INVALID, for a measurement that is not finite, comes before all of that.
"""

import math
from typing import Literal

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

Array = NDArray[np.float64]
Precision = Literal["single", "double"]
FLOAT_TYPES: dict[Precision, type[np.float32] | type[np.float64]] = {"single": np.float32, "double": np.float64}

# An angle's difference d becomes d - k * TURN, where k is the number of thresholds t with d > t, less the number
# with d < -t. The constants are rounded to the controller's precision.
TURN = math.tau
TURN_THRESHOLDS = (math.pi, 3 * math.pi, 5 * math.pi)


@frozen
class Measured:
    """One entry of the measurement."""

    name: str
    is_angle: bool
    sensor_error: float
    initial: tuple[float, float]


@frozen
class Commanded:
    """One entry of the command. The limits and `idle` are numbers of the controller's precision."""

    name: str
    limits: tuple[float, float]
    idle: float


@frozen
class Assumed:
    """The range of a disturbance or a parameter."""

    name: str
    range: tuple[float, float]


@frozen
class Interface:
    """What a caller must know. The checker derives it from the source and demands the same.

    `history` is how many past commands the controller keeps: `delay`, or one if only `slew` needs any.
    """

    precision: Precision
    states: tuple[Measured, ...]
    inputs: tuple[Commanded, ...]
    disturbances: tuple[Assumed, ...]
    parameters: tuple[Assumed, ...]
    period: float | None
    delay: int
    history: int

    @property
    def width(self) -> int:
        """The length of y."""
        return len(self.states) + self.history * len(self.inputs)


@frozen(eq=False)
class Guard:
    """Passes a measurement whose difference from `centre`, taken as d is, lies within `radius`. Shapes: (states,)."""

    centre: Array
    radius: Array


@frozen(eq=False)
class Branch:
    """A way on to a segment. The first branch whose guard passes is taken; if none does, the status is OUTSIDE."""

    guard: Guard | None
    segment: int


@frozen(eq=False)
class Segment:
    """The steps that do one stage of the task's graph. Every entry is zero or a normal number of the precision.

    A segment without successors is the end of a finite task: it has no stage, and one row, for its monitor.
    Any other has exactly one successor, without a guard: only the start branches.
    """

    stage: int | None
    reference: Array  # (rows, width)
    monitor: Array  # (rows, width)
    command: Array  # (rows, inputs)
    gain: Array  # (rows, inputs, width)
    successors: tuple[Branch, ...]

    def __len__(self) -> int:
        return len(self.reference)


@frozen(eq=False)
class Controller:
    interface: Interface
    start: tuple[Branch, ...]
    segments: tuple[Segment, ...]

    def lasso(self, first: int) -> tuple[list[int], list[int]]:
        """The segments run from `first`: those run once, then those run for ever (none, if the task ends)."""
        order = {first: 0}
        current = first
        while self.segments[current].successors:
            current = self.segments[current].successors[0].segment
            if current in order:
                return list(order)[: order[current]], list(order)[order[current] :]
            order[current] = len(order)
        return list(order), []

    def steps(self) -> tuple[int, int]:
        """The steps of the prefix and of the cycle; the longest of each, where the starts differ."""
        lengths = [len(segment) if segment.successors else 0 for segment in self.segments]
        lassos = [self.lasso(branch.segment) for branch in self.start]
        prefix, cycle = (max(sum(lengths[i] for i in lasso[part]) for lasso in lassos) for part in (0, 1))
        return prefix, cycle
