"""The pieces of a split start, on several cores."""

import os
from functools import partial

import psutil
import pytest

from support.programs import ROOT
from velc.bundle.building import pack
from velc.language import read_task
from velc.synthesis import sharing, synthesise


@pytest.fixture(autouse=True)
def _share_at_once(monkeypatch):
    monkeypatch.setattr(sharing, "ALONE_SECONDS", -1)


@pytest.mark.parametrize("name", ["wide_start", "wide_then_patrol"])
def test_helpers_give_the_same_bundle_and_then_stop(monkeypatch, name):
    program, shared, share = read_task(ROOT / f"tests/kinds/{name}.vel"), [], sharing.Sharing._shared
    monkeypatch.setattr(sharing.Sharing, "_shared", lambda *arguments: shared.append(share(*arguments)) or shared[-1])
    alone, helped = (pack(name, program, synthesise(program.model, cores=cores)) for cores in (1, 2))
    assert len(shared) > 1 and alone == helped
    assert not [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]


def test_a_helper_that_dies_leaves_the_work_to_its_parent():
    work = partial(lambda parent, job: 2 * job if os.getpid() == parent else os._exit(1), os.getpid())
    with sharing.Sharing(work, cores=2) as helpers:
        assert [helpers.answer(job, [1, 2]) for job in (1, 2)] == [2, 4]
