"""Two learners without verification. Each has velc's own SAC, networks and batches, so only the method differs."""

from collections.abc import Callable

import numpy as np

from velc.synthesis.learning.arena import EPISODES, Arena
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.rollouts import roll_out
from velc.synthesis.learning.sac import agent_for, policy_of, train
from velc.synthesis.learning.settings import Tally
from velc.synthesis.learning.tracker import Tracker
from velc.synthesis.learning.world import Region, World
from velc.synthesis.routes import cheapest_way

TLTL_BOUTS = 64
DIRL_BOUTS = 36  # For each edge.
UNROLLED = 5

Controller = Callable[[np.ndarray, Tracker], np.ndarray]  # From measurements to commands, for a batch of runs.


def unrolled(world: World, laps: int) -> tuple[list[int], int]:
    """The stages of the prefix and of that many laps, and the number in a lap."""
    path, loop = cheapest_way(world.graph, {}, [])[1]
    return [*path[:loop], *path[loop:] * laps], len(path) - loop


class WholeTask(Arena):
    """An episode's rewards sum to the robustness of the prefix and two laps: the least margin that counts."""

    def __init__(self, lesson: Lesson, tally: Tally, random: np.random.Generator) -> None:
        world = lesson.world
        self.stages = [world.graph.stages[i] for i in unrolled(world, 2)[0]]
        self.steps = len(self.stages) * lesson.steps // 2
        self.reach, self.robustness = np.full((EPISODES, len(self.stages)), -4.0), np.full(EPISODES, -4.0)
        self.safety = np.full(EPISODES, np.inf)
        super().__init__(lesson, None, tally, random)
        self.ages[:] = 0

    def step_wait(self):
        world, before = self.world, self.robustness
        for _ in range(world.repeat):
            disturbances = world.disturbances.draw(EPISODES, self.random)
            moved = world.step(self.states, self.commands, disturbances, self.parameters)
            goals = -np.column_stack([moved.violation(stage.goal.predicate) for stage in self.stages])
            earlier = np.column_stack([np.full(EPISODES, np.inf), self.reach[:, :-1]])
            self.reach = np.maximum(self.reach, np.minimum(earlier, goals))
            safety = -moved.violation(world.safe[self.stages[0]])  # In the tasks compared, it is that of every stage.
            self.states, self.safety = moved.states, np.minimum(self.safety, safety)
        self.tally.steps += EPISODES * world.repeat
        self.robustness = np.maximum(np.minimum(self.reach[:, -1], self.safety), -4)
        rewards, last = self.robustness - before, self._observations()
        self.ages += world.repeat
        if ended := self.ages[0] >= self.steps:
            self.states, self.ages[:] = world.initial.draw(EPISODES, self.random), 0
            self.reach[:], self.robustness, self.safety[:] = -4, np.full(EPISODES, -4.0), np.inf
        notes = [{"terminal_observation": row} if ended else {} for row in last]
        return self._observations(), rewards, np.full(EPISODES, ended), notes


def tltl(world: World, tally: Tally, random: np.random.Generator) -> Controller:
    """One policy of the state, for the whole task."""
    lesson = Lesson(world, (None, world.graph.first[0]), world.initial)
    agent = agent_for(WholeTask(lesson, tally, random), int(random.integers(2**31)))
    for _ in range(TLTL_BOUTS):
        train(agent)
    policy = policy_of(agent, lesson)
    return lambda measurements, _: policy(measurements)


def dirl(world: World, tally: Tally, random: np.random.Generator) -> Controller:
    """A new policy for each edge of the unrolled task, from where the one before arrives. The last lap is reused."""
    (stages, lap), start, policies = unrolled(world, UNROLLED), world.initial, []
    for edge in zip([None, *stages], stages, strict=False):
        lesson, best = Lesson(world, edge, start), None
        agent = agent_for(Arena(lesson, None, tally, random), int(random.integers(2**31)))
        for _ in range(DIRL_BOUTS):
            train(agent)
            runs = roll_out(lesson, policy_of(agent, lesson), 2 * lesson.steps, random)
            if (best := runs if best is None or runs.miss < best.miss else best).miss < 0:
                break
        policies.append(best.policy)
        arrived = (best.goal <= 0).any(0)
        if not arrived.any():
            break
        ends = best.states[1 + np.argmax(best.goal <= 0, 0), np.arange(len(arrived))][arrived]
        start = Region((ends.max(0) + ends.min(0)) / 2, np.ptp(ends, axis=0) / 2)
    done = np.zeros(1, int)

    def controller(measurements: np.ndarray, tracker: Tracker) -> np.ndarray:
        nonlocal done
        done = done + tracker.done.any(1)
        done = np.where(done == len(stages), done - lap, done)
        which = np.minimum(done, len(policies) - 1)
        commands = np.empty((len(measurements), world.plant.inputs))
        for i in np.unique(which):
            commands[which == i] = policies[i](measurements[which == i])
        return commands

    return controller
