"""From a tuning to a proof: the controller's own numbers, and cells that are halved until each has a tube."""

import itertools
import logging
from dataclasses import replace

import numpy as np
from attrs import evolve, frozen

from velc.controller import Array
from velc.proof.floats import Floats
from velc.synthesis.clock import Clock
from velc.synthesis.feedback.envelope import room_of
from velc.synthesis.knots import rounded
from velc.synthesis.package import Case, Piece, as_stored
from velc.synthesis.robust.cells import Policy, Radii, Swept, swept
from velc.synthesis.robust.course import Course
from velc.synthesis.robust.linear import linear_of
from velc.synthesis.robust.lqg import Schedule, gains_of
from velc.synthesis.robust.settings import SETTINGS
from velc.synthesis.robust.tuning import Tuning
from velc.synthesis.thinning import MONITOR_SLACK, Thinned, by_leg, is_worth_thinning, leeway, rows_of, with_last

log = logging.getLogger(__name__)


@frozen(eq=False)
class Lack:
    """What stopped a proof, where something can mend it: more sub-steps, or else the `room` that the tube took.

    `trust` is the true tube over the estimated one, (entries, signals).
    """

    substeps: int
    room: Array | None = None
    trust: Array | float = 1.0


def attempt_of(tuning: Tuning, work: int, clock: Clock) -> Piece | Lack | None:
    """The cells are swept from the hardest on, so a failure comes early."""
    policy, course, done = policy_of(tuning), tuning.course, []
    sides = [np.linspace(-1, 1, round(1 / radius) + 1) for radius in tuning.cell]
    boxes = np.array([np.reshape(box, (-1, 2)) for box in itertools.product(*map(itertools.pairwise, sides))])
    estimates = tuning.estimate(tuning.weights[None], course.probes(boxes.mean(2), tuning.cell))
    order = np.argsort(tuning.utilisations(estimates)[0, 1:].max(-1), kind="stable")
    pending = [(boxes[i], _radii(tuning, estimates.radius[0, 1 + i])) for i in order]
    learned = Radii(np.ones(1), np.ones(1))  # The true radii of the last cell, over its estimated ones.
    while pending:
        box, guess = pending.pop()
        found = swept(policy, box, Radii(guess.operands * learned.operands, guess.bound * learned.bound), clock)
        if found.is_proof:
            done.append(found)
            learned = Radii(1.03 * found.radii.operands / guess.operands, 1.1 * found.radii.bound / guess.bound)
        elif (substeps := _substeps_for(course, found)) > course.substeps:
            return Lack(substeps)
        elif _is_worth_halving(tuning, found, len(done)) and len(done) + len(pending) < course.cells_within(2 * work):
            halves = _halves(tuning, box)
            pending += [(half, _radii(tuning, _estimate(tuning, half, np.diff(half)[:, 0] / 2))) for half in halves]
        elif found.is_confirmed:
            return _lack_of(tuning, [*done, found])
        else:
            log.debug("no tube for the cell %s", box.tolist())
            return None
    return _piece(policy, done)


def _is_worth_halving(tuning: Tuning, failed: Swept, proved: int) -> bool:
    """Where the very first cell only lacks room, tuning again loses less."""
    halvings = np.log2(2 * tuning.cell / np.diff(failed.box)[:, 0]).sum()
    return len(failed.box) > 0 and halvings < SETTINGS.halvings and (proved > 0 or not failed.is_confirmed)


def _lack_of(tuning: Tuning, cells: list[Swept]) -> Lack:
    course, plant = tuning.course, tuning.course.plant
    nominal = plant.trace(course.reference.points, course.substeps)[1]
    room = np.max([room_of(plant, each.tube, nominal) for each in cells], 0)
    steps = course.timeline.steps
    true = np.array([room[steps[course.nearest] == step].max((0, 1, 3), initial=0) for step in steps])
    is_limited = np.isfinite(course.allowance)
    trust = np.where(is_limited, np.clip(true / (tuning.reach + 1e-300), 0.9 * np.sqrt(tuning.trust), 4), 1.0)
    shares = ((each / course.allowance).max(0)[is_limited.any(0)].round(2) for each in (true, tuning.reach))
    log.debug("cell %d of %d fails: it takes %s, estimated as %s", len(cells), tuning.cells, *shares)
    return Lack(course.substeps, room, trust)


