"""Each step of the closed loop as an affine map, in one batch over a lasso."""

import math
from fractions import Fraction

import numpy as np
from attrs import frozen

from velc.controller.plan import Array
from velc.proof.arithmetic import Arithmetic, Enclosure
from velc.proof.ball import EPSILON, TURN, Ball, up
from velc.proof.floats import Floats
from velc.proof.flow import flow_of, times
from velc.proof.forms import Form, forms_of
from velc.proof.lasso import Lasso
from velc.proof.system import System


@frozen(eq=False)
class Steps:
    """While the sweep's coordinates e have |e| <= `bound` and the operands are in range:

    the next e is  transition e + noise s,  for some s in [-1, 1];
    each watched value is within `spread` of  rows e.

    The watched values are the commands, their changes (if past commands are kept), then blocks of the quantities: at
    the start of each sub-step, for `der` also at its end, and last at the end of the step. Within a sub-step, a
    quantity is at most t (1 - t) `bow` outside the line between its two blocks' bounds.

    `noise` and `spread` also cover the rounding of those products, for any set whose columns' sizes sum to `bound`.
    `noise` has a column for each sensor, each command's rounding, each source in each sub-step, and each coordinate.
    """

    bound: Array  # (steps + 1, coordinates)
    transition: Array  # (steps, coordinates, coordinates)
    noise: Array  # (steps, coordinates, columns)
    rows: Array  # (steps, watched, coordinates)
    spread: Array  # (steps, watched)
    bow: Array  # (steps, substeps, quantities)


def steps_of(system: System, lasso: Lasso, arithmetic: Arithmetic) -> Steps:
    builder = _Builder(system, lasso, arithmetic)
    updates, quantities = forms_of(system, lasso, arithmetic)
    for part in range(lasso.substeps):
        watched = Form(quantities.terms[:, part], quantities.slack[:, part])
        (builder.flow if system.model.continuous else builder.jump)(updates[:, part], watched)
    builder.watch_form(Form(quantities.terms[:, -1], quantities.slack[:, -1]))
    return builder.finish()


