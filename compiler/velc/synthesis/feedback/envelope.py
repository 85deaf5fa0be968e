"""The tube about a reference under given gains, from the checker's own code, and the hints that it needs."""

from functools import reduce

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import MAX_COLUMNS, Array
from velc.model.predicate import comparisons
from velc.proof.cover import Box
from velc.proof.edge import Boxes, Edge
from velc.proof.entry import start_set
from velc.proof.floats import Floats
from velc.proof.merging import merged
from velc.proof.steps import Steps, steps_of
from velc.proof.sweep import Closing, Swept, sweep
from velc.proof.system import System
from velc.proof.tube import Tube, tube_of
from velc.synthesis.feedback.approximate import APPROXIMATE
from velc.synthesis.nominal.batched import LARGE
from velc.synthesis.nominal.limits import SIGN, domain_of
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import Reference, wrapped
from velc.synthesis.thinning import Thinned

SLACK = 0.02  # The share by which hints exceed what was found, so that other rounding gives the same verdict.
NOTHING = 1e-30
MOST_LOOP_STEPS = 20_000
MOST_SUMMED_STEPS = 200_000  # For a cycle of one step, which costs far less.
FORGOTTEN = 0.005  # The share of the monitor's box that closing the loop may add.


@frozen(eq=False)
class Widths:
    """Hints, relative to the reference, so that they carry over when it moves."""

    operands: Array  # (steps, substeps + 1, operands, 2): how far a range reaches below and above the nominal values
    monitor: Array  # (steps + 1, moving)

    @property
    def substeps(self) -> int:
        return int(self.operands.shape[1]) - 1

    @property
    def is_empty(self) -> bool:
        return bool(self.monitor.max() <= NOTHING)

    def emptied(self) -> "Widths":
        """Widths from which to begin again, since ones that are too great sustain themselves."""
        return Widths(0 * self.operands, np.full_like(self.monitor, NOTHING))

    def finer(self) -> "Widths":
        """For twice as many sub-steps."""
        return Widths(self.operands[:, [*np.repeat(np.arange(self.substeps), 2), -1]], self.monitor)

    def at(self, steps: NDArray[np.intp]) -> "Widths":
        return Widths(self.operands[steps], self.monitor[[*steps, -1]])


@frozen(eq=False)
class Envelope:
    """`tube` is valid if the widths that it `needs` are within those that it `assumed`."""

    edge: Edge
    laps: int | None  # None if the loop does not close.
    steps: Steps
    tube: Tube
    nominal: Array  # (steps, substeps + 1, signals)
    assumed: Widths
    needs: Widths
    tables: Thinned | None = None  # The edge's, if they have knots.

    @property
    def lacking(self) -> Array:
        """How far each operand reaches beyond its range, in half-widths of the range."""
        return np.asarray(2 * (self.needs.operands - self.assumed.operands) / (np.diff(self.edge.ranges) + 1e-300))

    @property
    def shortfall(self) -> float:
        """About the greatest ratio of a width needed to the width assumed. The monitor's matter far less."""
        monitor = (self.needs.monitor / self.assumed.monitor).max() ** 0.1
        worst = np.max([1 + self.lacking.max(initial=-1), monitor, 3.0 if self.laps is None else 0.0])
        return float(np.nan_to_num(worst, nan=np.inf))

    @property
    def is_confirmed(self) -> bool:
        """Whether the widths assumed hold the tube, with slack to spare."""
        needs, assumed = self.needs, self.assumed
        spare = 0.1 * SLACK * needs.operands.mean(-1, keepdims=True)
        inside = (needs.operands + spare <= assumed.operands).all()
        return bool(inside and (needs.monitor * (1 + 0.1 * SLACK) <= assumed.monitor).all() and self.laps)

    def next_widths(self, lead: float = 1.0) -> Widths:
        """Widths to assume next. Wider ranges widen the tube again, so one that grows is given `lead` times more."""
        needs, monitor = self.needs.operands, self.needs.monitor * (1 + 2 * SLACK)
        growth = np.clip(needs - self.assumed.operands, 0, 0.2 * needs.mean(-1, keepdims=True))
        operands = needs + lead * growth + SLACK * needs.mean(-1, keepdims=True)
        return Widths(np.fmin(operands, LARGE), np.fmin(monitor, LARGE))

    def room(self, plant: Plant) -> Array:
        """How far the tube reaches below and above each signal, in the slots of `limits`."""
        room = room_of(plant, self.tube, self.nominal)
        room[:, 0, : plant.inputs] *= np.any(self.edge.gain, -1, keepdims=True)  # Without feedback a command is exact.
        return room


