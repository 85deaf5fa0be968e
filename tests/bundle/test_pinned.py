"""Bundles as a release wrote them. They are never made again: a change that breaks one needs a migration."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import velc
import velrt
from closed_loop.loops import Loop, document_of
from support.drivers import compiled_c
from support.programs import ROOT
from support.programs import velc as command
from support.tasks import contents, edit
from synthesis.made_for import assert_survives
from velc import synthesis
from velc.bundle import emit
from velc.emit import REVISION
from velc.language import read_task
from velc.simulate import Plant
from velc.trial import Settings, try_out

PINNED = sorted((ROOT / "tests/pinned").glob("format*/*"))
each_bundle = pytest.mark.parametrize("bundle", PINNED, ids=lambda path: f"{path.parent.name}-{path.name}")


def task_of(bundle):
    return bundle / "source" / f"{bundle.name}.vel"


@pytest.fixture
def copy(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "copy")


@pytest.fixture
def no_search(monkeypatch):
    monkeypatch.setattr(synthesis, "synthesise", lambda *_: pytest.fail("it searched"))


def tables_of(bundle):
    segments = document_of(bundle).certificate.controller.segments
    return [table.rows.tobytes() for segment in segments for table in segment.tables.values()]


def test_the_pinned_bundles_use_every_part_of_the_format():
    controllers = [document_of(bundle).certificate.controller for bundle in PINNED]
    interfaces = [controller.interface for controller in controllers]
    assert {interface.precision for interface in interfaces} == {"single", "double"}
    assert {controller.steps()[1] > 0 for controller in controllers} == {False, True}
    assert any(len(controller.start) > 1 for controller in controllers)
    assert any(interface.delay and interface.parameters and interface.states[0].is_angle for interface in interfaces)
    assert any("const until" in task_of(bundle).read_text(encoding="utf-8") for bundle in PINNED)


@each_bundle
def test_velrt_still_does_its_task(bundle):
    assert_survives(task_of(bundle), bundle)
    controller = velrt.load(bundle)
    assert (controller.stage, controller.finished, controller.waiting) == (None, None, False)


@each_bundle
def test_sim_runs_it_as_it_is(bundle, copy, tmp_path):
    result = try_out(copy, Settings(runs=2, noise="worst"), {"plot": tmp_path / "runs.svg"})
    assert result.status == "ok" and contents(copy) == contents(bundle)


@each_bundle
def test_check_proves_it_and_asks_for_emit(bundle):
    result = velc.check(bundle)
    assert result.status == "failed"
    assert "its certificate proves the task" in result.message and "`velc emit`" in result.message


@each_bundle
def test_one_that_does_not_prove_its_task_is_neither_praised_nor_migrated_nor_run(bundle, copy):
    task = copy / "source" / f"{bundle.name}.vel"
    task.write_bytes(task.read_bytes() + b"\nalways false\n")
    before = contents(copy)
    for result in (velc.check(copy), emit(copy), try_out(copy, Settings(), {})):
        assert result.status == "failed" and "always false" in result.message and "proves" not in result.message
    assert contents(copy) == before


@each_bundle
def test_emit_migrates_it_with_no_search_and_saves_the_old_files(bundle, copy, no_search, tmp_path):
    migrated = emit(copy)
    assert migrated, migrated.message
    assert velc.check(copy).proved == migrated.proved
    assert (json.loads((copy / "certificate.json").read_bytes())["format"], document_of(copy).emitter) == (2, REVISION)
    assert tables_of(copy) == tables_of(bundle)
    shutil.unpack_archive(migrated.kept, restored := shutil.copytree(copy, tmp_path / "restored"))
    assert contents(restored) == contents(bundle)


@each_bundle
def test_emit_restores_its_code(bundle, copy, tmp_path):
    whole = shutil.copytree(bundle, tmp_path / "whole")
    for suffix in (".c", ".h", ".onnx"):
        (copy / bundle.name).with_suffix(suffix).unlink()
    assert emit(copy) and emit(whole)
    assert contents(copy) == contents(whole)


@pytest.mark.parametrize("bundle", [ROOT / "tests/pinned/format1/two_sides"], ids=["two_sides"])
@pytest.mark.parametrize("writes", range(1, 6))  # The archive, three files of code, and the certificate.
def test_a_migration_that_is_cut_short_still_loads_and_can_be_repeated(bundle, copy, tmp_path, monkeypatch, writes):
    whole, replace, done = shutil.copytree(bundle, tmp_path / "whole"), Path.replace, []

    def interrupted(*arguments):
        done.append(replace(*arguments))
        if len(done) == writes:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        emit(copy)
    assert bool(velc.check(copy)) == (writes == 5)
    assert velrt.load(copy).step([0.5])[0] == velrt.load(bundle).step([0.5])[0]
    assert emit(copy) and emit(whole)
    assert contents(copy) == contents(whole)


@each_bundle
def test_its_old_and_new_c_give_the_same_commands_and_statuses(bundle, copy):
    assert emit(copy)
    old, new, random, statuses = compiled_c(bundle), compiled_c(copy), np.random.default_rng(0), set()

    class Both:
        """Now and then it spoils a measurement, so that runs end in every way."""

        def reset(self):
            old.reset()
            new.reset()
            self.faults = [random.choice([0, 0, 0.1, 50, np.nan, np.inf]), *[0] * random.integers(loop.steps)]

        def step(self, x):
            x = np.array(x)
            x[random.integers(len(x))] += self.faults.pop() if self.faults else 0
            (u, status), (new_u, new_status) = old.step(x), new.step(x)
            assert (u.tobytes(), status) == (new_u.tobytes(), new_status)
            statuses.add(status)
            return u, status

    loop = Loop(Plant(read_task(task_of(bundle)).model), *document_of(bundle).certificate.controller.steps())
    for seed in range(3):
        list(loop.hard_runs(Both(), seed))
    assert statuses == {0, 2, 3} | (set() if loop.cycle_steps else {1})


@each_bundle
def test_a_rebuild_of_the_same_task_keeps_the_controller(bundle, copy, no_search):
    result = velc.build(task_of(bundle), copy, precision=document_of(bundle).certificate.controller.interface.precision)
    assert result, result.message
    assert velc.check(copy, against=task_of(bundle)) and tables_of(copy) == tables_of(bundle)


@each_bundle
def test_a_rebuild_of_an_edited_task_replaces_it(bundle, copy, tmp_path):
    task = Path(shutil.copy(task_of(bundle), tmp_path))
    edit(task, b"\ntask ", b"\n# Edited.\ntask ")
    result = velc.build(task, copy, precision=document_of(bundle).certificate.controller.interface.precision)
    assert result, result.message
    assert velc.check(copy) and b"# Edited." in (copy / "source" / task.name).read_bytes()


@pytest.mark.parametrize("bundle", PINNED[:1], ids=lambda path: path.name)
def test_the_commands_lead_a_user_through_the_migration(copy):
    steps = [command(each, copy) for each in ("check", "sim", "emit", "check")]
    assert [done.returncode for done in steps] == [1, 0, 0, 0] and "`velc emit`" in steps[0].stderr
