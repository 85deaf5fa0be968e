"""The swept bounds, sorted by what they bound."""

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.proof.ball import Ball
from velc.proof.steps import Steps
from velc.proof.sweep import Swept
from velc.proof.system import System


@frozen(eq=False)
class Tube:
    """The last axis of each array but `extent` and `ends` is (least, greatest)."""

    extent: Array  # (steps + 1, coordinates)
    commands: Array  # (steps, inputs, 2)
    changes: Array  # (steps, inputs, 2), from the previous command; (steps, 0, 2) if none is kept
    quantities: Array  # (steps, substeps + 1, quantities, 2): over each sub-step, and at the end of the step
    departure: Array  # (quantities, 2): a limit that an affine quantity keeps at time 0 and here holds over sub-step 0
    ends: list[Array]  # As in `Swept`.


def tube_of(system: System, steps: Steps, swept: Swept) -> Tube:
    m, (count, substeps, width) = len(system.model.inputs), steps.bow.shape
    bounds = np.stack([swept.low, swept.high], -1)
    commands, changes, watched = np.split(bounds, [m, 2 * m if system.interface.history else m], 1)
    if not system.model.continuous:
        nothing = np.tile([np.inf, -np.inf], (width, 1))
        return Tube(swept.extent, commands, changes, watched.reshape(count, 2, width, 2), nothing, swept.ends)
    blocks = watched.reshape(count, 2 * substeps + 1, width, 2)
    starts, ends = blocks[:, 0:-1:2], blocks[:, 1::2]
    # (1 - t) a + t b + t (1 - t) bow is a weighted mean of a, b and (a + b + bow) / 2.
    middles = (Ball.of(starts) + Ball.of(ends) + Ball.of(steps.bow[..., None] * [-1, 1])) * Ball.of(0.5)
    later = _hull(ends, np.stack([middles.low[..., 0], middles.high[..., 1]], -1))
    quantities = np.concatenate([_hull(starts, later), blocks[:, -1:]], 1)
    return Tube(swept.extent, commands, changes, quantities, later[0, 0], swept.ends)


def _hull(first: Array, second: Array) -> Array:
    return np.stack([np.minimum(first[..., 0], second[..., 0]), np.maximum(first[..., 1], second[..., 1])], -1)