def room_of(plant: Plant, tube: Tube, nominal: Array) -> Array:
    first, room = plant.first_quantity, np.zeros((len(nominal), 3, plant.signals, 2))
    room[:, 0, :first] = SIGN * (np.hstack([tube.commands, tube.changes]) - nominal[:, 0, :first, None])
    bounds = SIGN * plant.gauge.of_all(tube.quantities)
    values = SIGN * plant.gauge.of_all(nominal[:, :, first:, None])
    ends = values[:, [0, -1] if plant.system.model.continuous else [0]]
    room[:, 0, first:] = room[:, 1, first:] = bounds[:, :-1].max(1) - ends.max(1)
    room[:, 2 if plant.system.model.continuous else 1 :, first:] = (bounds[:, -1] - values[:, -1])[:, None]
    return np.nan_to_num(room, nan=1e30, posinf=1e30)


def columns_for(system: System) -> int:
    """How many generators the swept set keeps."""
    return min(480 + 16 * system.blocks.moving, MAX_COLUMNS)


def narrowest(plant: Plant, steps: int, substeps: int) -> Widths:
    operands = np.zeros((steps, substeps + 1, len(plant.system.operands), 2))
    return Widths(operands, np.zeros((steps + 1, plant.moving))).emptied()


def envelope_of(
    plant: Plant,
    box: Box,
    reference: Reference,
    gain: Array,
    widths: Widths,
    exact: bool,
    thinned: Thinned | None = None,
) -> Envelope:
    """One sweep. Unless `exact`, each step is taken to lead to the reference's next state, as it will in the end.

    With `thinned`, the sweep is of those tables.
    """
    system = plant.system
    following, nominal = plant.trace(reference.points, widths.substeps)
    edge = edge_about(plant, reference, nominal, gain, widths)
    edge = thinned.applied(edge) if thinned else edge
    steps = steps_of(system, edge, APPROXIMATE)
    if not exact:
        gaps = wrapped(following - reference.states[1:], system.is_angle)
        steps.transition[:, 1 : 1 + plant.moving, 0] -= gaps * (reference.strictness > 0)
    tube, laps = tube_about(system, steps, start_set(system, box, reference.states[0]), reference.loop, exact)
    return Envelope(edge, laps, steps, tube, nominal, widths, needs_of(plant, reference, nominal, tube), thinned)


def tube_about(system: System, steps: Steps, start: Array, loop: int | None, exact: bool) -> tuple[Tube, int | None]:
    """The tube from the zonotope `start`, and the laps that close its loop, if any do."""
    laps = 1 if loop is None else laps_to_forget(steps, loop, system.is_constant, exact)
    closing = None if loop is None else Closing(loop, laps or 1, system.is_constant, sums=True)
    swept = _sweep_distinct(merged(steps, system.blocks.moving), start, closing, columns_for(system))
    return tube_of(system, steps, swept), laps


def _sweep_distinct(steps: Steps, start: Array, closing: Closing | None, keep: int) -> Swept:
    """`sweep`, where watched values that differ only by a factor and a constant are swept once, as one row.

    Most of its time goes on the rows.
    """
    offsets, slopes = steps.rows[..., 0], steps.rows * (np.arange(steps.rows.shape[2]) > 0)
    factors = np.take_along_axis(slopes, np.abs(slopes).argmax(2, keepdims=True), 2)
    rows = slopes / np.where(factors == 0, 1, factors)
    # Entries are compared by their logarithms, so that none is overlooked for its units.
    mixer = np.cos(np.arange(rows[:, 0].size)).reshape(len(rows), -1)
    marks = np.einsum("twi,ti->w", np.arcsinh(1e150 * rows), mixer).round(7)
    _, distinct, copies = np.unique(marks, True, True, equal_nan=False)
    rows = rows[:, distinct]
    swept = sweep(evolve(steps, rows=rows, spread=np.zeros(rows.shape[:2])), start, closing, keep)
    low, high = (offsets + factors[..., 0] * end[:, copies] for end in (swept.low, swept.high))
    return evolve(swept, low=np.minimum(low, high) - steps.spread, high=np.maximum(low, high) + steps.spread)


