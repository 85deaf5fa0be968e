"""A reader that leaves early, as `head` does."""

import os
import subprocess
import sys

import pytest

from support.programs import ROOT


@pytest.mark.parametrize("options", [[], ["--json"]])
@pytest.mark.parametrize("buffering", ["", "1"])
def test_a_closed_pipe_changes_neither_the_status_nor_stderr(options, buffering):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "velc", "check", ROOT / "tests/pinned/format1/parked", *options]
    environment = os.environ | {"PYTHONUNBUFFERED": buffering}
    with os.fdopen(writer, "w") as stdout:
        done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=environment, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
