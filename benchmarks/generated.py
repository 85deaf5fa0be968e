"""Tasks of any size, generated from a seed."""

import random
from collections.abc import Callable
from pathlib import Path

POINT = """
state x, y in [-1, 200]
input u, v in [-1, 1]
disturbance a, b in [-0.01, 0.01]
next x = x + 0.1 * u + a
next y = y + 0.1 * v + b
region at(i, j) = x in [i - 0.15, i + 0.15] and y in [j - 0.15, j + 0.15]
init x, y in [-0.05, 0.05]
"""


def places(count: int, draw: random.Random) -> list[str]:
    return [f"achieve at({draw.uniform(0, 3):.2f}, {draw.uniform(0, 3):.2f})" for _ in range(count)]


def steps(count: int, draw: random.Random) -> str:
    return f"{POINT}task achieve at({count * 0.09}, {draw.uniform(0, 3):.2f})"


def goals(count: int, draw: random.Random) -> str:
    return f"{POINT}task repeat ({'; '.join(places(count, draw))})"


def choices(count: int, draw: random.Random) -> str:
    sides = places(2 * count, draw)
    return f"{POINT}task {'; '.join(f'({a} or {b})' for a, b in zip(sides[::2], sides[1::2], strict=True))}"


def states(count: int, draw: random.Random) -> str:
    """A platoon holds its gaps for two seconds."""
    cars, lines = range(1, count // 2 + 1), ["period 0.05"]
    for i in cars:
        lines += [f"state gap{i} in [0, 3]", f"state rate{i}", f"input a{i} in [-10, 10]"]
        wind = round(draw.uniform(0.3, 0.5), 2)
        lines += [f"disturbance w{i} in [-{wind}, {wind}]", f"sensor gap{i}, rate{i} within 0.01"]
        ahead = f"a{i - 1} + w{i - 1}" if i > 1 else "0"
        lines += [f"der gap{i} = rate{i}", f"der rate{i} = {ahead} - a{i} - w{i}"]
    start = " and ".join(f"gap{i} in [0.9, 1.1] and rate{i} in [-0.1, 0.1]" for i in cars)
    formation = " and ".join(f"gap{i} in [0.75, 1.25]" for i in cars)
    return "\n".join([*lines, f"init {start}", f"task stay ({formation}) within 3 s for 2 s"])


def rover(count: int, draw: random.Random) -> str:
    """A wheeled robot with noisy sensors patrols that many places."""
    goals = [f"achieve disc(x, y, {draw.uniform(1, 7):.2f}, {draw.uniform(1, 7):.2f}, 0.4)" for _ in range(count)]
    return f"""use std.unicycle with top_speed = {draw.uniform(1, 2):.2f}
use std.shapes
sensor x, y, heading within 0.01
init x, y in [0.95, 1.05] and heading in [-0.1, 0.1]
always box(x, y, -1, 9, -1, 9)
task repeat ({"; ".join(goals)})"""


Kind = Callable[[int, random.Random], str]
SIZES: dict[Kind, tuple[int, ...]] = {
    steps: (200, 2000),
    goals: (20, 200),
    choices: (5, 50),
    rover: (3, 30),
    states: (16, 64),
}


def generated(kind: Kind, size: int, seed: int, folder: Path) -> Path:
    path = folder / f"{kind.__name__}_{size}.vel"
    path.write_text(kind(size, random.Random(f"{seed} {path.name}")))
    return path
