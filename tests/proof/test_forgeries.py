import numpy as np
import pytest

from support.forge import Leg, claim
from support.forgeries import FORGERIES, IMPOSSIBLE, PATROL
from velc.controller.wellformed import Malformed
from velc.proof import Rejected


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_rejected_with_the_reason_and_its_twin_is_accepted(name):
    make, reason = FORGERIES[name]
    forged, honest = make(True), make(False)
    with pytest.raises(Rejected, match=reason):
        forged.verify()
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
    empty = {table: np.delete(getattr(segment, table), 0, 0) for table in ("reference", "monitor", "command", "gain")}
    successors = made.certificate.controller.segments[0 if loop else 1].successors
    with pytest.raises(Malformed, match="segment 1 has no steps"):
        made.with_segment(1, successors=successors, **empty)
