"""What the controller reads: the states that are not hidden, and then the outputs."""

import math

import casadi
import numpy as np

from velc.model import Model
from velc.simulate.run import Array, read_by
from velc.simulate.symbolic import for_rows, symbolic


class Sensors:
    """`measured` are the indices of the states that are read, and `errors` is the bound on each reading's error."""

    def __init__(self, model: Model) -> None:
        self.measured = [index for index, state in enumerate(model.states) if not state.is_hidden]
        self.errors = np.array([float(each.sensor.size) if each.sensor else 0.0 for each in read_by(model)])
        self._angles = [place for place, index in enumerate(self.measured) if model.states[index].is_angle]
        self._outputs = self._linearised = None
        if model.outputs:
            names = [each.name for each in model.states] + [each.name for each in model.parameters]
            row = casadi.SX.sym("row", len(names))
            variables = dict(zip(names, casadi.vertsplit(row), strict=True))
            values, checked = symbolic([output.value for output in model.outputs], variables)
            both = casadi.horzcat(checked, casadi.jacobian(values, row))
            self._outputs = casadi.Function("outputs", [row], [casadi.densify(checked)])
            self._linearised = casadi.Function("linearised", [row], [casadi.densify(both)])

    def read(self, state: Array, parameters: Array, error: Array) -> Array:
        """`error` is in [-1, 1] for each reading. Angles are brought within the two turns that a controller takes."""
        readings = state[self.measured]
        if self._outputs is not None:
            readings = np.append(readings, self._outputs(np.append(state, parameters)).nonzeros())
        readings += self.errors * error
        if self._angles:
            with np.errstate(invalid="ignore"):
                readings[self._angles] = np.fmod(readings[self._angles], 2 * math.tau)
        return readings

    def linearised(self, states: Array, parameters: Array) -> tuple[Array, Array]:
        """For each row of `states`: the outputs, and their derivatives in the states and then the parameters."""
        rows = np.hstack([states, np.tile(parameters, (len(states), 1))])
        if self._linearised is None:
            return np.zeros((len(rows), 0)), np.zeros((len(rows), 0, rows.shape[1]))
        return for_rows(self._linearised, rows)

    def along(self, direction: Array, state: Array, parameters: Array) -> Array:
        """How each reading changes as the state moves in that direction."""
        if self._linearised is None:
            return direction[self.measured]
        slopes = self.linearised(state[None], parameters)[1][0, :, : len(state)]
        return np.append(direction[self.measured], slopes @ direction)
