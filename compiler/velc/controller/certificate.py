"""A controller with the hints that make its proof quick to check."""

from attrs import frozen

from velc.controller.plan import Array, Controller
from velc.controller.wellformed import check_array, check_controller, demand

MAX_ROWS = 50_000
MAX_STARTS = 256
MAX_SUBSTEPS = 64
MAX_COLUMNS = 8192
MAX_SWEPT_STEPS = 500_000


@frozen(eq=False)
class Hints:
    """Guesses that the checker confirms. A wrong one can only get a proof rejected.

    substeps   the parts into which a period of a `der` plant is cut; 1 for a `next` plant
    laps       how many laps of a cycle are swept before the loop is closed; at least 1
    columns    how many generators the swept set keeps when it is reduced; at least 1
    ranges     for each segment, (steps, substeps + 1, operands, 2): the least and greatest value of each operand of
               a nonlinear operation, over each sub-step and at the end of the step. The end segment has no steps.
    """

    substeps: int
    laps: int
    columns: int
    ranges: tuple[Array, ...]


@frozen(eq=False)
class Certificate:
    """Well formed by construction: making one that is not raises `Malformed`."""

    controller: Controller
    hints: Hints

    def __attrs_post_init__(self) -> None:
        rows = sum(len(segment) for segment in self.controller.segments)
        demand(rows <= MAX_ROWS, f"the controller has {rows} rows, and the limit is {MAX_ROWS}")
        starts = len(self.controller.start)
        demand(starts <= MAX_STARTS, f"the controller has {starts} starts, and the limit is {MAX_STARTS}")
        check_controller(self.controller)
        _check_counts(self.hints, self.controller)
        _check_ranges(self.hints, self.controller)


def _check_counts(hints: Hints, controller: Controller) -> None:
    demand(1 <= hints.substeps <= MAX_SUBSTEPS, f"`substeps` must be from 1 to {MAX_SUBSTEPS}")
    demand(1 <= hints.columns <= MAX_COLUMNS, f"`columns` must be from 1 to {MAX_COLUMNS}")
    demand(1 <= hints.laps <= MAX_SWEPT_STEPS, f"`laps` must be from 1 to {MAX_SWEPT_STEPS}")
    swept = 0
    for branch in controller.start:
        prefix, cycle = (sum(len(controller.segments[i]) for i in part) for part in controller.lasso(branch.segment))
        swept += prefix + hints.laps * cycle
    demand(swept <= MAX_SWEPT_STEPS, f"the starts and `laps` make {swept} steps, and the limit is {MAX_SWEPT_STEPS}")


def _check_ranges(hints: Hints, controller: Controller) -> None:
    demand(len(hints.ranges) == len(controller.segments), "the hints must give one array of ranges for each segment")
    for index, (ranges, segment) in enumerate(zip(hints.ranges, controller.segments, strict=True)):
        what = f"the array of ranges for segment {index}"
        demand(ranges.ndim == 4, f"{what} must have four axes")
        steps = len(segment) if segment.successors else 0
        check_array(ranges, (steps, hints.substeps + 1, ranges.shape[2], 2), what)
        demand((ranges[..., 0] <= ranges[..., 1]).all(), f"{what} holds one that is reversed")
