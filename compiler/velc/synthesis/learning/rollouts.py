"""A teacher's runs on an edge: the horizons that they suggest, and the linear policy nearest to them."""

from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.lib.stride_tricks import sliding_window_view

from velc.controller import Array
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.surrogate import Surrogate
from velc.synthesis.learning.world import Policy, Region

RUNS = 32
SAMPLES = 48
ENOUGH = 0.8  # The share of runs that must have arrived at a horizon.
SPREAD = (0.01, 0.1)  # In sizes: how far from the first run the teacher is sampled.


@frozen(eq=False, slots=False)
class Rollouts:
    """The first run is undisturbed, from the middle of the start."""

    lesson: Lesson
    policy: Policy
    states: Array  # (steps + 1, runs, width)
    commands: Array  # (steps, runs, inputs)
    goal: Array  # (steps, runs): the violation after each step
    safety: Array  # (steps, runs)

    @cached_property
    def violations(self) -> Array:
        """Each run's worst violation of the stage if that takes 1, 2, ... steps: (steps, runs)."""
        lesson, stage, count = self.lesson, self.lesson.stage, len(self.goal)
        earlier = np.concatenate([np.full((stage.hold, RUNS), np.inf), self.goal])
        held = sliding_window_view(earlier, stage.hold + 1, 0).max(-1)
        if lesson.stays:
            held = np.maximum(held, np.maximum.accumulate(self.goal[::-1])[::-1])
        # A run that arrives too fast to keep safe is no start for the next stage.
        ahead = lesson.steps // 4 * bool(lesson.world.graph.follow[lesson.edge[1]])
        safety = np.maximum.accumulate(self.safety)[np.minimum(np.arange(count) + ahead, count - 1)]
        allowed = np.array([stage.allows(steps) for steps in range(1, count + 1)])
        return np.where(allowed[:, None], np.maximum(held, safety), np.inf)

    @cached_property
    def typical(self) -> Array:
        """The violation that the first run and most of the others keep within: (steps,)."""
        return np.maximum(self.violations[:, 0], np.sort(self.violations)[:, int(ENOUGH * RUNS)])

    @property
    def miss(self) -> float:
        """Negative if there is a horizon at which most runs have done the stage."""
        return float(self.typical.min())

    @property
    def arrival(self) -> int:
        """The fewest steps after which most runs have done the stage, or else come about nearest to it."""
        return 1 + int(np.argmax(self.typical <= max(0, 1.2 * self.miss)))

    def horizon(self, caution: int, surrogate: Surrogate | None) -> int:
        """A number of steps for the stage: soon after the runs arrive, or come nearest. `caution` allows more."""
        lesson, typical = self.lesson, self.typical
        good = np.flatnonzero(typical <= max(0, 1.2 * self.miss))
        good = good[good <= self.arrival * (1.2 + 0.3 * caution) + caution]
        violations = typical[good]
        if surrogate:
            rows = np.maximum(good + 1 - lesson.world.repeat, 0)
            violations = surrogate(self.states[rows, 0], self.commands[rows, 0])[:, lesson.edge[1], 0]
        return 1 + int(good[np.argmin(np.maximum(violations, -0.5 * lesson.depth * (1 + caution)))])

    def distilled(self, rows: slice, random: np.random.Generator) -> tuple[Array, Array, Array]:
        """For those steps: least-squares gains about the first run, with the states and commands that they fit."""
        world, states = self.lesson.world, self.states[:-1][rows]
        spread = 1.5 * np.median(np.abs(states - states[:, :1]), 1) + world.system.sensor_error
        spread = np.clip(spread, *np.outer(SPREAD, world.size))
        draws = random.standard_normal((SAMPLES // 2 + len(world.size), len(world.size)))
        draws = np.concatenate([draws, -draws])
        samples = states[:, 0] + draws[:, None] * spread
        asked = self.policy(world.measured(samples.reshape(-1, len(world.size)), np.zeros(1)))
        commands = np.clip(asked, *world.plant.limits.T).reshape(len(draws), len(states), -1)
        gain = np.einsum("is,stm->tmi", np.linalg.pinv(draws), commands - commands[:1]) / spread[:, None]
        return gain, samples, commands


def roll_out(lesson: Lesson, policy: Policy, steps: int, random: np.random.Generator) -> Rollouts:
    world, stage = lesson.world, lesson.stage
    noisy = (np.arange(RUNS) > 0)[:, None]

    def draw(region: Region) -> Array:
        return np.where(noisy, region.draw(RUNS, random), region.centre)

    states, parameters, record = [draw(lesson.start)], draw(world.parameters), []
    for _ in range(steps):
        asked = policy(world.measured(states[-1], noisy * random.uniform(-1, 1, states[-1].shape)))
        moved = world.step(states[-1], asked, draw(world.disturbances), parameters)
        states.append(moved.states)
        record.append((moved.commands, moved.violation(stage.goal.predicate), moved.violation(world.safe[stage])))
    commands, goal, safety = map(np.array, zip(*record, strict=True))
    return Rollouts(lesson, policy, np.array(states), commands, goal, safety)
