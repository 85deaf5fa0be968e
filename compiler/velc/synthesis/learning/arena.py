"""Many episodes of one lesson, stepped in one batch for Stable-Baselines3."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvStepReturn

from velc.controller import Array
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.settings import Tally
from velc.synthesis.learning.surrogate import Surrogate
from velc.synthesis.nominal.reference import wrapped

EPISODES = 32
AUTHORITY = 0.8  # The share of each command's range that a teacher gets. The rest is for feedback.
UNSAFE = 3.0  # The weight of the loss for safety against that for the goal.
GAMMA = 0.96
LOST = 1.5  # An episode that goes astray costs this at every later step.
EXPLORING = 0.25  # The share of episodes that start where an earlier one got to safely, and not in the verified set.
ALPHA = 0.7  # The weight of the task's reward against the surrogate's score.
ASTRAY = 0.3  # In sizes: an episode ends this far into what is unsafe.


class Arena(VecEnv):
    """An action in [-1, 1] is held for `World.repeat` steps, and earns the mean of their rewards."""

    def __init__(self, lesson: Lesson, surrogate: Surrogate | None, tally: Tally, random: np.random.Generator) -> None:
        self.lesson, self.world, self.surrogate = lesson, lesson.world, surrogate
        self.tally, self.random = tally, random
        self.states, self.parameters = lesson.start.draw(EPISODES, random), self.world.parameters.draw(EPISODES, random)
        self.ages = random.integers(0, lesson.steps, EPISODES)
        self.visited: list[tuple[Array, Array]] = []  # States and commands since the surrogate last looked.
        self.reached: dict[bytes, Array] = {}  # One state for each cell of a coarse grid.
        self.render_mode = None
        features, inputs = self._observations().shape[1], self.world.plant.inputs
        super().__init__(EPISODES, Box(-6, 6, (features,)), Box(-1, 1, (inputs,)))

    def reset(self) -> Array:
        return self._observations()

    def step_async(self, actions: Array) -> None:
        self.commands = commands_for(self.lesson, actions)

    def step_wait(self) -> VecEnvStepReturn:
        lesson, world, before = self.lesson, self.world, self.states
        rewards, worst = np.zeros(EPISODES), np.full(EPISODES, -np.inf)
        for _ in range(world.repeat):
            disturbances = world.disturbances.draw(EPISODES, self.random)
            moved = world.step(self.states, self.commands, disturbances, self.parameters)
            goal, unsafe = lesson.losses(moved)
            cost = np.arcsinh(goal / lesson.depth) + UNSAFE * np.arcsinh(unsafe / lesson.depth)
            rewards -= cost / (4 * world.repeat)
            self.states, worst = moved.states, np.maximum(worst, unsafe - 0.5 * lesson.depth)
        self.tally.steps += EPISODES * world.repeat
        self.tally.violations += int((worst > 0).sum()) * world.repeat
        if self.surrogate:
            rewards = ALPHA * rewards + (1 - ALPHA) * (self.surrogate.score(lesson, before, self.commands) - 1)
            self.visited.append((before, self.commands))
        self.ages += world.repeat
        lost = (np.abs(self.states - lesson.origin) > 20 * world.size)[:, ~world.system.is_angle].any(1)
        lost |= worst > ASTRAY
        rewards = np.where(lost, -LOST / (1 - GAMMA), np.maximum(rewards, -3))
        ended, last = (self.ages >= lesson.steps) | lost, self._observations()
        safe = self.states[worst < 0]
        cells = np.round(4 * wrapped(safe - lesson.origin, world.system.is_angle) / world.size).astype(int)
        self.reached |= {cell.tobytes(): state for cell, state in zip(cells, safe, strict=True)}
        notes: list[dict[str, Any]] = [{} for _ in ended]
        for i in np.flatnonzero(ended):
            notes[i] = {"terminal_observation": last[i], "TimeLimit.truncated": not lost[i]}
            self.states[i] = self._start()
            self.parameters[i], self.ages[i] = world.parameters.draw(1, self.random), 0
        return self._observations(), rewards, ended, notes

    def _start(self) -> Array:
        if self.reached and self.random.random() < EXPLORING:
            return np.asarray([*self.reached.values()][self.random.integers(len(self.reached))])
        return np.asarray(self.lesson.start.draw(1, self.random)[0])

    def _observations(self) -> Array:
        measured = self.world.measured(self.states, self.random.uniform(-1, 1, self.states.shape))
        return self.world.features(measured, self.lesson.origin)

    def close(self) -> None:
        """Nothing is held."""

    def get_attr(self, attr_name: str, indices: object = None) -> list[Any]:
        return [getattr(self, attr_name)] * EPISODES

    def set_attr(self, attr_name: str, value: Any, indices: object = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: object = None, **options: Any) -> list[Any]:
        return [getattr(self, method_name)(*arguments, **options)] * EPISODES

    def env_is_wrapped(self, wrapper_class: object, indices: object = None) -> list[bool]:
        return [False] * EPISODES


def commands_for(lesson: Lesson, actions: Array) -> Array:
    return np.asarray(lesson.world.middle + AUTHORITY * lesson.world.half_range * actions)
