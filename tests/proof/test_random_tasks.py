"""Whatever is certified for a seeded random task survives simulation under the worst noise.

Run this file for a longer campaign: `PYTHONPATH=tests python tests/proof/test_random_tasks.py FIRST LAST`.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import velc
import velrt
from velc.language import read_task
from velc.simulate import Calm, Corner, Extremes, Greedy, Plant, corners, judge, simulate

BENDS = ["sin(x)", "tanh(2 * x)", "x * v", "abs(v)", "v^2", "cos(x + v)", "clip(x, -0.3, 0.3)", "sqrt(1 + x^2)", "x"]


def random_task(seed):
    """A mass on a line, a pendulum or a wheeled robot, as `next` or `der`, with any mix of uncertainty."""
    random = np.random.default_rng(seed)

    def number(low, high):
        return f"{random.uniform(low, high):.3f}"

    def sometimes(text, chance=0.5):
        return text if random.random() < chance else ""

    size, far = number(0.15, 0.3), number(0.5, 1)
    lines = ["period 0.2", "input u in [-2, 2]", f"disturbance w in [-{number(0, 0.08)}, {number(0, 0.08)}]"]
    lines.append(sometimes(f"parameter p in [{number(0.95, 1)}, {number(1, 1.05)}]") or "const p = 1")
    lines += [sometimes(f"delay {random.integers(1, 3)}", 0.35), sometimes(f"slew u within {number(1, 2)}", 0.25)]
    if seed % 3 == 0:
        lines += ["state x in [-2, 2]  state v", f"region safe = v^2 + 0.1 * x <= {number(0.6, 1.5)}"]
        rates = {"x": "v", "v": f"p * u + w + {number(-0.5, 0.5)} * {random.choice(BENDS)}"}
    elif seed % 3 == 1:
        lines += ["angle x  state v", f"region safe = v in [-{number(1, 2)}, 2] or cos(x) < 0"]
        rates, far = {"x": "v", "v": f"{number(-1, 1)} * p * sin(x) - 0.2 * v + u + w"}, number(1, 3.3)
    else:
        lines += ["state x  angle v  input s in [-1, 1]", f"region safe = v in [-{number(0.3, 1)}, 1]"]
        rates = {"x": "p * s * cos(v) + w", "v": f"u + {number(-0.3, 0.3)} * s"}
    for name, rate in rates.items():
        lines.append(f"der {name} = {rate}" if seed % 2 else f"next {name} = {name} + 0.2 * ({rate})")
    lines.append(sometimes(f"sensor x, v within {number(0.001, 0.01)}"))
    lines.append(f"region at(c) = x in [c - {size}, c + {size}]  init x, v in [-{number(0, 0.04)}, {number(0, 0.04)}]")
    tasks = [
        f"achieve at({far}) within 6 s",
        f"stay at({far}) for 3 steps; achieve at(0)",
        f"achieve at({far}) or achieve at(-{far})",
        f"repeat (achieve at({far}); achieve at(0))",
        f"stay at({far})",
    ]
    return "\n".join([*lines, f"task ({tasks[seed % 5]}) {sometimes('ensure safe', 0.7)}"])


def is_certified_and_survives(seed, folder):
    """False if no proof is found. A certified controller that fails is an assertion error."""
    task = folder / f"task{seed}.vel"
    task.write_text(random_task(seed))
    result = velc.build(task, task.with_suffix(""), time_limit=5)
    assert result.status != "invalid", result.message
    if not result:
        return False
    model, controller = read_task(task).model, velrt.load(result.bundle)
    plant, steps = Plant(model, pieces=4), result.prefix_steps + max(3 * result.cycle_steps, 30)
    for i, start in enumerate(corners(model)):
        calm = simulate(plant, controller, start, steps, Calm())
        for noise in (Corner(i), Extremes(i), Greedy(i), Greedy(i, calm)):
            verdict = judge(model, simulate(plant, controller, start, steps, noise), laps=2)
            assert verdict, f"{verdict}, from {start} under {type(noise).__name__}, in\n{task.read_text()}"
    return True


def test_what_is_certified_survives(tmp_path):
    certified = [is_certified_and_survives(seed, tmp_path) for seed in range(30)]
    assert sum(certified) >= 22


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(*map(int, sys.argv[1:])):
            print(seed, "survives" if is_certified_and_survives(seed, Path(scratch)) else "no proof", flush=True)
