import fcntl
import hashlib
import os
import shutil
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the command does, and before numpy loads

import pytest

import velc
from support.tasks import write_task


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
            refusal = folder.with_suffix(".refusal")  # a failed search takes its whole time limit, so it runs once
            if not folder.exists() and not refusal.exists():
                result = velc.build(task, folder, precision=precision)
                if not result:
                    refusal.write_text(result.message, encoding="utf-8")
        assert folder.exists(), refusal.read_text(encoding="utf-8")
        return folder

    return build


@pytest.fixture
def walk_task(tmp_path):
    """A small task file, which uses another."""
    return write_task(tmp_path / "project")


@pytest.fixture(scope="session")
def _shared_walk(built, tmp_path_factory):
    return built(write_task(tmp_path_factory.mktemp("walk")))


@pytest.fixture
def walk_bundle(_shared_walk, tmp_path):
    """The test's own copy of that task's bundle."""
    return shutil.copytree(_shared_walk, tmp_path / "bundle")
