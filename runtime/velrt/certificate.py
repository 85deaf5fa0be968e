"""A controller with the hints that make its proof quick to check."""

from dataclasses import dataclass

from velrt.plan import Array, Controller
from velrt.wellformed import check_array, check_controller, check_range, demand

MAX_SUBSTEPS = 64
MAX_COLUMNS = 8192
MAX_LAPS = 500_000
MAX_CELLS = 1024


@dataclass(frozen=True, eq=False)
class StoredSet:
    """A set in the sweep's coordinates: `centre`, plus each column of `directions` within its size, plus a box."""

    centre: Array  # (coordinates,)
    directions: Array  # (coordinates, generators)
    sizes: Array  # (generators,)
    box: Array  # (coordinates,)


@dataclass(frozen=True, eq=False)
class SegmentHints:
    """Guesses about one segment, for one cell.

    ranges    (steps, substeps + 1, operands, 2): the least and greatest value of each operand of a nonlinear
              operation, over each part of a period and at its end. The segment that ends a task has no steps.
    operands  the key of each of those. Format 1 has none.
    laps      how many laps are swept before a cycle that begins here is closed
    frame     (rows, 2, moving coordinates): the centre about which each row is swept, and a bound on the distance
              from it. If there is none, the reference and the monitor serve.
    stored    a set that holds every run that enters the segment from another edge
    """

    ranges: Array
    operands: tuple[str, ...] | None = None
    laps: int = 1
    frame: Array | None = None
    stored: StoredSet | None = None


@dataclass(frozen=True, eq=False)
class Cell:
    """The hints for the runs whose parameters lie in a box."""

    parameters: tuple[tuple[float, float], ...]
    segments: tuple[SegmentHints, ...]


@dataclass(frozen=True, eq=False)
class Hints:
    """Guesses that the checker confirms. A wrong one can only get a proof rejected.

    columns  how many generators the swept set keeps when it is reduced
    tight    whether parallel generators are merged, and a cycle of one step is summed with no reduction
    """

    columns: int
    cells: tuple[Cell, ...]
    tight: bool = True


@dataclass(frozen=True, eq=False)
class Certificate:
    """Well formed by construction: making one that is not raises `Malformed`."""

    controller: Controller
    hints: Hints

    def __post_init__(self) -> None:
        check_controller(self.controller)
        demand(1 <= self.hints.columns <= MAX_COLUMNS, f"`columns` must be from 1 to {MAX_COLUMNS}")
        demand(1 <= len(self.hints.cells) <= MAX_CELLS, f"there must be from 1 to {MAX_CELLS} cells")
        for cell in self.hints.cells:
            _check_cell(cell, self.controller)


def _check_cell(cell: Cell, controller: Controller) -> None:
    demand(len(cell.parameters) == len(controller.interface.parameters), "a cell must bound each parameter")
    for bounds in cell.parameters:
        check_range(bounds, "a side of a cell")
    demand(len(cell.segments) == len(controller.segments), "a cell must give hints for each segment")
    for index, (hints, segment) in enumerate(zip(cell.segments, controller.segments, strict=True)):
        _check_ranges(hints, len(segment) if segment.successors else 0, f"the array of ranges for segment {index}")
        demand(1 <= hints.laps <= MAX_LAPS, f"`laps` must be from 1 to {MAX_LAPS}")
        if hints.frame is not None:
            check_array(hints.frame, (len(segment), 2, *hints.frame.shape[2:3]), f"the frame of segment {index}")
        if hints.stored:
            demand(bool(segment.successors), "the end of the task stores no set")
            _check_stored(hints.stored, f"the stored set of segment {index}")


def _check_ranges(hints: SegmentHints, steps: int, what: str) -> None:
    ranges = hints.ranges
    demand(ranges.ndim == 4, f"{what} must have four axes")
    demand(1 <= ranges.shape[1] - 1 <= MAX_SUBSTEPS, f"{what} must have from 1 to {MAX_SUBSTEPS} sub-steps")
    operands = ranges.shape[2] if hints.operands is None else len(hints.operands)
    check_array(ranges, (steps, ranges.shape[1], operands, 2), what)
    demand((ranges[..., 0] <= ranges[..., 1]).all(), f"{what} holds one that is reversed")


def _check_stored(stored: StoredSet, what: str) -> None:
    size, count = stored.centre.size, stored.sizes.size
    demand(count <= MAX_COLUMNS, f"{what} has more than {MAX_COLUMNS} generators")
    shapes = [(size,), (size, count), (count,), (size,)]
    for array, shape in zip((stored.centre, stored.directions, stored.sizes, stored.box), shapes, strict=True):
        check_array(array, shape, f"a part of {what}")
