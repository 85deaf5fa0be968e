"""CasADi functions over batches of numpy rows."""

from collections.abc import Sequence
from typing import Any

import casadi
import numpy as np

from velc.controller import Array

Symbol = Any
LARGE = 1e30  # Stands for infinity.
CHUNK = 256


def run_into(buffered: tuple[Any, Any], arguments: Sequence[Array], results: Sequence[Array]) -> None:
    """Runs what a CasADi function's `buffer` gave, on contiguous arrays and with no copy."""
    buffer, run = buffered
    for i, argument in enumerate(arguments):
        buffer.set_arg(i, argument.reshape(-1).data)
    for i, result in enumerate(results):
        buffer.set_res(i, result.reshape(-1).data)
    run()


class Batched:
    """A CasADi function, applied to each row of its arguments."""

    def __init__(self, arguments: Sequence[Symbol], results: Sequence[Symbol]) -> None:
        self.shapes = [result.shape for result in results]
        self.function = casadi.Function("f", arguments, [casadi.densify(result.T) for result in results], {"cse": True})
        self.buffers: dict[int, tuple[Any, Any]] = {}

    def __call__(self, *arguments: Array) -> list[Array]:
        count = len(arguments[0])
        given = [np.ascontiguousarray(argument, float) for argument in arguments]
        results = [np.empty((count, *shape)) for shape in self.shapes]
        first = 0
        while first < count:
            # Mapping a function takes time and memory, so only powers of two are mapped.
            size = min(CHUNK, 1 << (count - first).bit_length() - 1)
            if size not in self.buffers:
                self.buffers[size] = self.function.map(size).buffer()
            rows = slice(first, first + size)
            run_into(self.buffers[size], [each[rows] for each in given], [each[rows] for each in results])
            first += size
        return [r if np.isfinite(r.sum()) else np.nan_to_num(r, posinf=LARGE, neginf=-LARGE) for r in results]
