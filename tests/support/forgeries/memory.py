"""The controller's own state, z."""

import numpy as np

from support.forge import Leg, claim
from support.forgeries.registry import BOX, WALK, forgery


@forgery("achieve .* may not hold")
def a_command_that_is_remembered(forged):
    """z takes the value 1/2 in the first step, and is the command of the second."""
    text = WALK + f"init x = 0  task achieve (x <= {0.49 if forged else 0.51})"
    return claim(text, Leg(0, 2, [0, 0.5], [[0, 1], [0, 0]]), memory=1)


@forgery("achieve .* may not hold")
def the_controller_state_starts_at_zero(forged):
    """It does not start at its reference, so the first command is 1/2."""
    text = WALK + f"init x = 0  task achieve (x <= {0.49 if forged else 0.51})"
    return claim(text, Leg(0, 1, gain=[[0, 1], [0, 0]], reference=[0, -0.5]), memory=1)


@forgery("achieve .* may not hold")
def sensor_error_is_remembered(forged):
    text = WALK + f"sensor x within 0.1  init x = 0  task achieve (x <= {0.099 if forged else 0.101})"
    return claim(text, Leg(0, 2, gain=[[0, 1], [1, 0]]), memory=1)


@forgery("achieve .* may not hold")
def the_controller_state_is_rounded(forged):
    """z is x + 1e6 a - 1e6 b, where a and b are 1, and the second command takes half of that off x."""
    text = WALK + "state a, b  next a = a  next b = b  init x in [0, 0.5] and a, b = 1\n"
    gain = np.zeros((2, 2, 4))
    gain[0, 1], gain[1, 0] = [1, 1e6, -1e6, 0], [0, 0, 0, -0.5]
    text += "task achieve (x <= 0.251)"
    return claim(text, Leg(0, 2, gain=gain), memory=1, precision="single" if forged else "double")


@forgery("achieve .* may not hold")
def the_controller_state_comes_after_the_commands_in_flight(forged):
    """The first command is 0.2 and z is 0.7. The second command is z, and acts in the third step."""
    text = WALK + f"delay 1  init x = 0  task achieve (x <= {0.89 if forged else 0.91})"
    return claim(text, Leg(0, 3, [[0.2, 0.7], [0, 0], [0, 0]], [[0, 0, 1], [0, 0, 0]]), memory=1)


@forgery(f"`z\\[0\\]` {BOX} in step 1")
def a_monitor_that_is_too_tight_for_the_controller_state(forged):
    made = claim(WALK + "init x = 0  task achieve true", Leg(0, 2, [0, 1]), memory=1)
    return made.with_entry(0, "monitor", (1, 1), 0.999 if forged else 1.001)


@forgery(f"`z\\[0\\]` {BOX}")
def an_integrator_that_winds_up(forged):
    text = "state x  input u in [0, 1]  next x = 0.001  init x = 0  task stay (x <= 1) within 0 steps"
    leg = Leg(0, 1, gain=[[0, 0], [1, 1 if forged else 0.5]], then=0)
    return claim(text, leg, memory=1, laps=4, rounds=4).with_entry(0, "monitor", 0, [1, 9])


@forgery("a command may overflow")
def a_controller_state_that_overflows_and_then_cancels(forged):
    text = "state x, y  input u in [0, 1]  next x = x  next y = y  init x, y = 4  task achieve true"
    return claim(text, Leg(0, 1, gain=np.array([[0, 0, 0], [1, -1, 0]]) * (1e38 if forged else 1e37)), memory=1)


@forgery("stay .* may not hold")
def a_bias_without_integral_action(forged):
    text = "state x  input u in [-1, 1]  parameter p in [-0.1, 0.1]  next x = x + u + p  init x = 0\n"
    gain = [[-1, 0 if forged else -0.5], [1, 0.5 if forged else 1]]
    legs = Leg(0, 30, gain=gain), Leg(1, 1, gain=gain, then=1)
    return claim(text + "task stay (x in [-0.01, 0.01])", *legs, memory=1, laps=40)