def edge_about(plant: Plant, reference: Reference, nominal: Array, gain: Array, widths: Widths) -> Edge:
    """The tables, with hints that reach `widths` beyond the reference's `nominal` signals."""
    centres = hulls_of(plant, nominal)
    sizes = (np.abs(centres) + widths.operands).max((0, 1, 3), keepdims=True)
    # An operand that is 0 throughout may be a difference of greater numbers, and is rounded as they are.
    is_zero = ~centres.any((0, 1, 3), keepdims=True)
    rounding = 1e-11 * sizes + 1e-13 * is_zero * np.abs(reference.states).max() + 1e-60
    ranges = centres + SIGN * (widths.operands + rounding)
    keep_in_domains(plant, ranges, centres)
    loop = reference.loop
    boxes = Boxes(reference.states, widths.monitor, reference.states, widths.monitor)
    return Edge(reference.legs, loop, loop != 0, loop is None, boxes, reference.commands, gain, ranges)


def needs_of(plant: Plant, reference: Reference, nominal: Array, tube: Tube) -> Widths:
    """The least widths that hold `tube`."""
    system = plant.system
    measured = tube.extent[:, 1 : 1 + plant.moving] + system.sensor_error
    misread = Floats.of(system.interface.precision).difference_error(reference.states, measured, system.is_angle)
    found = tube.quantities[:, :, : len(system.operands)]
    return Widths(np.maximum(SIGN * (found - hulls_of(plant, nominal)), 0), measured + misread)


def hulls_of(plant: Plant, nominal: Array) -> Array:
    """Each operand's (least, greatest) nominal value in each part of a step, from those at the sub-steps' ends."""
    values = nominal[:, :, plant.first_quantity : plant.first_quantity + len(plant.system.operands)]
    later = np.concatenate([values[:, 1:], values[:, -1:]], 1) if plant.system.model.continuous else values
    return np.stack([np.minimum(values, later), np.maximum(values, later)], -1)


def keep_in_domains(plant: Plant, ranges: Array, centres: Array) -> None:
    """Cut the ranges short of where a function ends, so that a tube that is too wide is still finite."""
    for node in plant.system.nodes:
        if (domain := domain_of(node)) is None:
            continue
        i, sides = plant.system.quantities[node.operands[0]], list(comparisons(domain))
        signs = np.where(centres[:, :, i].sum(-1, keepdims=True) < 0, -1.0, 1.0) if len(sides) > 1 else 1.0
        nearest = 1e-3 * np.abs(centres[:, :, i]).min(-1, keepdims=True) + 1e-30 if sides[0].strict else 0.0
        ranges[:, :, i] = signs * np.maximum(signs * ranges[:, :, i], nearest)


def lap_of(steps: Steps, loop: int) -> Array:
    """The linear part of one lap."""
    return np.asarray(reduce(np.matmul, steps.transition[loop:][::-1]))


def laps_to_forget(steps: Steps, loop: int, is_constant: NDArray[np.bool_], exact: bool) -> int | None:
    """The fewest laps after which the loop has all but forgotten where it began, if it does."""
    lap = lap_of(steps, loop)
    bound, moving = steps.bound[loop], ~is_constant
    lap, bound = lap[moving][:, moving], bound[moving]
    laps, power, stride, stride_power = 1, lap, 1, lap
    steps_in_lap = len(steps.transition) - loop
    # A long loop is closed more roughly until it is exact, for speed.
    while not (2 * np.abs(power) @ bound <= FORGOTTEN * (1 if exact or laps * steps_in_lap < 200 else 4) * bound).all():
        if laps >= 16 * stride:
            stride, stride_power = 2 * stride, stride_power @ stride_power
        laps, power = laps + stride, power @ stride_power
        if laps * steps_in_lap > (MOST_SUMMED_STEPS if steps_in_lap == 1 else MOST_LOOP_STEPS):
            return None
    return laps
