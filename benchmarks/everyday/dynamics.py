"""A plant's equations as Python functions. velc only reads their text."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy.linalg import expm

from velc.model import Input, Model, Unknown
from velc.model.expression import Expr, evaluate, in_order

Array = NDArray[np.float64]
_ON_FLOATS = {**vars(math), "ramp": lambda x: max(x, 0.0)}
_ON_COMPLEX_ARRAYS = {**vars(np), "atan": np.arctan, "ramp": lambda x: x * (x.real > 0)}
_COMPLEX_STEP = 1e-30


@frozen(eq=False)
class Linear:
    """One period, about each of a batch of points: x' = a x + b u + g w + e p, and y = c x + f p + sensor errors.

    w and p are in [-1, 1].
    """

    a: Array
    b: Array
    g: Array
    e: Array
    c: Array
    f: Array

    def at(self, index: Any) -> "Linear":
        return Linear(*(each[index] for each in (self.a, self.b, self.g, self.e, self.c, self.f)))


class _Source:
    """Operations that write one line of Python for each node."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.lines: list[str] = []

    def variable(self, node: Expr) -> str:
        return f"v[{self.names.index(node.name)}]"

    def sum(self, node: Expr, terms: Sequence[str]) -> str:
        scaled = (f"{float(weight)} * {term}" for weight, term in zip(node.weights, terms, strict=True))
        return self._line(" + ".join([str(float(node.constant)), *scaled]))

    def product(self, node: Expr, left: str, right: str) -> str:
        return self._line(f"{left} * {right}")

    def function(self, node: Expr, operand: str) -> str:
        return self._line(f"{operand} ** {float(node.constant):g}" if node.op == "power" else f"{node.op}({operand})")

    def _line(self, value: str) -> str:
        self.lines.append(f"t{len(self.lines)} = {value}")
        return f"t{len(self.lines) - 1}"


def _compiled(roots: Sequence[Expr], names: Sequence[str], library: Mapping[str, Any]) -> Callable[[Any], list[Any]]:
    source, scope = _Source(names), dict(library)
    values = evaluate(in_order(roots), source)
    exec("\n ".join(["def call(v):", *source.lines, f"return [{', '.join(values[root] for root in roots)}]"]), scope)
    function: Callable[[Any], list[Any]] = scope["call"]
    return function


def _ends(ranged: Iterable[Input | Unknown]) -> Array:
    return np.reshape([(float(each.range.low), float(each.range.high)) for each in ranged], (-1, 2))


class Dynamics:
    """A `der` plant. A point is its states, inputs, disturbances and parameters, end to end."""

    def __init__(self, model: Model) -> None:
        assert model.period
        self.model, self.period = model, float(model.period)
        self.n, self.m = len(model.states), len(model.inputs)
        unknowns = [*model.disturbances, *model.parameters]
        self.names = [each.name for group in (model.states, model.inputs, unknowns) for each in group]
        self.ratings = _ends(model.inputs)
        self.middles, self.radii = _ends(unknowns).mean(1), np.diff(_ends(unknowns))[:, 0] / 2
        self.measured = [index for index, state in enumerate(model.states) if not state.is_hidden]
        sensors = [*(model.states[index].sensor for index in self.measured), *(each.sensor for each in model.outputs)]
        self.errors = np.array([float(sensor.size) if sensor else 0.0 for sensor in sensors])
        rates, outputs = [state.update for state in model.states], [each.value for each in model.outputs]
        self._rates = _compiled(rates, self.names, _ON_FLOATS)
        self._batch = _compiled(rates + outputs, self.names, _ON_COMPLEX_ARRAYS)

    def points(self, motion: Array) -> Array:
        """Rows of states and inputs, with the unknowns at their middles."""
        return np.hstack([motion, np.tile(self.middles, (len(motion), 1))])

    def corners(self, motion: Array) -> Array:
        """Each of those rows at each corner of the parameters."""
        corners = np.array(list(product(*_ends(self.model.parameters))))
        points = np.repeat(self.points(motion), len(corners), 0)
        points[:, -corners.shape[1] :] = np.tile(corners, (len(motion), 1))
        return points

    def derivatives(self, points: Array) -> tuple[Array, Array]:
        """At each point, the rates and then the outputs, and their Jacobian by a complex step."""
        nudged = points.T[:, :, None] + 1j * _COMPLEX_STEP * np.eye(points.shape[1])[:, None, :]
        values = np.stack(np.broadcast_arrays(*self._batch(nudged)), 1)
        return values[:, :, 0].real, values.imag / _COMPLEX_STEP

    def readings(self, points: Array) -> Array:
        return np.hstack([points[:, self.measured], self.derivatives(points)[0][:, self.n :]])

    def linear(self, points: Array) -> Linear:
        n, m, first_parameter = self.n, self.m, len(self.names) - len(self.model.parameters)
        slopes = self.derivatives(points)[1] * np.concatenate([np.ones(n + m), self.radii])
        flow = np.zeros((len(points), len(self.names), len(self.names)))
        flow[:, :n] = slopes[:, :n] * self.period
        read = np.concatenate([np.tile(np.eye(len(self.names))[self.measured], (len(points), 1, 1)), slopes[:, n:]], 1)
        a, b, g, e = np.split(expm(flow)[:, :n], [n, n + m, first_parameter], 2)
        return Linear(a, b, g, e, read[..., :n], read[..., first_parameter:])

    def equilibria(self, guesses: Array, fixed: Sequence[int]) -> Array:
        """Rows of states and inputs at which the nominal plant rests, by Newton's method. The `fixed` states stay."""
        motion, free = guesses.copy(), [index for index in range(self.n + self.m) if index not in fixed]
        for _ in range(12):
            rates, slopes = self.derivatives(self.points(motion))
            motion[:, free] -= np.linalg.solve(slopes[:, : self.n][..., free], rates[:, : self.n, None])[..., 0]
        return motion

    def advance(self, state: Array, command: Array, pieces: int) -> Array:
        """One period of the nominal plant, by the classical Runge-Kutta method."""
        held, h = [*command.tolist(), *self.middles.tolist()], self.period / pieces
        x: list[float] = state.tolist()
        for _ in range(pieces):
            k = [self._rates(x + held)]
            for share in (h / 2, h / 2, h):
                k.append(self._rates([a + share * b for a, b in zip(x, k[-1], strict=True)] + held))
            x = [a + h / 6 * (p + 2 * q + 2 * r + s) for a, p, q, r, s in zip(x, *k, strict=True)]
        return np.array(x)
