"""One period of a plant, on numbers."""

from typing import Any

import casadi
import numpy as np

from velc.model import Model
from velc.simulate.run import Array
from velc.simulate.sensors import Sensors
from velc.simulate.symbolic import for_rows, symbolic

_TOLERANCE = 1e-9
_PROBES = 16  # The rows of a batch on which the Runge-Kutta steps are chosen.
_FINEST = 256
"""The most Runge-Kutta steps in one piece. Beyond that the error is what it is."""


class Plant:
    """Steps `model`. For a `der` plant, a period is cut into `pieces`, each with a disturbance of its own."""

    def __init__(self, model: Model, pieces: int = 8) -> None:
        self.model = model
        self.pieces = pieces if model.continuous else 1
        groups = [
            [variable.name for variable in group]
            for group in (model.states, model.disturbances, model.inputs, model.parameters)
        ]
        self.symbols = [casadi.SX.sym(name, len(group)) for name, group in zip("xwup", groups, strict=True)]
        self.variables = {
            name: symbol[index]
            for group, symbol in zip(groups, self.symbols, strict=True)
            for index, name in enumerate(group)
        }
        updates, checked = symbolic([state.update for state in model.states], self.variables)
        self._update = casadi.Function("update", self.symbols, [checked])
        self.sensors = Sensors(model)
        x, w, _, _ = self.symbols
        self._slopes = casadi.Function("slopes", self.symbols, [casadi.jacobian(updates, v) for v in (x, w)])
        self._periods: dict[int, Any] = {}
        self._linearised: dict[int, Any] = {}
        self._fineness = 1

    def advance(self, state: Array, disturbances: Array, command: Array, parameters: Array) -> Array:
        """The state at the end of each piece, (pieces, states). `disturbances` is (pieces, disturbances).

        The Runge-Kutta steps are halved until halving them moves no state by more than the tolerance.
        """
        arguments = np.concatenate([state, disturbances.ravel(), command, parameters])
        while True:
            ends: Array = np.reshape(self._period(self._fineness)(arguments).nonzeros(), (-1, self.pieces, len(state)))
            if not self.model.continuous:
                return np.asarray(ends[0])
            with np.errstate(invalid="ignore"):
                error = np.max(np.abs(ends[0] - ends[1]) / (1 + np.abs(ends[1])))
            if error <= _TOLERANCE or self._fineness >= _FINEST:
                self._fineness = max(self._fineness // 2, 1) if error <= _TOLERANCE / 64 else self._fineness
                return np.asarray(ends[1])
            self._fineness *= 2

    def slopes(self, state: Array, command: Array, disturbance: Array, parameters: Array) -> tuple[Array, Array]:
        """Roughly, the derivatives of the next state in this state and in the disturbance."""
        in_state, in_disturbance = (slope.full() for slope in self._slopes(state, disturbance, command, parameters))
        if self.model.period is None or not self.model.continuous:
            return in_state, in_disturbance
        period = float(self.model.period)
        return np.eye(len(state)) + period * in_state, period * in_disturbance

    def linearised(self, arguments: Array) -> tuple[Array, Array]:
        """For each row of `advance`'s arguments laid end to end: the next state, and its derivative in that row."""
        states, *others = (symbol.numel() for symbol in self.symbols)
        cuts, fineness = np.cumsum([states, self.pieces * others[0], others[1]]), 1
        for row in arguments[:: -(-len(arguments) // _PROBES)]:
            self.advance(*np.split(row, cuts))
            fineness = max(fineness, self._fineness)
        return self._linearised_at(fineness, arguments)

    def linearised_roughly(self, row: Array) -> tuple[Array, Array]:
        """As `linearised`, for one row. The Runge-Kutta steps are chosen on the first call only."""
        ends, slopes = (
            self._linearised_at(max(self._linearised), row[None]) if self._linearised else self.linearised(row[None])
        )
        return ends[0], slopes[0]

    def _linearised_at(self, fineness: int, arguments: Array) -> tuple[Array, Array]:
        if fineness not in self._linearised:
            row = casadi.SX.sym("row", arguments.shape[1])
            end = self._period(fineness)(row)[:, -1]
            both = casadi.densify(casadi.horzcat(end, casadi.jacobian(end, row)))
            self._linearised[fineness] = casadi.Function("linearised", [row], [both])
        return for_rows(self._linearised[fineness], arguments)

    def _period(self, fineness: int) -> Any:
        """A function from `advance`'s arguments in one vector to the pieces' ends: for `der`, coarse and then fine."""
        if fineness not in self._periods:
            sizes = [symbol.numel() for symbol in self.symbols]
            arguments = casadi.MX.sym("arguments", sum(sizes) + (self.pieces - 1) * sizes[1])
            offsets = np.cumsum([0, sizes[0], self.pieces * sizes[1], *sizes[2:]]).tolist()
            x, w, u, p = casadi.vertsplit(arguments, offsets)
            w = casadi.reshape(w, sizes[1], self.pieces)
            pieces = [self._piece(fineness), self._piece(2 * fineness)] if self.model.continuous else [self._update]
            ends = casadi.horzcat(*(piece.mapaccum(self.pieces)(x, w, u, p) for piece in pieces))
            self._periods[fineness] = casadi.Function("period", [arguments], [casadi.densify(ends)])
        return self._periods[fineness]

    def _piece(self, count: int) -> Any:
        """One piece, in `count` steps of the classical Runge-Kutta method."""
        assert self.model.period
        h = float(self.model.period) / self.pieces / count
        x, *held = self.symbols
        k1 = self._update(x, *held)
        k2 = self._update(x + h / 2 * k1, *held)
        k3 = self._update(x + h / 2 * k2, *held)
        k4 = self._update(x + h * k3, *held)
        step = casadi.Function("step", self.symbols, [x + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)])
        x, *held = arguments = step.mx_in()
        return casadi.Function("piece", arguments, [step.fold(count)(x, *held)])
