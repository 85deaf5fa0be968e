"""Running other programs from a test."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wdouble-promotion", "-Werror"]


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            pytest.skip(f"{program} is not installed")


def attempt(*command, **options):
    """The finished process, whatever its exit status. The test is skipped if the program is missing."""
    need(str(command[0]))
    arguments = [str(part) for part in command]
    return subprocess.run(arguments, capture_output=True, text=True, timeout=600, check=False, **options)


def run(*command, **options):
    """The stdout of a program that must succeed."""
    done = attempt(*command, **options)
    assert done.returncode == 0, f"{done.args}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def velc(*arguments, **options):
    return attempt(sys.executable, "-m", "velc", *arguments, **options)
