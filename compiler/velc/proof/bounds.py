"""The checks on a tube. The first three confirm the hints, without which its bounds mean nothing."""

import numpy as np
from numpy.typing import NDArray

from velc.language.number import float_below
from velc.proof.arithmetic import RIGOROUS
from velc.proof.ball import up
from velc.proof.demands import demands_of, is_met
from velc.proof.elementary import is_defined
from velc.proof.floats import Floats
from velc.proof.forms import certain_ranges, working_ranges
from velc.proof.lasso import Lasso
from velc.proof.rejection import require
from velc.proof.steps import Steps
from velc.proof.system import System
from velc.proof.tube import Tube


def confirm_domains(system: System, lasso: Lasso) -> None:
    ranges = working_ranges(system, lasso)
    for node in system.nodes:
        if node.is_nonlinear:
            low, high = np.moveaxis(ranges[:, :, system.quantities[node.operands[0]]], -1, 0)
            _at_every_step(is_defined(node, low, high, RIGOROUS), f"the operation at {node.place} may leave its domain")


def confirm_operands(system: System, lasso: Lasso, tube: Tube) -> None:
    hints, certain = lasso.ranges, certain_ranges(system, lasso)
    found = tube.quantities[:, :, : len(system.operands)]
    above = (hints[..., 0] < found[..., 0]) | (hints[..., 0] <= certain[..., 0])
    below = (found[..., 1] < hints[..., 1]) | (certain[..., 1] <= hints[..., 1])
    for i, operand in enumerate(system.operands):
        _at_every_step((above & below)[:, :, i], f"the operand at {operand.place} may leave the range of its hint")


def confirm_monitor(system: System, lasso: Lasso, steps: Steps, tube: Tube) -> None:
    """The controller never says OUTSIDE, and so the sets stay within `Steps.bound`: this closes the loop."""
    seen = len(system.seen)
    misread = Floats.of(system.interface.precision).difference_error(lasso.reference, lasso.monitor, system.is_angle)
    measured = up(tube.extent[:, 1 : 1 + seen] + system.sensor_error + misread)
    room = np.hstack([measured, tube.extent[:, 1 + seen :]]) <= steps.bound[:, 1:]
    for name, fits in zip(system.names, room.T, strict=True):
        _at_every_step(fits, f"`{name}` may leave the monitor's box")


def confirm_commands(system: System, lasso: Lasso, tube: Tube) -> None:
    """The clamp never acts, and `slew` holds."""
    for i, (command, commanded) in enumerate(zip(system.model.inputs, system.interface.inputs, strict=True)):
        fixed = ~lasso.gain[:, i].any(-1)  # Such a command is the table's entry, exactly.
        low, high = np.where(fixed, lasso.command[:, i], tube.commands[:, i].T)
        least, greatest = commanded.limits
        _at_every_step((least <= low) & (high <= greatest), f"`{command.name}` ({command.place}) may leave its range")
        if command.slew:
            gentle = np.abs(tube.changes[:, i]) <= float_below(command.slew.size.low)
            _at_every_step(gentle, f"`{command.name}` may change by more than its `slew` ({command.slew.place})")


def confirm_clauses(system: System, lasso: Lasso, tube: Tube) -> None:
    for demand in demands_of(system, lasso.legs, lasso.loop):
        reason = f"`{demand.clause.text}` ({demand.clause.place}) may not hold"
        _at_every_step(is_met(demand, system, tube, lasso.loop), reason, demand.steps.start)


def _at_every_step(holds: NDArray[np.bool_], reason: str, first: int = 0) -> None:
    by_step = holds.reshape(len(holds), -1).all(1)
    require(by_step, f"{reason} in step {first + np.argmin(by_step)}")
