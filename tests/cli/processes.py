"""Commands that are watched or disturbed while they run."""

import subprocess
import sys
import time

import psutil
import pytest

from support.programs import ROOT, attempt

SLOW = [ROOT / f"examples/paper/{name}.vel" for name in ("quad_ring", "quad_triangle", "mountain_car")]


def patched(script, *arguments, **options):
    """Runs the command after `script`, in one process."""
    return attempt(sys.executable, "-c", f"{script}\nfrom velc.cli import main\nmain()", *arguments, **options)


def started(*arguments, **options):
    command = [sys.executable, "-m", "velc", "build", *arguments, "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes, **options)


def awaited(find):
    for _ in range(6000):
        if found := find():
            return found
        time.sleep(0.01)
    pytest.fail("it never came")


def searching_children(process):
    """Until it runs its own program, any child has its parent's memory, so the command line is tested first."""
    workers = [child for child in psutil.Process(process.pid).children() if "popen_loky" in " ".join(child.cmdline())]
    return [child for child in workers if any("casadi" in each.path for each in child.memory_maps())]
