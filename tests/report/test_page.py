import re

import numpy as np
import pytest
from attrs import evolve

import velc
import velrt
from report.pages import Page, outlines, page_at
from support.programs import ROOT
from support.tasks import TOO_FAR, contents, write_task
from velc.bundle.checking import accept
from velc.bundle.folder import read_files
from velc.language import read_task
from velc.report import miss_page, proof_page, scene_of
from velc.report.margins import margins_of
from velc.simulate import Plant, simulate
from velc.simulate.campaign import hard_runs
from velc.simulate.run import recorded_names

YARD = """\
state x, y in [0, 4]
input u, v in [-0.5, 0.5]
disturbance w in [-0.01, 0.01]
next x = x + u + w
next y = y + v
region wire = x in [2, 2.001] and y in [3, 3.5]
region dock = x in [3, 3.8] and y in [3, 3.4]
init x in [0.2, 0.3] and y = 0.5
always not wire
task achieve dock or achieve (x <= 0.1 and y >= 3.9) within 1 step
"""
SPLIT = "angle a input u in [-1, 1] next a = a + u init a in [-pi, pi] task achieve (a in [-0.2, 0.2])"
TASKS = ["paper/rooms9", "robots/pendulum", "library/shelves", "embedded/cart"]


def scene_in(bundle):
    tubes = []
    accepted = accept(read_files(bundle), tubes=tubes)
    return scene_of(accepted.model, accepted.document.certificate, tubes)


@pytest.mark.parametrize("task", TASKS)
def test_the_drawn_tube_holds_hard_runs_and_no_margin_is_negative(built, task):
    bundle = built(ROOT / f"examples/{task}.vel")
    scene = scene_in(bundle)
    (piece,), plant, controller = scene.pieces, Plant(scene.model), velrt.load(bundle)
    steps = len(piece.edge) + scene.controller.steps()[1]
    bands = piece.bands(steps)
    for run in hard_runs(scene.model, lambda start, noise: simulate(plant, controller, start, steps, noise), 4, 0):
        for name, values in zip(recorded_names(scene.model), [*run.states.T, *run.commands[:-1].T], strict=True):
            assert (bands[name][0] - 1e-9 <= values).all() and (values <= bands[name][2] + 1e-9).all(), name
    assert min(margin.least for margin, _ in margins_of(scene).values()) >= 0


@pytest.mark.parametrize("task", TASKS)
def test_the_page_stands_alone_and_says_what_check_says(built, task):
    bundle = built(ROOT / f"examples/{task}.vel")
    page, result, model = page_at(bundle / "report.html"), velc.check(bundle), scene_in(bundle).model
    for sentence in (*result.proved, *result.assumed):
        assert sentence.replace("`", "") in page.text
    charts = [values["aria-label"] for _, values in page.section("time").elements if "aria-label" in values]
    assert charts == recorded_names(model)
    assert not [tag for tag, values in page.elements if tag == "script" or {"src", "href"} & values.keys()]
    assert not re.search(r"\b(nan|inf)\b|url\(", page.html)


def test_the_map_is_to_scale_and_keeps_a_thin_wall(built, tmp_path):
    page = page_at(built(write_task(tmp_path, YARD)) / "report.html")
    (dock,) = outlines(page.section("map").paths("goal")[0])
    (wire,) = outlines(page.section("map").paths("wall")[-1])
    metre = np.ptp(dock[:, 0]) / 0.8
    assert np.ptp(dock[:, 1]) / metre == pytest.approx(0.4, abs=0.01)
    assert np.ptp(wire, axis=0) / metre == pytest.approx([0.001, 0.5], abs=0.01)
    assert (dock[:, 0].min() - wire[:, 0].min()) / metre == pytest.approx(1, abs=0.01)
    plan = page.section("plan")
    assert (len(plan.paths("edge chosen")), len(plan.paths("edge")), plan.text.count("not in the plan")) == (2, 2, 1)
    margins = {margin.text: margin for margin, _ in margins_of(scene_in(built(tmp_path / "walk.vel"))).values()}
    edge = margins["state x in [0, 4]"]
    assert (edge.least, edge.step, edge.unit) == (pytest.approx(0.2), 0, "x")


