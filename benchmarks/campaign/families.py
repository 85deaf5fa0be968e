"""Random tasks, each laid round a simulated run that leaves some of each command's range unused.

So the plant can do the task when nothing disturbs it. Whether it can under all noise is likely, but not known.
"""

import math
import random
from collections.abc import Callable, Iterable, Sequence

from plants import Plant, Values, masses, vehicle

EFFORT = 0.6  # The share of a command's range that a run uses.
NOISE = (0.02, 0.3)  # From easy to past what some tasks can bear.


def _waves(plant: Plant, draw: random.Random, steps: float) -> Callable[[int, Values], list[float]]:
    """For each input, a sine with that period."""
    phases = [draw.uniform(0, math.tau) for _ in plant.inputs]
    return lambda step, _: [EFFORT * math.sin(math.tau * step / steps + phase) for phase in phases]


def _extent(run: Sequence[Values], name: str) -> tuple[float, float]:
    return min(state[name] for state in run), max(state[name] for state in run)


def _near(state: Values, radii: Values) -> str:
    sides = (f"{name} in [{state[name] - radius:.3f}, {state[name] + radius:.3f}]" for name, radius in radii.items())
    return f"({' and '.join(sides)})"


def _goal(state: Values, run: Sequence[Values], draw: random.Random) -> str:
    """A box round that state: on each position, and on some speeds."""
    names = [name for name in state if name.startswith("x") or draw.random() < 0.4]
    spans = {name: high - low for name in names for low, high in [_extent(run, name)]}
    return _near(state, {name: 0.06 + draw.uniform(0.03, 0.12) * span for name, span in spans.items()})


def _text(plant: Plant, run: Sequence[Values], draw: random.Random, task: str, more: Iterable[str] = ()) -> str:
    """The task, with its start round the run's, and limits that the run keeps clear of."""
    start = _near(run[0], {name: draw.uniform(0.005, 0.03) for name in plant.rates})
    noise = math.exp(draw.uniform(*map(math.log, NOISE)))
    lines = [*plant.lines(draw, noise), *more, f"init {start[1:-1]}"]
    for name in (name for name in plant.rates if name not in plant.angles and draw.random() < 0.6):
        (low, high), room = _extent(run, name), draw.uniform(0.3, 0.6)
        lines.append(f"always {name} in [{low - room:.3f}, {high + room:.3f}]")
    return "\n".join([*lines, f"task {task}", ""])


def reach(draw: random.Random) -> str:
    """One to three points of a run, in order, some with a deadline."""
    plant = masses(draw)
    steps = round(draw.uniform(3, 6) / plant.period)
    run = plant.run(dict.fromkeys(plant.rates, 0.0), _waves(plant, draw, steps * draw.uniform(1.4, 3)), steps)
    count, parts = draw.randint(1, 3), []
    for index in range(1, count + 1):
        deadline = f" within {math.ceil(1.3 * steps / count)} steps" * (draw.random() < 0.5)
        parts.append(f"achieve {_goal(run[steps * index // count], run, draw)}{deadline}")
    return _text(plant, run, draw, "; ".join(parts))


def endless(draw: random.Random) -> str:
    """Two or three points of the orbit into which a periodic command drives the plant, for ever."""
    plant = masses(draw)
    lap, count = round(draw.uniform(3, 6) / plant.period), draw.randint(2, 3)
    run = plant.run(dict.fromkeys(plant.rates, 0.0), _waves(plant, draw, lap), 6 * lap)
    goals = (_goal(run[5 * lap + lap * index // count], run, draw) for index in range(count))
    return _text(plant, run, draw, f"repeat ({'; '.join(f'achieve {goal}' for goal in goals)})")


def regulation(draw: random.Random) -> str:
    """The point at which a proportional and derivative law brings the plant to rest. Half are unstable."""
    plant = masses(draw, upright=draw.random() < 0.5)
    targets = [draw.choice([-1, 1]) * draw.uniform(0.4, 1) for _ in plant.inputs]

    def law(_: int, state: Values) -> list[float]:
        efforts = (1.5 * (target - state[f"x{i}"]) - state[f"v{i}"] for i, target in enumerate(targets))
        return [max(-EFFORT, min(effort, EFFORT)) for effort in efforts]

    run = plant.run(dict.fromkeys(plant.rates, 0.0), law, round(12 / plant.period))
    return _text(
        plant, run, draw, f"stay {_goal(run[-1], run, draw)}" + draw.choice(["", "", " within 8 s", " for 2 s"])
    )


def vehicles(draw: random.Random) -> str:
    """Discs on a winding drive, or on a circle for ever, among discs that the drive keeps clear of."""
    plant, circles = vehicle(draw), draw.random() < 0.4
    waves, steer = _waves(plant, draw, draw.uniform(40, 100)), draw.choice([-EFFORT, EFFORT])
    start = {"x": 0.0, "y": 0.0, "heading": round(draw.uniform(-3, 3), 2)}
    run = plant.run(start, lambda step, state: [EFFORT, steer if circles else waves(step, state)[0]], 200)
    run = [state for state in run if abs(state["heading"] - start["heading"]) <= math.tau] if circles else run[:70]
    count, more = draw.randint(1 + circles, 3), ["use std.shapes"]
    stops = (run[(len(run) - 1) * index // count] for index in range(1, count + 1))
    task = "; ".join(f"achieve disc(x, y, {s['x']:.2f}, {s['y']:.2f}, {draw.uniform(0.25, 0.4):.2f})" for s in stops)
    for _ in range(6):
        x, y = (draw.uniform(low - 1, high + 1) for low, high in (_extent(run, "x"), _extent(run, "y")))
        radius = min(min(math.dist((x, y), (state["x"], state["y"])) for state in run) - 0.35, 1)
        more += [f"always not disc(x, y, {x:.2f}, {y:.2f}, {radius:.2f})"] * (radius > 0.15)
    return _text(plant, run, draw, f"repeat ({task})" if circles else task, more)


FAMILIES = (reach, endless, regulation, vehicles)


def task_for(seed: int) -> tuple[str, str]:
    """The name and the text of a task. Seeds take the families in turn."""
    family = FAMILIES[seed % len(FAMILIES)]
    return f"{family.__name__}_{seed}", family(random.Random(seed))
