"""Hidden states, outputs, and the frames about which rows are swept."""

import numpy as np

from support.forge import END, Leg, claim
from support.forgeries.registry import BOX, SPIN, WALK, forgery
from velc.controller import Branch, Guard

DRIFT = "state v, x  hidden v  input u in [-2, 2]  next v = v  next x = x + v + u  init v in [-1, 1] and x = 0\n"
BLIND = "state x  hidden x  input u in [-2, 2]  next x = x + u  init x in [0, 1]\n"


@forgery("achieve .* may not hold")
def a_hidden_state_is_not_fed_back(forged):
    """The only gain is on x, which is the first reading and the second state."""
    return claim(DRIFT + f"task achieve (x <= {0.99 if forged else 1.01})", Leg(0, 1, gain=-1))


@forgery(f"`v` {BOX} in step 0")
def a_frame_that_is_too_tight_for_a_hidden_state(forged):
    return claim(DRIFT + "task achieve true", Leg(0, 1)).with_frame(0, (0, 1, 0), 0.999 if forged else 1.001)


@forgery(f"`x` {BOX} in step 1")
def a_frame_that_is_too_tight_for_a_measured_state(forged):
    return claim(DRIFT + "task achieve true", Leg(0, 2)).with_frame(0, (1, 1, 1), 0.999 if forged else 1.001)


@forgery("stay .* may not hold|" + BOX)
def a_frame_that_closes_a_cycle_too_soon(forged):
    """x tends to 1. A bound of nearly 0 would leave nothing for the laps that are not swept."""
    text = "state x  input u in [0, 1]  next x = 0.7 * x + 0.3  init x = 0\n"
    made = claim(text + f"task stay (x <= {0.99 if forged else 3}) within 0 steps", Leg(0, 1, then=0, frame=0), laps=3)
    return made.with_entry(0, "monitor", 0, 9).with_frame(0, (0, 1), 1e-9 if forged else 2.5)


@forgery("give no frame for the hidden states")
def no_frame_for_a_hidden_state(forged):
    made = claim(DRIFT + "task achieve true", Leg(0, 1))
    return made.with_segment_hints(0, frame=None) if forged else made


@forgery("a frame does not have the proof's coordinates")
def a_frame_for_other_coordinates(forged):
    made = claim(DRIFT + "task achieve true", Leg(0, 1))
    return made.with_segment_hints(0, frame=made.hints(0).frame[..., : 2 - forged])


@forgery(f"`x` {BOX} in step 0")
def a_monitor_that_forgets_where_the_frame_is(forged):
    made = claim(WALK + "init x = 1  task achieve true", Leg(0, 1, frame=1))
    return made.with_entry(0, "monitor", 0, 0.999 if forged else 1.001)


@forgery("achieve .* may not hold")
def feedback_is_about_the_reference_and_not_the_frame(forged):
    return claim(WALK + f"init x = 1  task achieve (x >= {0.51 if forged else 0.49})", Leg(0, 1, gain=-0.5, frame=1))


@forgery("an angle's error may reach a half turn")
def a_hidden_angle_that_may_be_anywhere(forged):
    text = WALK + f"angle a  hidden a  next a = a  init x = 0 and a in [0, {3.2 if forged else 3}]  task achieve true"
    return claim(text, Leg(0, 1))


@forgery("achieve .* may not hold")
def a_guard_does_not_cut_a_hidden_state(forged):
    text = DRIFT + f"task achieve (v <= {0.99 if forged else 1.01})"
    return claim(text, Leg(0, 1), guards=[(0, 0.5, 0)])


def _read(output, goal, **options):
    """The one command takes the reading off x."""
    return claim(BLIND + f"{output}  task achieve ({goal})", Leg(0, 1, gain=-1, **options))


@forgery("achieve .* may not hold")
def the_error_of_an_output_is_fed_back(forged):
    return _read("output y = x within 0.1", f"x <= {0.099 if forged else 0.101}")


@forgery("achieve .* may not hold")
def the_bias_of_an_output_is_fed_back(forged):
    return _read("parameter b in [-0.1, 0.3]  output y = x + b within 0", f"x >= {-0.299 if forged else -0.301}")


@forgery("achieve .* may not hold")
def the_curve_of_an_output_is_fed_back(forged):
    """x - x^2 reaches 1/4."""
    return _read("output y = x^2 within 0", f"x <= {0.249 if forged else 0.28}")


