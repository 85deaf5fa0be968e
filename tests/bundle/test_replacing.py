"""What a build may replace, and what it must keep."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

import velc
from support.programs import ROOT
from support.programs import velc as command
from support.tasks import TOO_FAR, WALK, contents, edit, write_task
from velc.bundle import building, emit

NEARER = WALK.replace("0.8, 1.2", "0.3, 0.7")
APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        "


def append(path, text=b"\n"):
    path.write_bytes(path.read_bytes() + text)


def archived(result):
    with ZipFile(result.kept) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


@pytest.mark.parametrize("file", ["walk.c", "walk.h", "walk.onnx", "source/walk.vel", "source/parts/plant.vel"])
@pytest.mark.parametrize("text", [WALK, NEARER], ids=["same task", "edited task"])
def test_an_edit_inside_a_bundle_is_replaced_only_by_force(walk_task, walk_bundle, file, text):
    append(walk_bundle / file)
    walk_task.write_text(text)
    before = contents(walk_bundle)
    refused = velc.build(walk_task, walk_bundle, fresh=True)
    assert refused.status == "invalid" and repr(file) in refused.message and "--force" in refused.message
    assert contents(walk_bundle) == before
    assert velc.build(walk_task, walk_bundle, force=True).kept is None
    assert velc.check(walk_bundle, against=walk_task) and contents(walk_bundle)[file] != before[file]


def test_an_edit_that_is_also_in_the_task_is_no_obstacle(walk_task, walk_bundle):
    for path in (walk_task, walk_bundle / "source/walk.vel"):
        path.write_text(NEARER)
    assert velc.build(walk_task, walk_bundle).kept is None


@pytest.mark.parametrize("file", ["certificate.json", "checksums.json", "report.html"])
def test_any_other_changed_file_is_saved(walk_task, walk_bundle, file):
    append(walk_bundle / file, b"mine")
    before = contents(walk_bundle)
    assert archived(velc.build(walk_task, walk_bundle)) == {file: before[file]}


def test_emit_saves_edited_code_and_nothing_else(walk_bundle):
    append(walk_bundle / "walk.c", b"/* mine */")
    before = contents(walk_bundle)
    assert archived(emit(walk_bundle)) == {"walk.c": before["walk.c"]}
    assert emit(walk_bundle).kept is None


def test_the_code_of_another_emitter_is_no_edit(walk_task, walk_bundle, monkeypatch):
    code_files = building.code_files
    with monkeypatch.context() as older:
        for module in ("building", "checking"):
            older.setattr(f"velc.bundle.{module}.code_files", lambda *a: code_files(*a) | {"walk.c": b"older"})
        assert velc.build(walk_task, walk_bundle)
    copy = shutil.copytree(walk_bundle, walk_bundle.with_name("copy"))
    assert velc.build(walk_task, walk_bundle).kept is None and emit(copy).kept is None
    assert contents(copy) == contents(walk_bundle)


def test_a_released_bundle_has_no_record_so_all_that_changes_is_saved(tmp_path):
    bundle = shutil.copytree(ROOT / "tests/pinned/format1/errand", tmp_path / "errand")
    task = Path(shutil.copy(bundle / "source/errand.vel", tmp_path))
    append(bundle / "errand.c", b"/* an edit, or the work of another emitter */")
    append(task, b"# edited\n")
    before = contents(bundle)
    result = velc.build(task, bundle)
    assert archived(result) == {path: old for path, old in before.items() if contents(bundle)[path] != old}
    assert {"errand.c", "source/errand.vel"} <= archived(result).keys()
    append(task)
    assert velc.build(task, bundle).kept is None


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Two tasks of one name, of which the first is built."""
    write_task(tmp_path / "project/a"), write_task(tmp_path / "project/b", NEARER)
    monkeypatch.chdir(tmp_path / "project")
    assert velc.build("a/walk.vel")
    return tmp_path / "project"


