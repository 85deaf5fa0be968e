"""Whole fresh processes, timed. Needs a POSIX system, which reports a child's peak memory."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
RSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024

Table = Iterator[list[object]]  # The titles, then the rows.


class Timed(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(runs: int, *arguments: str | Path, before: Callable[[], object] = lambda: None) -> Timed:
    """The median of `runs` of Python with those arguments. `before` is called in the child, before it starts."""
    samples = []
    for _ in range(runs):
        start, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([sys.executable, *arguments], text=True, preexec_fn=before, **pipes) as process:
            output = process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
        samples.append(Timed(time.perf_counter() - start, usage.ru_maxrss / RSS_PER_MB, output))
    return Timed(statistics.median(s.seconds for s in samples), max(s.megabytes for s in samples), samples[0].output)


def velc_command(runs: int, *arguments: str | Path, before: Callable[[], object] = lambda: None) -> Timed:
    """The same, for a command that must succeed."""
    taken = timed(runs, "-m", "velc", *arguments, "--json", before=before)
    assert '"status": "certified"' in taken.output[:30] or '"status": "ok"' in taken.output[:30], taken.output
    return taken
