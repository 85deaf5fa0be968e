"""Kinds of task that need more than the first thing that synthesis tries."""

import pytest

import velc
import velrt
from closed_loop.loops import document_of
from support.programs import ROOT
from support.tasks import contents
from synthesis.made_for import assert_survives, controller_for, model_of
from velc.synthesis import NoProof, synthesise

KINDS = sorted((ROOT / "tests/kinds").glob("*.vel"))
HARD = [ROOT / f"examples/hard/{name}.vel" for name in ("maze", "platoon", "tora_wide", "two_link_arm")]

LIFT = """
const L = {length}
const V = {speed}
const S = {time}
period 0.05 * S
state x in [-3 * L, 3 * L]
state v
input u in [-2 * V, 2 * V]
disturbance w in [-0.02, 0.02]
sensor x within 0.002 * L
der x = v / V * L / S
der v = (sin(x / L) + u / V + w) * V / S
init x in [-0.05 * L, 0.05 * L] and v in [-0.05 * V, 0.05 * V]
task repeat (stay (x in [0.9 * L, 1.1 * L]) for 5 steps; achieve (x <= -L))
"""


@pytest.mark.parametrize("task", [*KINDS, *HARD], ids=lambda path: path.stem)
def test_it_builds_and_survives(task, built):
    assert_survives(task, built(task))


def test_the_maze_is_crossed_in_few_steps(built):
    assert document_of(built(HARD[0])).certificate.controller.steps()[0] <= 239


@pytest.mark.parametrize(("name", "is_split"), [("wide_start", True), ("two_sides", True), ("far_side", False)])
def test_the_start_is_split_only_where_it_must_be(name, is_split, built):
    start = document_of(built(ROOT / f"tests/kinds/{name}.vel")).certificate.controller.start
    assert (len(start) > 1) == is_split


def test_pieces_join_and_share_one_cycle(built):
    certificate = document_of(built(ROOT / "tests/kinds/wide_then_patrol.vel")).certificate
    controller = certificate.controller
    cycles = {tuple(controller.lasso(branch.segment)[1]) for branch in controller.start}
    assert len(controller.start) > 1
    assert len(cycles) == 1
    (merge,) = (index for index, hints in enumerate(certificate.hints.cells[0].segments) if hints.stored)
    assert all(merge in controller.reachable(branch.segment) - {branch.segment} for branch in controller.start)


@pytest.mark.parametrize("name", ["sides_by_ensure", "sides_by_deadline"])
def test_the_pieces_of_a_start_take_different_sides_of_a_choice(name, built):
    task = ROOT / f"tests/kinds/{name}.vel"
    assert "or, by its first measurement" in velc.check(built(task), against=task).proved[0]
    controller, stages = velrt.load(built(task)), []
    for x in (1, -1):
        controller.reset()
        assert controller.step([x])[1] is velrt.Status.RUNNING
        stages.append(controller.stage)
    assert stages == [0, 1]


@pytest.mark.parametrize(
    ("statement", "blamed"),
    [
        ("sensor x within 0.3", "the sensor error of `x`"),
        ("disturbance w in [-0.3, 0.3]", "`disturbance w`"),
        ("parameter w in [-0.3, 0.3]", "`parameter w`"),
    ],
)
def test_a_miss_names_its_widest_source(statement, blamed):
    drift = "" if "sensor" in statement else "+ w"
    text = f"state x input u in [-2, 2] {statement} next x = x + u {drift} init x in [-1, 1]"
    with pytest.raises(NoProof, match=f"of that spread comes from {blamed}"):
        controller_for(text + " task achieve (x in [0.9, 1.1]) within 1 step")


@pytest.mark.parametrize("units", [(1e3, 1e3, 1), (1e-6, 1e2, 1e-3), (1e4, 1e-4, 3600)])
def test_units_do_not_matter(units):
    plain, scaled = (
        controller_for(LIFT.format(length=length, speed=speed, time=time)).steps()
        for length, speed, time in ((1, 1, 1), units)
    )
    assert scaled == pytest.approx(plain, abs=1)


def test_the_same_file_gives_the_same_bundle(built, tmp_path):
    task = ROOT / "examples/paper/mountain_car.vel"
    assert velc.build(task, tmp_path / "again")
    assert contents(tmp_path / "again") == contents(built(task))


def test_a_search_that_runs_out_of_time_says_so():
    with pytest.raises(NoProof, match="--time-limit"):
        synthesise(model_of(LIFT.format(length=1, speed=1, time=1)), time_limit=1e-9)


def test_a_start_on_a_limit_is_named():
    text = "period 0.1 state z in [0, 3] state v input f in [-1, 1] der z = v der v = f init z, v = 0"
    with pytest.raises(NoProof, match="`z` start exactly on its limit of 0"):
        controller_for(text + " task achieve (z >= 1)")


def test_a_deadline_of_no_steps_is_named_or_avoided():
    plant = "period 0.1 state x input u in [-1, 1] der x = u init x = 0 task "
    hurried = "achieve (x >= 0) within 0.05 s"
    with pytest.raises(NoProof, match="`within` comes to 0 steps"):
        controller_for(f"{plant} achieve (x >= 1); {hurried}")
    assert controller_for(f"{plant} {hurried} or achieve (x <= -1)").steps()[0] > 10
