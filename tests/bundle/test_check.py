import os
import shutil

import numpy as np
import onnx
import pytest

import velc
from support.damage import rewrite
from support.tasks import TOO_FAR, WALK, contents, edit, write_task
from velc.bundle import checking, emit, folder
from velc.emit import REVISION


def assert_rejected(bundle, reason, **options):
    result = velc.check(bundle, **options)
    assert isinstance(result, velc.Failed)
    assert not result
    assert reason in result.message


def test_a_bundle_checks_on_its_own_and_is_left_as_it_was(walk_bundle):
    (walk_bundle / "report.html").write_text("unchecked")
    before = contents(walk_bundle)
    result = velc.check(str(walk_bundle))
    assert isinstance(result, velc.Certified)
    assert (result.name, result.cycle_steps) == ("walk", 0)
    assert 2 <= result.prefix_steps <= 6
    assert any("goal" in sentence for sentence in result.proved)
    assert any("`w`" in sentence for sentence in result.assumed)
    assert contents(walk_bundle) == before


def test_the_report_is_not_read(walk_bundle):
    os.truncate(walk_bundle / "report.html", 2**36)
    assert velc.check(walk_bundle)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("walk.c", b"{0.5f}", b"{0.6f}"),
        ("walk.c", b"sum +=", b"sum -="),
        ("walk.c", b"<= (most.bits", b"< (most.bits"),
        ("walk.h", b"WALK_OUTSIDE = 2", b"WALK_OUTSIDE = 0"),
        ("walk.h", b"[-0.01, 0.01]", b"[-0.01, 0.09]"),
        ("walk.h", b"float walk_real", b"float *walk_real"),
        ("walk.onnx", b"\x22\x03Sub", b"\x22\x03Add"),
        ("walk.onnx", np.float32(0.5).tobytes(), np.float32(0.6).tobytes()),
    ],
)
def test_one_changed_number_or_operator_is_rejected_and_emit_mends_it(walk_bundle, file, old, new):
    before = contents(walk_bundle)
    edit(walk_bundle / file, old, new)
    onnx.checker.check_model(walk_bundle / "walk.onnx")
    assert_rejected(walk_bundle, f"{file} is not what the certificate gives")
    assert emit(walk_bundle).status == "certified"
    assert contents(walk_bundle) == before


@pytest.mark.parametrize("file", ["certificate.json", "walk.c", "walk.h", "walk.onnx", "source/parts/plant.vel"])
def test_a_missing_file_is_named(walk_bundle, file):
    (walk_bundle / file).unlink()
    assert_rejected(walk_bundle, file)
    assert bool(emit(walk_bundle)) == file.startswith("walk.")


@pytest.mark.parametrize("file", ["other.c", "float.h", "OTHER.ONNX", "walk.h.gch", "source/walk.c", "old/walk.c"])
def test_stray_code_does_not_pass_as_proved(walk_bundle, file):
    (walk_bundle / file).parent.mkdir(exist_ok=True)
    shutil.copy(walk_bundle / "walk.c", walk_bundle / file)
    assert_rejected(walk_bundle, f"{file!r} is code that the proof does not cover")
    assert emit(walk_bundle).status == "failed"


@pytest.mark.parametrize("path", ["certificate.json", "walk.c", "source", "source/parts", "source/walk.vel"])
def test_links_and_pipes_are_not_read(walk_bundle, tmp_path, path):
    (walk_bundle / path).symlink_to((walk_bundle / path).rename(tmp_path / "outside"))
    assert_rejected(walk_bundle, f"{path!r} is a link or a special file")
    assert emit(walk_bundle).status == "failed"
    (walk_bundle / path).unlink()
    os.mkfifo(walk_bundle / path)
    assert_rejected(walk_bundle, f"{path!r} is a link or a special file")


def test_use_resolves_only_inside_the_bundle(walk_bundle, walk_task):
    for path in (walk_task.parent / "parts/plant.vel", "../../project/parts/plant.vel"):
        (walk_bundle / "source/walk.vel").write_text(WALK.replace("parts/plant.vel", str(path)))
        assert_rejected(walk_bundle, "its source is not a valid task")


def test_the_certificate_cannot_point_outside(walk_bundle, walk_task):
    rewrite(walk_bundle, entry="../../project/walk.vel", sources=("../../project/walk.vel", "parts/plant.vel"))
    assert_rejected(walk_bundle, "is missing")


