"""No task takes much longer than it did in the last release."""

import json
import sys

import pytest
from benchmarks.steps import RELEASED, is_worse

from closed_loop.loops import document_of
from support.programs import ROOT, attempt

# No other test builds these, and each takes several seconds. `python benchmarks/steps.py` has them too.
SLOW = {"benchmarks/suite/cart_swing_up.vel", "examples/hard/pendulum_any_angle.vel", "examples/hard/quadrotor3d.vel"}


@pytest.mark.parametrize("task", sorted(RELEASED.keys() - SLOW))
def test_it_takes_at_most_a_tenth_more_steps(built, task):
    steps = document_of(built(ROOT / task)).certificate.controller.steps()
    assert not is_worse(task, *steps), f"{steps}, against {RELEASED[task]}"


def test_a_longer_cycle_is_worse_even_after_a_shorter_prefix():
    task = "examples/paper/quad_ring.vel"
    prefix, cycle = RELEASED[task]
    assert not is_worse(task, prefix, cycle * 11 // 10)
    assert is_worse(task, 0, cycle * 11 // 10 + 1) and is_worse(task, prefix + (prefix + cycle) // 10 + 1, cycle)


def test_a_campaign_repeats_with_its_seeds_and_names_a_task_that_got_worse(tmp_path):
    def campaign(*options):
        return attempt(sys.executable, ROOT / "benchmarks/campaign", "--seeds", 0, 4, *options, cwd=tmp_path)

    assert "4 of 4 built" in campaign("--save", "saved.json").stdout
    saved = json.loads((tmp_path / "saved.json").read_text())
    saved["endless_1"][0] //= 2
    (tmp_path / "saved.json").write_text(json.dumps(saved))
    again = campaign("--against", "saved.json")
    assert again.returncode == 1 and again.stderr.endswith("longer: endless_1\n")
