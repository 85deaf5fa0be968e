"""The checks on a tube. Those of the domains, the operands and the monitor confirm the hints, without which
its bounds mean nothing.
"""

import numpy as np
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.number import float_below
from velc.proof.arithmetic import RIGOROUS
from velc.proof.ball import Ball, up
from velc.proof.demands import demands_of, is_met
from velc.proof.edge import Boxes, Edge
from velc.proof.elementary import is_defined
from velc.proof.floats import WIDEST_ANGLE_ERROR, Floats
from velc.proof.forms import certain_ranges, working_ranges
from velc.proof.rejection import require
from velc.proof.steps import parameter_bound
from velc.proof.system import System
from velc.proof.tube import Tube


def confirm_domains(system: System, edge: Edge) -> None:
    ranges = working_ranges(system, edge)
    for node in system.nodes:
        if node.is_nonlinear:
            low, high = np.moveaxis(ranges[:, :, system.quantities[node.operands[0]]], -1, 0)
            _at_every_step(is_defined(node, low, high, RIGOROUS), f"the operation at {node.place} may leave its domain")


def confirm_tube(system: System, edge: Edge, tube: Tube, is_handed_on: bool) -> None:
    """If the last set `is_handed_on`, the edges that take it confirm the row that follows the last step."""
    confirm_operands(system, edge, tube)
    outputs = np.concatenate([tube.quantities[:1, 0], tube.quantities[:, -1]])[:, system.of_outputs]
    rows = slice(len(edge) if is_handed_on else None)
    confirm_monitor(system, edge.boxes.at(rows), tube.extent[rows], outputs[rows])
    confirm_commands(system, edge, tube)
    confirm_clauses(system, edge, tube)


def confirm_operands(system: System, edge: Edge, tube: Tube) -> None:
    hints, certain = edge.ranges, certain_ranges(system, edge)
    found = tube.quantities[:, :, : len(system.operands)]
    above = (hints[..., 0] < found[..., 0]) | (hints[..., 0] <= certain[..., 0])
    below = (found[..., 1] < hints[..., 1]) | (certain[..., 1] <= hints[..., 1])
    for i, operand in enumerate(system.operands):
        _at_every_step((above & below)[:, :, i], f"the operand at {operand.place} may leave the range of its hint")


def confirm_monitor(system: System, boxes: Boxes, extent: Array, outputs: Array) -> None:
    """At these rows the sets stay within `Steps.bound`, which closes the loop, and the status is never OUTSIDE.

    `outputs` holds the least and the greatest of each, (rows, outputs, 2).
    """
    blocks, floats = system.blocks, Floats.of(system.interface.precision)
    angles = np.hstack([boxes.monitor[:, system.is_angle], boxes.bound[:, system.is_angle[: blocks.moving]]])
    require(angles <= WIDEST_ANGLE_ERROR, "an angle's error may reach a half turn")
    values = [Ball.of(boxes.centre, extent[:, blocks.of_moving]), Ball.between(outputs[..., 0], outputs[..., 1])]
    apart = (Ball.join(values, 1) - Ball.of(boxes.reference)).size
    misread = floats.difference_error(boxes.reference, boxes.monitor, system.is_angle)
    passes = (up(apart + system.sensor_error + misread) <= boxes.monitor) | ~system.is_read
    passes[:, : blocks.moving] &= extent[:, blocks.of_moving] <= boxes.bound
    room = np.hstack([passes, extent[:, blocks.of_parameters] <= parameter_bound(system)])
    names = [
        *system.names[: blocks.moving],
        *(each.name for each in system.model.outputs),
        *system.names[blocks.moving :],
    ]
    for name, fits in zip(names, room.T, strict=True):
        _at_every_step(fits, f"`{name}` may leave the monitor's box")


def confirm_end(system: System, boxes: Boxes, zonotope: Array, before: Tube) -> None:
    """The same for the end of the task, where a fork leads to it."""
    extent = up(np.abs(zonotope).sum(1))[None]
    confirm_monitor(system, boxes, extent, before.quantities[-1:, -1, system.of_outputs])


def confirm_commands(system: System, edge: Edge, tube: Tube) -> None:
    """The clamp never acts, and `slew` holds."""
    for i, (command, commanded) in enumerate(zip(system.model.inputs, system.interface.inputs, strict=True)):
        fixed = ~edge.gain[:, i].any(-1)  # Such a command is the table's entry, exactly.
        low, high = np.where(fixed, edge.command[:, i], tube.commands[:, i].T)
        least, greatest = commanded.limits
        _at_every_step((least <= low) & (high <= greatest), f"`{command.name}` ({command.place}) may leave its range")
        if command.slew:
            gentle = np.abs(tube.changes[:, i]) <= float_below(command.slew.size.low)
            _at_every_step(gentle, f"`{command.name}` may change by more than its `slew` ({command.slew.place})")


def confirm_clauses(system: System, edge: Edge, tube: Tube) -> None:
    for demand in demands_of(system, edge.legs, edge.ends):
        reason = f"`{demand.clause.text}` ({demand.clause.place}) may not hold"
        _at_every_step(is_met(demand, system, tube, edge.is_first), reason, demand.steps.start)


def _at_every_step(holds: NDArray[np.bool_], reason: str, first: int = 0) -> None:
    by_step = holds.reshape(len(holds), -1).all(1)
    require(by_step, f"{reason} in step {first + np.argmin(by_step)}")
