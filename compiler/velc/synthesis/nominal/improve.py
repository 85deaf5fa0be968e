"""One step of sequential quadratic programming on a reference.

The variables are the changes of the states, commands and stretches, in units of their scales, a push on each step
that stands for dynamics not yet obeyed, and one slack for each step's limits. Pushes and slacks are penalised, so the
program always has a solution, and a seed need not be a motion of the plant.
"""

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.nominal.cost import cost_of
from velc.synthesis.nominal.limits import END_OF_SLOT, SIGN
from velc.synthesis.nominal.plant import Linearisation, Plant
from velc.synthesis.nominal.quadratic import Block, Indices, Rows, solve
from velc.synthesis.nominal.reference import Reference

SMOOTHING = 0.05  # A swing of a command over this share of a stage costs as much effort as holding it.
IDLING = 0.8  # The share of a command's range in which it may idle, so that feedback has room.
LEAP = 30.0  # The weight of the squared jump on to a cycle, where one is allowed.
STIRRING = 10.0  # The weight of each squared change to a command or stretch of a cycle that stirs.
LOOSENESS = 4  # A state that no nonlinear operation reads may move this many times the trust.


@frozen(eq=False)
class Aim:
    """What a step may change, and what it is after."""

    scale: Array  # (point,)
    unit: Array  # (steps, 2, signals)
    trust: float  # The greatest change of a state or a stretch.
    durations: Array | None  # (2, stages): the least and the greatest; None if they are fixed.
    paced: bool  # Whether each step has a stretch of its own, in place of one for its stage.
    effort: float  # The weight of the mean squared command, against the duration.
    smoothness: float  # The weight of each squared jump of a command, from idle on and round the cycle.
    calm: float  # The weight of each squared change of a state from one step to the next.
    inertia: float  # The weight of the mean squared change.
    penalty: float  # The weight of the squared pushes.
    slack: float  # The weight of the squared slacks, against that.


@frozen(eq=False)
class Improvement:
    reference: Reference
    change: Array  # (steps + 1, moving), scaled
    prices: Array  # (steps, 3, signals, 2): what the objective would gain from a unit more room at each limit
    costates: Array  # (steps, moving): the same for each step's dynamics
    violation: float  # The pushes and slacks that remain, scaled.


def improve(
    plant: Plant, reference: Reference, linear: Linearisation, limits: Array, curvature: Array, aim: Aim
) -> Improvement | None:
    """The better reference within `limits`, or None if the solver fails."""
    program = _Program(plant, reference, aim)
    at_most, places = program.limits(linear, limits)
    solution = solve(*program.objective(curvature), program.dynamics(linear), at_most, program.bounds(limits))
    if solution is None:
        return None
    values, moving = np.where(program.pinned, 0, solution.values), plant.moving
    state_scale, command_scale = aim.scale[:moving], aim.scale[moving:-1]
    prices = np.zeros(limits.shape)
    prices[places] = solution.inequalities / aim.unit[:, END_OF_SLOT][places[:3]]
    prices[:, 0, : plant.inputs] = solution.bounds[program.commands] / command_scale[:, None]
    better = evolve(
        reference,
        states=np.vstack([reference.states[:1], program.targets + values[program.after] * state_scale]),
        commands=reference.commands + values[program.commands] * command_scale,
    ).paced(reference.points[:, -1] + values[program.point[:, -1]])
    violation = float(np.abs(values[program.pushes] * reference.strictness).sum(0).max() + values[program.slacks].max())
    return Improvement(
        better, values[program.states], prices, solution.equalities.reshape(-1, moving) / state_scale, violation
    )