@forgery("achieve .* may not hold")
def a_curve_that_an_output_shares_with_the_plant(forged):
    text = BLIND + "state s  hidden s  next s = x^2  init s = 0  output y = x^2 within 0\n"
    return claim(text + f"task achieve (x <= {0.249 if forged else 0.28})", Leg(0, 1, gain=-1))


@forgery("achieve .* may not hold")
def an_output_has_a_reference_of_its_own(forged):
    return _read("output y = x within 0", f"x <= {0.49 if forged else 0.51}", reference=0.5)


@forgery("achieve .* may not hold")
def two_outputs_have_errors_of_their_own(forged):
    text = BLIND + f"output y = x within 0.1  output z = x within 0.1  task achieve (x <= {1.199 if forged else 1.201})"
    return claim(text, Leg(0, 1, gain=[1, -1]))


@forgery("achieve .* may not hold")
def an_output_comes_before_the_commands_in_flight(forged):
    text = BLIND + f"delay 1  output y = x within 0.1  task achieve (x <= {0.099 if forged else 0.101})"
    return claim(text, Leg(0, 2, gain=[-1, 0]))


def _doubled(*legs, task="achieve true"):
    return claim(BLIND + f"output y = 2 * x within 0.1  task {task}", *legs, laps=3)


@forgery(f"`y` {BOX} in step 0")
def a_monitor_that_is_too_tight_for_the_first_output(forged):
    return _doubled(Leg(0, 1, -0.5)).with_entry(0, "monitor", 0, 2.099 if forged else 2.101)


@forgery(f"`y` {BOX} in step 1")
def a_monitor_that_is_too_tight_for_the_last_output(forged):
    return _doubled(Leg(0, 1, 1)).with_entry(1, "monitor", 0, 4.099 if forged else 4.101)


@forgery(f"`y` {BOX} in step 0")
def a_monitor_that_is_too_tight_for_an_output_at_an_end_behind_a_guard(forged):
    made = _doubled(Leg(0, 1, 1, then=[(None, None, END)] * 2))
    return made.with_entry(1, "monitor", 0, 4.099 if forged else 4.101)


@forgery(f"`y` {BOX}")
def a_monitor_that_holds_an_output_only_in_the_first_lap(forged):
    """The second lap begins within 0.05 of 1.9."""
    made = _doubled(Leg(0, 1, 1.9, -0.5, then=0), task="repeat (achieve true)")
    return made.with_entry(0, "monitor", 0, 2.2 if forged else 4.2)


@forgery("a guard tests an output")
def a_guard_on_an_output(forged):
    guard = Guard(np.zeros(1), np.array([1 if forged else float(np.finfo(np.float32).max)], float))
    return _doubled(Leg(0, 1)).with_controller(start=(Branch(guard, 0),))


@forgery("may leave its domain in step 0")
def an_output_outside_its_domain(forged):
    return claim(BLIND + f"output y = log(x + {0 if forged else 1}) within 0  task achieve true", Leg(0, 1))


@forgery(f"`trip` {BOX}")
def a_state_in_an_output_is_no_odometer(forged):
    text = WALK + f"state trip  hidden trip  next trip = trip + {1e-9 * forged}  output y = trip within 0\n"
    made = claim(text + "init x, trip = 0  task stay (x <= 1) within 0 steps", Leg(0, 1, gain=[-1, 0], then=0))
    return made.with_entry(0, "monitor", (0, 1), 9)


@forgery("a guard tests an output")
def a_fork_that_tests_an_output(forged):
    return _doubled(Leg(0, 1, then=[(0, 1 if forged else np.finfo(np.float32).max, END)]))


@forgery(f"`y` {BOX} in step 2")
def an_output_that_grows_in_a_cycle_with_a_way_out(forged):
    """The first lap begins with x at most 1, and later ones within 0.05 of 1.9."""
    cycle = Leg(0, 1, 1.9, -0.5, then=[(None, None, 1), (None, None, 2)])
    made = _doubled(Leg(0, 1), cycle, Leg(0, 1, 0, -0.4, then=2, stored="box"), task="repeat (achieve true)")
    return made.with_entry(1, "monitor", 0, 2.2) if forged else made


@forgery("an angle's error may reach a half turn")
def a_frame_of_more_than_a_turn(forged):
    made = claim(SPIN + "init a = 0  task achieve true", Leg(0, 1, frame=0))
    return made.with_frame(0, (0, 1), 3.2 if forged else 3)
