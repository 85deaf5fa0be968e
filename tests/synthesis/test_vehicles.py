"""Wheeled robots reach their goals about as soon as the straight lines allow, whichever way they start."""

import math
import random

import pytest

import velc
from velc.language import read_task
from velc.synthesis import synthesise

STRIDE = 0.1  # m in a step, at top speed
QUARTER_TURN = 8  # steps
RADIUS = 0.4


def unicycle(heading, task):
    return f"""use std.unicycle
use std.shapes
sensor x, y, heading within 0.01
init x, y in [-0.05, 0.05] and heading in [{heading} - 0.05, {heading} + 0.05]
task {task}
"""


@pytest.fixture
def steps_for(tmp_path):
    def steps(heading, task):
        (tmp_path / "task.vel").write_text(unicycle(heading, task))
        return synthesise(read_task(tmp_path / "task.vel").model).controller.steps()

    return steps


@pytest.mark.parametrize("heading", [0, 0.004, 1.5, 3.1])
def test_a_goal_to_the_side_takes_a_turn_and_a_straight_run(heading, steps_for):
    task = f"achieve (disc(x, y, 0, 3, {RADIUS}) and heading in [-2.1, -1.3])"
    assert steps_for(heading, task)[0] <= 3 / STRIDE + 2 * QUARTER_TURN


@pytest.mark.parametrize("seed", range(2))
def test_a_patrol_is_about_as_quick_as_its_straight_lines(seed, steps_for):
    draw = random.Random(seed)
    stops = [(round(draw.uniform(-3, 3), 2), round(draw.uniform(-3, 3), 2)) for _ in range(6)]
    task = "; ".join(f"achieve disc(x, y, {x}, {y}, {RADIUS})" for x, y in stops)
    length = sum(map(math.dist, stops, [*stops[1:], stops[0]]))
    assert steps_for(0, f"repeat ({task})")[1] <= 1.15 * length / STRIDE


def test_a_robot_that_turns_on_the_spot_does_not_also_shuffle(steps_for):
    looks = [f"achieve (disc(x, y, 1, 1, {RADIUS}) and heading in {way})" for way in ("[-0.2, 0.2]", "[2.5, 3]")]
    assert steps_for(0, f"repeat ({'; '.join(looks)})")[1] <= 3.5 * QUARTER_TURN


def test_a_shuffle_is_resumed_after_a_small_edit(tmp_path, caplog):
    task = tmp_path / "stay.vel"
    for x in (1, 1.02):
        caplog.clear()
        task.write_text(unicycle(0, f"stay disc(x, y, {x}, 3, {RADIUS})"))
        with caplog.at_level("INFO"):
            velc.build(task, tmp_path / "stay")
    assert "starting from the last controller" in caplog.text
    assert "looking for a motion" not in caplog.text