class _Program:
    """Where each variable stands, and the parts of the program."""

    def __init__(self, plant: Plant, reference: Reference, aim: Aim) -> None:
        self.plant, self.reference, self.aim = plant, reference, aim
        count, moving, m = len(reference), plant.moving, plant.inputs
        block = 2 * moving + m + 1
        base = block * np.arange(count + 1)[:, None]
        self.states, self.commands = base + np.arange(moving), base[:-1] + moving + np.arange(m)
        self.pushes, self.slacks = base[:-1] + moving + m + np.arange(moving), base[:-1, 0] + block - 1
        # Each stretch serves one stage, or one step of it. The last, for holding a goal, is never changed.
        travelling = reference.travelling
        self.stages = travelling[travelling >= 0] if aim.paced else np.arange(len(reference.travel))
        self.owners = np.where(travelling >= 0, np.cumsum(travelling >= 0) - 1, -1) if aim.paced else travelling
        stretches = block * count + moving + np.arange(len(self.stages) + 1)
        self.stretches, self.size = stretches[:-1], int(stretches[-1]) + 1
        self.point = np.column_stack([self.states[:-1], self.commands, stretches[self.owners]])
        # A pinned variable stays 0: it appears in no row.
        self.pinned = np.zeros(self.size, bool)
        self.pinned[self.states[0]] = self.pinned[stretches[-1]] = True
        self.pinned[self.stretches] = (reference.travel[self.stages] == 0) | (aim.durations is None)
        self.scales = aim.scale * ~self.pinned[self.point]  # (steps, point)
        self.targets, self.after = reference.states[1:].copy(), self.states[1:].copy()
        if reference.loop is not None:
            self.targets[-1] = reference.states[reference.loop] + reference.closing_turns(plant.is_angle)
            self.after[-1] = self.states[reference.loop]

    def bounds(self, limits: Array) -> Array:
        reference, aim, plant = self.reference, self.aim, self.plant
        bounds = np.tile(np.inf * SIGN, (self.size, 1))
        bounds[self.states] = aim.trust * np.where(plant.is_curved, 1, LOOSENESS)[:, None] * SIGN
        leeway = limits[:, 0, : plant.inputs] - reference.commands[..., None]
        bounds[self.commands] = leeway / aim.scale[plant.moving : -1, None]
        if aim.durations is not None:
            shortest, longest = aim.durations / np.maximum(reference.travel, 1)
            trusted = reference.stretch * (1 + aim.trust) ** SIGN[:, None]
            bounds[self.stretches] = (np.clip(trusted, shortest, longest) - reference.stretch).T[self.stages]
        bounds[self.pinned] = np.inf * SIGN
        return bounds

    def dynamics(self, linear: Linearisation) -> Rows:
        rows, scale = np.arange(self.pushes.size).reshape(self.pushes.shape), self.aim.scale[: self.plant.moving]
        motion = linear.motion * self.scales[:, None] / scale[:, None]
        blocks: list[Block] = [
            (rows[..., None], self.point[:, None], motion),
            (rows, self.after, -1.0),
            (rows, self.pushes, 1.0),
        ]
        return Rows(blocks, ((self.targets - linear.following) / scale).ravel())

    def limits(self, linear: Linearisation, limits: Array) -> tuple[Rows, tuple[Indices, ...]]:
        """The rows of the limits that a step could reach, and where they stand in `limits`."""
        unit = self.aim.unit[:, END_OF_SLOT]
        spare = SIGN * (limits - linear.signals[:, END_OF_SLOT, :, None]) / unit[..., None]
        spare[:, :, : self.plant.inputs] = np.inf  # Those are bounds.
        step, slot, signal, side = np.nonzero(spare < LOOSENESS * self.aim.trust + 0.05)
        slopes = linear.slopes[step, np.minimum(slot, 1), signal] * self.scales[step]
        slopes *= (SIGN[side] / unit[step, slot, signal])[:, None]
        movable = slopes.any(1)
        places = step[movable], slot[movable], signal[movable], side[movable]
        rows = np.arange(len(places[0]))
        blocks: list[Block] = [
            (rows[:, None], self.point[places[0]], slopes[movable]),
            (rows, self.slacks[places[0]], -1.0),
        ]
        return Rows(blocks, spare[places]), places

    def objective(self, curvature: Array) -> tuple[list[Block], Array]:
        reference, aim, count = self.reference, self.aim, len(self.reference)
        diagonal, gradient = np.full(self.size, (0.01 + aim.inertia) / count), np.zeros(self.size)
        diagonal[self.pushes] = np.maximum(aim.penalty * reference.strictness**2, LEAP)
        diagonal[self.slacks] = aim.slack * aim.penalty
        weights = reference.weights / max(reference.merit, 1.0)
        steps = 1 if aim.paced else reference.travel
        gradient[self.stretches] = (weights * steps)[self.stages] * ~self.pinned[self.stretches]
        if aim.durations is not None and (cost := cost_of(self.plant, reference)):
            owners = self.point[:, -1]
            means = np.bincount(owners, cost.values, self.size) / np.bincount(owners, None, self.size).clip(1)
            gradient[self.stretches] *= means[self.stretches]
            np.add.at(gradient, self.point, cost.weights[:, None] * cost.slopes * self.scales)
            curvature = curvature + cost.weights[:, None, None] * cost.curvature
        diagonal[self.stretches] += gradient[self.stretches]
        if reference.route.stirs:
            diagonal[self.point[reference.loop :, self.plant.moving :]] += STIRRING
        everything = np.arange(self.size)
        # The stretch's own curvature is left out: its products with every rate would stiffen all the states.
        curved, scales = self.point[:, :-1], self.scales[:, :-1]
        bent = _convex(curvature[:, :-1, :-1] * scales[:, None] * scales[..., None])
        return [
            (everything, everything, diagonal),
            (curved[:, :, None], curved[:, None], bent),
            *self._effort(weights, gradient),
            *self._calm(gradient),
        ], gradient

    def _calm(self, gradient: Array) -> list[Block]:
        if not self.aim.calm:
            return []
        jumps = (self.targets - self.reference.states[:-1]) / self.aim.scale[: self.plant.moving]
        before, weight = self.states[:-1], self.aim.calm
        return _squared_jumps(self.after, before, weight, weight * jumps, gradient, ~self.pinned[before])

    def _effort(self, weights: Array, gradient: Array) -> list[Block]:
        """Add the effort's gradient. Jumps count too, since they stir up what is uncertain about a command's effect."""
        reference, scale = self.reference, self.aim.scale[self.plant.moving : -1]
        lengths = [leg.stop - leg.start for leg in reference.legs]
        holding = 2 * self.aim.effort * np.repeat(weights, lengths)[:, None]
        jumping = (holding * np.repeat(SMOOTHING * reference.travel, lengths)[:, None] ** 2)[1:]
        now, before = np.arange(1, len(reference)), np.arange(len(reference) - 1)
        easiest, limits = self.plant.limits.mean(1), self.plant.limits
        if reference.route.rests and self.plant.inputs > 1:  # Then some command may buy nothing, and should be idle.
            easiest = np.clip(self.plant.idle, *(easiest[:, None] + IDLING * np.diff(limits) / 2 * SIGN).T)
        blocks: list[Block] = [(self.commands, self.commands, holding)]
        gradient[self.commands] += holding * (reference.commands - easiest) / scale
        if smoothness := self.aim.smoothness:
            jumping = jumping + smoothness
            if reference.loop is not None and reference.loop < len(reference) - 1:
                now, before = np.append(now, reference.loop), np.append(before, len(reference) - 1)
                jumping = np.vstack([jumping, [smoothness]])
            if self.plant.system.interface.history:
                gradient[self.commands[0]] += smoothness * (reference.commands[0] - self.plant.idle) / scale
                blocks.append((self.commands[0], self.commands[0], smoothness))
        jumps = jumping * (reference.commands[now] - reference.commands[before]) / scale
        return [*blocks, *_squared_jumps(self.commands[now], self.commands[before], jumping, jumps, gradient)]


def _squared_jumps(
    later: Indices,
    earlier: Indices,
    weight: Array | float,
    slopes: Array,
    gradient: Array,
    is_free: NDArray[np.bool_] | bool = True,
) -> list[Block]:
    """The curvature of each weighted (later - earlier)^2 / 2. Its `slopes` are added to the gradient.

    `is_free` is false where the earlier variable is pinned.
    """
    np.add.at(gradient, later, slopes)
    np.add.at(gradient, earlier, -slopes * is_free)
    across = np.asarray(-weight * is_free, np.float64)
    return [(later, later, weight), (earlier, earlier, weight), (later, earlier, across), (earlier, later, across)]


def _convex(blocks: Array) -> Array:
    used = blocks.any((0, 1))
    values, vectors = np.linalg.eigh(blocks)
    return np.asarray((vectors * np.maximum(values, 0)[:, None]) @ vectors.mT * np.outer(used, used))
