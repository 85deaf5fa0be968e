"""The rules on a controller's form, which the checker and the emitters rely on."""

import math

import numpy as np

from velc.controller.plan import FLOAT_TYPES, Array, Branch, Controller, Interface, Precision, Segment


class Malformed(ValueError):
    """A certificate breaks a rule of form. `str()` is the reason."""


def demand(holds: bool | np.bool_, reason: str) -> None:
    if not holds:
        raise Malformed(reason)


def check_array(array: Array, shape: tuple[int, ...], what: str) -> None:
    demand(array.dtype == np.float64, f"{what} must be stored as doubles")
    demand(array.shape == shape, f"{what} has shape {array.shape}, not {shape}")
    demand(np.isfinite(array).all(), f"{what} holds a number that is not finite")


def check_controller(controller: Controller) -> None:
    interface = controller.interface
    _check_interface(interface)
    for index, segment in enumerate(controller.segments):
        _check_segment(segment, controller, f"segment {index}")
    demand(len(controller.start) > 0, "the controller has no start")
    for index, branch in enumerate(controller.start):
        _check_start(branch, controller, f"start {index}")
    reached = {index for branch in controller.start for part in controller.lasso(branch.segment) for index in part}
    for index in range(len(controller.segments)):
        demand(index in reached, f"no start leads to segment {index}")


def _check_interface(interface: Interface) -> None:
    demand(interface.precision in FLOAT_TYPES, "the precision must be `single` or `double`")
    demand(len(interface.states) > 0, "the controller has no states")
    demand(len(interface.inputs) > 0, "the controller has no inputs")
    demand(interface.period is None or 0 < interface.period < math.inf, "the period must be positive and finite")
    demand(interface.delay >= 0, "the delay is negative")
    demand(interface.history in (interface.delay, max(interface.delay, 1)), "the history does not match the delay")
    for state in interface.states:
        demand(0 <= state.sensor_error < math.inf, f"the sensor error of {state.name!r} is negative or not finite")
        _check_range(state.initial, f"the initial range of {state.name!r}")
    for unknown in (*interface.disturbances, *interface.parameters):
        _check_range(unknown.range, f"the range of {unknown.name!r}")
    for command in interface.inputs:
        _check_range(command.limits, f"the range of {command.name!r}")
        low, high = command.limits
        demand(low <= command.idle <= high, f"the idle value of {command.name!r} is outside its range")
        demand(
            _is_exact(np.array([low, high, command.idle]), interface.precision),
            f"a limit or the idle value of {command.name!r} is not a number of {interface.precision} precision",
        )


def _check_range(bounds: tuple[float, float], what: str) -> None:
    low, high = bounds
    demand(-math.inf < low <= high < math.inf, f"{what} is reversed or not finite")


def _check_segment(segment: Segment, controller: Controller, what: str) -> None:
    interface = controller.interface
    rows, width, inputs = len(segment), interface.width, len(interface.inputs)
    demand(rows > 0, f"{what} has no steps")
    _check_table(segment.reference, (rows, width), interface.precision, f"the reference of {what}")
    _check_table(segment.monitor, (rows, width), interface.precision, f"the monitor of {what}")
    _check_table(segment.command, (rows, inputs), interface.precision, f"the command of {what}")
    _check_table(segment.gain, (rows, inputs, width), interface.precision, f"the gain of {what}")
    demand((segment.monitor >= 0).all(), f"the monitor of {what} is negative")
    if not segment.successors:
        demand(segment.stage is None and rows == 1, f"{what} has no successor, so it must have one row and no stage")
        return
    demand(segment.stage is not None and segment.stage >= 0, f"{what} has a successor, so it must name a stage")
    demand(len(segment.successors) == 1, f"{what} has more than one successor")
    demand(segment.successors[0].guard is None, f"the successor of {what} has a guard, as only a start may")
    _check_target(segment.successors[0], controller, what)


def _check_start(branch: Branch, controller: Controller, what: str) -> None:
    _check_target(branch, controller, what)
    if branch.guard is not None:
        shape, precision = (len(controller.interface.states),), controller.interface.precision
        _check_table(branch.guard.centre, shape, precision, f"the centre of {what}")
        _check_table(branch.guard.radius, shape, precision, f"the radius of {what}")
        demand((branch.guard.radius >= 0).all(), f"the radius of {what} is negative")


def _check_target(branch: Branch, controller: Controller, what: str) -> None:
    exists = 0 <= branch.segment < len(controller.segments)
    demand(exists, f"{what} leads to segment {branch.segment}, which does not exist")


def _check_table(table: Array, shape: tuple[int, ...], precision: Precision, what: str) -> None:
    check_array(table, shape, what)
    demand(_is_exact(table, precision), f"{what} holds a number that is not of {precision} precision")
    smallest = np.finfo(FLOAT_TYPES[precision]).smallest_normal
    demand(((table == 0) | (np.abs(table) >= smallest)).all(), f"{what} holds a subnormal number")


def _is_exact(numbers: Array, precision: Precision) -> bool:
    with np.errstate(over="ignore", under="ignore"):
        return bool((numbers.astype(FLOAT_TYPES[precision]) == numbers).all())
