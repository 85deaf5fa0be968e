"""One edge of the graph as a problem to learn: from a verified set to a stage's goal, safely."""

from functools import cached_property

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.model.graph import Stage
from velc.model.predicate import AllOf
from velc.synthesis.learning.world import Moved, Region, World
from velc.synthesis.routes import Arc

DEEPEST = 0.15  # In sizes.
LONGEST_EPISODE = 4000


@frozen(eq=False, slots=False)
class Lesson:
    world: World
    edge: Arc
    start: Region
    stays: bool = False  # Whether the goal must hold for ever once it is reached.

    @property
    def stage(self) -> Stage:
        return self.world.graph.stages[self.edge[1]]

    @cached_property
    def _heart(self) -> tuple[Array, float]:
        """A safe state deep in the goal, and how deep."""
        world, random, stage = self.world, np.random.default_rng(0), self.stage
        terrain, n = world.terrain, world.plant.states
        named = terrain.mentioned([stage.goal.predicate])
        wanted = AllOf((stage.goal.predicate, terrain.safe(stage)))
        best, depth = terrain.places(wanted, self.start.centre[:n], random)[0], -np.inf
        for spread in 0.3 * 0.6 ** np.arange(12):
            states = best + spread * world.scales.size * named * random.standard_normal((200, n))
            violation = world.scorer.of_states(states, np.tile(world.middle, (200, 1)))
            depths = np.minimum(-np.maximum(violation(stage.goal.predicate), violation(world.safe[stage])), DEEPEST)
            if depths.max() > depth:
                best, depth = states[np.argmax(depths)], depths.max()
        origin = world.scales.start.copy()
        origin[:n] = np.where(named, best, origin[:n])
        return origin, float(np.clip(depth, 1e-3, DEEPEST))

    @property
    def origin(self) -> Array:
        """Where a teacher measures from: in the goal, so that what it learns on one edge carries over to the next."""
        return self._heart[0]

    @property
    def depth(self) -> float:
        return self._heart[1]

    @cached_property
    def steps(self) -> int:
        """The length of an episode: a few times what the plant, linearised, needs."""
        world, stage, n = self.world, self.stage, self.world.plant.states
        distance = np.maximum(np.abs(self.origin - self.start.centre)[:n], world.scales.size)
        needed = world.scales.steps_for(distance * world.terrain.mentioned([stage.goal.predicate]))
        return min(max(4 * needed, 20) + stage.hold + world.model.delay, LONGEST_EPISODE)

    def losses(self, moved: Moved) -> tuple[Array, Array]:
        """Definition 7's losses for the goal and for safety, with both predicates tightened to leave a tube room."""
        goal, safe = moved.violation(self.stage.goal.predicate), moved.violation(self.world.safe[self.stage])
        return np.maximum(goal + 0.9 * self.depth, 0), np.maximum(safe + 0.5 * self.depth, 0)