def _substeps_for(course: Course, found: Swept) -> int:
    """Enough that bounding the motion within one takes a small share of any room, and of any operand's range."""
    plant, operands = course.plant, found.radii.operands
    squares = [i for i in range(found.bow.shape[1]) if i not in plant.gauge.softening]
    of_room = (found.bow / course.spare[:, plant.first_quantity :])[:, squares].max(initial=0)
    widths = operands.mean((0, 1, 3)) + 1e-300
    of_range = (found.bow[:, : len(widths)].mean(0) / widths).max(initial=0) if found.is_confirmed else 0
    factor = 2 ** np.ceil(np.log2(np.clip(max(of_room, of_range / 2) / SETTINGS.bow, 1, 64)) / 2)
    return int(min(course.substeps * np.nan_to_num(factor, nan=1), max(SETTINGS.most_substeps, course.substeps)))


def policy_of(tuning: Tuning) -> Policy:
    """The gains at every step, from the same equations as those at the points."""
    course, structure = tuning.course, tuning.structure
    plant, reference, scale = course.plant, course.reference, course.scale
    system = evolve(plant.system, interface=replace(plant.system.interface, memory=structure.memory))
    count, loop, n, m = len(reference), reference.loop, plant.states, plant.inputs
    linear = linear_of(plant, reference.points, scale, np.zeros((1, system.blocks.parameters)))[0]
    order = [*range(count), *([] if loop is None or loop == count - 1 else range(loop, count))]
    gains, first = gains_of(structure, linear, Schedule(0, order, course.schedule.beyond), tuning.weights[None])
    gains[0, 0] = first[0]
    columns = np.concatenate(
        [
            structure.measured,
            system.blocks.moving + np.arange(system.blocks.outputs),
            np.arange(n, system.blocks.moving),
        ]
    )
    units = np.pad(scale[: plant.moving], (0, system.blocks.columns - plant.moving), constant_values=1.0)
    gain = np.zeros((count, m + structure.memory, system.blocks.columns))
    gain[..., columns] = (
        gains[0]
        * np.pad(
            scale[plant.moving : -1] * (np.diff(plant.limits)[:, 0] > 0), (0, structure.memory), constant_values=1.0
        )[:, None]
    )
    stored, precision = as_stored(plant, reference), system.interface.precision
    outputs = plant.first_quantity + np.array(system.of_outputs, np.intp)
    signals = plant.trace(reference.points, 1)[1]
    expected = np.vstack([signals[:, 0], signals[-1, -1] if loop is None else signals[loop, 0]])[:, outputs]
    rows = np.hstack([stored.states, np.zeros((count + 1, structure.memory)), rounded(expected, precision)])
    reach = tuning.everywhere.reach[0].max((0, 1))
    monitor = 4 * (np.concatenate([reach[plant.signals :], reach[outputs]]) * units + system.sensor_error)
    command = np.pad(stored.commands, ((0, 0), (0, structure.memory)))
    policy = Policy(course, system, rows, np.tile(monitor, (count + 1, 1)), command, rounded(gain / units, precision))
    return _knotted(policy, tuning, units) if is_worth_thinning(system, count) else policy


