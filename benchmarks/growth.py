"""Prints how cold builds grow with the steps, goals, choices and states of a task: `python benchmarks/growth.py`"""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from tasks import print_table

POINT = """
state x, y in [-1, 200]
input u, v in [-1, 1]
disturbance a, b in [-0.01, 0.01]
next x = x + 0.1 * u + a
next y = y + 0.1 * v + b
region at(i, j) = x in [i - 0.15, i + 0.15] and y in [j - 0.15, j + 0.15]
init x, y in [-0.05, 0.05]
"""


def places(count: int) -> list[str]:
    draw = random.Random(count)
    return [f"achieve at({draw.uniform(0, 3):.2f}, {draw.uniform(0, 3):.2f})" for _ in range(count)]


def steps(count: int) -> str:
    return f"{POINT}task achieve at({count * 0.09}, 1)"


def goals(count: int) -> str:
    return f"{POINT}task repeat ({'; '.join(places(count))})"


def choices(count: int) -> str:
    sides = places(2 * count)
    return f"{POINT}task {'; '.join(f'({a} or {b})' for a, b in zip(sides[::2], sides[1::2], strict=True))}"


def states(count: int) -> str:
    """A platoon holds its gaps for two seconds."""
    cars, lines = range(1, count // 2 + 1), ["period 0.05"]
    for i in cars:
        lines += [f"state gap{i} in [0, 3]", f"state rate{i}", f"input a{i} in [-10, 10]"]
        lines += [f"disturbance w{i} in [-0.5, 0.5]", f"sensor gap{i}, rate{i} within 0.01"]
        ahead = f"a{i - 1} + w{i - 1}" if i > 1 else "0"
        lines += [f"der gap{i} = rate{i}", f"der rate{i} = {ahead} - a{i} - w{i}"]
    start = " and ".join(f"gap{i} in [0.9, 1.1] and rate{i} in [-0.1, 0.1]" for i in cars)
    formation = " and ".join(f"gap{i} in [0.75, 1.25]" for i in cars)
    return "\n".join([*lines, f"init {start}", f"task stay ({formation}) within 3 s for 2 s"])


SIZES: dict[Callable[[int], str], tuple[int, ...]] = {
    steps: (200, 2000),
    goals: (20, 200),
    choices: (5, 50),
    states: (16, 64),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tasks = {Path(scratch, f"{kind.__name__}_{size}.vel"): kind(size) for kind in SIZES for size in SIZES[kind]}
        for path, text in tasks.items():
            path.write_text(text)
        print_table(list(tasks), runs=1)


if __name__ == "__main__":
    main()
