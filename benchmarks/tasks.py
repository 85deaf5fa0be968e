"""Prints a table of cold builds and checks: `python benchmarks/tasks.py [FOLDER | TASK.vel]...`

By default it runs examples/paper. Each figure is for a whole fresh process, the median of `--runs`. The yardstick is
a fresh `python -c "import numpy"`, timed in the same run, so that tables from two machines can be compared.
Needs a POSIX system, which reports a child's peak memory.
"""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import click

import velc

PAPER = Path(__file__).resolve().parent.parent / "examples" / "paper"
COLUMNS = ["Task", "Prefix", "Cycle", "Build (s)", "Build / yardstick", "Memory (MB)", "Check (s)", "Rebuild (s)"]
RSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(runs: int, *arguments: str | Path) -> Timed:
    samples = []
    for _ in range(runs):
        start = time.perf_counter()
        command = [sys.executable, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            assert process.stdout is not None
            output = process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
        samples.append(Timed(time.perf_counter() - start, usage.ru_maxrss / RSS_PER_MB, output))
    return Timed(statistics.median(s.seconds for s in samples), max(s.megabytes for s in samples), samples[0].output)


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


def print_table(tasks: list[Path], runs: int) -> None:
    compileall.compile_dir(Path(velc.__file__).parent, quiet=1)  # as an installation does
    yardstick = timed(5, "-c", "import numpy").seconds
    click.echo(f"Yardstick: {yardstick:.3f} s\n\n| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for task in tasks:
        click.echo(f"| {' | '.join(map(str, row_for(task, runs, yardstick)))} |")


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=3, show_default=True, type=click.IntRange(1))
def main(paths: tuple[Path, ...], runs: int) -> None:
    folders = (sorted(path.glob("*.vel")) if path.is_dir() else [path] for path in paths or (PAPER,))
    print_table([task for folder in folders for task in folder], runs)


if __name__ == "__main__":
    main()
