import fcntl
import hashlib
import os
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the command does, and before numpy loads

import pytest

import velc


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """`built(task_path, precision="single")` is the task's bundle folder. Tests share it: copy it to change it."""
    root = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        root = root.parent

    def build(task_path, precision="single"):
        task = Path(task_path).resolve()
        key = hashlib.sha256(bytes(task) + task.read_bytes()).hexdigest()[:12]
        folder = root / f"bundle-{key}-{precision}"
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.exists():
                result = velc.build(task, folder, precision=precision)
                assert result.status == "certified", result.message
        return folder

    return build
