"""CasADi functions over batches of numpy rows."""

from collections.abc import Sequence
from typing import Any

import casadi
import numpy as np

from velc.controller import Array

Symbol = Any
LARGE = 1e30  # Stands for infinity.
CHUNK = 256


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
            buffer, run = self.buffers[size]
            for i, argument in enumerate(given):
                buffer.set_arg(i, argument[first : first + size].reshape(-1).data)
            for i, result in enumerate(results):
                buffer.set_res(i, result[first : first + size].reshape(-1).data)
            run()
            first += size
        return [r if np.isfinite(r.sum()) else np.nan_to_num(r, posinf=LARGE, neginf=-LARGE) for r in results]
