import math
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

import velc
from support.drivers import DRIVERS
from support.made import made_certificate, made_controller
from support.tasks import TOO_FAR, WALK, contents, edit, write_task
from velc import synthesis
from velc.controller import Table
from velc.emit import code_names


@pytest.fixture
def no_synthesis(monkeypatch):
    monkeypatch.setattr(synthesis, "synthesise", lambda *_: pytest.fail("the refusal came after synthesis"))


def test_the_same_file_gives_the_same_bundle_wherever_it_is(walk_task, walk_bundle, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = velc.build(walk_task)
    assert result == evolve(velc.check(walk_bundle), bundle=Path("build/walk"))
    files = contents(result.bundle)
    assert files == contents(walk_bundle)
    sources = {"source/walk.vel", "source/parts/plant.vel"}
    assert files.keys() == {"certificate.json", "checksums.json", "report.html", *code_names("walk"), *sources}
    assert sorted(path.name for path in Path("build").iterdir()) == [".walk.origin", "walk"]
    assert os.fsencode(tmp_path) not in b"".join(contents(Path("build")).values())


@pytest.mark.parametrize(("precision", "dtype"), [("single", np.float32), ("double", np.float64)])
def test_awkward_names_build_and_reach_the_goal(tmp_path, precision, dtype):
    task = tmp_path / "2 rooms.vel"
    task.write_text(
        "state int, θ  input float, Θ in [-1, 1]  next int = int + float  next θ = θ + Θ\n"
        "init int, θ in [0, 0.1]  task achieve (int in [2, 3] and θ in [-2, -1])  # */ <b>",
        encoding="utf-8",
    )
    result = velc.build(task, tmp_path / "out", precision=precision)
    assert (result.status, result.name) == ("certified", "task_2_rooms")
    for load in DRIVERS.values():
        controller, x = load(result.bundle), np.array([0.1, 0])
        for _ in range(result.prefix_steps):
            u, status = controller.step(x)
            assert (status, u.dtype) == (0, dtype)
            x += u
        assert controller.step(x)[1] == 1
        assert 2 <= x[0] <= 3 and -2 <= x[1] <= -1


def test_a_new_bundle_replaces_all_of_an_old_one(walk_bundle, tmp_path):
    (walk_bundle / "report.html").write_text("of the old proof")
    assert velc.build(write_task(tmp_path / "project", name="stroll.vel"), walk_bundle).status == "certified"
    assert not any("walk" in path or content == b"of the old proof" for path, content in contents(walk_bundle).items())
    assert velc.check(walk_bundle).name == "stroll"


def test_a_damaged_bundle_can_be_built_again(walk_task, walk_bundle):
    before = contents(walk_bundle)
    os.truncate(walk_bundle / "certificate.json", 10)
    assert velc.build(walk_task, walk_bundle).status == "certified"
    assert contents(walk_bundle) == before


def test_a_link_to_a_bundle_stays_a_link(walk_task, walk_bundle, tmp_path):
    (tmp_path / "link").symlink_to(walk_bundle)
    (walk_bundle / "walk.c").unlink()
    assert velc.build(walk_task, tmp_path / "link").status == "certified"
    assert (tmp_path / "link").is_symlink() and (walk_bundle / "walk.c").exists()


@pytest.mark.parametrize(("text", "status"), [(TOO_FAR, "failed"), (WALK + "???", "invalid")])
def test_a_failed_build_writes_only_its_nearest_miss(walk_bundle, tmp_path, text, status):
    task = write_task(tmp_path / "project", text)
    before = contents(tmp_path)
    for out in (walk_bundle, tmp_path / "new/out"):
        assert velc.build(task, out, time_limit=3).status == status
    assert {path: content for path, content in contents(tmp_path).items() if ".miss." not in path} == before
    assert not (tmp_path / "new/out").exists()


def test_a_wrong_answer_from_synthesis_is_not_written(walk_task, tmp_path, monkeypatch):
    synthesise = synthesis.synthesise

    def idle(*arguments):
        certificate = synthesise(*arguments)
        segments = tuple(
            replace(each, command=Table(0 * each.command.rows)) for each in certificate.controller.segments
        )
        return replace(certificate, controller=replace(certificate.controller, segments=segments))

    monkeypatch.setattr(synthesis, "synthesise", idle)
    assert "the checker rejected" in velc.build(walk_task, tmp_path / "out").message
    assert not (tmp_path / "out").exists()


def test_a_controller_past_the_formats_limits_is_a_failure(walk_task, tmp_path, monkeypatch):
    monkeypatch.setattr(synthesis, "synthesise", lambda *_: made_certificate(made_controller(rows=30_000)))
    assert "rows, and the limit is" in velc.build(walk_task, tmp_path / "out").message


@pytest.mark.parametrize(("method", "calls"), [("write_bytes", 3), ("rename", 1), ("rename", 2)])
def test_ctrl_c_while_writing_leaves_one_whole_bundle(walk_bundle, tmp_path, monkeypatch, method, calls):
    task, original, seen = write_task(tmp_path / "project", name="stroll.vel"), getattr(Path, method), []

    def interrupted(*arguments):
        seen.append(original(*arguments))
        if len(seen) == calls:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, method, interrupted)
    with pytest.raises(KeyboardInterrupt):
        velc.build(task, walk_bundle)
    assert velc.check(walk_bundle).name == ("stroll" if (method, calls) == ("rename", 2) else "walk")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bundle", "project"]


