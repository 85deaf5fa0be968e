"""The task's demands as limits on signals, with one side of each `or` chosen for each step.

Limits and the room for a tube stand in three slots for each step: at its start; at its end, with room for all that
happens during a `der` step; and at its end, with room for that instant alone.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.expression import Expr
from velc.model.margins import Margin
from velc.model.number import ZERO
from velc.model.predicate import AllOf, AnyOf, Clause, Comparison, Predicate
from velc.proof.demands import AT_THE_END, DURING, Demand, demands_of
from velc.proof.system import System
from velc.synthesis.nominal.margins import Shunned, score
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import Reference

END_OF_SLOT = [0, 1, 1]
ENDS = [0, 2]  # The slots that stand for the two ends of a step.
SIGN = np.array([-1.0, 1.0])


def by_end(slots: Array) -> Array:
    """Sum the slots that stand at the same end of a step."""
    return np.stack([slots[:, 0], slots[:, 1] + slots[:, 2]], 1)


def domain_of(node: Expr) -> Predicate | None:
    """What a function needs of its operand. Nothing is asked for `tan`, whose steepness keeps a reference away."""
    power = node.constant if node.op == "power" else None
    if power and power.is_whole and power.low < 0:
        return AnyOf(tuple(Comparison(node.operands[0], ZERO, upper, strict=True) for upper in (False, True)))
    if node.op == "log" or (power and not power.is_whole):
        return Comparison(node.operands[0], ZERO, upper=False, strict=not power or power.low <= 0)
    return None


def all_demands(system: System, reference: Reference) -> list[Demand]:
    """The task's demands, and those of the functions' domains."""
    demands = demands_of(system, reference.legs, reference.loop is None)
    for node in system.nodes:
        if domain := domain_of(node):
            name = "log" if node.op == "log" else "/" if node.constant.is_whole else "sqrt"
            clause = Clause(domain, f"the domain of {name}", node.place)
            demands += [Demand(clause, slice(0, len(reference)), DURING)]
            demands += [Demand(clause, slice(len(reference) - 1, len(reference)), AT_THE_END)]
    return demands


def limits_of(plant: Plant, reference: Reference, signals: Array, unit: Array, room: Array) -> Array:
    """The (least, greatest) value of each signal in each slot, (steps, 3, signals, 2).

    `signals` and `unit` have shape (steps, 2, signals). `room`, how far the tube reaches below and above a signal, has
    the shape of the result.
    """
    system, first = plant.system, plant.first_quantity
    limits = np.empty(room.shape)
    limits[:] = np.inf * SIGN
    limits[:, 0, : plant.inputs] = plant.limits
    for i, command in enumerate(system.model.inputs):
        if command.slew:
            limits[:, 0, plant.inputs + i] = float(command.slew.size) * SIGN
    reach = (signals[:, END_OF_SLOT, :, None] + SIGN * room)[:, :, first:]
    windows: dict[tuple[Clause, tuple[int, ...]], list[int]] = {}
    for demand in all_demands(system, reference):
        for stretch, slots in _windows(demand, system.model.continuous, reference.route.hops):
            windows.setdefault((demand.clause, slots), []).extend(stretch)
    for (clause, slots), listed in windows.items():
        steps, spans = np.array(listed), reach[listed][:, slots]
        # What no command can move, such as the time of day, decides the side of an `or` before all else.
        units = unit[steps, END_OF_SLOT[slots[0]], first:] * np.where(plant.is_steered, 1, 1e-3)
        scoring = partial(score, clause.predicate, plant, spans[..., 0].min(1), spans[..., 1].max(1), units)
        scored = scoring()
        faces = _faces(plant, scored)
        if len(slots) > 1 and (clash := _clash(faces, steps, scored.value < 0)):
            faces = _faces(plant, scoring(clash))
        own = np.ix_(steps, np.array(slots), np.arange(first, plant.signals))
        limits[own] = SIGN * np.minimum(SIGN * limits[own], SIGN * faces[:, None])
    return limits


def _faces(plant: Plant, scored: Margin) -> Array:
    """The limits that the best side of each `or` puts on the quantities, (batch, quantities, 2)."""
    faces = np.tile(np.inf * SIGN, (len(scored.value), len(plant.system.quantities), 1))
    for comparison, where in scored.chosen(np.ones(len(faces), bool)):
        i, limit = plant.gauge.limit_of(comparison)
        at = (where, i, int(comparison.upper))
        faces[at] = (np.minimum if comparison.upper else np.maximum)(faces[at], limit)
    return faces


def _clash(faces: Array, steps: NDArray[np.intp], unmet: NDArray[np.bool_]) -> Shunned | None:
    """Where one step keeps to one side of a wall and the next to the other, one of them must go round its end."""
    low, high = np.maximum(faces[:-1, :, 0], faces[1:, :, 0]), np.minimum(faces[:-1, :, 1], faces[1:, :, 1])
    clashing = (low > high) & (np.diff(steps) == 1)[:, None]
    if not clashing.any():
        return None

    def shunned(i: int, limit: float) -> NDArray[np.bool_]:
        between = clashing[:, i] & (high[:, i] <= limit) & (limit <= low[:, i])
        return np.asarray(unmet & (np.append(between, False) | np.append(False, between)))

    return shunned


def capacity_of(plant: Plant, limits: Array) -> Array:
    """The greatest radius that fits the limits, wherever the reference is."""
    capacity = np.maximum(np.diff(limits)[..., 0] / 2, 0)
    for i in plant.gauge.softening:
        signal = plant.first_quantity + i
        radius = np.sqrt(np.maximum(limits[..., signal, 1] ** 2 - plant.gauge.softening[i], 0))
        capacity[..., signal] = np.minimum(capacity[..., signal], radius)
    return capacity


def has_choice(predicate: Predicate) -> bool:
    return isinstance(predicate, AnyOf) or (isinstance(predicate, AllOf) and any(map(has_choice, predicate.parts)))


def _windows(demand: Demand, continuous: bool, hops: bool) -> list[tuple[range, tuple[int, ...]]]:
    """The steps of a demand, with the slots in which one side of an `or` must serve."""
    steps = range(demand.steps.start, demand.steps.stop)
    if demand.parts == AT_THE_END:
        return [(steps, (2,))]
    if continuous or (not hops and has_choice(demand.clause.predicate)):
        return [(steps, (0, 1))]
    return [(steps, (0,))] if demand.parts == DURING else [(steps, (0,)), (steps[-1:], (2,))]