def test_emit_takes_no_path_from_the_certificate(walk_bundle, tmp_path):
    rewrite(walk_bundle, name="../walk")
    before = contents(tmp_path)
    assert "is not a name that velc gives" in emit(walk_bundle).message
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("file", "reason"), [("certificate.json", "larger than"), ("walk.onnx", "hold more than")])
def test_sizes_are_bounded_before_reading(walk_bundle, file, reason):
    os.truncate(walk_bundle / file, 2**36)
    assert_rejected(walk_bundle, reason)


def test_the_number_of_files_is_bounded(walk_bundle):
    for index in range(folder.MAX_ENTRIES):
        (walk_bundle / str(index)).touch()
    assert_rejected(walk_bundle, "files and folders")


def test_code_of_another_revision_is_not_checked_and_emit_brings_it_up_to_date(walk_bundle):
    before = contents(walk_bundle)
    rewrite(walk_bundle, emitter=REVISION + 1)
    assert_rejected(walk_bundle, "another release of velc wrote its code")
    assert emit(walk_bundle).status == "certified"
    assert contents(walk_bundle) == before


def test_check_and_the_report_say_what_the_idle_command_is(built, tmp_path):
    bundle = built(write_task(tmp_path, WALK + "idle u = -0.25\n"))
    assert any("the idle command" in line and "`u` = -0.25" in line for line in velc.check(bundle).proved)
    assert "<code>u</code> = -0.25" in (bundle / "report.html").read_text(encoding="utf-8")


def test_the_header_and_check_state_the_assumption_on_a_state_that_the_proof_leaves_out(built, tmp_path):
    text = "state x, far input u in [-1, 1] next far = far + x next x = x + u init far, x = 0 task stay (x in [1, 2])"
    bundle = built(write_task(tmp_path, text))
    (line,) = (line for line in (bundle / "walk.h").read_text().splitlines() if "leaves out" in line)
    assert "the state far, which may grow for ever. It is passed as a finite number" in line
    assert "`far`, which may grow for ever, is passed as a finite number" in velc.check(bundle).assumed


def test_a_cut_off_certificate_is_rejected(walk_bundle):
    os.truncate(walk_bundle / "certificate.json", 300)
    assert_rejected(walk_bundle, "certificate.json is malformed: the file is cut off")


def test_what_is_no_folder_is_rejected(walk_task, tmp_path):
    assert_rejected(tmp_path / "nothing", "No such file or directory")
    assert_rejected(walk_task, "Not a directory")


@pytest.mark.parametrize("text", [TOO_FAR, WALK.replace("0.8, 1.2", "1.7, 1.8"), "state ???"])
def test_another_source_is_rejected_and_emit_writes_nothing(walk_bundle, text):
    (walk_bundle / "source/walk.vel").write_text(text)
    (walk_bundle / "walk.c").unlink()
    assert emit(walk_bundle).status == "failed"
    assert not (walk_bundle / "walk.c").exists()
    assert "walk.c" not in velc.check(walk_bundle).message


@pytest.mark.parametrize("error", [ZeroDivisionError, MemoryError, RecursionError])
def test_an_exception_inside_the_checker_is_a_rejection(walk_bundle, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(checking, "verify", fail)
    assert_rejected(walk_bundle, error.__name__)


def test_against_the_same_sources_proves_once(walk_bundle, walk_task, monkeypatch):
    calls, verify = [], checking.verify
    monkeypatch.setattr(checking, "verify", lambda *arguments: calls.append(arguments) or verify(*arguments))
    assert velc.check(walk_bundle, against=walk_task).status == "certified"
    assert len(calls) == 1


def test_against_goes_by_meaning(walk_bundle, tmp_path):
    reworded = write_task(tmp_path / "other", "# A comment.\n" + WALK.replace("0.8", "4 / 5"), "other.vel")
    assert velc.check(walk_bundle, against=reworded).status == "certified"
    assert_rejected(walk_bundle, "not the given walk.vel", against=write_task(tmp_path / "other", TOO_FAR))


def test_against_sees_a_change_in_a_used_file(walk_bundle, walk_task):
    edit(walk_task.parent / "parts/plant.vel", b"x + u + w", b"x - u + w")
    assert_rejected(walk_bundle, "not the given walk.vel", against=walk_task)


def test_against_an_invalid_task_is_invalid(walk_bundle, tmp_path):
    result = velc.check(walk_bundle, against=write_task(tmp_path / "other", "\nstate ???"))
    assert (result.status, result.place.line) == ("invalid", 2)
