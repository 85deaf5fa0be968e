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
from velc.replay.smoother import Smoother
from velc.simulate import Plant

_PIECES = 8  # How often the disturbances of a `der` plant may change in a period.
_DURATION = "(duration)"  # No variable of a task can have this name.


@frozen(eq=False)
class Defects:
    """`values` has a row for each link: its end less the plant's prediction, for each state and then each output.

    `slopes` is their derivative, and `rounding` bounds what arithmetic in floats can add.
    """

    values: Array
    slopes: sparse.csr_matrix
    rounding: Array


class Explanation:
    """A guess is one vector: the errors of each instant's states and outputs, the disturbances in each piece of a
    link, the parameters, and the errors of each link's commands. A hidden state is a missing measurement.

    starts   the instant at which each link starts, and `ends` where it ends. If there are outputs, each chain opens
             with a link of no length, which tests its first readings
    owners   each entry's place in the model's `uncertainties`, or for what has none the place after the last
    leeway   how far below and above that range it may lie, (entries, 2), since its value is rounded or missing
    unknown  whether it is a command that the log lacks
    """

    def __init__(self, model: Model, log: Log) -> None:
        self.model, self._links = model, log.links
        openings = np.setdiff1d(self._links, self._links + 1) if model.outputs else self._links[:0]
        places = np.searchsorted(self._links, openings)
        self.starts, self.ends = np.insert(self._links, places, openings), np.insert(self._links + 1, places, openings)
        self.durations = np.insert(log.durations[self._links], places, 1)
        pieces = math.ceil(_PIECES * min(float(np.quantile(log.durations[self._links], 0.9)), 1) - 1e-6)
        self._plant = Plant(_with_duration(model) if model.continuous else model, max(pieces, 1))
        n, d, q, m = map(len, (model.states, model.disturbances, model.parameters, model.inputs))
        instants, links, pieces = len(log.times), len(self._links), self._plant.pieces
        read = [*self._plant.sensors.measured, *range(n, n + len(model.outputs))]
        samples = np.full((instants, n + len(model.outputs), 2), np.nan)
        samples[:, read] = log.readings
        sensors = np.full(samples.shape[1], len(read) + d + q)
        sensors[read] = np.arange(len(read))
        parts = [
            np.tile(sensors, instants),
            np.tile(len(read) + np.arange(d), links * pieces),
            len(read) + d + np.arange(q),
            np.full(links * m, len(read) + d + q),
        ]
        self.owners: Indices = np.concatenate(parts)
        errors, pushes, parameters, slips = np.split(np.arange(len(self.owners)), np.cumsum([*map(len, parts[:-1])]))
        self._errors, self._parameters = errors.reshape(instants, -1), parameters
        self._pushes, self._slips = pushes.reshape(links, pieces * d), slips.reshape(links, m)
        angles = [state.is_angle for state in model.states] + [False] * len(model.outputs)
        self._states, self._outputs = np.hsplit(_interpolated(log.times, samples[..., 0], angles), [n])
        acting, is_lost = log.commands[self._links], np.isnan(log.commands[self._links, :, :1])
        ranges = np.reshape([(float(each.range.low), float(each.range.high)) for each in model.inputs], (m, 2))
        filled = _interpolated(log.times[:-1], log.commands[..., 0], [False] * m)[self._links]
        self._commands = np.where(is_lost[..., 0], np.clip(filled, *ranges.T), filled)
        self._lasting = log.durations[self._links, None][:, : model.continuous]
        self.unknown = np.isin(np.arange(len(self.owners)), self._slips[is_lost[..., 0]])
        self.leeway = np.zeros((len(self.owners), 2))
        self.leeway[self._errors] = np.nan_to_num(samples[..., 1:], nan=math.inf)
        self.leeway[self._slips] = np.where(is_lost, np.abs(ranges - self._commands[..., None]), acting[..., 1:])
        if hidden := [index for index, state in enumerate(model.states) if state.is_hidden]:
            doubts = np.pad(self.leeway[self._slips].max(2), [(0, 0), (0, model.continuous)])
            smoother = Smoother(self._plant, log, np.hstack([self._commands, self._lasting]), doubts)
            self._states[:, hidden] = smoother.states()[:, hidden]

    def defects(self, guess: Array) -> Defects:
        updates = self._of_updates(guess)
        if not self.model.outputs:
            return updates
        # The links of no length take the row of zeros that is added last.
        outputs, (count, n) = self._of_outputs(guess), updates.values.shape
        link = np.where(self.starts < self.ends, np.searchsorted(self._links, self.starts), count)
        values, rounding = (np.pad(each, [(0, 1), (0, 0)])[link] for each in (updates.values, updates.rounding))
        slopes = sparse.vstack([updates.slopes, sparse.csr_matrix((n, len(guess))), outputs.slopes], "csr")
        later = (count + 1) * n + np.arange(outputs.values.size).reshape(outputs.values.shape)
        rows = np.hstack([n * link[:, None] + np.arange(n), later]).ravel()
        return Defects(np.hstack([values, outputs.values]), slopes[rows], np.hstack([rounding, outputs.rounding]))

    def _of_updates(self, guess: Array) -> Defects:
        before, after = self._states[self._links], self._states[self._links + 1]
        first, last = (self._errors[self._links + offset, : before.shape[1]] for offset in (0, 1))
        parameters = np.tile(self._parameters, (len(before), 1))
        parts = [
            before - guess[first],
            guess[self._pushes],
            self._commands + guess[self._slips],
            self._lasting,
            guess[parameters],
        ]
        ends, slopes = self._plant.linearised(np.hstack(parts))
        values = after - guess[last] - ends
        angles = [state.is_angle for state in self.model.states]
        values[:, angles] = (values[:, angles] + math.pi) % math.tau - math.pi

        cuts = np.cumsum([part.shape[1] for part in parts[:-1]])
        in_state, in_push, in_command, _, in_parameter = np.split(np.nan_to_num(slopes, posinf=0, neginf=0), cuts, 2)
        entries = np.concatenate([in_state, -in_push, -in_command, -in_parameter], 2)
        matrix = _matrix(entries, np.hstack([first, self._pushes, self._slips, parameters]), last, len(guess))
        carried = np.abs(in_state) @ np.abs(before)[..., None] + np.abs(in_command) @ np.abs(self._commands)[..., None]
        return Defects(values, matrix, FLOAT_ERROR * (np.abs(after) + carried[..., 0]))

    def _of_outputs(self, guess: Array) -> Defects:
        states, logged = self._states[self.ends], self._outputs[self.ends]
        errors, own = np.hsplit(self._errors[self.ends], [states.shape[1]])
        true, slopes = self._plant.sensors.linearised(states - guess[errors], guess[self._parameters])
        in_state, in_parameter = np.split(np.nan_to_num(slopes, posinf=0, neginf=0), [states.shape[1]], 2)
        shared = np.hstack([errors, np.tile(self._parameters, (len(states), 1))])
        matrix = _matrix(np.concatenate([in_state, -in_parameter], 2), shared, own, len(guess))
        carried = np.abs(in_state) @ np.abs(states)[..., None]
        return Defects(logged - guess[own] - true, matrix, FLOAT_ERROR * (np.abs(logged) + carried[..., 0]))


def _matrix(entries: Array, shared: Indices, own: Indices, width: int) -> sparse.csr_matrix:
    """A row for each of `own`, which has -1 in that column, and its `entries` in the `shared` columns of its link."""
    entries = np.concatenate([entries, np.full((*own.shape, 1), -1.0)], 2)
    columns = np.concatenate([shared[:, None].repeat(own.shape[1], 1), own[..., None]], 2)
    rows = np.arange(own.size).repeat(entries.shape[2])
    matrix = sparse.csr_matrix((entries.ravel(), (rows, columns.ravel())), (own.size, width))
    matrix.eliminate_zeros()
    return matrix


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
