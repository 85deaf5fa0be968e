"""Bundles as a release wrote them. They are never made again: a change that breaks one needs a migration."""

import shutil

import pytest

import velc
from closed_loop.loops import document_of
from support.programs import ROOT
from support.tasks import contents
from synthesis.made_for import assert_survives
from velc.bundle import emit

PINNED = sorted((ROOT / "tests/pinned").glob("format*/*"))
each_bundle = pytest.mark.parametrize("bundle", PINNED, ids=lambda path: f"{path.parent.name}-{path.name}")


def test_the_pinned_bundles_use_every_part_of_the_format():
    controllers = [document_of(bundle).certificate.controller for bundle in PINNED]
    interfaces = [controller.interface for controller in controllers]
    assert {interface.precision for interface in interfaces} == {"single", "double"}
    assert {controller.steps()[1] > 0 for controller in controllers} == {False, True}
    assert any(len(controller.start) > 1 for controller in controllers)
    assert any(interface.delay and interface.parameters and interface.states[0].is_angle for interface in interfaces)


@each_bundle
def test_it_checks(bundle):
    result = velc.check(bundle)
    assert result, result.message


@each_bundle
def test_velrt_still_does_its_task(bundle):
    assert_survives(bundle / "source" / f"{bundle.name}.vel", bundle)


@each_bundle
def test_emit_restores_its_code(bundle, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    for suffix in (".c", ".h", ".onnx"):
        (copy / bundle.name).with_suffix(suffix).unlink()
    assert emit(copy)
    assert contents(copy) == contents(bundle)