def test_ctrl_c_while_tidying_up_leaves_nothing(walk_task, walk_bundle, tmp_path, monkeypatch):
    def interrupted(*_, **__):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(shutil, "rmtree", interrupted)
    with pytest.raises(KeyboardInterrupt):
        velc.build(walk_task, walk_bundle)
    assert velc.check(walk_bundle) and sorted(path.name for path in tmp_path.iterdir()) == ["bundle", "project"]


def assert_refused(task, out, root, reason):
    before = contents(root)
    result = velc.build(task, out)
    assert result.status == "invalid"
    assert reason in result.message
    assert contents(root) == before


@pytest.mark.parametrize("file", ["notes.txt", "main.c", "source/mine.vel", "logs/run.csv", ".git/HEAD"])
def test_a_users_file_inside_an_old_bundle_is_kept(walk_task, walk_bundle, tmp_path, no_synthesis, file):
    (walk_bundle / file).parent.mkdir(exist_ok=True)
    (walk_bundle / file).write_text("mine")
    assert_refused(walk_task, walk_bundle, tmp_path, file)


@pytest.mark.parametrize("file", ["certificate.json", "walk.c", "walk.h", "report.html", "source/walk.vel"])
def test_a_users_file_that_is_only_named_like_a_bundles_is_kept(walk_task, tmp_path, no_synthesis, file):
    (tmp_path / "out" / file).parent.mkdir(parents=True)
    (tmp_path / "out" / file).write_text("{}")
    assert_refused(walk_task, tmp_path / "out", tmp_path, file)


def test_other_places_that_a_bundle_must_not_take(walk_task, walk_bundle, tmp_path, no_synthesis, monkeypatch):
    assert_refused(walk_task, walk_task.parent, tmp_path, "holds the task file")
    assert_refused(walk_bundle / "source/walk.vel", walk_bundle, tmp_path, "holds the task file")
    assert_refused(walk_task, walk_task.parent / "parts/plant.vel", tmp_path, "it is not a folder")
    assert_refused(walk_task, walk_task / "out", tmp_path, "is not a folder that you can write to")
    (tmp_path / "link").symlink_to(walk_task.parent / "parts")
    assert_refused(walk_task, tmp_path / "link", tmp_path, "plant.vel")
    (walk_bundle / "report.html").unlink()
    (walk_bundle / "report.html").symlink_to(walk_task)
    assert_refused(walk_task, walk_bundle, tmp_path, "is a link")
    monkeypatch.chdir(walk_bundle / "source")
    for out in (".", "..", ""):
        assert_refused(walk_task, out, tmp_path, "holds the current directory")


def test_a_file_that_arrives_during_the_search_is_kept(walk_task, walk_bundle, monkeypatch):
    synthesise = synthesis.synthesise

    def slow(*arguments):
        (walk_bundle / "notes.txt").write_text("mine")
        return synthesise(*arguments)

    monkeypatch.setattr(synthesis, "synthesise", slow)
    assert velc.build(walk_task, walk_bundle, fresh=True).status == "invalid"
    assert (walk_bundle / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("options", [{"precision": "half"}, {"time_limit": 0}, {"time_limit": math.nan}])
def test_a_wrong_option_is_invalid(walk_task, tmp_path, no_synthesis, options):
    assert velc.build(walk_task, tmp_path / "out", **options).status == "invalid"


def test_a_range_that_holds_no_float_is_invalid(walk_task, tmp_path, no_synthesis):
    edit(walk_task.parent / "parts/plant.vel", b"[-0.5, 0.5]", b"[0.1, 0.1]")
    result = velc.build(walk_task, tmp_path / "out")
    assert (result.status, result.place.line) == ("invalid", 2)
