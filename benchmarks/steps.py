"""Builds every task of steps.json, and compares its steps with those of release 0.2.0: `python benchmarks/steps.py`

The exit status is 1 if a task no longer builds, or if its cycle, or its prefix and cycle together, grew by over 10 %.
"""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the command does

import json
import sys
import tempfile
from pathlib import Path

import velc

ROOT = Path(__file__).resolve().parent.parent
RELEASED: dict[str, list[int]] = json.loads((ROOT / "benchmarks/steps.json").read_text())  # prefix and cycle


def is_worse(task: str, prefix: int, cycle: int) -> bool:
    old_prefix, old_cycle = RELEASED[task]
    return 10 * cycle > 11 * old_cycle or 10 * (prefix + cycle) > 11 * (old_prefix + old_cycle)


def main() -> None:
    print("| Task | Prefix + cycle | In 0.2.0 |\n|---|---|---|")
    totals, worse = {}, []
    for task, (prefix, cycle) in RELEASED.items():
        with tempfile.TemporaryDirectory() as scratch:
            result = velc.build(ROOT / task, Path(scratch, "bundle"))
        if result:
            totals[task] = result.prefix_steps + result.cycle_steps
        if not result or is_worse(task, result.prefix_steps, result.cycle_steps):
            worse.append(task)
        steps = f"{result.prefix_steps} + {result.cycle_steps}" if result else result.status
        print(f"| {task} | {steps} | {prefix} + {cycle} |", flush=True)
    print(
        f"| Total of the {len(totals)} that built | {sum(totals.values())} | {sum(sum(RELEASED[t]) for t in totals)} |"
    )
    if worse:
        sys.exit(f"lost, or over 10 % longer: {', '.join(worse)}")


if __name__ == "__main__":
    main()
