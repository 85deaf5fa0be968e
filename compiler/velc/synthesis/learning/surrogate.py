"""One small network that predicts `exact_violations` for every stage."""

import numpy as np
import torch

from velc.controller import Array
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.probes import exact_violations
from velc.synthesis.learning.settings import Tally
from velc.synthesis.learning.world import Region, World

WIDTH = 64
FIRST_PROBES, FIRST_UPDATES = 1500, 800
PROBES, UPDATES = 128, 100
BATCH = 256
FINE = 0.1  # The network learns asinh(violation / FINE), and so is most exact near 0.


class Surrogate:
    def __init__(self, world: World, tally: Tally, random: np.random.Generator) -> None:
        """It first learns from probes all over the task's range."""
        self.world, self.tally, self.random = world, tally, random
        states = Region(world.scales.start, 2.2 * world.size).draw(4 * FIRST_PROBES, random)
        low, high = world.scales.bounds.T + np.outer([-0.1, 0.1], world.scales.size)
        inside = ((low <= states[:, : len(low)]) & (states[:, : len(low)] <= high)).all(1)
        states = states[np.argsort(~inside, kind="stable")[:FIRST_PROBES]]
        commands = Region(world.middle, world.half_range).draw(FIRST_PROBES, random)
        self.inputs, self.labels = self._inputs(states, commands), exact_violations(world, states, commands)
        sizes = self.inputs.shape[1], WIDTH, WIDTH, self.labels[0].size
        first, second, last = map(torch.nn.Linear, sizes, sizes[1:])
        self.network = torch.nn.Sequential(first, torch.nn.ReLU(), second, torch.nn.ReLU(), last)
        self.adam = torch.optim.Adam(self.network.parameters(), 5e-3, fused=True)
        self._fit(FIRST_UPDATES)

    def __call__(self, states: Array, commands: Array) -> Array:
        with torch.no_grad():
            predicted = self.network(self._inputs(states, commands)).numpy()
        return np.asarray(FINE * np.sinh(predicted.reshape(len(states), -1, 2)), float)

    def score(self, lesson: Lesson, states: Array, commands: Array) -> Array:
        """About the chance that the verifier passes both the goal and the safety of the lesson's stage."""
        violations = self(states, commands)[:, lesson.edge[1]]
        return np.asarray((0.5 - 0.5 * np.tanh(violations / lesson.depth)).prod(1))

    def audit(self, stage: int, states: Array, commands: Array, learn: bool) -> None:
        """Count how often it agrees with the exact verifier on some of those probes, and then `learn` from them."""
        chosen = self.random.integers(0, len(states), PROBES)
        states, commands = states[chosen], commands[chosen]
        labels = exact_violations(self.world, states, commands)
        self.tally.probes += PROBES
        self.tally.agreements += int(((labels > 0) == (self(states, commands) > 0))[:, stage, 1].sum())
        if learn:
            self.inputs = torch.cat([self.inputs, self._inputs(states, commands)])
            self.labels = np.concatenate([self.labels, labels])
            self._fit(UPDATES)

    def _inputs(self, states: Array, commands: Array) -> torch.Tensor:
        world = self.world
        actions = (commands - world.middle) / (world.half_range + 1e-30)
        return torch.tensor(np.hstack([world.features(states, world.scales.start), actions]), dtype=torch.float32)

    def _fit(self, updates: int) -> None:
        wanted = torch.tensor(np.arcsinh(self.labels.reshape(len(self.labels), -1) / FINE), dtype=torch.float32)
        for rows in self.random.integers(0, len(wanted), (updates, BATCH)):
            self.adam.zero_grad()
            torch.nn.functional.mse_loss(self.network(self.inputs[rows]), wanted[rows]).backward()  # type: ignore[no-untyped-call]
            self.adam.step()
