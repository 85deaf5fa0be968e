"""How far each run of a batch has got in the task's graph, judged at the ends of its steps."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.predicate import Predicate
from velc.synthesis.learning.world import World

Flags = NDArray[np.bool_]


class Tracker:
    """A stage is `alive` while the run could be doing it. Of those, a run `aims` at what follows the last that it did.

    A stage stays alive once done, since a run may pass through a goal and only later come to stay.
    """

    def __init__(self, world: World, states: Array) -> None:
        self.world, graph, count = world, world.graph, len(world.graph.stages)
        self.follow = np.array([world.aims_after(stage) for stage in range(count)])
        self.first, self.last = world.aims_after(None), np.isin(np.arange(count), graph.last)
        self.closes = self.last | np.tril(self.follow).any(1)
        self.hold = np.array([stage.hold for stage in graph.stages])
        self.within = np.array([np.inf if stage.within is None else stage.within for stage in graph.stages])
        self.alive, self.aims, self.done = np.zeros((3, len(states), count), bool)
        self.age, self.held, self.goals = np.zeros((3, len(states), count))
        self.restart(np.ones(len(states), bool), states)

    def restart(self, runs: Flags, states: Array) -> None:
        """Those runs begin the task, from their rows of `states`."""
        world = self.world
        violation = world.scorer.of_states(states[runs, : world.plant.states], np.tile(world.idle, (runs.sum(), 1)))
        self.goals[runs] = self._each(violation, [stage.goal.predicate for stage in world.graph.stages])
        self.alive[runs] = self.aims[runs] = self.first
        self.age[runs], self.held[runs], self.done[runs] = 0, self.goals[runs] <= 0, False

    def advance(self, violation: Callable[[Predicate], Array]) -> None:
        stages = self.world.graph.stages
        self.goals = self._each(violation, [stage.goal.predicate for stage in stages])
        safe = self._each(violation, [self.world.safe[stage] for stage in stages]) <= 0
        self.age += 1
        self.held = np.minimum((self.held + 1) * (self.goals <= 0), self.age + 1)
        met = self.alive & safe & (self.held > self.hold)
        self.done, begun = met & self.aims, met @ self.follow
        self.alive = self.alive & safe & (self.age + 1 - self.held <= self.within) | begun
        self.age[begun], self.held[begun] = 0, np.minimum(self.held[begun], 1)
        aims = np.where(self.done.any(1, keepdims=True), self.done @ self.follow, self.aims & self.alive)
        latest = self.alive & (self.alive[:, ::-1].cumsum(1)[:, ::-1] == 1)
        self.aims = np.where(aims.any(1, keepdims=True), aims, latest)
        self.done |= met & self.last

    def loss(self, aims: Flags) -> Array:
        """Definition 7's loss for the nearest goal among `aims`."""
        return np.asarray(np.where(aims, np.maximum(self.goals, 0), np.inf).min(1))

    @property
    def lapped(self) -> Flags:
        """Whether the last step ended the task, or a lap of its loop."""
        return np.asarray((self.done & self.closes).any(1))

    @property
    def finished(self) -> Flags:
        return np.asarray((self.done & self.last).any(1))

    @property
    def broken(self) -> Flags:
        return np.asarray(~self.alive.any(1) & ~self.finished)

    @staticmethod
    def _each(violation: Callable[[Predicate], Array], predicates: list[Predicate]) -> Array:
        return np.column_stack([violation(predicate) for predicate in predicates])
