"""What a reference prefers: the task's `cost`, or else least time and idle commands."""

import numpy as np
import pytest

import velc
from support.drivers import DRIVERS

WALK = "state x\ninput u in [-1, 1]\nnext x = x + u\ninit x = 0\ntask achieve (x in [19.9, 20.1])\n"
TWO_HEATERS = """\
state x
input cheap, dear in [0, 1]
disturbance w in [-0.001, 0.001]
next x = 0.8 * x + 0.2 * (cheap + dear) + w
init x = 0
task stay (x in [0.5, 0.9])
"""


def build(folder, text):
    (folder / "task.vel").write_text(text, encoding="utf-8")
    result = velc.build(folder / "task.vel", folder / "bundle", fresh=True)
    assert result, result.message
    return result


def at_rest(folder, text, advance, x):
    build(folder, text)
    controller = DRIVERS["velrt"](folder / "bundle")
    for _ in range(300):
        u = np.array(controller.step(x)[0])
        x = advance(x, u)
    return x, u


@pytest.mark.parametrize(("cost", "steps"), [("1 + 4 * u^2", 40), ("1000 + 4000 * u^2", 40), ("1 + 16 * u^2", 80)])
def test_time_is_traded_against_effort(tmp_path, cost, steps):
    """n steps of 20 / n cost n + 400 k / n, which is least at n = 20 sqrt(k)."""
    assert build(tmp_path, f"{WALK}cost {cost}\n").prefix_steps == pytest.approx(steps, rel=0.1)


def test_a_constant_cost_is_least_time(tmp_path):
    assert build(tmp_path, f"{WALK}cost 7\n").prefix_steps <= build(tmp_path, WALK).prefix_steps + 1


@pytest.mark.parametrize("sensors", ["", "hidden x\noutput y = 2 * x within 0.001\n"], ids=["measured", "hidden"])
def test_a_stay_rests_where_it_costs_least(tmp_path, sensors):
    text, gain = f"{TWO_HEATERS}{sensors}cost 1 + cheap^2 + 4 * dear^2\n", 2 if sensors else 1
    _, (cheap, dear) = at_rest(tmp_path, text, lambda y, u: 0.8 * y + 0.2 * gain * u.sum(), np.zeros(1))
    assert cheap == pytest.approx(4 * dear, rel=0.25) and cheap + dear < 0.7


def test_a_command_that_buys_nothing_is_idle_at_rest(tmp_path):
    text = """\
state speed
state field in [-6, 2]
input drive in [-1, 1]
input weaken in [-5, 1]
disturbance w in [-0.001, 0.001]
next speed = 0.9 * speed + drive + w
next field = 0.5 * field + 0.5 * weaken
init speed, field = 0
task stay (speed in [2.9, 3.1])
"""
    _, (_, weaken) = at_rest(tmp_path, text, lambda x, u: [0.9, 0.5] * x + [1, 0.5] * u, np.zeros(2))
    assert abs(weaken) < 0.1
