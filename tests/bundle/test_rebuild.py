import pytest
from attrs import evolve

import velc
from closed_loop.loops import document_of
from support.tasks import contents, edit
from velc import synthesis
from velc.bundle.building import pack
from velc.language import read_task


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
    assert velc.build(walk_task, walk_bundle)
    assert (len(searches), contents(walk_bundle)) == (1, before)


def test_a_consistent_forgery_is_not_kept(walk_task, walk_bundle, searches):
    before, certificate = contents(walk_bundle), document_of(walk_bundle).certificate
    segments = tuple(evolve(each, command=0 * each.command) for each in certificate.controller.segments)
    forged = evolve(certificate, controller=evolve(certificate.controller, segments=segments))
    for path, content in pack("walk", read_task(walk_task), forged).items():
        (walk_bundle / path).write_bytes(content)
    assert velc.build(walk_task, walk_bundle)
    assert (len(searches), contents(walk_bundle)) == (1, before)
