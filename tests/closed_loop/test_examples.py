"""Every example builds, checks, and does its task in each form that the bundle holds."""

from pathlib import Path

import numpy as np
import pytest

import velc
from closed_loop.loops import TASKS, Loop, task_file
from support.drivers import DRIVERS, compiled_c
from support.programs import ROOT
from velc.language import read_task

LONGEST_LAPS = {
    "paper/rooms9": 40,
    "paper/rooms16": 40,
    "paper/flat_patrol": 8,
    "paper/mountain_car": 114,
    "paper/quad_triangle": 165,
    "paper/quad_ring": 228,
}


@pytest.mark.parametrize("task", TASKS)
def test_the_bundle_proves_its_task(built, task):
    result = velc.check(built(task_file(task)), against=task_file(task))
    assert result, result.message


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("task", TASKS)
def test_the_task_is_done_under_extreme_noise(built, task, driver):
    bundle = built(task_file(task))
    loop = Loop.of(task, bundle)
    for run in loop.hard_runs(DRIVERS[driver](bundle), seed=list(DRIVERS).index(driver)):
        verdict = loop.judge(run)
        assert verdict, f"from {run.states[0]} with parameters {run.parameters}: {verdict}"


@pytest.mark.parametrize(("task", "longest"), LONGEST_LAPS.items())
def test_laps_are_short(built, task, longest):
    assert 0 < Loop.of(task, built(task_file(task))).cycle_steps <= longest


def test_rooms16_takes_its_far_circuit(built):
    bundle = built(task_file("paper/rooms16"))
    loop = Loop.of("paper/rooms16", bundle)
    laps = loop.run(compiled_c(bundle)).states[loop.prefix_steps :]
    assert {tuple(room) for room in np.ceil(laps)} == {(3, 3), (3, 4), (4, 4), (4, 3)}


def test_the_warehouse_robot_gains_a_turn_each_lap(built):
    bundle = built(task_file("robots/warehouse"))
    loop = Loop.of("robots/warehouse", bundle)
    headings = loop.run(compiled_c(bundle)).states[loop.prefix_steps :: loop.cycle_steps, 2]
    assert np.diff(headings) == pytest.approx([2 * np.pi] * loop.laps, abs=0.4)


def test_every_library_file_is_used_by_an_example():
    files = (Path(key) for task in TASKS for key in read_task(task_file(task)).files)
    used = {file.name for file in files if file.parent.name == "std"}
    assert used == {path.name for path in (ROOT / "stdlib").glob("*.vel")}
