from dataclasses import replace

import pytest

import velc
from closed_loop.loops import document_of
from support.tasks import contents, edit
from velc import synthesis
from velc.bundle.building import pack
from velc.controller import Table
from velc.language import read_task
from velc.synthesis.attempts import Attempts


@pytest.fixture
def searches(monkeypatch):
    calls, synthesise = [], synthesis.synthesise
    monkeypatch.setattr(synthesis, "synthesise", lambda *arguments: calls.append(arguments) or synthesise(*arguments))
    return calls


def test_an_unchanged_task_is_only_checked_and_gets_its_report_back(walk_task, walk_bundle, searches):
    before = contents(walk_bundle)
    (walk_bundle / "report.html").write_text("edited")
    assert velc.build(walk_task, walk_bundle)
    assert (len(searches), contents(walk_bundle)) == (0, before)


@pytest.mark.parametrize("options", [{"fresh": True}, {"precision": "double"}])
def test_some_options_search_again(walk_task, walk_bundle, searches, options):
    assert velc.build(walk_task, walk_bundle, **options)
    assert len(searches) == 1


def test_an_edit_to_a_used_file_searches_again(walk_task, walk_bundle, searches):
    edit(walk_task.parent / "parts/plant.vel", b"[-0.5, 0.5]", b"[-0.25, 0.25]")
    assert velc.build(walk_task, walk_bundle)
    assert len(searches) == 1
    assert velc.check(walk_bundle, against=walk_task)


@pytest.mark.parametrize(("file", "old", "new"), [("certificate.json", b"{", b""), ("walk.c", b"sum +=", b"sum -=")])
def test_a_damaged_bundle_is_built_again(walk_task, walk_bundle, searches, file, old, new):
    before = contents(walk_bundle)
    edit(walk_bundle / file, old, new)
    assert velc.build(walk_task, walk_bundle, force=file == "walk.c")
    assert (len(searches), contents(walk_bundle)) == (1, before)


def test_a_consistent_forgery_is_not_kept(walk_task, walk_bundle, searches):
    before, certificate = contents(walk_bundle), document_of(walk_bundle).certificate
    segments = tuple(replace(each, command=Table(0 * each.command.rows)) for each in certificate.controller.segments)
    forged = replace(certificate, controller=replace(certificate.controller, segments=segments))
    for path, content in pack("walk", read_task(walk_task), forged).items():
        (walk_bundle / path).write_bytes(content)
    assert velc.build(walk_task, walk_bundle, force=True)
    assert (len(searches), contents(walk_bundle)) == (1, before)


@pytest.fixture
def seeds(monkeypatch):
    calls, sketch = [], Attempts.sketch
    monkeypatch.setattr(
        Attempts, "sketch", lambda *arguments, **options: calls.append(1) or sketch(*arguments, **options)
    )
    return calls


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("parts/plant.vel", b"[-0.01, 0.01]", b"[-0.03, 0.03]"),
        ("parts/plant.vel", b"[-0.5, 0.5]", b"[-0.4, 0.4]"),
        ("walk.vel", b"[0.8, 1.2]", b"[0.85, 1.2]"),
    ],
)
def test_a_small_edit_starts_from_the_last_controller_and_loses_no_steps(walk_task, walk_bundle, seeds, file, old, new):
    edit(walk_task.parent / file, old, new)
    resumed = velc.build(walk_task, walk_bundle)
    assert not seeds and velc.check(walk_bundle, against=walk_task)
    assert resumed.prefix_steps == velc.build(walk_task, walk_bundle, fresh=True).prefix_steps
    assert seeds


def test_an_edit_to_a_comment_keeps_the_code(walk_task, walk_bundle):
    before = contents(walk_bundle)
    edit(walk_task, b"task ", b"# A walk.\ntask ")
    assert velc.build(walk_task, walk_bundle)
    changed = {path for path, content in contents(walk_bundle).items() if content != before[path]}
    assert changed == {"source/walk.vel", "report.html", "checksums.json"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"[0.8, 1.2]", b"[-1.2, -0.8]"),
        (b"within 6 steps", b"or achieve (x >= 0.2)"),
        (b"within 6 steps", b"ensure (x >= -1)"),
        (b"achieve goal within 6 steps", b"stay goal for 2 steps"),
        (b"init ", b"delay 1\ninit "),
    ],
)
def test_a_large_edit_gives_the_bundle_of_a_fresh_search(walk_task, walk_bundle, tmp_path, old, new):
    edit(walk_task, old, new)
    assert velc.build(walk_task, walk_bundle) and velc.build(walk_task, tmp_path / "fresh")
    assert contents(walk_bundle) == contents(tmp_path / "fresh")


def test_the_last_controller_cannot_get_an_impossible_edit_accepted(walk_task, walk_bundle):
    before = contents(walk_bundle)
    edit(walk_task, b"within 6 steps", b"within 1 step")
    assert velc.build(walk_task, walk_bundle).status == "failed"
    assert contents(walk_bundle) == before


@pytest.mark.parametrize(("file", "old", "new"), [("certificate.json", b"{", b""), ("source/walk.vel", b"0.8", b"1.1")])
def test_an_edit_ignores_a_damaged_bundle(walk_task, walk_bundle, seeds, file, old, new):
    edit(walk_bundle / file, old, new)
    edit(walk_task, b"[0.8, 1.2]", b"[0.85, 1.2]")
    assert velc.build(walk_task, walk_bundle, force=file.startswith("source/")) and seeds
