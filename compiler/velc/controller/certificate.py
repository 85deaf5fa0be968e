"""A controller with the hints that make its proof quick to check."""

from attrs import frozen

from velc.controller.plan import Array, Controller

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
    controller: Controller
    hints: Hints
