"""A cycle closes."""

import math

import numpy as np

from support.forge import Leg, claim
from support.forgeries.registry import BOX, SPIN, WALK, forgery


@forgery(BOX)
def a_loop_that_grows_slowly(forged):
    text = WALK + "init x in [-0.001, 0.001]  task stay (x in [-9, 9]) within 0 steps"
    return claim(text, Leg(0, 1, gain=1e-6 if forged else -0.5, then=0), laps=10).with_entry(0, "monitor", 0, 1)


@forgery("stay .* may not hold")
def a_bound_that_holds_for_the_laps_that_are_swept(forged):
    """x tends to 1, and has reached 0.76 when the sweep ends."""
    text = "state x  input u in [0, 1]  next x = 0.7 * x + 0.3  init x = 0\n"
    made = claim(text + f"task stay (x <= {0.99 if forged else 3}) within 0 steps", Leg(0, 1, then=0), laps=3)
    return made.with_entry(0, "monitor", 0, 2.5)


@forgery(BOX)
def a_state_that_no_command_moves_is_not_still(forged):
    text = WALK + f"state y  next y = y + {'x' if forged else 0}  init x in [0, 1e-9] and y in [0, 1]\n"
    made = claim(text + "task stay (x + y <= 9) within 0 steps", Leg(0, 1, gain=[-0.5, 0], then=0), laps=5)
    return made.with_entry(0, "monitor", 0, [1, 4])


@forgery(BOX)
def a_lap_that_is_not_a_whole_turn(forged):
    text = SPIN + "init a in [-0.1, 0.1]  task repeat (achieve (a in [-0.2, 0.2]))"
    reference = np.array([[0], [math.tau / 3], [-math.tau / 3]])
    return claim(text, Leg(0, 3, math.tau / 3, 0 if forged else -0.9, reference, then=0)).with_entry(
        0, "monitor", ..., 1
    )


@forgery(BOX)
def a_copy_of_another_state_is_not_still(forged):
    text = "state a, b, c, d  input u in [0, 1]  next a = a  next b = a  next c = b  next d = c\n"
    text += f"init a = {1 if forged else 0.4} and b, c, d = 0  task stay (d <= 0.5) within 0 steps"
    return claim(text, Leg(0, 1, then=0), laps=1 if forged else 3).with_entry(0, "monitor", 0, 2)


@forgery(BOX)
def a_clock_is_not_still(forged):
    text = f"period 1  state t  input u in [0, 1]  der t = {1e-9 * forged}  init t = 0\n"
    return claim(text + "task stay (t <= 9) within 0 steps", Leg(0, 1, then=0)).with_entry(0, "monitor", 0, 2)


def _leaky(limit, laps, leak=0.1, start=0):
    """The worst pushes take x towards 1."""
    text = f"state x  input u in [0, 1]  disturbance w in [-{leak}, {leak}]  next x = (1 - {leak}) * x + w\n"
    text += f"init x in [-{start}, {start}]  task stay (x <= {limit}) within 0 steps"
    return claim(text, Leg(0, 1, then=0), laps=laps, columns=2)


@forgery("stay .* may not hold")
def pushes_add_up_over_all_laps(forged):
    return _leaky(0.999 if forged else 1.001, laps=100)


@forgery("stay .* may not hold")
def pushes_add_up_in_a_slow_mode(forged):
    return _leaky(0.999 if forged else 1.001, laps=1200, leak=0.008)


@forgery("stay .* may not hold")
def a_start_that_swells_before_it_decays(forged):
    """After one step and after two, x reaches 4."""
    text = "state x, y  input u in [0, 1]  next x = x / 2 + 4 * y  next y = y / 2  init x = 0 and y in [-1, 1]\n"
    return claim(text + f"task stay (x <= {3.99 if forged else 4.01}) within 0 steps", Leg(0, 1, then=0), laps=30)


@forgery("stay .* may not hold")
def a_parameter_adds_up_over_all_laps(forged):
    text = "state x  input u in [0, 1]  parameter p in [-0.5, 0.5]  next x = x / 2 + p  init x = 0\n"
    return claim(text + f"task stay (x <= {0.999 if forged else 1.001}) within 0 steps", Leg(0, 1, then=0), laps=30)


@forgery("stay .* may not hold in step 2")
def a_cycle_of_one_step_after_a_prefix(forged):
    """The prefix leaves x at 1/2, and the first lap takes it to -1/4."""
    text = WALK + f"init x = 0  task stay (x >= {-0.249 if forged else -0.251})"
    return claim(text, Leg(0, 2, 0.25), Leg(1, 1, gain=-1.5, then=1), laps=20)
