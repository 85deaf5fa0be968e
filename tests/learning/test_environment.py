import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import velc
import velrt
from support.programs import ROOT
from velc.language import TaskError

LINE = "state x in [-3, 3]\ninput u in [-1, 1]\nnext x = x + u\ninit x = 0\n"


def played(tmp_path, task, commands):
    """The last step's observation, whether it ended the episode, and its info; with the return."""
    (tmp_path / "task.vel").write_text(LINE + task)
    environment, total, ended = velc.environment(tmp_path / "task.vel"), 0, False
    environment.reset(seed=0)
    for command in commands:
        assert not ended
        observation, reward, ended, _, info = environment.step(np.float32([command]))
        total += reward
    return observation.tolist(), ended, info, total


@pytest.mark.filterwarnings("error", "ignore:.*symmetric and normalized")
@pytest.mark.parametrize(
    "name", ["paper/rooms16", "paper/tora", "robots/warehouse", "robots/docking", "robots/pendulum"]
)
def test_gymnasium_accepts_it(name):
    check_env(velc.environment(ROOT / f"examples/{name}.vel").unwrapped)


@pytest.mark.parametrize("name", ["paper/rooms9", "paper/tora", "robots/warehouse", "robots/docking"])
def test_a_certified_controller_never_breaks_the_task(built, name):
    task = ROOT / f"examples/{name}.vel"
    environment, controller = velc.environment(task, max_episode_steps=400), velrt.load(built(task))
    (observation, _), ended, cut = environment.reset(seed=1), False, False
    while not (ended or cut):
        command, status = controller.step(observation[: len(environment.unwrapped.world.model.states)])
        observation, _, ended, cut, info = environment.step(command)
        assert status == 0
    assert info["laps"] >= 1 and ended == info["is_success"]


@pytest.mark.parametrize(
    ("task", "commands", "ended", "laps"),
    [
        ("achieve (x >= 1.5)", [1, 0.4], False, 0),
        ("achieve (x >= 1.5)", [1, 9], True, 1),
        ("achieve (x >= 1.5) within 2 steps", [1, 0.4], True, 0),
        ("achieve (x >= 1.5) ensure (x >= -0.5)", [-1], True, 0),
        ("stay (x >= 1) for 2 steps", [1, 0], False, 0),
        ("stay (x >= 1) for 2 steps", [1, -1, 1, 0, 0], True, 1),
        ("stay (x >= 1)", [1, 0, -1, 1, 0], False, 2),
        ("achieve (x >= 2) or achieve (x <= -1)", [1, -1, -1], True, 1),
        ("repeat (achieve (x >= 1); achieve (x <= 0))", [1, -1, 1, 0, -1, -1], False, 2),
        ("repeat (achieve (x >= 1); achieve (x <= 0))", [1, 1, 1, 1], True, 0),
    ],
)
def test_it_follows_the_task(tmp_path, task, commands, ended, laps):
    _, has_ended, info, _ = played(tmp_path, f"task {task}", commands)
    assert (has_ended, info["laps"]) == (ended, laps)


def test_the_observation_shows_the_stage_and_the_reward_shows_progress(tmp_path):
    task = "task achieve (x >= 1); achieve (x <= -1)"
    assert [played(tmp_path, task, [u])[0] for u in (0.5, 1)] == [[0.5, 1, 0], [1, 0, 1]]
    totals = [played(tmp_path, task, commands)[3] for commands in ([-1] * 4, [-0.5], [0], [0.5], [1], [1, -1, -1])]
    assert totals == sorted(set(totals))


def test_a_mistake_is_located(tmp_path):
    with pytest.raises(TaskError, match=r"task\.vel:5:"):
        played(tmp_path, "task achieve (y >= 1)", [])
    with pytest.raises(ValueError, match="finite"):
        played(tmp_path, "task achieve (x >= 1)", [np.nan])
