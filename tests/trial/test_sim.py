import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest

from support.programs import ROOT, velc
from support.tasks import contents, edit, write_task
from velc.replay import replay
from velc.trial import Settings, try_out

CART = ROOT / "examples/embedded/cart.vel"


def marks(path, tag, style=""):
    found = ElementTree.parse(path).iter(f"{{http://www.w3.org/2000/svg}}{tag}")
    return [each for each in found if style in each.get("class", "")]


@pytest.mark.parametrize("noise", ["random", "worst"])
def test_runs_within_the_bounds_do_the_task_and_replay_explains_them(built, tmp_path, noise):
    result = try_out(built(CART), Settings(runs=4, noise=noise), {"csv": tmp_path / "run.csv"})
    assert (result.status, result.runs, result.faults) == ("ok", 4, ())
    rows = list(csv.DictReader((tmp_path / "run.csv").read_text().splitlines()))
    assert [row["status"] for row in rows] == ["RUNNING"] * result.steps + ["DONE"]
    errors = np.abs([float(row["measured_speed"]) - float(row["speed"]) for row in rows])
    assert errors.max() <= 0.01 + 1e-12 and (errors.min() > 0.0099) == (noise == "worst")
    assert replay(CART, tmp_path / "run.csv", {}).status == "ok"


def test_an_endless_task_runs_its_laps(built):
    bundle = built(ROOT / "examples/paper/rooms9.vel")
    cycle = json.loads(velc("check", bundle, "--json").stdout)["cycle_steps"]
    short, long = (try_out(bundle, Settings(runs=1, laps=laps), {}) for laps in (1, 4))
    assert (short.status, long.status, long.steps - short.steps) == ("ok", "ok", 3 * cycle)


def test_beyond_the_assumptions_runs_fail_and_are_drawn_red(built, tmp_path):
    options = ["--noise", "worst", "--scale", "9", "--only", "push", "--runs", "4", "--csv", "a.csv", "--plot", "a.svg"]
    done = velc("sim", built(CART), *options, "--json", cwd=tmp_path)
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["status"]) == (1, "failed")
    assert "OUTSIDE" in outcome["faults"][0]["text"]
    assert len(marks(tmp_path / "a.svg", "path", "faulty")) == 4 * len(outcome["faults"])  # the map and three charts
    assert not marks(tmp_path / "a.svg", "animate")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert rows[-1]["status"] == "OUTSIDE" and 0.1 < max(abs(float(row["push"])) for row in rows[:-1]) <= 0.9 + 1e-12


def test_an_animation_moves_a_dot_for_each_run_and_repeats_with_its_seed(built, tmp_path):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        result = try_out(built(CART), Settings(runs=2, seed=seed), {"animate": tmp_path / f"{name}.svg"})
    dots = marks(tmp_path / "a.svg", "circle", "robot")
    assert [len(motion.get("values").split(";")) for dot in dots for motion in dot] == [result.steps + 1] * 4
    files = contents(tmp_path)
    assert files["a.svg"] == files["b.svg"] != files["c.svg"]


def test_the_users_names_keep_their_columns(built, tmp_path):
    text = "period 1 state time input step in [-1, 1] next time = time + step init time = 0 task achieve (time >= 2)"
    task = write_task(tmp_path, text)
    try_out(built(task), Settings(runs=1), {"csv": tmp_path / "run.csv"})
    assert (tmp_path / "run.csv").read_text().startswith("step_,time_,time,step,status\n")
    assert replay(task, tmp_path / "run.csv", {}).status == "ok"


def test_nothing_is_written_over_or_into_a_bundle(walk_bundle, tmp_path):
    mine, new = tmp_path / "mine.svg", tmp_path / "new.svg"
    mine.write_text("mine")
    before = contents(tmp_path)
    for outputs, force, reason in [
        ({"csv": tmp_path / "new.csv", "plot": mine}, False, "--force"),
        ({"csv": walk_bundle / "certificate.json"}, True, "inside the bundle"),
        ({"csv": tmp_path}, True, "not a plain file"),
        ({"plot": tmp_path / "new.png"}, False, "SVG"),
        ({"plot": new, "animate": new}, False, "two options"),
    ]:
        result = try_out(walk_bundle, Settings(), outputs, force)
        assert result.status == "invalid" and reason in result.message
    assert contents(tmp_path) == before
    assert try_out(walk_bundle, Settings(), {"plot": mine}, force=True).status == "ok"
    assert marks(mine, "path", "tube")


@pytest.mark.parametrize("settings", [Settings(scale=float("nan")), Settings(scale=-1), Settings(only=("wind",))])
def test_wrong_settings_are_invalid(walk_bundle, settings):
    assert try_out(walk_bundle, settings, {}).status == "invalid"


def test_a_bundle_that_does_not_check_is_not_run(walk_bundle):
    edit(walk_bundle / "walk.c", b"sum +=", b"sum -=")
    done = velc("sim", walk_bundle)
    assert (done.returncode, done.stdout) == (1, "") and "is rejected" in done.stderr
