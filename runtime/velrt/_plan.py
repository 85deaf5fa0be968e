"""A controller's tables, in its own precision."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.floating[Any]]


class Row(NamedTuple):
    reference: Reals  # (width,)
    monitor: Reals  # (width,)
    command: Reals  # (inputs,)
    gain: Reals  # (inputs, width)
    next: int | None  # None where the task ends


class Start(NamedTuple):
    """A start without a guard has an infinite radius."""

    centre: Reals  # (states,)
    radius: Reals  # (states,)
    row: int


class Plan(NamedTuple):
    states: tuple[str, ...]
    inputs: tuple[str, ...]
    angles: tuple[int, ...]
    period: float | None
    history: int
    low: Reals  # (inputs,)
    high: Reals  # (inputs,)
    idle: Reals  # (inputs,)
    starts: tuple[Start, ...]
    rows: tuple[Row, ...]