def test_the_page_from_the_checkers_tubes_is_that_from_a_fresh_sweep(built, tmp_path):
    task = write_task(tmp_path, YARD)
    accepted = accept(read_files(built(task)))
    page = proof_page("walk", read_task(task), scene_of(accepted.model, accepted.document.certificate), accepted.proof)
    assert page == (built(task) / "report.html").read_bytes()


def test_each_piece_of_a_split_start_is_drawn(built, tmp_path):
    task = write_task(tmp_path, SPLIT)
    scene, page = scene_in(built(task)), (built(task) / "report.html").read_bytes()
    assert page == proof_page("walk", read_task(task), scene, accept(read_files(built(task))).proof)
    starts = np.array([piece.bands()["a"][::2, 0] for piece in scene.pieces])
    assert len(starts) > 1 and f"split into {len(starts)} pieces" in page.decode()
    assert (np.abs(starts.mean(1)) <= np.pi).all() and np.diff(starts).sum() >= 2 * np.pi


def test_odometers_constants_and_conditions_that_cannot_fail_are_drawn(built, tmp_path):
    text = """state far, x, k input u in [-1, 1] slew u within 0.5 next far = far + x next x = x + u next k = k
        init far, x = 0 and k = 3 always x^2 >= 0 always x * u <= 9 task stay (x in [1, 2] and k >= 0)"""
    page = page_at(built(write_task(tmp_path, text)) / "report.html")
    assert [each["aria-label"] for _, each in page.section("time").elements if "aria-label" in each] == ["x", "k", "u"]
    for words in "cannot fail", "an expression of u, x", "slew u within 0.5":
        assert words in page.section("margins").text


def test_a_miss_lies_beside_the_bundle_until_a_build_succeeds(walk_task, walk_bundle, tmp_path):
    before = contents(walk_bundle)
    failed = velc.build(write_task(tmp_path / "far", TOO_FAR), walk_bundle, time_limit=10)
    assert failed.report == tmp_path / "bundle.miss.html" and contents(walk_bundle) == before
    page = page_at(failed.report)
    assert "NOT PROVED" in page.text and failed.message in page.text and "certified" not in page.text
    assert ("tr", {"class": "broken"}) in page.elements
    assert velc.build(walk_task, walk_bundle) and not failed.report.exists()


def test_a_miss_never_replaces_a_users_file_or_enters_a_bundle(walk_task, walk_bundle, tmp_path):
    task = write_task(tmp_path / "far", TOO_FAR)
    (tmp_path / "out.miss.html").write_text("mine")
    before = contents(tmp_path)
    for out in (tmp_path / "out", walk_bundle / "inner"):
        assert velc.build(task, out, time_limit=10).report is None
    assert contents(tmp_path) == before
    assert velc.build(walk_task, tmp_path / "out") and (tmp_path / "out.miss.html").read_text() == "mine"


@pytest.mark.parametrize("size", [1e30, 1e300, np.inf, np.nan])
def test_a_tube_that_has_blown_up_can_be_drawn(built, tmp_path, size):
    task = write_task(tmp_path, YARD)
    scene = scene_in(built(task))
    (piece,) = scene.pieces
    tube = evolve(
        piece.tube, **{name: getattr(piece.tube, name).copy() for name in ("extent", "commands", "quantities")}
    )
    tube.extent[2:], tube.commands[2:], tube.quantities[2:] = size, [-size, size], [-size, size]
    page = Page(miss_page("walk", read_task(task), evolve(scene, pieces=(evolve(piece, tube=tube),)), "no").decode())
    assert not re.search("nan|inf", "".join(values.get("d", "") for _, values in page.elements))
    (dock,) = outlines(page.section("map").paths("goal")[0])
    assert np.ptp(dock[:, 0]) > 10
    assert ("tr", {"class": "broken"}) in page.elements
