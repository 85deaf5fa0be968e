"""From a Stable-Baselines3 policy to certified C. Run `python -m examples.stable_baselines.park`."""

import sys
from pathlib import Path

import torch
from stable_baselines3 import SAC

import velc

TASK = Path(__file__).with_suffix(".vel")


class Command(torch.nn.Module):
    """The agent's mean action, taken from [-1, 1] to the task's own units."""

    def __init__(self, agent: SAC) -> None:
        super().__init__()
        self.mean = torch.nn.Sequential(agent.actor.latent_pi, agent.actor.mu, torch.nn.Tanh())
        self.low, self.high = torch.tensor(agent.action_space.low), torch.tensor(agent.action_space.high)

    def forward(self, observation: torch.Tensor) -> torch.Tensor:
        return self.low + (self.mean(observation) + 1) / 2 * (self.high - self.low)


def train(network: Path, steps: int = 2000) -> None:
    environment = velc.environment(TASK, max_episode_steps=60)
    settings = {"learning_rate": 3e-3, "gamma": 0.95, "ent_coef": "auto_0.02", "policy_kwargs": {"net_arch": [64, 64]}}
    agent = SAC("MlpPolicy", environment, seed=0, **settings).learn(steps)
    example = torch.zeros(1, *environment.observation_space.shape)
    torch.onnx.export(Command(agent).eval(), (example,), network, verbose=False)


if __name__ == "__main__":
    Path("build").mkdir(exist_ok=True)
    train(Path("build/park_policy.onnx"))
    result = velc.build(TASK, teacher="build/park_policy.onnx")
    print(f"certified {result.bundle / 'park.c'}: {result.distances}" if result else result.message)
    sys.exit(not result)
