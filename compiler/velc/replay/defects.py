"""How far a log is from obeying the plant, given a guess at every sensor error, disturbance and parameter."""

import math

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy import sparse

from velc.controller.plan import Array
from velc.replay.log import Log
from velc.simulate import Plant

_FLOAT_ERROR = 2.0**-24  # A robot's numbers have usually been floats.


@frozen(eq=False)
class Defects:
    """`values` is each step's end less the plant's prediction of it, (steps, states), and `slopes` its derivative.

    `rounding` bounds what the digits that the log lacks can add.
    """

    values: Array
    slopes: sparse.csr_matrix
    rounding: Array


class Explanation:
    """A guess is one vector: the sensor errors of each row, the disturbances in each piece of a step, the parameters.

    `owners` gives, for each entry, its place in the model's `uncertainties`.
    """

    def __init__(self, plant: Plant, log: Log) -> None:
        self.plant, self.log, model = plant, log, plant.model
        n, d, q = len(model.states), len(model.disturbances), len(model.parameters)
        rows, steps = len(log.states), len(log.steps)
        parts = np.tile(np.arange(n), rows), np.tile(n + np.arange(d), steps * plant.pieces), n + d + np.arange(q)
        self.owners: NDArray[np.intp] = np.concatenate(parts)
        errors, pushes, parameters = np.split(np.arange(len(self.owners)), np.cumsum([len(parts[0]), len(parts[1])]))
        errors = errors.reshape(rows, n)
        self._before, self._after = errors[log.steps], errors[log.steps + 1]
        self._pushes, self._parameters = pushes.reshape(steps, plant.pieces * d), np.tile(parameters, (steps, 1))

    def defects(self, guess: Array) -> Defects:
        log, model = self.log, self.plant.model
        before, after, acting = log.states[log.steps], log.states[log.steps + 1], log.commands[log.steps - model.delay]
        parts = before[..., 0] - guess[self._before], guess[self._pushes], acting[..., 0], guess[self._parameters]
        ends, slopes = self.plant.linearised(np.hstack(parts))
        values = after[..., 0] - guess[self._after] - ends
        angles = [state.is_angle for state in model.states]
        values[:, angles] = (values[:, angles] + math.pi) % math.tau - math.pi

        cuts = np.cumsum([part.shape[1] for part in parts[:-1]])
        in_state, in_push, in_command, in_parameter = np.split(np.nan_to_num(slopes, posinf=0, neginf=0), cuts, 2)
        entries = np.concatenate([in_state, -in_push, -in_parameter, np.full((*values.shape, 1), -1.0)], 2)
        shared = np.hstack([self._before, self._pushes, self._parameters])[:, None].repeat(values.shape[1], 1)
        columns = np.concatenate([shared, self._after[..., None]], 2)
        rows = np.arange(values.size).repeat(entries.shape[2])
        matrix = sparse.csr_matrix((entries.ravel(), (rows, columns.ravel())), (values.size, len(guess)))
        matrix.eliminate_zeros()
        carried = np.abs(in_state) @ _rounding(before)[..., None] + np.abs(in_command) @ _rounding(acting)[..., None]
        return Defects(values, matrix, _rounding(after) + carried[..., 0])


def _rounding(numbers: Array) -> Array:
    return numbers[..., 1] + _FLOAT_ERROR * np.abs(numbers[..., 0])
