"""The plant with its uncertainty, stepped for many runs at once.

A run's state is the controller's y without sensor error: all of the model's states, then the past commands.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import product

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import Array, Precision
from velc.model import Model
from velc.model.graph import Stage, graph_of
from velc.model.predicate import AllOf, Comparison, Predicate, conjuncts
from velc.proof import interface_of
from velc.proof.entry import initial_box
from velc.proof.system import system_of
from velc.synthesis.learning.scoring import Scorer
from velc.synthesis.nominal.limits import domain_of
from velc.synthesis.nominal.reference import Route, wrapped
from velc.synthesis.nominal.scales import plant_for, scales_of
from velc.synthesis.seeds.terrain import Terrain

DECISIONS = 12  # In the time that the plant, linearised, takes to cross the task's range.
LONGEST_HOLD = 50
WIDTHS = 10  # The most widths of a goal that a unit spans.

Policy = Callable[[Array], Array]  # From measurements, (runs, width), to commands, (runs, inputs).


@frozen(eq=False)
class Region:
    """A box of run states. Shapes: (width,)."""

    centre: Array
    radius: Array

    def draw(self, count: int, random: np.random.Generator) -> Array:
        return self.centre + self.radius * random.uniform(-1, 1, (count, len(self.centre)))


@frozen(eq=False)
class Moved:
    """After a period: the states, the commands as given within their limits, and each predicate's violation."""

    states: Array
    commands: Array
    violation: Callable[[Predicate], Array]


class World:
    def __init__(self, model: Model, precision: Precision = "single") -> None:
        self.model, self.graph, self.interface = model, graph_of(model.task), interface_of(model, precision)
        self.system = system_of(model, self.interface, self.graph.stages, endless=False)
        box, stages = initial_box(self.system), self.graph.stages
        self.plant = plant = plant_for(self.system, box)[0]
        self.scales = scales_of(plant, Route(tuple(range(len(stages))), stages, None), box)
        self.terrain = Terrain(plant, self.scales)
        self.middle, self.half_range = plant.limits.mean(1), np.diff(plant.limits)[:, 0] / 2
        self.idle = plant.idle
        self.size = np.concatenate([self.scales.size, np.tile(self.half_range + 1e-30, self.interface.history)])
        radius = np.diff(np.array(box, float))[:, 0] / 2
        self.initial = Region(self.scales.start, np.pad(radius, (0, plant.moving - plant.states)))
        self.disturbances, self.parameters = (
            _between([each.range for each in group])
            for group in (self.interface.disturbances, self.interface.parameters)
        )
        self.slews = np.array([float(each.slew.size) if each.slew else np.inf for each in model.inputs])
        always = [*(clause.predicate for clause in model.always), *filter(None, map(domain_of, self.system.nodes))]
        self.safe: dict[Stage, Predicate] = {
            stage: AllOf((*always, *(clause.predicate for clause in stage.ensure))) for stage in stages
        }

    @cached_property
    def scorer(self) -> Scorer:
        """A unit is about what a quantity gains when the states move by their sizes, or less for a narrow goal."""
        plant, random = self.plant, np.random.default_rng(0)
        states = Region(self.scales.start, self.size).draw(64, random)[:, : plant.states]
        inside = np.clip(states, *self.scales.bounds.T)
        goals = [stage.goal.predicate for stage in self.graph.stages]
        unit = self.terrain.units(inside)
        for goal in goals:
            limits = [
                (*plant.gauge.limit_of(each), each.upper) for each in conjuncts(goal) if isinstance(each, Comparison)
            ]
            for (i, low, is_upper), (j, high, other) in product(limits, limits):
                if i == j and other > is_upper and low < high:
                    unit[i] = min(unit[i], WIDTHS * (high - low))
        return Scorer(plant, [*self.safe.values(), *goals], unit)

    @cached_property
    def repeat(self) -> int:
        """The steps for which a learner holds each command."""
        named = self.terrain.mentioned([stage.goal.predicate for stage in self.graph.stages])
        return int(np.clip(self.scales.steps_for(2 * self.scales.size * named) // DECISIONS, 1, LONGEST_HOLD))

    def step(self, states: Array, commands: Array, disturbances: Array, parameters: Array) -> Moved:
        """Commands are cut to their limits and their `slew`. Predicates are judged at the end of the period."""
        plant, n, m = self.plant, self.plant.states, self.plant.inputs
        commands, past = np.clip(commands, *plant.limits.T), states[:, n:]
        if self.interface.history:
            commands = np.clip(commands, past[:, -m:] - self.slews, past[:, -m:] + self.slews)
        acting = past[:, :m] if self.model.delay else commands
        after = plant.disturbed(states[:, :n], acting, np.hstack([disturbances, parameters]))
        following = np.hstack([after, np.hstack([past, commands])[:, m:]])
        return Moved(following, commands, self.scorer.of_states(after, acting))

    def measured(self, states: Array, errors: Array) -> Array:
        """What the sensors give, with `errors` in [-1, 1] and angles within a half turn of 0."""
        return wrapped(states + self.system.sensor_error * errors, self.system.is_angle)

    @property
    def observation_width(self) -> int:
        return len(self.observed(self.initial.centre[None], self.aims_after(None))[0])

    def observed(self, measurements: Array, aims: NDArray[np.bool_]) -> Array:
        """What a user's policy sees: the measurements and, for a task of several stages, 1 for each that it aims at."""
        count = len(self.graph.stages)
        return (
            np.hstack([measurements, np.broadcast_to(aims, (len(measurements), count))]) if count > 1 else measurements
        )

    def aims_after(self, stage: int | None) -> NDArray[np.bool_]:
        return np.isin(
            np.arange(len(self.graph.stages)), self.graph.first if stage is None else self.graph.follow[stage]
        )

    def features(self, measurements: Array, origin: Array) -> Array:
        """A network's inputs: differences from `origin` on a coarse and a fine scale, and angles on a circle."""
        is_angle = self.system.is_angle
        apart = wrapped(measurements - origin, is_angle)
        straight = np.arcsinh(3 * apart[:, ~is_angle] / self.size[~is_angle])
        return np.hstack(
            [
                np.clip(straight, -6, 6),
                np.tanh(15 * apart / self.size),
                np.sin(apart[:, is_angle]),
                np.cos(apart[:, is_angle]),
            ]
        )


def _between(ranges: list[tuple[float, float]]) -> Region:
    low, high = np.reshape(ranges, (-1, 2)).T
    return Region((low + high) / 2, (high - low) / 2)
