"""A plant and a move as an engineer first notes them, before any goal or limit has a size."""

import math
import random
from collections.abc import Collection, Mapping

from attrs import field, frozen


@frozen
class Sketch:
    """`plant` is in the task language, with no `init`, `idle`, `sensor`, limit or task.

    `moves` gives, for as many states as there are inputs, the set-point at the start and the one to go to.
    `seconds` is the length of an unhurried move. `errors` is what a sensor on each state would be good to.
    A plant with fewer sensors has none on `unmeasured`, and has the statements in `outputs`.
    `limited` states get a range, and the goal bounds the `quiet` ones as well as those that move.
    `near` is where to look for an equilibrium, for the states that are far from 0.
    """

    story: str
    plant: str
    moves: Mapping[str, tuple[float, float]]
    seconds: float
    errors: Mapping[str, float]
    unmeasured: Collection[str] = ()
    outputs: str = ""
    limited: Collection[str] = ()
    quiet: Collection[str] = ()
    near: Mapping[str, float] = field(factory=dict)
    most_delay: int = 2


class Draw(random.Random):
    """Numbers with as few digits as a datasheet gives."""

    def about(self, value: float, spread: float = 1.3) -> float:
        return digits(value * spread ** self.uniform(-1, 1), 2)

    def known(self, value: float, worst: float = 0.25) -> str:
        """The range of a parameter near `value`, known to between 5 % and `worst`."""
        middle, share = self.about(value, 1.2), self.uniform(0.05, worst)
        return f"[{digits(middle * (1 - share), 3):g}, {digits(middle * (1 + share), 3):g}]"

    def around_zero(self, size: float) -> str:
        size = self.about(size, 1.5)
        return f"[{-size:g}, {size:g}]"

    def up_to(self, size: float) -> str:
        return f"[0, {self.about(size, 1.5):g}]"


def digits(value: float, count: int) -> float:
    return float(f"{value:.{count}g}")


def outward(low: float, high: float) -> tuple[float, float]:
    """A range that holds this one, with ends rounded to two digits of its width."""
    unit = 10.0 ** (math.floor(math.log10(high - low)) - 1)
    return digits(math.floor(low / unit) * unit, 10), digits(math.ceil(high / unit) * unit, 10)


def upward(size: float) -> float:
    return outward(0, size)[1]
