"""An edge's tables as knots, so that flash follows the motion and not the control rate.

The reference can be coarse for free: the command makes up for its error, so the policy stays the same and only the
monitor widens. Coarse gains and commands change the tube, which is therefore swept again.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from attrs import evolve

from velc.controller import FLOAT_TYPES, Array, Table
from velc.proof.edge import Edge, Leg
from velc.proof.floats import WIDEST_ANGLE_ERROR
from velc.proof.system import System
from velc.synthesis.knots import knotted

WORTH_THINNING = 6000  # Bytes of tables. The code that interpolates takes a few hundred.
REFERENCE_ERROR = 0.8  # As a share of the tube.
KEPT_ERROR = 20.0  # The same for past commands and z, whose monitor can catch no fault of the plant.
GROWTH = 1.1  # The tube may grow by this factor before the monitor is too narrow for it.
MONITOR_SLACK = 0.4
GAIN_BYTES = 2500
GAIN_ERRORS = (0.025, 0.1, 0.4)
COMMAND_ERROR = 0.005  # As a share of what feedback may add to the command.

Tables = tuple[Table, ...]  # One for each leg.


class Thinned(NamedTuple):
    reference: Tables
    monitor: Tables
    command: Tables
    gain: Tables

    def applied(self, edge: Edge) -> Edge:
        """The edge with these tables."""
        boxes = edge.boxes._replace(
            reference=with_last(edge.loop, self.reference, edge.boxes.reference),
            monitor=with_last(edge.loop, self.monitor, edge.boxes.monitor),
        )
        return evolve(edge, boxes=boxes, command=rows_of(self.command))


def is_worth_thinning(system: System, steps: int) -> bool:
    interface = system.interface
    results = len(interface.inputs) + interface.memory
    return (
        steps * ((2 + results) * interface.width + results) * FLOAT_TYPES[interface.precision]().itemsize
        > WORTH_THINNING
    )


def gains_to_try(system: System, edge: Edge, reach: Array) -> Iterator[Tables]:
    """The finest gains that fit in `GAIN_BYTES`, or else the coarsest; and then exact ones."""

    def within(share: float) -> Tables:
        """Over the tube's box, no one gain's error moves a command by more than that share of its `reach`."""
        return by_leg(system, edge.legs, edge.gain, share * reach[..., None] / edge.boxes.monitor[:-1, None])

    for gain in map(within, GAIN_ERRORS):
        if sum(table.values.size for table in gain) * FLOAT_TYPES[system.interface.precision]().itemsize <= GAIN_BYTES:
            break
    yield gain
    yield within(0.0)


def thinned(system: System, edge: Edge, gain: Tables, reach: Array) -> Thinned:
    """`reach`, (steps, inputs + memory), is how far feedback may move each command."""
    exact, tube = edge.boxes.reference[:-1], edge.boxes.monitor[:-1]
    error, slack = (leeway(system, tube, share) for share in (REFERENCE_ERROR, MONITOR_SLACK))
    # The two share their knots, so that a step seeks once for both.
    monitor = GROWTH * tube + error + slack
    both = by_leg(system, edge.legs, np.stack([exact, monitor], 1), np.stack([error, slack], 1))
    reference, monitors = (tuple(Table(table.values[:, i], table.knots) for table in both) for i in (0, 1))
    shift = (rows_of(gain) @ (rows_of(reference) - exact)[..., None])[..., 0]
    return Thinned(reference, monitors, by_leg(system, edge.legs, edge.command + shift, COMMAND_ERROR * reach), gain)


def rows_of(tables: Tables) -> Array:
    return np.concatenate([table.rows for table in tables])


def with_last(loop: int | None, tables: Tables, exact: Array) -> Array:
    """The rows, and the one that follows them: the loop's first, or else that of `exact`."""
    rows = rows_of(tables)
    return np.vstack([rows, exact[-1] if loop is None else rows[loop]])


def leeway(system: System, tube: Array, share: float) -> Array:
    """That share of the tube, but an angle's monitor must stay below a half turn."""
    shares = np.full(system.blocks.columns, share)
    shares[system.blocks.states : system.blocks.moving] *= KEPT_ERROR / REFERENCE_ERROR
    return np.where(system.is_angle, np.clip((WIDEST_ANGLE_ERROR - GROWTH * tube) / 4, 0, share * tube), shares * tube)


def by_leg(system: System, legs: Sequence[Leg], rows: Array, tolerance: Array) -> Tables:
    return tuple(
        knotted(rows[leg.start : leg.stop], tolerance[leg.start : leg.stop], system.interface.precision) for leg in legs
    )
