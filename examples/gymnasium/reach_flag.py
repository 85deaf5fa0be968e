"""The emitted C plays Gymnasium's MountainCarContinuous-v0. Run `python -m examples.gymnasium.reach_flag`."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import gymnasium
from examples.compiled import Compiled, build

from velrt import Status

TASK = Path(__file__).with_suffix(".vel")


class Episode(NamedTuple):
    start: float
    reached_flag: bool
    steps: int
    reward: float


def play(controller: Compiled, seed: int = 0, start: float | None = None) -> Episode:
    """One episode, from the position that `seed` draws or else from `start`. It ends if the controller stops."""
    with gymnasium.make("MountainCarContinuous-v0") as world:
        observation, _ = world.reset(seed=seed, options=None if start is None else {"low": start, "high": start})
        position, steps, total, reached_flag, cut_off = float(observation[0]), 0, 0.0, False, False
        controller.reset()
        while not (reached_flag or cut_off):
            action, status = controller.step(observation)
            if status is not Status.RUNNING:
                break
            observation, reward, reached_flag, cut_off, _ = world.step(action)
            steps, total = steps + 1, total + float(reward)
    return Episode(position, reached_flag, steps, total)


def episodes(controller: Compiled, seeds: int = 100) -> Iterator[Episode]:
    """One for each seed, and one from each end of the range of starts."""
    yield from (play(controller, seed) for seed in range(seeds))
    yield from (play(controller, start=end) for end in (-0.6, -0.4))


def summary(played: list[Episode]) -> str:
    _, reached, steps, rewards = zip(*played, strict=True)
    return (
        f"reached the flag in {sum(reached)} of {len(played)} episodes, "
        f"in at most {max(steps)} steps, with a reward of at least {min(rewards):.1f}"
    )


if __name__ == "__main__":
    print(summary(list(episodes(build(TASK)))))
