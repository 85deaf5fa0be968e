"""How large each state is and how fast it can move, so that nothing in synthesis depends on the user's units."""

import math
from collections.abc import Iterator

import numpy as np
from attrs import frozen

from velc.controller import MAX_SUBSTEPS, Array
from velc.model.expression import in_order
from velc.model.predicate import AllOf, Comparison, Predicate, comparisons
from velc.proof.cover import Box
from velc.proof.system import System
from velc.synthesis.nominal.plant import Linearisation, Plant
from velc.synthesis.nominal.reference import MOST_TRAVEL, Route

MOST_ENTRIES = 1_000_000


@frozen(eq=False)
class Scales:
    box: Box  # Where runs start, as for `start_set`.
    start: Array  # (moving,): the middle of the initial box, with idle past commands
    bounds: Array  # (states, 2): what `always` allows, or infinite
    size: Array  # (states,): a typical excursion
    reach: Array  # (horizon, states): how far the plant, linearised at the start, can move in 1, 2, ... steps

    def steps_for(self, distance: Array) -> int:
        """A guess at the steps needed to cover `distance` in each state."""
        possible = self.reach[-1] >= distance
        return 1 + int((self.reach < distance)[:, possible].sum(0).max(initial=0))

    def of_points(self, plant: Plant, states: Array) -> Array:
        """The scale of a point, for a reference through `states`."""
        spread = np.ptp(states[:, : plant.states], axis=0) / 2
        size = np.where(plant.is_angle[: plant.states], 1.0, np.maximum(spread, self.size / 3))
        inputs = np.diff(plant.limits)[:, 0] / 2
        inputs = np.where(inputs > 0, inputs, 1e-9 * (np.abs(plant.limits[:, 0]) + 1e-9))
        return np.concatenate([size, np.tile(inputs, plant.system.interface.history + 1), [1.0]])


def scales_of(plant: Plant, route: Route, box: Box) -> Scales:
    system = plant.system
    ends = np.array(box[: plant.states], float)
    idle = np.tile(plant.idle, system.interface.history)
    start, bounds = np.concatenate([np.array(box, float).mean(1), idle])[: plant.moving], _bounds(system)
    # A state is at least as large as the start, and as far as the farthest value that a stage compares it with.
    known = np.diff(ends)[:, 0] / 2
    columns = {state.name: i for i, state in enumerate(system.states)}
    for clause in (clause for stage in route.stages for clause in (stage.goal, *stage.ensure)):
        for name, value in _landmarks(clause.predicate):
            if (i := columns.get(name)) is not None:
                known[i] = max(known[i], abs(value - start[i]) / 2)
    room = np.where(system.is_angle[: plant.states], math.pi / 2, np.diff(bounds)[:, 0] / 2)
    reach = _reach(plant, start)
    for heading, plane in plant.planes:  # At rest a vehicle seems unable to go sideways and, if steered, to turn.
        reach[:, plane] = reach[:, plane].max(1, keepdims=True)
        reach[:, heading] = np.maximum(reach[:, heading], reach[:, plane[0]] / (known[plane].max() or np.inf))
    # The others get what the plant can do in the time that the first and the last of those take to go all the way.
    target = np.where(known > np.diff(ends)[:, 0] / 2, known, room)
    times = (reach < target).sum(0)[reach[-1] >= target]
    moved = np.sqrt(reach[times.min()] * reach[times.max()]) if len(times) else reach[20]
    size = np.minimum(np.maximum(known, moved), np.where(room > 0, room, np.inf))
    return Scales(
        box, start, bounds, np.where(size > 0, size, np.where(np.isfinite(room) & (room > 0), room / 2, 1.0)), reach
    )


def _landmarks(predicate: Predicate) -> Iterator[tuple[str, float]]:
    """Variables with values that `predicate` singles out: limits, and the centres of discs."""
    for comparison in comparisons(predicate):
        yield comparison.quantity.name, float(comparison.limit)
        for offset in (node.operands[0] for node in in_order([comparison.quantity]) if node.op == "power"):
            if offset.op == "sum" and len(offset.operands) == 1 and float(offset.weights[0]):
                yield offset.operands[0].name, -float(offset.constant) / float(offset.weights[0])


def units_of(plant: Plant, points: Array, linear: Linearisation, scale: Array) -> Array:
    """How much each signal changes when the point moves by one scale, (steps, 2, signals).

    Slopes a little way off set a floor, for a signal such as a cosine that is flat along the reference.
    """
    some = points[np.linspace(0, len(points) - 1, 8).astype(np.intp)]
    nearby = plant.linearise(some + 0.2 * scale * np.cos(np.arange(some.size).reshape(some.shape) ** 2))
    along, around = (np.linalg.norm(each.slopes[..., :-1] * scale[:-1], axis=-1) for each in (linear, nearby))
    floor = 0.1 * np.median(around, (0, 1))
    return np.asarray(np.maximum(along, np.where(floor > 0, floor, 1e-2 * along.max((0, 1)) + ~along.any((0, 1)))))


def plant_for(system: System, box: Box) -> tuple[Plant, float]:
    """The plant with as many Runge-Kutta steps as its stiffness needs, and that stiffness."""
    plant = Plant(system)
    rate = _stiffness(plant, box) if system.model.continuous else 0.0
    return Plant(system, int(min(2 ** np.ceil(np.log2(rate)), MAX_SUBSTEPS))) if rate > 1 else plant, rate


def _stiffness(plant: Plant, box: Box) -> float:
    """The fastest rate of a `der` plant in the middle of `box`, per period."""
    middle = np.tile(plant.limits.mean(1), plant.system.interface.history + 1)
    slow = np.concatenate([np.array(box[: plant.states], float).mean(1), middle, [1e-6]])[None]
    rates = plant.linearise(slow).motion[:, : plant.states, : plant.states] - np.eye(plant.states)
    return float(np.abs(np.linalg.eigvals(np.abs(rates))).max() * 1e6)


def _bounds(system: System) -> Array:
    bounds = np.tile([-np.inf, np.inf], (len(system.states), 1))
    columns = {state.name: i for i, state in enumerate(system.states)}
    pending: list[Predicate] = [clause.predicate for clause in system.model.always]
    while pending:
        part = pending.pop()
        if isinstance(part, AllOf):
            pending += part.parts
        elif isinstance(part, Comparison) and (i := columns.get(part.quantity.name)) is not None:
            side = int(part.upper)
            bounds[i, side] = (min if part.upper else max)(bounds[i, side], float(part.limit))
    return bounds


def _reach(plant: Plant, start: Array) -> Array:
    middle, moving = plant.limits.mean(1), plant.moving
    state = np.concatenate([start[: plant.states], np.tile(middle, plant.system.interface.history)])
    linear = plant.linearise(np.concatenate([state, middle, [1.0]])[None])
    pushes = np.column_stack(
        [linear.motion[0, :, moving:-1] * np.diff(plant.limits).T / 2, linear.following[0] - state]
    )[None]
    power = linear.motion[0, :, :moving]
    while len(pushes) < MOST_TRAVEL and pushes.size < MOST_ENTRIES:
        pushes, power = np.concatenate([pushes, power @ pushes]), np.clip(power @ power, -1e20, 1e20)
    return np.asarray(np.abs(pushes).sum(2).cumsum(0)[:, : plant.states])
