"""The rules on a controller's form, which the checker and all that runs a controller rely on."""

import math

import numpy as np

from velrt.plan import FLOAT_TYPES, Array, Branch, Controller, Interface, Precision, Segment, Table

MAX_ROWS = 50_000
MAX_BRANCHES = 1024  # Of the start and all forks together.
MAX_ENTRIES = 20_000_000  # Of all tables, with their knots expanded.


class Malformed(ValueError):
    """A certificate breaks a rule of form. `str()` is the reason."""


def demand(holds: bool | np.bool_, reason: str) -> None:
    if not holds:
        raise Malformed(reason)


def check_array(array: Array, shape: tuple[int, ...], what: str) -> None:
    demand(array.dtype == np.float64, f"{what} must be stored as doubles")
    demand(array.shape == shape, f"{what} has shape {array.shape}, not {shape}")
    demand(np.isfinite(array).all(), f"{what} holds a number that is not finite")


def check_range(bounds: tuple[float, float], what: str) -> None:
    low, high = bounds
    demand(-math.inf < low <= high < math.inf, f"{what} is reversed or not finite")


def check_controller(controller: Controller) -> None:
    interface, segments = controller.interface, controller.segments
    _check_interface(interface)
    rows = sum(map(len, segments))
    demand(rows <= MAX_ROWS, f"the controller has {rows} rows, and the limit is {MAX_ROWS}")
    entries = rows * interface.width * (2 + len(interface.inputs) + interface.memory)
    demand(entries <= MAX_ENTRIES, f"the tables have {entries} entries, and the limit is {MAX_ENTRIES}")
    branches = len(controller.start) + sum(len(segment.successors) for segment in segments if segment.forks)
    demand(branches <= MAX_BRANCHES, f"the controller has {branches} branches, and the limit is {MAX_BRANCHES}")
    for index, segment in enumerate(segments):
        _check_segment(segment, controller, f"segment {index}")
    demand(len(controller.start) > 0, "the controller has no start")
    for index, branch in enumerate(controller.start):
        _check_branch(branch, controller, f"start {index}")
    reached = controller.reachable(*(branch.segment for branch in controller.start))
    for index in range(len(segments)):
        demand(index in reached, f"no start leads to segment {index}")


def _check_interface(interface: Interface) -> None:
    demand(interface.precision in FLOAT_TYPES, "the precision must be `single` or `double`")
    demand(len(interface.states) > 0, "the controller has no states")
    demand(len(interface.readings) > 0, "the controller reads nothing")
    demand(len(interface.inputs) > 0, "the controller has no inputs")
    demand(interface.period is None or 0 < interface.period < math.inf, "the period must be positive and finite")
    demand(interface.delay >= 0, "the delay is negative")
    demand(interface.memory >= 0, "the length of the controller's state is negative")
    demand(interface.history in (interface.delay, max(interface.delay, 1)), "the history does not match the delay")
    for reading in interface.readings:
        demand(0 <= reading.error < math.inf, f"the sensor error of {reading.name!r} is negative or not finite")
    for state in interface.states:
        check_range(state.initial, f"the initial range of {state.name!r}")
    for unknown in (*interface.disturbances, *interface.parameters):
        check_range(unknown.range, f"the range of {unknown.name!r}")
    for command in interface.inputs:
        check_range(command.limits, f"the range of {command.name!r}")
        low, high = command.limits
        demand(low <= command.idle <= high, f"the idle value of {command.name!r} is outside its range")
        demand(
            _is_exact(np.array([low, high, command.idle]), interface.precision),
            f"a limit or the idle value of {command.name!r} is not a number of {interface.precision} precision",
        )


def _check_segment(segment: Segment, controller: Controller, what: str) -> None:
    interface = controller.interface
    rows, width, results = len(segment), interface.width, len(interface.inputs) + interface.memory
    demand(rows > 0, f"{what} has no steps")
    shapes = [(width,), (width,), (results,), (results, width)]
    for (name, table), shape in zip(segment.tables.items(), shapes, strict=True):
        _check_numbers(table.values, (len(table.knots) or rows, *shape), interface.precision, f"the {name} of {what}")
        if table.knots:
            _check_knots(table, rows, interface.precision, f"the {name} of {what}")
    demand((segment.monitor.values >= 0).all(), f"the monitor of {what} is negative")
    if not segment.successors:
        is_bare = segment.stage is None and segment.label is None
        demand(is_bare and rows == 1, f"{what} has no successor, so it must have one row and no stage")
        return
    demand(segment.stage is not None and segment.stage >= 0, f"{what} has a successor, so it must name a stage")
    for branch in segment.successors:
        _check_branch(branch, controller, f"a successor of {what}")


def _check_knots(table: Table, rows: int, precision: Precision, what: str) -> None:
    """With a and b whole multiples of span * quantum, a + (b - a) k / span is exact at each operation.

    Every value on the way is a whole multiple of the quantum, and at most 2 max(|a|, |b|), so the precision holds it.
    """
    spans, facts = np.diff(table.knots), np.finfo(FLOAT_TYPES[precision])
    demand(table.knots[0] == 0 and len(table) == rows, f"the knots of {what} must run from its first row to its last")
    demand(((spans > 0) & (spans & (spans - 1) == 0)).all(), f"the knots of {what} must be powers of two apart")
    a, b = table.values[:-1].T, table.values[1:].T
    size = np.maximum(np.abs(a), np.abs(b))
    quantum = np.ldexp(1.0, np.frexp(size)[1] - facts.nmant)
    with np.errstate(all="ignore"):
        on_grid = (a % (spans * quantum) == 0) & (b % (spans * quantum) == 0)
    is_exact = on_grid & (quantum >= facts.smallest_normal) & (size <= facts.max / 2)
    demand((is_exact | (a == b) | (spans == 1)).all(), f"the rows between the knots of {what} are not exact")


def _check_branch(branch: Branch, controller: Controller, what: str) -> None:
    exists = 0 <= branch.segment < len(controller.segments)
    demand(exists, f"{what} leads to segment {branch.segment}, which does not exist")
    if branch.guard is not None:
        shape, precision = (len(controller.interface.readings),), controller.interface.precision
        _check_numbers(branch.guard.centre, shape, precision, f"the centre of {what}")
        _check_numbers(branch.guard.radius, shape, precision, f"the radius of {what}")
        demand((branch.guard.radius >= 0).all(), f"the radius of {what} is negative")


def _check_numbers(numbers: Array, shape: tuple[int, ...], precision: Precision, what: str) -> None:
    check_array(numbers, shape, what)
    demand(_is_exact(numbers, precision), f"{what} holds a number that is not of {precision} precision")
    smallest = np.finfo(FLOAT_TYPES[precision]).smallest_normal
    demand(((numbers == 0) | (np.abs(numbers) >= smallest)).all(), f"{what} holds a subnormal number")


def _is_exact(numbers: Array, precision: Precision) -> bool:
    with np.errstate(over="ignore", under="ignore"):
        return bool((numbers.astype(FLOAT_TYPES[precision]) == numbers).all())
