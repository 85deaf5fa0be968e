"""A command that is stopped leaves no worker, no scratch folder and no traceback."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

import velc
from cli.processes import SLOW, awaited, patched, searching_children, started
from support.programs import ROOT
from support.tasks import contents, edit
from velc.bundle.searching import usable_cores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it finds a worker by its memory maps")

INTERRUPTED = {"status": "failed", "message": "error: interrupted"}
SPLIT = [ROOT / "examples/hard/pendulum_any_angle.vel"]
with_two_cores = pytest.mark.skipif(usable_cores() < 2, reason="one core has no helpers")


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("tasks", [SLOW, pytest.param(SPLIT, marks=with_two_cores)], ids=["several", "split"])
@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_a_signal_stops_the_workers_with_no_other_program(tmp_path, tasks, send, number):
    with started(*tasks, cwd=tmp_path, env=os.environ | {"PATH": ""}) as process:
        workers = awaited(lambda: searching_children(process))
        send(process.pid, number)
        process.wait()
        assert not any(map(is_alive, workers))
        output, errors = process.communicate()
    assert (process.returncode, json.loads(output)) == (128 + number, INTERRUPTED)
    assert "Traceback" not in errors and "Warning" not in errors


def test_ctrl_c_does_not_reach_a_worker_that_is_still_loading(tmp_path):
    with started(*SLOW, cwd=tmp_path) as process:
        children = psutil.Process(process.pid).children
        worker, *_ = awaited(lambda: [child for child in children() if "popen_loky" in " ".join(child.cmdline())])
        worker.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert (json.loads(output)["status"], "Traceback" in errors) == ("certified", False)


def test_a_worker_ends_when_its_parent_is_killed_outright():
    script = """
import os, time
from velc.pool import Pool
pool = Pool(1)
print(pool.submit(os.getpid).result(), flush=True)
pool.submit(time.sleep, 3600)
time.sleep(3600)
"""
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    assert awaited(lambda: not is_alive(worker))


def at_import(module, number):
    return f"""
import signal, sys
sys.addaudithook(lambda event, found: event == "import" and found[0] == {module!r} and signal.raise_signal({number}))
"""


@pytest.mark.parametrize("module", ["velc.cli.process", "click", "numpy", "flint"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_an_early_signal_is_answered_like_any_other(walk_bundle, module, number):
    done = patched(at_import(module, number.value), "check", walk_bundle, "--json")
    assert (done.returncode, json.loads(done.stdout), done.stderr.strip()) == (128 + number, INTERRUPTED, "")


def test_ctrl_c_before_even_that_is_quiet(walk_bundle):
    done = patched(at_import("velc.cli.signals", signal.SIGINT.value), "check", walk_bundle)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_signal_that_lands_in_a_finaliser_still_stops_the_command(walk_task, tmp_path):
    script = """
import signal, time, velc.synthesis
class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
def synthesise(*_):
    Garbage()
    time.sleep(3600)
velc.synthesis.synthesise = synthesise
"""
    done = patched(script, "build", walk_task, cwd=tmp_path)
    assert (done.returncode, done.stderr.strip()) == (143, "error: interrupted")


def test_a_signal_that_the_caller_ignores_stays_ignored(walk_bundle):
    script = at_import("numpy", signal.SIGHUP.value) + "signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    assert patched(script, "check", walk_bundle).returncode == 0


def after_call(method, calls, number):
    return f"""
import pathlib, signal
original, seen = pathlib.Path.{method}, []
def disturbed(*arguments):
    seen.append(original(*arguments))
    if len(seen) == {calls}:
        signal.raise_signal({number})
pathlib.Path.{method} = disturbed
"""


@pytest.mark.parametrize(("method", "calls"), [("write_bytes", 3), ("rename", 1), ("rename", 2)])
def test_sigterm_while_writing_leaves_one_whole_bundle(walk_task, walk_bundle, tmp_path, method, calls):
    done = patched(after_call(method, calls, signal.SIGTERM.value), "build", walk_task, "-o", walk_bundle)
    assert done.returncode == 143 and velc.check(walk_bundle)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bundle", "project"]


@pytest.mark.parametrize(("method", "calls"), [("write_bytes", 3), ("rename", 1), ("rename", 2)])
def test_the_next_build_clears_up_after_a_kill(walk_task, walk_bundle, tmp_path, method, calls):
    (walk_bundle / "walk.c~").write_text("mine")
    before = contents(walk_bundle)
    patched(after_call(method, calls, signal.SIGKILL.value), "build", walk_task, "-o", walk_bundle)
    assert list(tmp_path.glob(".velc-*"))
    edit(walk_task, b"within 6 steps", b"within 1 step")
    assert velc.build(walk_task, walk_bundle, time_limit=3).status == "failed"
    assert not list(tmp_path.glob(".velc-*")) and contents(walk_bundle) == before
