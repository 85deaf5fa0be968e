"""Teachers trained by Soft Actor-Critic, one for each edge."""

import copy
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3 import SAC
from stable_baselines3.common.logger import Logger

from velc.controller import Array
from velc.synthesis.clock import Clock
from velc.synthesis.learning.arena import EPISODES, GAMMA, Arena, commands_for
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.settings import Methods, Tally
from velc.synthesis.learning.surrogate import Surrogate
from velc.synthesis.learning.world import Policy

BOUT = 256  # Updates between two looks at the teacher.
BOUTS = 36  # For one agent.
UPDATES = 8  # For each decision of all the episodes.
CANDIDATES = 4  # Actions among which the shield chooses.
SETTINGS: dict[str, Any] = {
    "learning_rate": 3e-3,
    "buffer_size": 400_000,
    "learning_starts": 16 * EPISODES,
    "gamma": GAMMA,
    "tau": 0.03,
    "n_steps": 2,
    "ent_coef": "auto_0.05",
    "gradient_steps": UPDATES,
    "device": "cpu",
}


class _Shielded(SAC):
    """Explores with the first of a few draws that the surrogate thinks safe, or else with the safest."""

    arena: Arena
    has_shield = False

    def _sample_action(self, *arguments: Any, **options: Any) -> tuple[Array, Array]:
        draw, arena = super()._sample_action, self.arena
        if not (self.has_shield and arena.surrogate):
            return draw(*arguments, **options)
        actions = np.array([draw(*arguments, **options)[0] for _ in range(CANDIDATES)])
        commands = commands_for(arena.lesson, actions.reshape(CANDIDATES * EPISODES, -1))
        unsafe = arena.surrogate(np.tile(arena.states, (CANDIDATES, 1)), commands)[:, arena.lesson.edge[1], 1]
        chosen = actions[np.maximum(unsafe, 0).reshape(CANDIDATES, EPISODES).argmin(0), np.arange(EPISODES)]
        return chosen, chosen


def agent_for(arena: Arena, seed: int) -> _Shielded:
    networks = {"net_arch": [64, 64], "optimizer_kwargs": {"fused": True}}
    agent = _Shielded("MlpPolicy", arena, policy_kwargs=networks, seed=seed, **SETTINGS)
    agent.set_logger(Logger(None, []))  # The default one leaves a folder behind.
    agent.arena = arena
    return agent


def train(agent: SAC) -> None:
    """One bout."""
    agent.learn(BOUT // UPDATES * EPISODES, reset_num_timesteps=False, log_interval=sys.maxsize)


def policy_of(agent: SAC, lesson: Lesson) -> Policy:
    """The agent's mean action as it is now."""
    layers = copy.deepcopy(torch.nn.Sequential(agent.actor.latent_pi, agent.actor.mu, torch.nn.Tanh()))

    def policy(measurements: Array) -> Array:
        features = torch.tensor(lesson.world.features(measurements, lesson.origin), dtype=torch.float32)
        with torch.no_grad():
            return commands_for(lesson, layers(features).numpy())

    return policy


class SacTeacher:
    is_fixed = False

    def __init__(
        self, methods: Methods, surrogate: Surrogate | None, tally: Tally, random: np.random.Generator
    ) -> None:
        self.methods, self.surrogate, self.tally, self.random = methods, surrogate, tally, random
        self.agents: dict[object, _Shielded] = {}
        self.latest: _Shielded | None = None

    def policies(self, lesson: Lesson, clock: Clock) -> Iterator[Policy]:
        """One at the start and after each bout. An agent goes on from the last one; if it fails, a new one begins."""
        arena = Arena(lesson, self.surrogate, self.tally, self.random)
        for earlier in (self.agents.get(lesson.edge, self.latest), None):
            agent = agent_for(arena, int(self.random.integers(2**31)))
            self.agents[lesson.edge], self.latest, agent.has_shield = agent, agent, self.methods.shield
            if earlier:
                agent.policy.load_state_dict(earlier.policy.state_dict())
                agent.learning_starts = 0
            yield policy_of(agent, lesson)
            for _ in range(BOUTS):
                clock.check()
                train(agent)
                if self.surrogate:
                    states, commands = map(np.concatenate, zip(*arena.visited, strict=True))
                    self.surrogate.audit(lesson.edge[1], states, commands, learn=self.methods.recalibration)
                    arena.visited.clear()
                yield policy_of(agent, lesson)
