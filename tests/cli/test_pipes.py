"""Output that cannot be written: a reader that leaves early, as `head` does, or a full disk."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

VELC = [sys.executable, "-m", "velc"]
needs_a_full_device = pytest.mark.skipif(sys.platform != "linux", reason="it writes to /dev/full")


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.parametrize("buffering", ["", "1"])
def test_a_closed_pipe_changes_neither_the_status_nor_stderr(walk_bundle, options, buffering):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*VELC, "check", walk_bundle, *options]
    environment = os.environ | {"PYTHONUNBUFFERED": buffering}
    with os.fdopen(writer, "w") as stdout:
        done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=environment, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


@needs_a_full_device
@pytest.mark.parametrize("arguments", [["check", "."], ["check", ".", "--json"], ["--help"]])
@pytest.mark.parametrize("buffering", ["", "1"])
def test_a_full_stdout_is_a_plain_error(walk_bundle, arguments, buffering):
    environment = os.environ | {"PYTHONUNBUFFERED": buffering}
    with Path("/dev/full").open("w") as stdout:
        done = subprocess.run(
            [*VELC, *arguments], stdout=stdout, stderr=subprocess.PIPE, env=environment, cwd=walk_bundle, check=False
        )
    first, second = done.stderr.decode().splitlines()
    assert (done.returncode, first.startswith("error: "), "No space left" in second) == (1, True, True)


@needs_a_full_device
def test_a_full_stderr_does_not_stop_a_build(walk_task, tmp_path):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*VELC, "build", walk_task], stdout=subprocess.PIPE, stderr=full, cwd=tmp_path, check=False
        )
    assert (done.returncode, done.stdout.split()[0]) == (0, b"certified")


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_no_stdout_at_all_leaves_the_status(walk_bundle, options):
    command = [*VELC, "check", walk_bundle, *options]
    done = subprocess.run(command, stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1), check=False)
    assert (done.returncode, done.stderr) == (0, b"")
