"""One edge of the plan, as tables over its steps."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from attrs import frozen

from velc.controller import Array, Cell, Controller, Segment, SegmentHints
from velc.model.expression import Expr
from velc.model.graph import Graph, Stage
from velc.proof.paths import START, Path
from velc.proof.rejection import require
from velc.proof.system import System


@frozen
class Leg:
    """The steps from `start` up to `stop` do `stage`."""

    stage: Stage
    start: int
    stop: int


class Boxes(NamedTuple):
    """At each row: the sweep's origin and the bound on its coordinates, and the controller's reference and monitor.

    The columns are those of `Blocks`. For a hidden state the second pair repeats the first.
    """

    centre: Array  # (rows, moving)
    bound: Array  # (rows, moving)
    reference: Array  # (rows, columns)
    monitor: Array  # (rows, columns)

    def at(self, rows: slice) -> "Boxes":
        return Boxes(*(table[rows] for table in self))


@frozen(eq=False)
class Edge:
    """After the last step may come step `loop`, the end of the task if the edge `ends`, or another edge.

    An edge `is_first` if its first step is only ever run at time 0. The last row of `boxes` is the one that follows.
    """

    legs: tuple[Leg, ...]
    loop: int | None
    is_first: bool
    ends: bool
    boxes: Boxes  # (steps + 1, ...)
    command: Array  # (steps, inputs + memory)
    gain: Array  # (steps, inputs + memory, columns)
    ranges: Array  # (steps, substeps + 1, operands, 2)

    def __len__(self) -> int:
        return len(self.command)

    @property
    def substeps(self) -> int:
        return int(self.ranges.shape[1]) - 1


def edge_of(
    controller: Controller, cell: Cell, path: Path, system: System, graph: Graph, keys: Mapping[Expr, str]
) -> Edge:
    """At a fork that closes no loop, the last row is that of the first successor."""
    segments = [controller.segments[i] for i in path.segments]
    following = [branch.segment for branch in segments[-1].successors]
    after = following[0] if path.loop is None else path.segments[path.loop]
    legs: list[Leg] = []
    for segment in segments:
        assert segment.stage is not None
        start = legs[-1].stop if legs else 0
        legs.append(Leg(graph.stages[segment.stage], start, start + len(segment)))
    boxes = [boxes_of(controller.segments[i], cell.segments[i], system) for i in path.segments]
    boxes.append(boxes_of(controller.segments[after], cell.segments[after], system, 1))
    gain = np.zeros((legs[-1].stop, len(system.model.inputs) + system.blocks.memory, system.blocks.columns))
    gain[..., system.is_read] = np.concatenate([segment.gain.rows for segment in segments])[..., system.places]
    ranges = [_ranges(cell.segments[i], [keys[node] for node in system.operands]) for i in path.segments]
    require(len({each.shape[1] for each in ranges}) == 1, "the segments of an edge do not cut a period alike")
    return Edge(
        legs=tuple(legs),
        loop=None if path.loop is None else legs[path.loop].start,
        is_first=path.entry is not None and path.entry[0] == START and path.loop != 0,
        ends=any(not controller.segments[i].successors for i in following),
        boxes=Boxes(*map(np.concatenate, zip(*boxes, strict=True))),
        command=np.concatenate([segment.command.rows for segment in segments]),
        gain=gain,
        ranges=np.concatenate(ranges),
    )


def boxes_of(segment: Segment, hints: SegmentHints, system: System, rows: int | None = None) -> Boxes:
    """Those of the segment's first `rows`, or of all."""
    moving, read = system.blocks.moving, np.stack([segment.reference.rows[:rows], segment.monitor.rows[:rows]])
    tables = np.zeros((*read.shape[:2], system.blocks.columns))
    frame = tables[..., :moving] if hints.frame is None else hints.frame[:rows].swapaxes(0, 1)
    require(hints.frame is not None or system.is_read, "the hints give no frame for the hidden states")
    require(frame.shape[2:] == (moving,), "a frame does not have the proof's coordinates")
    tables[..., :moving] = frame
    tables[..., system.is_read] = read[..., system.places]
    return Boxes(*frame, *tables)


def _ranges(hints: SegmentHints, wanted: list[str]) -> Array:
    positions = {key: position for position, key in enumerate(hints.operands or ())}
    require([key in positions for key in wanted], "the hints do not fit the task's operations")
    return hints.ranges[:, :, [positions[key] for key in wanted]]
