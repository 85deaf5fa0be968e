"""What built controllers tell their caller of the task's stages, in each form that the bundle holds."""

import pytest

from support.drivers import DRIVERS
from support.interpreter import DONE, OUTSIDE, RUNNING
from support.tasks import LINE, write_task

# Each task's stage at every step, with a bar before each step at which a stage ends. A full stop is DONE.
TASKS = {
    "achieve at(2); achieve at(-1)": "00|111|1.",
    "achieve at(1); stay at(1) for 3 steps; achieve at(2)": "0|111|2|2.",
    "(achieve at(9) or achieve at(-2)); (achieve at(-3) or achieve at(9))": "11|2|2.",
    "achieve at(3); repeat (achieve at(5); achieve at(3))": "000|11|22|11|22|11|2",
    "repeat (achieve at(1); (achieve at(9) or achieve at(-1)))": "0|22|00|22|00|2",
    "repeat (achieve at(1))": "0|0|0|0|0",
    "achieve at(-1); stay at(2)": "0|11111111",
    "stay at(9) or (stay at(2) for 1 step; stay at(0))": "111|2222222",
}


@pytest.fixture(scope="module")
def load(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("progress")
    return lambda task, driver: DRIVERS[driver](built(write_task(folder, LINE + task)))


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize(("task", "expected"), TASKS.items())
def test_the_stage_and_the_count_of_those_finished(load, driver, task, expected):
    controller, ends, expected = load(task, driver), expected.endswith("."), expected.rstrip(".")
    for _ in range(2):
        x, told, statuses = 0.0, "", []
        for _ in expected.replace("|", ""):
            u, status = controller.step([x])
            told += "|" * int(controller.finished - told.count("|")) + str(int(controller.stage))
            x, statuses = x + float(u[0]), [*statuses, status]
            assert not controller.waiting
        assert told == expected
        assert statuses == [RUNNING] * (len(statuses) - 1) + [DONE if ends else RUNNING]
        # A run that has stopped counts no more.
        assert [controller.step([15])[1] for _ in range(3)] == [DONE if ends else OUTSIDE] * 3
        assert (controller.stage, controller.finished) == (int(expected[-1]), expected.count("|"))
        controller.reset()