@pytest.mark.parametrize("place", ["as it is", shutil.move, shutil.copytree])
def test_a_folder_belongs_to_its_task_wherever_the_project_goes(project, tmp_path, monkeypatch, place):
    if callable(place):
        monkeypatch.chdir(place(project, tmp_path / "elsewhere"))
    Path("a/walk.vel").write_text(WALK.replace("0.8, 1.2", "-1.2, -0.8"))
    refused = velc.build("b/walk.vel")
    assert refused.status == "invalid" and "another task file, a/walk.vel" in refused.message
    assert velc.build(Path("a/walk.vel").resolve()).kept is None


def test_force_hands_the_folder_to_the_other_task(project):
    assert [command("build", "b/walk.vel", *options).returncode for options in ([], ["--force"], [])] == [2, 0, 0]
    assert "another task file, b/walk.vel" in velc.build("a/walk.vel").message


def test_a_task_that_was_moved_keeps_its_folder(project):
    Path("a").rename("c")
    Path("c/walk.vel").write_text(NEARER)
    assert velc.build("c/walk.vel")


def test_a_folder_that_was_deleted_belongs_to_nobody(project):
    shutil.rmtree("build/walk")
    assert velc.build("b/walk.vel")


def test_force_takes_no_file_that_is_not_a_bundles(walk_task, walk_bundle):
    (walk_bundle / "notes.txt").write_text("mine")
    assert "notes.txt" in velc.build(walk_task, walk_bundle, force=True).message


@pytest.mark.parametrize("text", [TOO_FAR, WALK + "???"])
def test_a_failed_rebuild_says_that_the_old_bundle_is_still_there(walk_task, walk_bundle, tmp_path, text):
    walk_task.write_text(text)
    assert f"the old bundle is still in {walk_bundle}" in velc.build(walk_task, walk_bundle, time_limit=3).message
    assert "old bundle" not in velc.build(walk_task, tmp_path / "new", time_limit=3).message


def test_what_other_programs_leave_is_no_obstacle_and_is_kept(walk_task, walk_bundle):
    names = ".DS_Store", "source/.DS_Store", "walk.c~", "#walk.c#", ".walk.c.swp", ".gitattributes", "Thumbs.db"
    litter = {name: name.encode() for name in names} | {"._walk.c": APPLE_DOUBLE, "._walk.h": b""}
    for name, content in litter.items():
        (walk_bundle / name).write_bytes(content)
    (walk_bundle / ".#walk.c").symlink_to("someone@somewhere.1")
    assert velc.check(walk_bundle) and emit(walk_bundle)
    for text in (WALK, NEARER):
        walk_task.write_text(text)
        assert velc.build(walk_task, walk_bundle) and litter.items() <= contents(walk_bundle).items()


def test_a_folder_of_only_such_files_takes_a_first_bundle(walk_task, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/.gitattributes").write_text("* -text")
    assert velc.build(walk_task, tmp_path / "out") and (tmp_path / "out/.gitattributes").read_text() == "* -text"


@pytest.mark.parametrize("name", ["._walk.c", ".hidden.c"])
def test_code_cannot_hide_behind_such_a_name(walk_task, walk_bundle, name):
    shutil.copy(walk_bundle / "walk.c", walk_bundle / name)
    assert "is code that the proof does not cover" in velc.check(walk_bundle).message
    assert velc.build(walk_task, walk_bundle).status == "invalid"


@pytest.mark.parametrize("mend", [lambda _, bundle: emit(bundle), velc.build], ids=["emit", "build"])
def test_a_crlf_checkout_is_named_and_is_no_edit(walk_task, walk_bundle, mend):
    for path, content in contents(walk_bundle).items():
        if not path.endswith(".onnx"):
            (walk_bundle / path).write_bytes(content.replace(b"\n", b"\r\n"))
    message = velc.check(walk_bundle).message
    assert "line endings" in message and "`* -text`" in message
    assert mend(walk_task, walk_bundle).kept is None and velc.check(walk_bundle)
    edit(walk_bundle / "walk.c", b"sum +=", b"sum -=")
    assert "line endings" not in velc.check(walk_bundle).message
