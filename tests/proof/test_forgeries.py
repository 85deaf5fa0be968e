import math

import numpy as np
import pytest

import velc
import velrt
from support.forge import Leg, claim
from support.forgeries import FORGERIES, IMPOSSIBLE, PATROL, SPIN, WALK
from velc.bundle.building import pack
from velc.controller import Malformed, Table
from velc.language import Program
from velc.proof import Rejected
from velc.simulate import Corner, Plant, judge, simulate


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_rejected_with_the_reason_and_its_twin_is_accepted(name):
    make, reason = FORGERIES[name]
    forged, honest = make(True), make(False)
    for tight in (True, False):
        with pytest.raises(Rejected, match=reason):
            forged.with_hints(tight=tight).verify()
    assert honest.verify().proved


def test_every_impossible_task_has_a_forgery():
    names = {path.stem for path in IMPOSSIBLE.glob("*.vel")}
    assert names
    assert names <= set(FORGERIES)


@pytest.mark.parametrize("loop", [False, True], ids=["a stage without steps", "an empty loop"])
def test_a_segment_without_steps_makes_no_certificate(loop):
    made = claim(PATROL, Leg(0, 1, 0.3, -1), Leg(1, 1, -0.3, -1, then=0))
    assert made.verify().cycle_steps == 2
    segment = made.certificate.controller.segments[1]
    empty = {name: Table(table.rows[:0]) for name, table in segment.tables.items()}
    successors = made.certificate.controller.segments[0 if loop else 1].successors
    with pytest.raises(Malformed, match="segment 1 has no steps"):
        made.with_segment(1, successors=successors, **empty)


def test_the_end_of_a_task_stores_no_set():
    made = claim(WALK + "init x = 0  task achieve true", Leg(0, 1, stored="box"))
    assert made.verify().prefix_steps == 1
    with pytest.raises(Malformed, match="stores no set"):
        made.with_segment_hints(1, stored=made.hints(0).stored)


def test_a_split_start_on_an_angle_checks_as_a_bundle_and_holds_at_the_edges_of_its_guards(tmp_path):
    text = SPIN + "sensor a within 0.05  init a in [-pi, pi]  task achieve (a in [-1.1, 1.1])"
    centres = [math.pi, -math.pi / 3, math.pi / 3]
    legs = [Leg(0, 1, -centre, reference=centre, then=3) for centre in centres]
    made = claim(text, *legs, guards=[(centre, 1.048, i) for i, centre in enumerate(centres)])
    made = made.with_entry(3, "reference", 0, 0).with_entry(3, "monitor", 0, 1.2)
    (tmp_path / "source").mkdir()
    program = Program(made.model, "task.vel", {"task.vel": text.encode()})
    for path, content in pack("thirds", program, made.certificate).items():
        (tmp_path / path).write_bytes(content)
    assert velc.check(tmp_path)
    plant, controller, furthest = Plant(made.model), velrt.load(tmp_path), 0
    edges = np.add.outer([-math.tau / 3, 0, math.tau / 3], np.linspace(-0.052, 0.052, 27))
    for start in (-math.pi, math.pi, *edges.flat):
        for seed in range(4):
            run = simulate(plant, controller, [start], 1, Corner(seed))
            assert judge(made.model, run)
            furthest = max(furthest, abs(math.remainder(run.states[-1, 0], math.tau)))
    assert furthest > 1.09
