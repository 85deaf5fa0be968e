"""Cold builds and checks of task files."""

import json
import tempfile
from pathlib import Path
from typing import Any

from timing import Table, timed


def row_for(task: Path, runs: int, yardstick: float) -> list[Any]:
    with tempfile.TemporaryDirectory() as scratch:
        bundle = Path(scratch, "bundle")
        build = timed(runs, "-m", "velc", "build", task, "-o", bundle, "--json", "--fresh")
        cost = [f"{build.seconds:.2f}", f"{build.seconds / yardstick:.0f}", f"{build.megabytes:.0f}"]
        if (result := json.loads(build.output))["status"] != "certified":
            return [task.stem, result["status"], "", *cost, "", ""]
        check = timed(runs, "-m", "velc", "check", bundle, "--json")
        verdict = json.loads(check.output)["status"]
        checked = f"{check.seconds:.2f}" if verdict == "certified" else verdict
        rebuild = timed(runs, "-m", "velc", "build", task, "-o", bundle)
        return [task.stem, result["prefix_steps"], result["cycle_steps"], *cost, checked, f"{rebuild.seconds:.2f}"]


def builds(tasks: list[Path], runs: int) -> Table:
    """The yardstick is a fresh `python -c "import numpy"`, so that tables from two machines can be compared."""
    yardstick = timed(5, "-c", "import numpy").seconds
    yield ["Task", "Prefix", "Cycle", "Build (s)", "Build / yardstick", "Memory (MB)", "Check (s)", "Rebuild (s)"]
    yield from (row_for(task, runs, yardstick) for task in tasks)
