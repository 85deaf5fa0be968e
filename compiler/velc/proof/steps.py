"""Each step of the closed loop as an affine map, in one batch over an edge."""

import math
from fractions import Fraction

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.proof.arithmetic import Arithmetic, Enclosure
from velc.proof.ball import EPSILON, TURN, Ball, up
from velc.proof.edge import Edge
from velc.proof.floats import Floats
from velc.proof.flow import flow_of, times
from velc.proof.forms import Form, forms_of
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
    `noise` has a column for each sensor, each output, the rounding of each command and of each entry of z, each source
    in each sub-step, and each moving coordinate.
    """

    bound: Array  # (steps + 1, coordinates)
    transition: Array  # (steps, coordinates, coordinates)
    noise: Array  # (steps, coordinates, columns)
    rows: Array  # (steps, watched, coordinates)
    spread: Array  # (steps, watched)
    bow: Array  # (steps, substeps, quantities)


def parameter_bound(system: System) -> Array:
    parameters = system.parameters
    return up(1.001 * parameters.radius + 2.0**-30 * np.abs(parameters.middle) + 2.0**-300)


def steps_of(system: System, edge: Edge, arithmetic: Arithmetic) -> Steps:
    updates, quantities = forms_of(system, edge, arithmetic)
    outputs = np.s_[:, 0, system.of_outputs]
    builder = _Builder(system, edge, arithmetic, Form(quantities.terms[outputs], quantities.slack[outputs]))
    for part in range(edge.substeps):
        watched = Form(quantities.terms[:, part], quantities.slack[:, part])
        (builder.flow if system.model.continuous else builder.jump)(updates[:, part], watched)
    builder.watch_form(Form(quantities.terms[:, -1], quantities.slack[:, -1]))
    return builder.finish()


class _Builder:
    """Follows all steps at once through one period. Values are affine maps of e and of the sources met so far."""

    def __init__(self, system: System, edge: Edge, arithmetic: Arithmetic, outputs: Form) -> None:
        self.system, self.edge, self.arithmetic = system, edge, arithmetic
        steps, m, blocks, join = len(edge), len(system.model.inputs), system.blocks, arithmetic.join
        room = np.tile(parameter_bound(system), (steps + 1, 1))
        self.bound = np.hstack([np.ones((steps + 1, 1)), edge.boxes.bound, room])
        self.size, self.states = blocks.coordinates, blocks.of_states
        self.rows: list[Array] = []
        self.spreads: list[Array] = []
        self.bows: list[Array] = []

        sensed = int(np.count_nonzero(system.sensor_error[: blocks.moving]))
        sources = sensed + blocks.outputs + m + blocks.memory
        self.identity = np.tile(np.eye(self.size, self.size + sources), (steps, 1, 1))
        absolute = np.array(self.identity, like=edge.gain)
        middles = np.tile(system.parameters.middle, (steps, 1))
        absolute[:, 1:, 0] = np.hstack([edge.boxes.centre[:-1], middles])
        values = arithmetic.enclose(absolute)
        # The plant's (1, states, acting commands, parameters) are within `box` of the map `plant`.
        self.box = np.zeros((steps, 1 + blocks.states + m + blocks.parameters), like=edge.gain)
        before, after = values[:, : self.states.stop], values[:, blocks.of_parameters]
        results = self._results(self._differences(outputs, join([before, after], 1)))
        command, past = results[:, :m], values[:, blocks.of_past]
        self.watch(command)
        if system.interface.history:
            self.watch(command - past[:, -m:])
        self.kept = join([past, results], 1)[:, m:]
        self.plant = join([before, past[:, :m] if system.model.delay else command, after], 1)

    def _differences(self, outputs: Form, unmoved: Enclosure) -> Enclosure:
        """The controller's d, before rounding. `unmoved` is (1, states, parameters): all that an output can read."""
        system, arithmetic, blocks, boxes = self.system, self.arithmetic, self.system.blocks, self.edge.boxes
        sensed = np.diag(system.sensor_error[: blocks.moving])[:, system.sensor_error[: blocks.moving] > 0]
        direct, first = self.identity[:, blocks.of_moving].copy(), self.size + sensed.shape[1]
        direct[..., 0], direct[..., self.size : first] = boxes.centre[:-1], sensed
        values = arithmetic.enclose(direct)
        if blocks.outputs:
            known = self.box.shape[1]
            terms = outputs.terms[..., np.r_[: self.states.stop, known - blocks.parameters : known]]
            error = outputs.slack + arithmetic.size(outputs.terms[..., known:]).sum(-1)
            own = up(system.sensor_error[blocks.moving :] + error)[..., None] * np.eye(
                blocks.outputs, direct.shape[2], first
            )
            values = arithmetic.join([values, terms @ unmoved + arithmetic.enclose(own)], 1)
        offsets = values[..., :1] - arithmetic.enclose(boxes.reference[:-1, :, None])
        return arithmetic.join([offsets, values[..., 1:]], 2)

    def _results(self, differences: Enclosure) -> Enclosure:
        """The commands and the next z."""
        system, edge, enclose = self.system, self.edge, self.arithmetic.enclose
        floats, count = Floats.of(system.interface.precision), edge.gain.shape[1]
        reference, monitor = edge.boxes.reference[:-1], edge.boxes.monitor[:-1]
        misread = floats.difference_error(reference, monitor, system.is_angle)
        error = times(np.abs(edge.gain), misread) + floats.command_error(edge.command, edge.gain, monitor)
        rest = np.zeros((len(edge), count, self.identity.shape[2]), like=edge.gain)
        rest[:, :, 0], rest[:, :, -count:] = edge.command, up(error)[:, :, None] * np.eye(count)
        return enclose(edge.gain) @ differences + enclose(rest)

    def jump(self, updates: Enclosure, watched: Form) -> None:
        """Apply a `next`."""
        self.watch_form(watched)
        known = self.box.shape[1]
        self._move(updates[..., :known] @ self.plant, updates[..., known:], self.box[:, self.states])

    def flow(self, updates: Enclosure, watched: Form) -> None:
        """Follow a `der` for one sub-step, which is the unit of time here."""
        arithmetic, period, known = self.arithmetic, self.system.model.period, self.box.shape[1]
        assert period is not None
        share = Fraction(1, self.edge.substeps)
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
        """Express the moving blocks as differences from the next centre."""
        system, enclose, join = self.system, self.arithmetic.enclose, self.arithmetic.join
        moving = system.blocks.moving
        values = join([self.plant[:, self.states], self._pad(self.kept, self.plant)], 1)
        centre = values[..., 0] - enclose(self.edge.boxes.centre[1:])
        turns = np.where(system.is_angle[:moving], np.round(self.arithmetic.split(centre)[0] / math.tau), 0)
        centre = centre - enclose(turns) * enclose(TURN)
        linear, noise, missed = self._doubles(join([centre[..., None], values[..., 1:]], 2))
        missed[:, : len(system.states)] += self.box[:, self.states]
        # The rows of 1 and of the parameters stay those of the identity, which rounds nothing.
        transition = np.array(self.identity[..., : self.size], like=linear)
        transition[:, 1 : 1 + moving] = linear
        columns = np.concatenate([noise, up(missed)[..., None] * np.eye(moving)], 2)
        columns = np.pad(columns, ((0, 0), (1, self.size - 1 - moving), (0, 0)))
        bow = np.stack(self.bows, 1) if self.bows else np.zeros((len(self.edge), 1, len(system.quantities)))
        return Steps(self.bound, transition, columns, np.concatenate(self.rows, 1), np.hstack(self.spreads), bow)