class _Builder:
    """Follows all steps at once through one period. Values are affine maps of e and of the sources met so far."""

    def __init__(self, system: System, lasso: Lasso, arithmetic: Arithmetic) -> None:
        self.system, self.lasso, self.arithmetic = system, lasso, arithmetic
        steps, n, m, seen = len(lasso), len(system.states), len(system.model.inputs), len(system.seen)
        parameters = system.parameters
        room = np.tile(up(1.001 * parameters.radius + 2.0**-30 * np.abs(parameters.middle) + 2.0**-300), (steps + 1, 1))
        self.bound = np.hstack([np.ones((steps + 1, 1)), lasso.monitor, room])
        self.size = self.bound.shape[1]
        self.rows: list[Array] = []
        self.spreads: list[Array] = []
        self.bows: list[Array] = []

        sensed = np.diag(system.sensor_error)[:, system.sensor_error > 0]
        self.identity = np.tile(np.eye(self.size, self.size + sensed.shape[1] + m), (steps, 1, 1))
        absolute = np.array(self.identity, like=lasso.gain)
        absolute[:, 1:, 0] = np.hstack([lasso.reference[:-1], np.tile(parameters.middle, (steps, 1))])
        values = arithmetic.enclose(absolute)
        command = self._command(sensed)
        self.watch(command)
        past = values[:, 1 + n : 1 + seen]
        if system.interface.history:
            self.watch(command - past[:, -m:])
        self.past = arithmetic.join([past, command], 1)[:, m:]
        # The plant's (1, states, acting commands, parameters) are within `box` of this map.
        acting = past[:, :m] if system.model.delay else command
        self.plant = arithmetic.join([values[:, : 1 + n], acting, values[:, 1 + seen :]], 1)
        self.box = np.zeros((steps, 1 + n + m + len(system.model.parameters)), like=lasso.gain)
        self.states = slice(1, 1 + n)

    def _command(self, sensed: Array) -> Enclosure:
        system, lasso, enclose = self.system, self.lasso, self.arithmetic.enclose
        floats, seen, m = Floats.of(system.interface.precision), len(system.seen), len(system.model.inputs)
        difference = self.identity[0, 1 : 1 + seen].copy()
        difference[:, self.size : -m] = sensed
        misread = floats.difference_error(lasso.reference[:-1], lasso.monitor[:-1], system.is_angle)
        error = times(np.abs(lasso.gain), misread) + floats.command_error(lasso.command, lasso.gain, lasso.monitor[:-1])
        rest = np.zeros((len(lasso), m, difference.shape[1]), like=lasso.gain)
        rest[:, :, 0], rest[:, :, -m:] = lasso.command, up(error)[:, :, None] * np.eye(m)
        return enclose(lasso.gain) @ enclose(difference) + enclose(rest)

    def jump(self, updates: Enclosure, watched: Form) -> None:
        """Apply a `next`."""
        self.watch_form(watched)
        known = self.box.shape[1]
        self._move(updates[..., :known] @ self.plant, updates[..., known:], self.box[:, self.states])

    def flow(self, updates: Enclosure, watched: Form) -> None:
        """Follow a `der` for one sub-step, which is the unit of time here."""
        arithmetic, period, known = self.arithmetic, self.system.model.period, self.box.shape[1]
        assert period is not None
        share = Fraction(1, self.lasso.substeps)
        rates = updates * arithmetic.enclose(Ball.around(period.low * share, period.high * share))
        flow = flow_of(rates[..., self.states], rates[..., known:], arithmetic)
        velocity, box = rates[..., :known] @ self.plant, self.box[:, self.states]
        speed = self._greatest(velocity) + times(arithmetic.size(flow.matrix), box)
        acceleration = self._greatest(flow.matrix @ velocity) + times(arithmetic.size(flow.matrix @ flow.matrix), box)
        slopes = watched.terms[..., self.states]
        self.bows.append(times(arithmetic.size(slopes), flow.bow(speed, acceleration)))
        self.watch_form(watched)

        carry = arithmetic.enclose(np.eye(box.shape[1])) + flow.phi @ flow.matrix
        # x + phi v, gathered by operand, so that a state that decays forgets its rounding too.
        others = np.ones(known)
        others[self.states] = 0
        driven = flow.phi @ (rates[..., :known] * arithmetic.enclose(others)) @ self.plant
        moved, box = carry @ self.plant[:, self.states] + driven, times(arithmetic.size(carry), box)
        self._move(moved, rates[..., :0], box)
        pushed = arithmetic.size(slopes @ rates[..., known:]).sum(-1) + times(
            arithmetic.size(slopes), flow.stray(speed)
        )
        self.watch_form(Form(watched.terms, up(watched.slack + pushed)))
        self._move(moved, flow.phi @ rates[..., known:], up(box + flow.leftover(speed)))

    def _move(self, states: Enclosure, sources: Enclosure, box: Array) -> None:
        """Give the states a new map, with further columns for new sources."""
        join, plant = self.arithmetic.join, self.plant
        states = join([states, sources], 2)
        self.plant = join([self._pad(plant[:, :1], states), states, self._pad(plant[:, self.states.stop :], states)], 1)
        self.box = self.box.copy()
        self.box[:, self.states] = box

    def _pad(self, value: Enclosure, wider: Enclosure) -> Enclosure:
        (*shape, has), needs = self.arithmetic.split(value)[0].shape, self.arithmetic.split(wider)[0].shape[-1]
        return self.arithmetic.join([value, self.arithmetic.enclose(np.zeros((*shape, needs - has)))], 2)

    def _greatest(self, value: Enclosure) -> Array:
        size = self.arithmetic.size(value)
        return up(times(size[..., : self.size], self.bound[:-1]) + size[..., self.size :].sum(-1))

    def _doubles(self, value: Enclosure) -> tuple[Array, Array, Array]:
        """The map's part in e and its part in the sources, as doubles, and a bound on all that those miss."""
        middle, radius = np.broadcast_arrays(*self.arithmetic.split(value))
        linear = middle[..., : self.size]
        missed = times(radius[..., : self.size] + self.size * EPSILON * np.abs(linear), self.bound[:-1])
        return linear, middle[..., self.size :], up(missed + radius[..., self.size :].sum(-1))

    def watch(self, value: Enclosure, slack: Array | float = 0.0) -> None:
        linear, noise, missed = self._doubles(value)
        self.rows.append(linear.copy())
        self.spreads.append(up(np.abs(noise).sum(-1) + missed + slack))

    def watch_form(self, form: Form) -> None:
        known, size = self.box.shape[1], self.arithmetic.size(form.terms)
        slack = form.slack + size[..., known:].sum(-1) + times(size[..., :known], self.box)
        self.watch(form.terms[..., :known] @ self.plant, slack)

    def finish(self) -> Steps:
        """Express the new states and past commands as differences from the next reference."""
        system, enclose, join = self.system, self.arithmetic.enclose, self.arithmetic.join
        seen, reference = len(system.seen), self.lasso.reference[1:]
        values = join([self.plant[:, self.states], self._pad(self.past, self.plant)], 1)
        centre = values[..., 0] - enclose(reference)
        turns = np.where(system.is_angle, np.round(self.arithmetic.split(centre)[0] / math.tau), 0)
        centre = centre - enclose(turns) * enclose(TURN)
        linear, noise, missed = self._doubles(join([centre[..., None], values[..., 1:]], 2))
        missed[:, : len(system.states)] += self.box[:, self.states]
        # The rows of 1 and of the parameters stay those of the identity, which rounds nothing.
        transition = np.array(self.identity[..., : self.size], like=linear)
        transition[:, 1 : 1 + seen] = linear
        columns = np.concatenate([noise, up(missed)[..., None] * np.eye(seen)], 2)
        columns = np.pad(columns, ((0, 0), (1, self.size - 1 - seen), (0, 0)))
        bow = np.stack(self.bows, 1) if self.bows else np.zeros((len(self.lasso), 1, len(system.quantities)))
        return Steps(self.bound, transition, columns, np.concatenate(self.rows, 1), np.hstack(self.spreads), bow)
