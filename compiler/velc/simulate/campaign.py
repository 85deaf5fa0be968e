"""Many runs of one controller: at random, or as hard on it as the noise policies can make them."""

from collections.abc import Callable, Iterator
from itertools import cycle

import numpy as np

from velc.model import Model
from velc.simulate.loop import corners
from velc.simulate.noise import Calm, Corner, Extremes, Greedy, Noise, Uniform
from velc.simulate.run import Array, Run

Runner = Callable[[Array, Noise], Run]  # From a start, under a noise.


def random_runs(model: Model, run: Runner, count: int, seed: int) -> Iterator[Run]:
    """From anywhere in `init`, under uniform noise."""
    low, high = np.array([state.initial.outer for state in model.states], float).T
    random = np.random.default_rng(seed)
    for _ in range(count):
        yield run(random.uniform(low, high, len(low)), Uniform(int(random.integers(2**32))))


def hard_runs(model: Model, run: Runner, count: int, seed: int) -> Iterator[Run]:
    """From the corners of `init`, under each kind of extreme noise in turn. `seed` changes which meets which."""
    for index, start in zip(range(count), cycle(corners(model, most=count, seed=seed))):
        draw = count * seed + index
        match (seed + index + index // 4) % 4:
            case 0:
                yield run(start, Corner(draw))
            case 1:
                yield run(start, Extremes(draw))
            case 2:
                yield run(start, Greedy(draw))
            case 3:
                yield run(start, Greedy(draw, undisturbed=run(start, Calm())))
