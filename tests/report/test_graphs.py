"""The report of proofs that have several edges or several cells, or that follow more than the controller reads."""

import re

import numpy as np
import pytest

import velc
import velrt
from report.pages import outlines, page_at
from support.forge import Leg, claim
from support.programs import ROOT
from velc import synthesis
from velc.bundle.checking import accept
from velc.bundle.folder import read_files
from velc.report import scene_of
from velc.report.margins import margins_of
from velc.simulate import Plant, simulate
from velc.simulate.campaign import hard_runs
from velc.trial import Settings, try_out

PLANE = """
state x, y in [-6, 7]
input u, v in [-2, 2]
disturbance w in [-0.02, 0.02]
next y = y + v
"""
HOME = "stay (x in [-0.5, 0.5] and y in [4.5, 5.5])"


def straight(stage, steps, start, end, gain=-0.5, **options):
    rows = np.linspace(start, end, steps + 1)
    return Leg(stage, steps, rows[1] - rows[0], gain * np.eye(2), rows[:-1], **options)


def forked():
    """One side of the fork takes longer, and both merge in a stored set."""
    text = f"""{PLANE}next x = x + u + w
init x in [-0.8, 0.8] and y = 0
region at(a, b) = x in [a - 0.4, a + 0.4] and y in [b - 0.4, b + 0.4]
task achieve (y >= 1.9); (achieve at(2.5, 3) or achieve at(-2.5, 3)); achieve at(0, 4); {HOME}"""
    legs = [
        straight(0, 2, (0, 0), (0, 2), gain=0, then=[((1, 2), (1.01, 1), 1), ((-1, 2), (1.01, 1), 3)]),
        straight(1, 3, (0.4, 2), (2.5, 3)),
        straight(3, 4, (2.5, 3), (0, 4), then=5),
        straight(2, 7, (-0.4, 2), (-2.5, 3)),
        straight(3, 4, (-2.5, 3), (0, 4), then=5),
        straight(4, 3, (0, 4), (0, 5), stored="box"),
        straight(5, 1, (0, 5), (0, 5), then=6),
    ]
    return text, claim(text, *legs, laps=8)


def cells():
    text = f"""{PLANE}parameter p in [0.7, 1.3]
next x = x + p * u + w
init x in [-3.1, -2.9] and y = 0
task {HOME}"""
    legs = straight(0, 6, (-3, 0), (0, 5)), straight(1, 1, (0, 5), (0, 5), then=1)
    return text, claim(text, *legs, laps=20, cells=[[(0.69, 0.9)], [(0.9, 1.1)], [(1.1, 1.31)]])


def observed():
    """`y` is hidden and keeps its place, and z remembers the last output."""
    text = f"""{PLANE.replace("y + v", "5 + 0.5 * (y - 5) + v")}next x = x + u + w
hidden y
output sum = x + y within 0.01
init x in [-3.1, -2.9] and y in [4.9, 5.1]
task {HOME}"""
    rows, gain = np.linspace([-3, 2, 0], [0, 5, 0], 7), [[-0.5, 0, 0.1], [0, 0, 0], [0, 1, 0]]
    frames = rows[:, [0, 0, 2]] * [1, 0, 1] + [0, 5, 0]
    legs = (
        Leg(0, 6, [0.5, 0, 0], gain, rows[:-1], frame=frames[:-1]),
        Leg(1, 1, 0, gain, rows[-1], then=1, frame=frames[-1]),
    )
    return text, claim(text, *legs, laps=20, memory=1)


@pytest.fixture(
    scope="module", params=["joined", forked, cells, observed], ids=lambda each: getattr(each, "__name__", each)
)
def bundle(request, built, tmp_path_factory):
    if request.param == "joined":
        return built(ROOT / "tests/kinds/wide_then_patrol.vel")
    (text, made), folder = request.param(), tmp_path_factory.mktemp(request.param.__name__)
    (folder / "task.vel").write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(synthesis, "synthesise", lambda *_: made.certificate)
        result = velc.build(folder / "task.vel", folder / "bundle")
    assert result, result.message
    return result.bundle


def scene_in(bundle):
    tubes = []
    accepted = accept(read_files(bundle), tubes=tubes)
    return scene_of(accepted.model, accepted.document.certificate, tubes)


def test_every_run_is_inside_some_drawn_tube_at_every_step(bundle):
    scene = scene_in(bundle)
    plant, controller, steps = Plant(scene.model), velrt.load(bundle), sum(scene.controller.steps())
    drawn = [(piece.begins - piece.lead, piece.spreads(steps)) for piece in scene.pieces]
    for run in hard_runs(scene.model, lambda start, noise: simulate(plant, controller, start, steps, noise), 16, 0):
        for state, values in zip(scene.model.states, run.states.T, strict=True):
            inside = np.zeros(len(values), bool)
            for begins, bands in drawn:
                low, high = bands[state.name][:, : len(values) - begins]
                shown = slice(begins, begins + len(low))
                inside[shown] |= (low - 1e-9 <= values[shown]) & (values[shown] <= high + 1e-9)
            assert inside.all(), (state.name, values)
    assert min(margin.least for margin, _ in margins_of(scene).values()) >= 0


def test_an_edge_ends_where_its_own_runs_are_and_not_about_the_next_edges_centre(built):
    scene = scene_in(built(ROOT / "tests/kinds/wide_then_patrol.vel"))
    ends = np.array([piece.bands()["x"][:, -1] for piece in scene.pieces if not piece.begins])
    assert len(ends) > 1 and (np.abs(ends) >= 10).all()


def test_the_page_has_each_tube_and_sim_draws_runs_over_them(bundle, tmp_path):
    page, scene = page_at(bundle / "report.html"), scene_in(bundle)
    charts = len(scene.model.states) + len(scene.model.inputs)
    tubes = page.section("time").paths("tube")
    assert len(tubes) == charts * len(scene.pieces) and all(len(outlines(tube)) == 1 for tube in tubes)
    assert not re.search(r"\b(nan|inf)\b", page.html) and "not in the plan" not in page.text
    assert try_out(bundle, Settings(runs=4, noise="worst"), {"animate": tmp_path / "runs.svg"}).status == "ok"
