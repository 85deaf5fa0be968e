"""velc against Stable-Baselines3's SAC as it comes, on the six edges of rooms9. Needs the `learn` extra."""

import time
from pathlib import Path

import gymnasium
import numpy as np
from stable_baselines3 import SAC
from stable_baselines3.common.logger import Logger
from timing import EXAMPLES, Table, velc_command

from velc.language import read_task
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.rollouts import roll_out
from velc.synthesis.learning.world import Region, World

TASK = EXAMPLES / "paper/rooms9.vel"
STRIDE, MOST_STEPS = 250, 20_000


class Edge(gymnasium.Env):
    """The state in, the command out, and the reward of the paper's Definition 7."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.world = lesson, lesson.world
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, self.world.size.shape)
        self.action_space = gymnasium.spaces.Box(*self.world.plant.limits.T.astype(np.float32))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.states, self.age = self.lesson.start.draw(1, self.np_random), 0
        return self.states[0].astype(np.float32), {}

    def step(self, action):
        unknowns = (each.draw(1, self.np_random) for each in (self.world.disturbances, self.world.parameters))
        moved = self.world.step(self.states, action[None].astype(float), *unknowns)
        self.states, self.age, (goal, unsafe) = moved.states, self.age + 1, self.lesson.losses(moved)
        return (
            self.states[0].astype(np.float32),
            -float(goal[0] + 3 * unsafe[0]),
            False,
            self.age == self.lesson.steps,
            {},
        )


def trained(lesson: Lesson) -> tuple[int, float]:
    """The steps and the seconds of training until four runs in five do the edge. The tests are not timed."""
    agent, seconds, random = SAC("MlpPolicy", Edge(lesson), seed=0, device="cpu"), 0.0, np.random.default_rng(0)
    agent.set_logger(Logger(None, []))
    while agent.num_timesteps < MOST_STEPS:
        start = time.perf_counter()
        agent.learn(STRIDE, reset_num_timesteps=False)
        seconds += time.perf_counter() - start
        if roll_out(lesson, lambda rows: agent.predict(rows, deterministic=True)[0], lesson.steps, random).miss < 0:
            break
    return agent.num_timesteps, seconds


def peer(scratch: Path) -> Table:
    world, costs = World(read_task(TASK).model), []
    for source, targets in [(None, world.graph.first), *enumerate(world.graph.follow)]:
        room = (
            world.initial
            if source is None
            else Region(Lesson(world, (None, source), world.initial).origin, world.initial.radius)
        )
        costs += [trained(Lesson(world, (source, target), room)) for target in targets]
    steps, seconds = map(sum, zip(*costs, strict=True))
    ours = velc_command(5, "build", TASK, "--fresh", "-o", scratch / "bundle").seconds
    learned = velc_command(1, "build", TASK, "--teacher", "sac", "-o", scratch / "bundle").seconds
    yield ["Method", "Proof", "Time (s)", "Time / `velc build`"]
    yield ["`velc build`", "yes", f"{ours:.2f}", 1]
    yield ["`velc build --teacher sac`", "yes", f"{learned:.1f}", f"{learned / ours:.0f}"]
    yield [f"Stock SAC on {len(costs)} edges, {steps:,} steps", "no", f"{seconds:.0f}", f"{seconds / ours:.0f}"]