def _knotted(policy: Policy, tuning: Tuning, units: Array) -> Policy:
    course, system, plant = policy.course, policy.system, policy.course.plant
    legs, loop, results = course.reference.legs, course.reference.loop, policy.gain.shape[1]
    reach = tuning.everywhere.reach[0, 0][course.nearest]
    tube = np.hstack([reach[:, plant.signals :], reach[:, plant.first_quantity :][:, system.of_outputs]]) * units
    keeping = (
        np.eye(results, system.blocks.columns, plant.moving - plant.inputs)
        * (np.arange(results) >= plant.inputs)[:, None]
    )
    change = np.abs(policy.gain - keeping)
    gain = by_leg(system, legs, policy.gain, SETTINGS.gain_error * (change + 0.1 * change[1:].max(0)))
    reference = by_leg(system, legs, policy.reference, SETTINGS.reference_error * (tube + system.sensor_error))
    command = by_leg(
        system,
        legs,
        policy.command,
        0.2 * SETTINGS.reference_error * np.pad(reach[:, : plant.inputs], ((0, 0), (0, system.blocks.memory))),
    )
    rows = with_last(loop, reference, policy.reference)
    return Policy(
        course, system, rows, policy.monitor, rows_of(command), rows_of(gain), Thinned(reference, (), command, gain)
    )


def _estimate(tuning: Tuning, box: Array, cell: Array) -> Array:
    probes = tuning.course.probes(box.mean(1)[None], cell)
    return np.asarray(tuning.estimate(tuning.weights[None], probes).radius[0, 1])


def _radii(tuning: Tuning, radius: Array) -> Radii:
    course, plant = tuning.course, tuning.course.plant
    radius = np.maximum(radius, np.vstack([radius[:1], radius[:-1]]))[course.nearest]
    radius = radius + 1e-3 * radius.mean(0) + 1e-100
    operands = radius[:, None, plant.first_quantity :, None][:, :, : len(plant.system.operands)]
    bound = (
        2
        * radius[[*range(len(radius)), -1], plant.signals :]
        * np.pad(course.scale[: plant.moving], (0, tuning.structure.memory), constant_values=1.0)
    )
    return Radii(np.tile(operands, (1, course.substeps + 1, 1, 2)), bound + 1e-30)


def _halves(tuning: Tuning, box: Array) -> list[Array]:
    """The cell cut across the parameter whose width does most to the estimated tube."""
    cell, plant = np.diff(box)[:, 0] / 2, tuning.course.plant
    states = np.s_[:, plant.signals : plant.signals + plant.states]
    sizes = [np.log(_estimate(tuning, box, cell / (1 + row))[states] + 1e-300).sum() for row in np.eye(len(cell))]
    halves = [box.copy(), box.copy()]
    for side, half in enumerate(halves):
        half[np.argmin(sizes), side] = box[np.argmin(sizes)].mean()
    return halves


def _piece(policy: Policy, cells: list[Swept]) -> Piece:
    """With a monitor that just holds every cell's tube."""
    system, moving = policy.system, policy.system.blocks.moving

    def needs(cell: Swept) -> Array:
        outputs = np.concatenate([cell.tube.quantities[:1, 0], cell.tube.quantities[:, -1]])[:, system.of_outputs]
        apart = (
            np.abs(cell.edge.boxes.centre - policy.reference[:, :moving]) + cell.tube.extent[:, system.blocks.of_moving]
        )
        return np.hstack([apart, np.abs(outputs - policy.reference[:, moving:, None]).max(-1)])

    needed = np.max([needs(each) for each in cells], 0) + system.sensor_error
    needed += Floats.of(system.interface.precision).difference_error(policy.reference, needed, system.is_angle)
    if (loop := cells[0].edge.loop) is not None:
        needed[loop] = needed[-1] = np.maximum(needed[loop], needed[-1])
    monitor = rounded(needed * (1 + SETTINGS.slack) + 1e-3 * needed.mean(0), system.interface.precision)
    if knots := policy.knots:
        slack = leeway(system, monitor, MONITOR_SLACK)
        knots = knots._replace(monitor=by_leg(system, cells[0].edge.legs, monitor + slack, 0.9 * slack))
        monitor = with_last(loop, knots.monitor, monitor)
    cases = tuple(
        Case(each.sides, evolve(each.edge, boxes=each.edge.boxes._replace(monitor=monitor)), each.laps or 1)
        for each in cells
    )
    return Piece(system, policy.course.reference.route, cases, cells[0].tube, knots)
