"""Policies that choose parameters, sensor errors and disturbances.

A policy answers in [-1, 1], from the low end of each range to the high end. Each is a frozen value, and begins a
fresh `Adversary` for every run, so that a run can be repeated.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Protocol

import casadi
import numpy as np
from attrs import frozen

from velc.model import Unknown
from velc.model.expression import evaluate, in_order
from velc.model.floating import Floating
from velc.model.margins import margin_of, short_of
from velc.model.predicate import Predicate, comparisons
from velc.model.task import Achieve
from velc.simulate.plant import Plant
from velc.simulate.run import Array, Run
from velc.simulate.tasks import demands

_LOOK_AHEAD = 4


@frozen
class Adversary:
    """`choose(step, state, last acting command)` gives the sensor errors, (readings,), and the disturbances."""

    parameters: Array  # (parameters,)
    choose: Callable[[int, Array, Array], tuple[Array, Array]]  # disturbances are (pieces, disturbances)


class Noise(Protocol):
    def begin(self, plant: Plant) -> Adversary: ...


@frozen
class Calm:
    """The middle of every range, and no sensor error."""

    def begin(self, plant: Plant) -> Adversary:
        return _constant(plant, np.zeros)


@frozen
class Uniform:
    """Anywhere in every range, drawn afresh for each measurement and for each piece of a period."""

    seed: int = 0

    def begin(self, plant: Plant) -> Adversary:
        random = np.random.default_rng(self.seed)
        return _fresh(plant, lambda shape: np.asarray(random.uniform(-1, 1, shape)))


@frozen
class Corner:
    """One end of every range, drawn once and kept for the whole run."""

    seed: int = 0

    def begin(self, plant: Plant) -> Adversary:
        return _constant(plant, _coin(self.seed))


@frozen
class Extremes:
    """Either end of every range, drawn afresh for each measurement and for each piece of a period."""

    seed: int = 0

    def begin(self, plant: Plant) -> Adversary:
        return _fresh(plant, _coin(self.seed))


@frozen
class Greedy:
    """Pushes toward the nearest violation or, given an `undisturbed` run, away from that.

    The direction is carried back through a few steps of the linearised plant, so that a push on a speed is aimed at
    a position. The sensors err the other way, which makes feedback help the push. Ties are drawn from `seed`.
    """

    seed: int = 0
    undisturbed: Run | None = None

    def begin(self, plant: Plant) -> Adversary:
        model, toss = plant.model, _coin(self.seed)
        corner = toss(len(model.parameters))
        parameters, middle = Spread.of(model.parameters)(corner), Spread.of(model.disturbances).middle
        aim = _away_from(self.undisturbed) if self.undisturbed else _toward_violation(plant)

        def choose(step: int, state: Array, command: Array) -> tuple[Array, Array]:
            in_state, in_disturbance = plant.slopes(state, command, middle, parameters)
            direction = wanted = aim(step, state, command)
            with np.errstate(all="ignore"):
                for _ in range(_LOOK_AHEAD):
                    direction = wanted + direction @ in_state
                push, seen = direction @ in_disturbance, plant.sensors.along(direction, state, parameters)
            shape = plant.pieces, len(push)
            error = np.where(np.abs(seen) > 0, -np.sign(seen), toss(len(seen)))
            return error, np.where(np.abs(push) > 0, np.sign(push), toss(shape))

        return Adversary(corner, choose)


@frozen
class Spread:
    """Maps [-1, 1] onto the ranges of some disturbances or parameters."""

    middle: Array
    radius: Array

    @classmethod
    def of(cls, unknowns: Sequence[Unknown]) -> "Spread":
        low = np.array([float(unknown.range.low) for unknown in unknowns])
        high = np.array([float(unknown.range.high) for unknown in unknowns])
        return cls((low + high) / 2, (high - low) / 2)

    def __call__(self, unit: Array) -> Array:
        return self.middle + self.radius * unit


def _coin(seed: int) -> Callable[[Any], Array]:
    random = np.random.default_rng(seed)
    return lambda shape: np.where(random.random(shape) < 0.5, -1.0, 1.0)


def _fresh(plant: Plant, draw: Callable[[Any], Array]) -> Adversary:
    model = plant.model
    shape = plant.pieces, len(model.disturbances)
    return Adversary(draw(len(model.parameters)), lambda *_: (draw(len(plant.sensors.errors)), draw(shape)))


def _constant(plant: Plant, draw: Callable[[Any], Array]) -> Adversary:
    model = plant.model
    choice = draw(len(plant.sensors.errors)), np.tile(draw(len(model.disturbances)), (plant.pieces, 1))
    return Adversary(draw(len(model.parameters)), lambda *_: choice)


def _away_from(run: Run) -> Callable[[int, Array, Array], Array]:
    """The gradient of the squared distance, with each state scaled by the furthest that it has strayed."""
    furthest = np.full(run.states.shape[1], 1e-12)

    def aim(step: int, state: Array, _: Array) -> Array:
        deviation: Array = state - run.states[min(step, run.steps)]
        np.maximum(furthest, np.abs(deviation), out=furthest)
        return np.asarray(deviation / furthest**2)

    return aim


def _toward_violation(plant: Plant) -> Callable[[int, Array, Array], Array]:
    """Down the gradient of the least margin among the conditions that hold now and may have to go on holding."""
    model = plant.model
    kept = [clause for task, clause in demands(model.task) if not isinstance(task, Achieve) or task.hold]
    predicates = [clause.predicate for clause in (*model.always, *kept)]
    nodes = in_order(comparison.quantity for predicate in predicates for comparison in comparisons(predicate))
    values = evaluate(nodes, Floating(plant.variables, casadi))

    def margin(predicate: Predicate) -> Any:
        return margin_of(
            predicate, lambda each: short_of(each, values[each.quantity]), casadi.SX(math.inf), casadi
        ).value

    holding = (casadi.if_else(each >= 0, each, math.inf) for each in map(margin, predicates))
    x, _, u, _ = plant.symbols
    descent = casadi.Function(
        "descent", [x, u], [-casadi.gradient(reduce(casadi.fmin, holding, casadi.SX(math.inf)), x)]
    )

    def aim(_: int, state: Array, command: Array) -> Array:
        direction: Array = descent(state, command).full()[:, 0]
        return direction

    return aim
