"""The record of one closed-loop run."""

from enum import IntEnum

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.model import Model, Output, State

Array = NDArray[np.float64]


class Status(IntEnum):
    RUNNING = 0
    DONE = 1
    OUTSIDE = 2
    INVALID = 3


@frozen(eq=False)
class Run:
    """`steps` steps of the plant. The controller answered the measurement of every state, the last included."""

    states: Array  # (steps + 1, states); angles are not wrapped
    between: Array  # (steps, pieces - 1, states): inside each period of a `der` plant; a `next` plant has one piece
    measurements: Array  # (steps + 1, readings), in the order of `read_by`
    commands: Array  # (steps + 1, inputs), as the controller returned them
    statuses: NDArray[np.int64]  # (steps + 1,)
    acting: Array  # (steps + 1, inputs): from each state on; at the state that ends a run, the last that acted
    disturbances: Array  # (steps, pieces, disturbances)
    parameters: Array  # (parameters,)
    idle: Array  # (inputs,)

    @property
    def steps(self) -> int:
        return len(self.states) - 1


def read_by(model: Model) -> list[State | Output]:
    """What the model's controller reads, in order."""
    return [*(state for state in model.states if not state.is_hidden), *model.outputs]


def recorded_names(model: Model) -> list[str]:
    """The states, hidden or not, and then the inputs."""
    return [state.name for state in model.states] + [command.name for command in model.inputs]
