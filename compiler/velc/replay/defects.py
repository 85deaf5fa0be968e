"""How far a log is from obeying the plant, given a guess at everything that the log does not tell."""

import math

import numpy as np
from attrs import evolve, frozen
from scipy import sparse

from velc.language import Model
from velc.model import Input
from velc.model.expression import Expr
from velc.model.number import ONE, ZERO, Range
from velc.replay.log import Log
from velc.replay.precision import FLOAT_ERROR
from velc.replay.recording import Array, Indices
from velc.simulate import Plant

_PIECES = 8  # How often the disturbances of a `der` plant may change in a period.
_DURATION = "(duration)"  # No variable of a task can have this name.


@frozen(eq=False)
class Defects:
    """`values` is each link's end less the plant's prediction of it, (links, states), and `slopes` its derivative.

    `rounding` bounds what arithmetic in floats can add.
    """

    values: Array
    slopes: sparse.csr_matrix
    rounding: Array


class Explanation:
    """A guess is one vector: the errors of each instant's states, the disturbances in each piece of a link, the
    parameters, and the errors of each link's commands.

    owners   each entry's place in the model's `uncertainties`, or for a command the place after the last
    leeway   how far below and above that range it may lie, (entries, 2), since its value is rounded or missing
    unknown  whether it is a command that the log lacks
    """

    def __init__(self, model: Model, log: Log) -> None:
        self.model, self.links = model, log.links
        self.durations = log.durations[self.links]
        pieces = math.ceil(_PIECES * min(float(np.quantile(self.durations, 0.9)), 1) - 1e-6)
        self._plant = Plant(_with_duration(model) if model.continuous else model, max(pieces, 1))
        n, d, q, m = map(len, (model.states, model.disturbances, model.parameters, model.inputs))
        instants, links, pieces = len(log.states), len(self.links), self._plant.pieces
        parts = [
            np.tile(np.arange(n), instants),
            np.tile(n + np.arange(d), links * pieces),
            n + d + np.arange(q),
            np.full(links * m, n + d + q),
        ]
        self.owners: Indices = np.concatenate(parts)
        errors, pushes, parameters, slips = np.split(np.arange(len(self.owners)), np.cumsum([*map(len, parts[:-1])]))
        errors = errors.reshape(instants, n)
        self._before, self._after = errors[self.links], errors[self.links + 1]
        self._pushes, self._parameters = pushes.reshape(links, pieces * d), np.tile(parameters, (links, 1))
        self._slips = slips.reshape(links, m)
        self._states = _interpolated(log.times, log.states[..., 0], [state.is_angle for state in model.states])
        acting, is_lost = log.commands[self.links], np.isnan(log.commands[self.links, :, :1])
        ranges = np.reshape([(float(each.range.low), float(each.range.high)) for each in model.inputs], (m, 2))
        filled = _interpolated(log.times[:-1], log.commands[..., 0], [False] * m)[self.links]
        self._commands = np.where(is_lost[..., 0], np.clip(filled, *ranges.T), filled)
        self.unknown = np.isin(np.arange(len(self.owners)), self._slips[is_lost[..., 0]])
        self.leeway = np.zeros((len(self.owners), 2))
        self.leeway[errors] = np.nan_to_num(log.states[..., 1:], nan=math.inf)
        self.leeway[self._slips] = np.where(is_lost, np.abs(ranges - self._commands[..., None]), acting[..., 1:])

    def defects(self, guess: Array) -> Defects:
        before, after = self._states[self.links], self._states[self.links + 1]
        parts = [
            before - guess[self._before],
            guess[self._pushes],
            self._commands + guess[self._slips],
            self.durations[:, None][:, : self.model.continuous],
            guess[self._parameters],
        ]
        ends, slopes = self._plant.linearised(np.hstack(parts))
        values = after - guess[self._after] - ends
        angles = [state.is_angle for state in self.model.states]
        values[:, angles] = (values[:, angles] + math.pi) % math.tau - math.pi

        cuts = np.cumsum([part.shape[1] for part in parts[:-1]])
        in_state, in_push, in_command, _, in_parameter = np.split(np.nan_to_num(slopes, posinf=0, neginf=0), cuts, 2)
        entries = np.concatenate([in_state, -in_push, -in_command, -in_parameter, np.full((*values.shape, 1), -1.0)], 2)
        shared = np.hstack([self._before, self._pushes, self._slips, self._parameters])
        columns = np.concatenate([shared[:, None].repeat(values.shape[1], 1), self._after[..., None]], 2)
        rows = np.arange(values.size).repeat(entries.shape[2])
        matrix = sparse.csr_matrix((entries.ravel(), (rows, columns.ravel())), (values.size, len(guess)))
        matrix.eliminate_zeros()
        carried = np.abs(in_state) @ np.abs(before)[..., None] + np.abs(in_command) @ np.abs(self._commands)[..., None]
        return Defects(values, matrix, FLOAT_ERROR * (np.abs(after) + carried[..., 0]))


def _with_duration(model: Model) -> Model:
    """The plant with a last input that multiplies its rates, so that one step of it lasts that many periods."""
    place = model.states[0].place
    factor = Expr("variable", place, name=_DURATION)
    states = tuple(evolve(state, update=Expr("product", place, (state.update, factor))) for state in model.states)
    return evolve(model, states=states, inputs=(*model.inputs, Input(_DURATION, Range(ZERO, ONE), ZERO, None, place)))


def _interpolated(times: Array, values: Array, angles: list[bool]) -> Array:
    """A first guess at the missing values."""
    filled = values.copy()
    for column, is_angle in zip(filled.T, angles, strict=True):
        known = np.isfinite(column)
        samples = np.unwrap(column[known]) if is_angle else column[known]
        column[~known] = np.interp(times[~known], times[known], samples) if known.any() else 0
    return filled
