"""A controller's segments laid end to end, as both the C and the ONNX hold them."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller.plan import FLOAT_TYPES, Array, Controller, Guard

NO_ROW = -1
RUNNING, DONE, OUTSIDE, INVALID = range(4)


@frozen(eq=False)
class Tables:
    """A start without a guard has the largest radius of the precision, which passes every finite measurement."""

    reference: Array  # (rows, width)
    monitor: Array  # (rows, width)
    command: Array  # (rows, inputs)
    gain: Array  # (rows, inputs, width)
    next_row: NDArray[np.int64]  # (rows,), NO_ROW where the task ends
    first_row: NDArray[np.int64]  # (segments,)
    centre: Array  # (starts, states)
    radius: Array  # (starts, states)
    start_row: NDArray[np.int64]  # (starts,)


def lay_out(controller: Controller) -> Tables:
    segments, interface = controller.segments, controller.interface
    edges = np.cumsum([0, *map(len, segments)], dtype=np.int64)
    next_row = np.arange(1, edges[-1] + 1, dtype=np.int64)
    next_row[edges[1:] - 1] = [edges[s.successors[0].segment] if s.successors else NO_ROW for s in segments]
    states = len(interface.states)
    everything = Guard(np.zeros(states), np.full(states, float(np.finfo(FLOAT_TYPES[interface.precision]).max)))
    guards = [branch.guard or everything for branch in controller.start]
    return Tables(
        reference=np.concatenate([segment.reference for segment in segments]),
        monitor=np.concatenate([segment.monitor for segment in segments]),
        command=np.concatenate([segment.command for segment in segments]),
        gain=np.concatenate([segment.gain for segment in segments]),
        next_row=next_row,
        first_row=edges[:-1],
        centre=np.array([guard.centre for guard in guards]),
        radius=np.array([guard.radius for guard in guards]),
        start_row=edges[[branch.segment for branch in controller.start]],
    )
