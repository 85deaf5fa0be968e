"""What an earlier bundle and further cores save."""

import json
import os
import shutil
from pathlib import Path

from timing import EXAMPLES, Table, velc_command

EDITS = {
    "paper/rooms9": ("init x in [0.4, 0.6]", "init x in [0.42, 0.6]"),
    "paper/quad_triangle": ("at(1, 1)", "at(1.05, 1)"),
    "paper/tora": ("w in [-0.001, 0.001]", "w in [-0.0011, 0.0011]"),
    "paper/mountain_car": ("p >= 0.45", "p >= 0.47"),
    "hard/maze": ("box(9, 9.5, 0, 0.5)", "box(9, 9.45, 0, 0.5)"),
}


def edits(scratch: Path) -> Table:
    shutil.copytree(EXAMPLES, scratch / "examples")
    yield ["Task", "Edit", "Steps, fresh", "Steps, resumed", "Fresh (s)", "Resumed (s)", "Ratio"]
    for name, (old, new) in EDITS.items():
        task, bundle = scratch / f"examples/{name}.vel", scratch / Path(name).name
        velc_command(1, "build", task, "-o", bundle)
        assert old in task.read_text()
        task.write_text(task.read_text().replace(old, new))
        resumed, fresh = (velc_command(1, "build", task, "-o", bundle, *more) for more in ([], ["--fresh"]))
        steps = ["{prefix_steps} + {cycle_steps}".format_map(json.loads(each.output)) for each in (fresh, resumed)]
        times = f"{fresh.seconds:.2f}", f"{resumed.seconds:.2f}", f"{fresh.seconds / resumed.seconds:.1f}"
        yield [task.stem, f"`{new}`", *steps, *times]


def cores(scratch: Path) -> Table:
    """Linux only, since it pins a process to one core."""
    usable = os.sched_getaffinity(0)
    yield ["Command", "One core (s)", f"{len(usable)} cores (s)", "Ratio"]
    jobs = {
        "`build` of all the paper's tasks": sorted(EXAMPLES.glob("paper/*.vel")),
        "`build` of pendulum_any_angle, a split start": [EXAMPLES / "hard/pendulum_any_angle.vel"],
    }
    for number, (title, tasks) in enumerate(jobs.items()):
        arguments = "build", *tasks, "--fresh", "-o", scratch / str(number)
        one = velc_command(1, *arguments, before=lambda: os.sched_setaffinity(0, {min(usable)})).seconds
        every = velc_command(1, *arguments).seconds
        yield [title, f"{one:.1f}", f"{every:.1f}", f"{one / every:.1f}"]
