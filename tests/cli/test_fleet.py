"""`velc build` with several tasks, on this machine's cores and on a Dask cluster."""

import json
import os
import signal
import sys

import pytest
from distributed import LocalCluster

from cli.processes import SLOW, awaited, searching_children, started
from support.programs import attempt, velc
from support.tasks import TOO_FAR, WALK, contents, write_task


def test_one_failure_does_not_stop_the_rest(walk_bundle, tmp_path):
    texts = {"far.vel": TOO_FAR, "typo.vel": WALK.replace("goal within", "gaol within"), "walk.vel": WALK}
    for name, text in texts.items():
        write_task(tmp_path, text, name)
    done = velc("build", *texts, "-o", "all", "--time-limit", "5", "--json", cwd=tmp_path)
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["status"], list(outcome["builds"])) == (2, "invalid", list(texts))
    assert [each["status"] for each in outcome["builds"].values()] == ["failed", "invalid", "certified"]
    assert contents(tmp_path / "all/walk") == contents(walk_bundle)

    done = velc("build", "far.vel", "walk.vel", "-o", "all", "--time-limit", "5", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "1 of 2 tasks certified")
    assert "far.vel:\nerror: no proof found" in done.stderr


def test_two_tasks_of_one_name_are_refused(tmp_path):
    done = velc("build", write_task(tmp_path / "a"), write_task(tmp_path / "b", name="Walk.vel"), cwd=tmp_path)
    assert (done.returncode, "would both be written to" in done.stderr) == (2, True)
    assert not (tmp_path / "build").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="it finds a worker by its memory maps")
def test_a_worker_that_dies_fails_only_its_own_task(tmp_path):
    with started(*SLOW, cwd=tmp_path) as process:
        awaited(lambda: searching_children(process))[0].kill()
        builds = json.loads(process.communicate()[0])["builds"]
    assert sorted(each["status"] for each in builds.values()) == ["certified", "certified", "failed"]


def test_a_cluster_that_loses_a_worker_builds_the_same_bundles(built, tmp_path):
    cluster = LocalCluster(n_workers=2, threads_per_worker=2, dashboard_address=None, host="127.0.0.1")
    with cluster, started(*SLOW, "--scheduler", cluster.scheduler_address, cwd=tmp_path) as process:
        busy = awaited(lambda: [each for each in cluster.scheduler.workers.values() if each.processing])[0]
        os.kill(cluster.workers[busy.name].pid, signal.SIGKILL)
        output, errors = process.communicate()
    assert json.loads(output)["status"] == "certified", errors
    for task in SLOW:
        assert contents(tmp_path / "build" / task.stem) == contents(built(task))


def test_a_scheduler_that_cannot_be_used_is_named(walk_task, tmp_path):
    done = velc("build", walk_task, "--scheduler", "pigeon://loft", cwd=tmp_path)
    assert (done.returncode, done.stderr.splitlines()[0]) == (2, "error: cannot use the scheduler at pigeon://loft")

    script = "import sys; sys.modules['distributed'] = None; from velc.cli import main; main()"
    done = attempt(sys.executable, "-c", script, "build", walk_task, "--scheduler", "pigeon://loft", cwd=tmp_path)
    assert (done.returncode, 'pip install ".[distributed]"' in done.stderr) == (2, True)
