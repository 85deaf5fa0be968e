"""A task as a Gymnasium environment."""

import os
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from velc.language import read_task
from velc.model.expression import evaluate, in_order
from velc.model.floating import Floating
from velc.synthesis.learning.tracker import Tracker
from velc.synthesis.learning.world import World

Floats = NDArray[np.float32]
LARGEST = 1e30


class TaskEnv(gymnasium.Env[Floats, Floats]):
    """The observation is `World.observed`, and the action is the command in the task's own units.

    A step earns what it takes off the distance to the goal in hand, 1 for a stage done, and -1 for breaking the task.
    """

    def __init__(self, task: str | os.PathLike[str]) -> None:
        self.world = world = World(read_task(Path(task)).model)
        self.action_space = gymnasium.spaces.Box(*world.plant.limits.T.astype(np.float32))
        blank = world.observed(np.zeros((1, world.interface.width)), world.aims_after(None))
        self.observation_space = gymnasium.spaces.Box(-LARGEST, LARGEST, blank.shape[1:])

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self.states, self.parameters = (
            each.draw(1, self.np_random) for each in (self.world.initial, self.world.parameters)
        )
        self.tracker, self.laps = Tracker(self.world, self.states), 0
        return self._observation(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        world, tracker, aims = self.world, self.tracker, self.tracker.aims
        commands, before = np.reshape(action, (1, world.plant.inputs)).astype(float), tracker.loss(aims)
        if not np.isfinite(commands).all():
            raise ValueError(f"the action must be finite, and is {action}")
        moved = world.step(self.states, commands, world.disturbances.draw(1, self.np_random), self.parameters)
        tracker.advance(moved.violation)
        self.states, self.laps = moved.states, self.laps + int(tracker.lapped[0])
        finished, broken = bool(tracker.finished[0]), bool(tracker.broken[0])
        reward = float(np.nan_to_num(before - tracker.loss(aims))[0]) if aims.any() else 0.0
        reward += int(tracker.done.any()) - broken
        return self._observation(), reward, finished or broken, False, {"is_success": finished, "laps": self.laps}

    def _observation(self) -> Floats:
        """Of the controller's own readings and past commands."""
        system, true = self.world.system, np.hstack([self.states, self._outputs()])
        measured = np.zeros((1, self.world.interface.width))
        errors = self.np_random.uniform(-1, 1, true.shape)
        measured[:, system.places] = self.world.measured(true, errors)[:, system.is_read]
        return np.asarray(np.clip(self.world.observed(measured, self.tracker.aims)[0], -LARGEST, LARGEST), np.float32)

    def _outputs(self) -> NDArray[np.float64]:
        model = self.world.model
        variables = dict(zip((each.name for each in model.states), self.states[0], strict=False))
        variables |= dict(zip((each.name for each in model.parameters), self.parameters[0], strict=True))
        with np.errstate(all="ignore"):
            values = evaluate(in_order(each.value for each in model.outputs), Floating(variables))
        return np.array([[values[each.value] for each in model.outputs]], float)


def make(task: str | os.PathLike[str], max_episode_steps: int | None) -> gymnasium.Env[Floats, Floats]:
    spec = EnvSpec("velc/Task-v0", f"{__name__}:TaskEnv", max_episode_steps=max_episode_steps, disable_env_checker=True)
    return gymnasium.make(spec, task=Path(task).absolute())
