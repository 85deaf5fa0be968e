"""The environment and the teachers, on tasks with hidden states, outputs or a cost."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import velc

CART = """\
state v, x
input u in [-1, 1]
parameter bias in [0.4, 0.5]
delay 1
next v = v + u
next x = x + v
init v = 2 and x = 7
task achieve (x >= 100)
"""


@pytest.mark.filterwarnings("error", "ignore:.*symmetric and normalized")
def test_the_observation_is_the_readings_and_then_the_past_commands(tmp_path):
    (tmp_path / "cart.vel").write_text(CART + "hidden v output tacho = 10 * v + bias within 0.01")
    environment = velc.environment(tmp_path / "cart.vel")
    check_env(environment.unwrapped)
    environment.reset(seed=0)
    x, tacho, past = environment.step(np.float32([0.25]))[0]
    assert (x, past) == (9, 0.25) and 20.39 <= tacho <= 20.51


@pytest.mark.parametrize(
    ("statement", "words", "line"),
    [("hidden v", "`v` is hidden", 1), ("output y = x within 1", "the output `y`", 9), ("cost 1 + u^2", "`cost`", 9)],
)
def test_a_teacher_is_refused_with_the_place(tmp_path, statement, words, line):
    (tmp_path / "cart.vel").write_text(CART + statement)
    result = velc.build(tmp_path / "cart.vel", tmp_path / "out", teacher="sac")
    assert result.status == "invalid" and words in result.message and result.place.line == line
