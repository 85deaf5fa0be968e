"""The true tube of one controller over a cell of the parameters, about that cell's own undisturbed run."""

from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from velc.controller import Array
from velc.proof import Rejected
from velc.proof.bounds import confirm_clauses, confirm_commands, confirm_domains
from velc.proof.cells import within_cell
from velc.proof.edge import Boxes, Edge
from velc.proof.entry import start_set
from velc.proof.steps import steps_of
from velc.proof.system import System
from velc.proof.tube import Tube
from velc.synthesis.clock import Clock
from velc.synthesis.feedback.approximate import APPROXIMATE
from velc.synthesis.feedback.envelope import hulls_of, keep_in_domains, tube_about
from velc.synthesis.nominal.limits import SIGN
from velc.synthesis.nominal.reference import wrapped
from velc.synthesis.robust.course import Course
from velc.synthesis.robust.rollout import rollout
from velc.synthesis.robust.settings import SETTINGS
from velc.synthesis.thinning import Thinned

SETTLING_STEPS = 300  # Of a cycle, before its run is taken as the centre.


@frozen(eq=False)
class Policy:
    """A controller's tables, with a monitor that is wide enough for any cell. `system` has its z."""

    course: Course
    system: System
    reference: Array  # (steps + 1, columns)
    monitor: Array
    command: Array
    gain: Array
    knots: Thinned | None = None  # Those tables as knots, but for the monitor.


@frozen(eq=False)
class Radii:
    """How far a cell's tube is taken to reach about its own run."""

    operands: Array  # (steps, substeps + 1, operands, 2)
    bound: Array  # (steps + 1, moving)


@frozen(eq=False, slots=False)
class Swept:
    """`box`, (parameters, 2), is the cell in scaled parameters. The tube means something if it `is_confirmed`."""

    box: Array
    system: System
    edge: Edge
    tube: Tube
    laps: int | None
    radii: Radii
    is_confirmed: bool
    bow: Array  # (steps, quantities): what bounding the motion within a sub-step adds

    @property
    def sides(self) -> tuple[tuple[float, float], ...]:
        return tuple(unknown.range.doubles for unknown in self.system.model.parameters)

    @cached_property
    def is_proof(self) -> bool:
        try:
            confirm_domains(self.system, self.edge)
            confirm_commands(self.system, self.edge, self.tube)
            confirm_clauses(self.system, self.edge, self.tube)
        except Rejected:
            return False
        return self.is_confirmed


def swept(policy: Policy, box: Array, radii: Radii, clock: Clock) -> Swept:
    """Sweeps until the ranges hold the tube that they give, and no longer hold back a proof; or they run away."""
    whole, course = policy.system, policy.course
    plant, reference = course.plant, course.reference
    ends = np.reshape([unknown.range for unknown in whole.interface.parameters], (-1, 2))
    sides = ends[:, :1] * (1 - box) / 2 + ends[:, 1:] * (1 + box) / 2
    system = evolve(whole, model=within_cell(whole.model, sides.tolist()))
    centre, points = _run(policy, sides.mean(1))
    centres = hulls_of(plant, plant.trace(points, radii.operands.shape[1] - 1, sides.mean(1))[1])
    start, best = start_set(system, course.scales.box, centre[0]), None
    floor = 1e-6 * np.abs(centres).max((0, 1, 3), keepdims=True) + 1e-60
    for done in range(SETTINGS.sweeps):
        clock.check()
        ranges = centres + SIGN * (radii.operands + floor)
        keep_in_domains(plant, ranges, centres)
        boxes, loop = Boxes(centre, radii.bound, policy.reference, policy.monitor), reference.loop
        edge = Edge(reference.legs, loop, loop != 0, loop is None, boxes, policy.command, policy.gain, ranges)
        steps = steps_of(system, edge, APPROXIMATE)
        tube, laps = tube_about(system, steps, start, loop, exact=True)
        reached = SIGN * (tube.quantities[:, :, : len(system.operands)] - centres)
        needs = Radii(np.maximum(reached, 0), tube.extent[:, system.blocks.of_moving])
        spare = 0.1 * SETTINGS.slack * needs.operands.mean(-1, keepdims=True) + floor / 2
        fits = (reached + spare <= SIGN * (ranges - centres)).all() and (
            needs.bound * (1 + 0.1 * SETTINGS.slack) <= radii.bound
        ).all()
        found = Swept(box, system, edge, tube, laps, radii, bool(fits and laps), steps.bow.max(1) / 2)
        growth = _growth(radii, needs, centres)
        if found.is_confirmed and (found.is_proof or growth > 0.85):
            return found
        best = found if found.is_confirmed else best
        if not growth < (6 if done < 2 else 1.5) or not laps:
            break
        radii = _next(radii, needs, found.is_confirmed)
    return best or found


def _growth(radii: Radii, needs: Radii, centres: Array) -> float:
    """The greatest factor by which an operand's ranges must grow, on the whole."""
    needed, assumed = ((each.operands.sum(-1) + np.diff(centres)[..., 0]).mean((0, 1)) for each in (needs, radii))
    return float(np.nan_to_num((needed / (assumed + 1e-300)).max(initial=0) if needed.size else 1, nan=np.inf))


def _next(radii: Radii, needs: Radii, is_confirmed: bool) -> Radii:
    """Wider ranges widen the tube again, so those that were too narrow get more than they lacked."""
    mean = needs.operands.mean(-1, keepdims=True)
    lacking = np.clip(needs.operands - radii.operands, 0, 0.15 * mean)
    slack = SETTINGS.slack * (1 if is_confirmed else 2)
    floor = 1e-3 * mean.mean(0)
    bound = needs.bound * (1 + 5 * SETTINGS.slack) + 1e-3 * needs.bound.mean(0)
    return Radii(needs.operands + lacking + slack * mean + floor, bound)


def _run(policy: Policy, parameters: Array) -> tuple[Array, Array]:
    """The moving blocks and the plant's points with no noise; in a cycle, once they have settled."""
    course, system = policy.course, policy.system
    plant, reference, moving = course.plant, course.reference, system.blocks.moving
    count, loop = len(reference), reference.loop
    cycle = [] if loop is None else list(range(loop, count)) * max(SETTLING_STEPS // (count - loop), 1)
    order = np.array([*range(count), *cycle])
    start = np.pad(reference.states[0], (0, system.blocks.memory))
    states, results = rollout(
        plant, start, parameters, policy.reference[order], policy.command[order], policy.gain[order]
    )
    centre, commands = np.empty((count + 1, moving)), np.empty((count, plant.inputs))
    centre[order], commands[order] = states[:-1], results[:, : plant.inputs]
    centre[-1] = states[-1] if loop is None else centre[loop]
    centre = policy.reference[:, :moving] + wrapped(centre - policy.reference[:, :moving], system.is_angle[:moving])
    return centre, np.column_stack([centre[:-1, : plant.moving], commands, np.ones(count)])
