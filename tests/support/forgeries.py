"""Forged certificates. Each function makes a forgery or, if `forged` is false, its honest twin."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from support.forge import END, Leg, claim
from velc.controller import Branch, Guard

FORGERIES = {}  # name: (the function, a pattern for the reason)
IMPOSSIBLE = Path(__file__).parents[1] / "impossible"
WALK = "state x  input u in [-1, 1]  next x = x + u\n"
GLIDE = "period 1  state x  input u in [-1, 1]  der x = u\n"
SPIN = "angle a  input u in [-4, 4]  next a = a + u\n"
BOX = "may leave the monitor's box"


def forgery(reason):
    def register(make):
        FORGERIES[make.__name__] = cache(make), reason
        return make

    return register


def impossible(name, forged, old, new):
    """The text of that task, or of a twin that one change makes feasible."""
    text = (IMPOSSIBLE / f"{name}.vel").read_text()
    assert text.count(old) == 1
    return text if forged else text.replace(old, new)


# Step 1: the affine forms hold only inside each operation's domain.


def _beside_true(expression, low):
    return claim(WALK + f"init x in [{low}, 1.5]  task achieve (true or {expression} > 0)", Leg(0, 1))


@forgery("may leave its domain in step 0")
def a_log_at_zero_beside_true(forged):
    return _beside_true("log(x^2)", 0 if forged else 1.2)


@forgery("may leave its domain")
def a_divisor_at_zero(forged):
    return _beside_true("1 / x", -1 if forged else 0.1)


@forgery("may leave its domain")
def a_negative_root_at_zero(forged):
    return _beside_true("(x^2)^-0.5", 0 if forged else 1.2)


@forgery("may leave its domain")
def a_pole_of_tan(forged):
    return _beside_true("tan(x + 0.1)" if forged else "tan(x)", 0)


@forgery("may leave its domain")
def two_poles_of_tan(forged):
    return _beside_true("tan(4 * x)" if forged else "tan(x)", 0)


@forgery("may leave its domain in step 1")
def a_domain_fault_in_the_last_state(forged):
    return claim(WALK + "init x = 1  task achieve (0 * sqrt(x) <= 1)", Leg(0, 2, -0.6 if forged else -0.4))


@forgery("may leave its domain")
def a_domain_fault_in_an_odometer(forged):
    text = WALK + f"state sum  next sum = sum + log(x + {0 if forged else 1})  init x, sum = 0  task stay true"
    return claim(text, Leg(0, 1), Leg(1, 1, gain=[-1, 0], then=1))


# Step 2: the sweep carries every kind of uncertainty.


@forgery("achieve .* may not hold in step 9")
def disturbances_add_up(forged):
    text = "state x  input u in [-1, 1]  disturbance w in [0, 0.1]  next x = x + u + w  init x = 0\n"
    return claim(text + f"task achieve (x <= {0.999 if forged else 1.001})", Leg(0, 10), columns=1)


@forgery("achieve .* may not hold")
def a_disturbance_is_no_parameter(forged):
    kind = "disturbance" if forged else "parameter"
    text = f"state x  input u in [-1, 1]  {kind} w in [-1, 1]  next x = w - x  init x = 0\n"
    return claim(text + "task achieve (x in [-0.01, 0.01])", Leg(0, 2))


@forgery("achieve .* may not hold")
def a_parameter_at_the_end_of_its_range(forged):
    text = "state x  input u in [-1, 1]  parameter p in [1, 2]  next x = x + p  init x = 0\n"
    return claim(text + f"task achieve (x <= {5.999 if forged else 6.001})", Leg(0, 3))


@forgery("achieve .* may not hold")
def sensor_error_is_fed_back(forged):
    text = WALK + f"sensor x within 0.1  init x = 0  task achieve (x <= {0.099 if forged else 0.101})"
    return claim(text, Leg(0, 1, gain=-1))


@forgery("achieve .* may not hold")
def the_idle_command_acts_first(forged):
    text = WALK + "delay 2  idle u = -1  init x = 0  task achieve (x >= 0.5)"
    return claim(text, Leg(0, 4 if forged else 5, 1))


@forgery("achieve .* may not hold")
def the_measurement_is_rounded(forged):
    text = WALK + "init x in [1e6, 1e6 + 0.5]  task achieve (x in [1e6 - 0.01, 1e6 + 0.01])"
    return claim(text, Leg(0, 1, gain=-1, reference=1e6), precision="single" if forged else "double")


@forgery("achieve .* may not hold")
def the_command_is_rounded(forged):
    text = "state x  input u in [0, 2e6]  next x = x + u - 1e6  init x in [0, 0.5]  task achieve (x in [-0.01, 0.01])"
    return claim(text, Leg(0, 1, 1e6, -1), precision="single" if forged else "double")


@forgery("achieve .* may not hold")
def the_error_of_a_product(forged):
    text = "state x, y  input u in [0, 1]  next x = x * y  next y = y  init x, y in [-1, 1]\n"
    return claim(text + f"task achieve (x <= {0.99 if forged else 1.01})", Leg(0, 1))


@forgery("always .* may not hold in step 0")
def a_peak_between_samples(forged):
    text = "period 2  state x, v  input u in [-1, 1]  der x = v  der v = u  init x = 0 and v = 1\n"
    return claim(text + f"always x <= {0.499 if forged else 0.501}  task achieve true", Leg(0, 1, -1), substeps=8)


@forgery("always .* may not hold in step 0")
def a_peak_inside_one_sub_step(forged):
    text = "period 2  state x, v  input u in [-1, 1]  der x = v  der v = u  init x = 0 and v = 1\n"
    return claim(text + f"always x <= {0.499 if forged else 1.001}  task achieve true", Leg(0, 1, -1))


@forgery("achieve .* may not hold")
def a_push_that_turns_inside_a_period(forged):
    """Any constant push leaves x - v / 2 at 0. One that turns half way takes it to 1/4."""
    text = "period 1  state x, v  input u in [0, 1]  disturbance w in [-1, 1]  der x = v  der v = w  init x, v = 0\n"
    return claim(text + f"task achieve (x - v / 2 <= {0.249 if forged else 0.251})", Leg(0, 1))


def _amplified(forged, steps):
    """A push that turns in the first second takes the quantity to 31.9. A constant one in each second, to 20.5."""
    text = f"period {2 // steps}  state x, v  input u in [0, 1]  disturbance w in [-1, 1]  init x, v = 0\n"
    text += f"der x = 2 * x + w  der v = w  task achieve (x - 23.6 * v <= {31 if forged else 62})"
    return claim(text, Leg(0, steps), substeps=2 // steps)


@forgery("achieve .* may not hold")
def a_push_that_turned_in_an_earlier_step(forged):
    return _amplified(forged, steps=2)


@forgery("achieve .* may not hold")
def a_push_that_turned_in_an_earlier_sub_step(forged):
    return _amplified(forged, steps=1)


@forgery("always .* may not hold in step 0")
def a_push_between_samples(forged):
    text = "period 1  state x, v  input u in [0, 1]  disturbance w in [-1, 1]  der x = v + w  der v = -2\n"
    return claim(text + f"init x, v = 0  always x <= {0.249 if forged else 0.501}  task achieve true", Leg(0, 1))


@forgery("achieve .* may not hold")
def a_weight_that_no_double_holds(forged):
    text = "state x, y  input u in [0, 1]  next x = x  next y = y  init x, y = 1e16\n"
    text += f"task achieve ((1 + 1e-17) * x - y <= {0.09 if forged else 1000})"
    return claim(text, Leg(0, 1, reference=1e16), precision="double")


# Step 3: what is confirmed on the swept set.


def _square():
    return claim("state x  input u in [0, 1]  next x = x^2 + u  init x in [0.5, 1]  task achieve (x <= 3)", Leg(0, 2))


@forgery("may leave the range of its hint in step 1")
def a_hint_that_is_too_low(forged):
    return _square().with_range(0, (1, 0, 0), [0.18, 0.99 if forged else 1.01])


@forgery("may leave the range of its hint in step 1")
def a_hint_that_is_too_high(forged):
    return _square().with_range(0, (1, 0, 0), [0.26 if forged else 0.18, 1.01])


@forgery("may leave the range of its hint in step 0")
def a_hint_outside_what_is_possible(forged):
    return _square().with_range(0, (0, 0, 0), [2, 3] if forged else [-3, 3])


@forgery("may leave the range of its hint in step 0")
def a_hint_that_holds_only_at_the_samples(forged):
    text = "period 2  state x, v  input u in [-1, 1]  der x = v  der v = u  init x = 0 and v = 1\n"
    made = claim(text + "always x^2 <= 9  task achieve true", Leg(0, 1, -1))
    return made.with_range(0, (0, 0, 0), [-1.1, 0.1 if forged else 1.1])


@forgery("may leave the range of its hint in step 0")
def a_hint_that_holds_only_in_the_first_lap(forged):
    text = "state x  input u in [-1, 1]  next x = u  init x in [0, 0.1]  always x^2 <= 9  task repeat (achieve true)"
    return claim(text, Leg(0, 1, 1, then=0)).with_range(0, (0, 0, 0), [-0.1, 0.2 if forged else 1.1])


@forgery("may leave the range of its hint in step 0")
def a_hint_that_holds_only_at_the_first_instant(forged):
    made = claim(GLIDE + "init x in [0, 0.1]  always x^2 <= 9  task achieve true", Leg(0, 1, 1))
    return made.with_range(0, (0, 0, 0), [-0.1, 0.2 if forged else 1.2])


@forgery(f"`x` {BOX} in step 1")
def a_monitor_that_is_too_tight(forged):
    made = claim(WALK + "init x in [-1, 1]  task achieve true", Leg(0, 2))
    return made.with_entry(0, "monitor", 1, 0.999 if forged else 1.001)


@forgery(f"`x` {BOX} in step 0")
def a_monitor_that_forgets_the_sensor(forged):
    made = claim(WALK + "sensor x within 0.1  init x in [-1, 1]  task achieve true", Leg(0, 2))
    return made.with_entry(0, "monitor", 0, 1.099 if forged else 1.101)


@forgery(f"`x` {BOX} in step 0")
def a_monitor_that_forgets_rounding(forged):
    made = claim(WALK + "init x in [1e6, 1e6 + 0.04]  task achieve true", Leg(0, 1, reference=1e6))
    return made.with_entry(0, "monitor", 0, 0.05 if forged else 0.11)


@forgery(f"`x` {BOX} in step 1")
def a_monitor_that_forgets_the_last_disturbance(forged):
    text = "state x  input u in [0, 1]  disturbance w in [-1, 1]  next x = w  init x = 0  task achieve true"
    return claim(text, Leg(0, 1)).with_entry(1, "monitor", 0, 0.999 if forged else 1.001)


@forgery(f"`u` {BOX} in step 1")
def a_monitor_that_is_too_tight_for_a_past_command(forged):
    made = claim(WALK + "delay 1  init x = 0  task achieve true", Leg(0, 2, 1))
    return made.with_entry(0, "monitor", (1, 1), 0.999 if forged else 1.001)


@forgery("`u` .* may leave its range")
def a_command_above_its_range(forged):
    return claim(WALK + f"init x in [{-1.01 if forged else -0.99}, 0]  task achieve true", Leg(0, 1, gain=-1))


@forgery("`u` .* may leave its range")
def a_command_below_its_range(forged):
    return claim(WALK + f"init x in [0, {1.01 if forged else 0.99}]  task achieve true", Leg(0, 1, gain=-1))


@forgery("`u` .* may leave its range")
def a_fixed_command_one_float_out_of_range(forged):
    return claim(WALK + "init x = 0  task achieve true", Leg(0, 1, 1 + 2**-23 if forged else 1))


@forgery("more than its `slew` .* in step 0")
def a_jump_from_idle(forged):
    return claim(WALK + "idle u = 1  slew u within 0.3  init x = 0  task achieve true", Leg(0, 1, 0.8 - 0.6 * forged))


@forgery("more than its `slew` .* in step 1")
def a_jump_from_the_newest_command_in_flight(forged):
    text = WALK + "delay 2  slew u within 0.3  init x = 0  task achieve true"
    return claim(text, Leg(0, 2, [[0.2], [-0.2 if forged else 0.4]]))


@forgery("more than its `slew` .* in step 0")
def a_jump_where_the_loop_closes(forged):
    text = "state x  input u in [-1, 1]  next x = u  slew u within 0.3  init x = 0  task repeat (achieve true)"
    return claim(text, Leg(0, 3, [[0.2], [0.4], [0.6 if forged else 0.3]], then=0))


@forgery("always .* may not hold in step 1")
def the_acting_command_is_the_late_one(forged):
    text = WALK + "delay 1  init x = 0  always u <= 0.5  task achieve true"
    return claim(text, Leg(0, 2, [[1], [0]] if forged else [[0], [1]]))


@forgery("`state x in .* may not hold")
def a_range_broken_by_the_last_state(forged):
    text = "state x in [0, 1]  input u in [-1, 1]  next x = x + u  init x in [0, 0.5]  task achieve true"
    return claim(text, Leg(0, 1, 0.6 if forged else 0.4))


@forgery("always .* may not hold in step 0")
def a_strict_bound_that_init_touches(forged):
    return claim(WALK + f"init x in [0, 1]  always x {'<' if forged else '<='} 1  task achieve true", Leg(0, 1, -0.5))


@forgery("always .* may not hold in step 0")
def a_bound_that_holds_only_in_the_first_lap(forged):
    text = "state x  input u in [-1, 1]  next x = u  init x = 0  always x <= 0.5  task repeat (achieve true)"
    return claim(text, Leg(0, 1, 0.6 if forged else 0.4, then=0))


@forgery("achieve .* may not hold in step 0")
def a_goal_that_holds_only_at_the_start(forged):
    return claim(WALK + "init x = 0  task achieve (x <= 0)", Leg(0, 1, 0.1 if forged else -0.1))


@forgery("always .* may not hold in step 0")
def leaving_a_bound_the_wrong_way_at_first(forged):
    text = "period 1  state x, v  input u in [-1, 1]  der x = v  der v = u\n"
    text += f"init x = 0 and v = {-0.01 if forged else 0.01}  always x >= 0  task achieve true"
    return claim(text, Leg(0, 1, 1))


@forgery("always .* may not hold in step 0")
def a_curved_bound_crossed_just_after_the_start(forged):
    """The bound holds at the start, in the middle and at the end of the step."""
    text = GLIDE + f"init x = {0 if forged else 0.3}  always (x - 0.1)^2 >= 0.005  task achieve true"
    return claim(text, Leg(0, 1, 1), substeps=1 if forged else 8)


@forgery("ensure .* may not hold")
def a_different_side_of_or_at_each_end_of_the_set(forged):
    text = WALK + f"init x in [{-2 if forged else 1.5}, 2]  task achieve true ensure (x <= -1 or x >= 1)"
    return claim(text, Leg(0, 1))


@forgery("achieve .* may not hold")
def an_arc_missed_by_half_a_turn(forged):
    turn = math.pi if forged else math.tau
    return claim(SPIN + "init a = 0  task achieve (a in [-0.1, 0.1])", Leg(0, 2, turn / 2, reference=[[0], [2]]))


@forgery("an angle's error may reach a half turn")
def an_angle_that_may_be_wrapped_the_wrong_way(forged):
    text = SPIN + f"init a in [0, {3.5 if forged else 3}]  task achieve (a in [-0.1, 0.1])"
    return claim(text, Leg(0, 1, gain=-1))


@forgery("an angle's reference")
def a_reference_too_many_turns_away(forged):
    return claim(SPIN + "init a = 0  task achieve true", Leg(0, 1, reference=5 * math.tau * forged))


@forgery("a measurement may overflow")
def a_state_beyond_the_floats(forged):
    size = 3e38 if forged else 3e37
    made = claim(WALK + f"init x in [{size}, {1.2 * size}]  task achieve true", Leg(0, 1, reference=size))
    return made.with_entry(0, "monitor", 0, size / 4).with_entry(1, "monitor", 0, size / 4)


@forgery("a command may overflow")
def terms_that_overflow_and_then_cancel(forged):
    text = "state x, y  input u in [-3e38, 3e38]  next x = x  next y = y  init x, y = 4  task achieve true"
    return claim(text, Leg(0, 1, gain=np.array([1, -1]) * (1e38 if forged else 1e37)))


@forgery("achieve .* may not hold")
def a_sum_that_overflows_inside_the_checker(forged):
    """The quantity is 0, and a matrix product that adds its terms in order makes it infinite."""
    text = "state a, b, c, d  input u in [0, 1]  next a = a  next b = b  next c = c  next d = d\n"
    goal = "1e299 * (a + b - c - d) >= 1e299" if forged else "1e290 * (a + b - c - d) <= 1e299"
    return claim(text + f"init a, b, c, d = 2.5e9  task achieve ({goal})", Leg(0, 1))


@forgery("cannot be bounded|" + BOX)
def a_set_that_overflows(forged):
    text = WALK + "state y  next y = y  init x, y in [0, 1]  task achieve true"
    return claim(text, Leg(0, 12), columns=1).about(text.replace("y = y", "y = 1e200 * y") if forged else text)


def _with_odometer():
    text = WALK + "state trip  next trip = trip + x + 1  init x, trip = 0  task repeat (achieve (x <= 1))"
    return claim(text, Leg(0, 1, gain=[-1, 0], then=0))


@forgery("the controller tests an odometer")
def a_monitor_on_an_odometer(forged):
    return _with_odometer().with_entry(0, "monitor", (0, 1), 1e30) if forged else _with_odometer()


@forgery("the controller tests an odometer")
def a_reference_for_an_odometer(forged):
    return _with_odometer().with_entry(0, "reference", (0, 1), -3e38 * forged)


@forgery("the controller tests an odometer")
def a_guard_on_an_odometer(forged):
    guard = Guard(np.zeros(2), np.array([1.0, 1 if forged else float(np.finfo(np.float32).max)]))
    return _with_odometer().with_controller(start=(Branch(guard, 0),))


@forgery("a command depends on an odometer")
def a_gain_on_an_odometer(forged):
    return _with_odometer().with_entry(0, "gain", (0, 0, 1), 1e-9 * forged)


@forgery("may overflow")
def a_doubling_state_is_no_odometer(forged):
    text = WALK + "state trip  next trip = trip + x + 1  init x, trip = 0  task repeat (achieve (x <= 1))"
    return _with_odometer().about(text.replace("= trip", "= 2 * trip") if forged else text)


@forgery("domain|hint|" + BOX)
def a_state_inside_a_function_is_no_odometer(forged):
    text = WALK + f"state fuel, sum  next fuel = fuel - {1e-9 * forged}  next sum = sum + log(fuel)\n"
    text += "init x, sum = 0 and fuel = 1  task stay (x <= 1) within 0 steps"
    return claim(text, Leg(0, 1, gain=[-1, 0, 0], then=0))


# Step 4: the loop closes.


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


# Step 5: the plan against the graph.

ERRANDS = WALK + "init x = 0  task achieve (x >= 0.5); achieve (x <= -0.5); achieve (x >= 0.5)"
PATROL = WALK + "init x = 0  task repeat (achieve (x >= 0.2); achieve (x <= -0.2))"


@forgery("does not begin with the task's first stage")
def a_skipped_first_goal(forged):
    return claim(ERRANDS, Leg(2, 1, 1)) if forged else claim(ERRANDS, Leg(0, 1, 1), Leg(1, 2, -1), Leg(2, 2, 1))


@forgery("does not follow `achieve \\(x >= 0.5\\)`")
def a_skipped_goal(forged):
    return claim(ERRANDS, Leg(0, 1, 1), *[Leg(1, 2, -1)] * (not forged), Leg(2, 2, 1))


@forgery("the plan stops after `achieve \\(x <= -0.5\\)`")
def a_skipped_last_goal(forged):
    return claim(ERRANDS, Leg(0, 1, 1), Leg(1, 2, -1), *[Leg(2, 2, 1)] * (not forged))


@forgery("the plan stops after")
def an_endless_task_that_ends(forged):
    return claim(PATROL, Leg(0, 1, 0.3, -1), Leg(1, 1, -0.3, -1, then=END if forged else 0))


@forgery("does not follow")
def a_loop_round_half_of_the_lap(forged):
    return claim(PATROL, Leg(0, 1, 0.3, -1), Leg(1, 1, -0.3, -1, then=1 if forged else 0))


@forgery("does not follow")
def a_finite_task_that_never_ends(forged):
    return claim(WALK + "init x = 0  task achieve (x >= 0.2)", Leg(0, 1, 0.3, -1, then=0 if forged else END))


@forgery("names a stage that the task lacks")
def a_stage_that_does_not_exist(forged):
    return claim(ERRANDS, Leg(0, 1, 1), Leg(1, 2, -1), Leg(2, 2, 1)).with_segment(1, stage=3 if forged else 1)


@forgery("4 steps do not meet the `within` or `for`")
def a_missed_deadline(forged):
    return claim(WALK + "period 0.1  init x = 0  task achieve (x >= 1) within 0.39 s", Leg(0, 3 + forged, 0.5))


@forgery("3 steps do not meet the `within` or `for`")
def a_stay_that_is_too_short(forged):
    return claim(WALK + "period 0.1  init x = 0  task stay (x <= 1) for 0.31 s", Leg(0, 4 - forged))


@forgery("6 steps do not meet the `within` or `for`")
def a_stay_that_begins_too_late(forged):
    return claim(WALK + "init x = 0  task stay (x <= 1) within 2 steps for 3 steps", Leg(0, 5 + forged))


@forgery("2 steps do not meet the `within` or `for`")
def an_endless_stay_that_begins_too_late(forged):
    text = WALK + "init x = 0  task stay (x <= 1) within 1 step"
    return claim(text, Leg(0, 1 + forged), Leg(1, 1, gain=-1, then=1))


@forgery("stay .* may not hold in step 1")
def a_stay_that_misses_its_first_step(forged):
    return claim(WALK + "init x = 0  task stay (x >= 1.5) for 2 steps", Leg(0, 4 - forged, 1))


@forgery("ensure .* may not hold in step 0")
def an_ensure_broken_at_the_first_step(forged):
    return claim(WALK + f"init x = {0 if forged else 0.5}  task achieve true ensure (x >= 0.5)", Leg(0, 1, 1))


@forgery("ensure .* may not hold in step 1")
def an_ensure_broken_at_the_last_step(forged):
    return claim(WALK + "init x = 0  task achieve true ensure (x <= 1.5)", Leg(0, 2, 1 if forged else 0.7))


@forgery("achieve .* may not hold")
def the_other_side_of_a_choice(forged):
    return claim(WALK + "init x = 0  task achieve (x >= 0.5) or achieve (x <= -0.5)", Leg(int(forged), 1, 1))


@forgery("stay .* may not hold in step 0")
def an_endless_stay_that_misses_its_first_step(forged):
    text = WALK + f"init x = {0.6 if forged else 0.4}  task stay (x <= 0.5) within 0 steps"
    return claim(text, Leg(0, 1, gain=-1, then=0))


@forgery("ensure .* may not hold in step 1")
def a_later_ensure_that_holds_only_in_init(forged):
    text = WALK + "init x = 0  task achieve true; (achieve true ensure (x <= 0.5))"
    return claim(text, Leg(0, 1, 0.6 if forged else 0.4), Leg(1, 1, -1))


# Step 6: the start.

HALVES = WALK + "init x in [-1, 1]  task achieve (x in [-0.55, 0.55])\n"


def _halves(text, radius):
    legs = Leg(0, 1, 0.5, then=END), Leg(0, 1, -0.5)
    return claim(text, *legs, guards=[(-1, radius, 0), (1, radius, 1)])


@forgery("leave a gap")
def a_gap_between_guards(forged):
    return _halves(HALVES, 0.999 if forged else 1.001)


@forgery("leave a gap")
def guards_that_touch_but_for_rounding(forged):
    return _halves(HALVES, 1 if forged else 1.000001)


@forgery("leave a gap")
def guards_that_cover_the_states_but_not_the_measurements(forged):
    legs, radius = (Leg(0, 1, 0.5, then=END), Leg(0, 1, -0.5)), 0.505 if forged else 0.515
    return claim(HALVES + "sensor x within 0.01", *legs, guards=[(-0.5, radius, 0), (0.5, radius, 1)])


@forgery("achieve .* may not hold")
def a_piece_that_forgets_the_sensor(forged):
    return _halves(HALVES + f"sensor x within {0.05 if forged else 0.048}", 1.001)


@forgery("achieve .* may not hold")
def a_second_piece_that_fails(forged):
    return _halves(HALVES, 1.001).with_entry(1, "command", 0, -0.4 if forged else -0.5).with_entry(2, "monitor", 0, 9)


@forgery("leave a gap")
def a_missing_corner(forged):
    text = WALK + "state y  next y = y  init x, y in [-1, 1]  task achieve true"
    corners = [([x, y], 0.51, 0) for x in (-0.5, 0.5) for y in (-0.5, 0.5)]
    return claim(text, Leg(0, 1), guards=corners[forged:])


def _thirds(radius, text="", init="[-pi, pi]"):
    """From any angle, a fixed turn for each third of the circle. One third lies across the cut at pi."""
    centres = [math.pi, -math.pi / 3, math.pi / 3]
    text = SPIN + f"init a in {init}  task achieve (a in [-1.1, 1.1])\n" + text
    legs = [Leg(0, 1, -centre, reference=centre, then=3) for centre in centres]
    made = claim(text, *legs, guards=[(centre, radius, i) for i, centre in enumerate(centres)])
    return made.with_entry(3, "reference", 0, 0).with_entry(3, "monitor", 0, 2)


@forgery("leave a gap")
def a_gap_between_arcs(forged):
    return _thirds(1.047 if forged else 1.048)


@forgery("leave a gap")
def a_gap_between_arcs_a_turn_away(forged):
    text = SPIN + f"init a in [2 * pi - 1, 2 * pi + {2.1 if forged else 1.9}]  task achieve true"
    return claim(text, Leg(0, 1), guards=[(-1, 1.01, 0), (1, 1.01, 0)])


@forgery("achieve .* may not hold")
def an_arc_that_forgets_the_sensor(forged):
    return _thirds(1.048, f"sensor a within {0.053 if forged else 0.05}")


@forgery("achieve .* may not hold")
def an_arc_that_meets_init_twice(forged):
    """The guard about pi passes both ends of `init`, and the goal suits only the lower one."""
    text = SPIN + f"init a in [-3, 3]  task achieve (a in [{-0.1 if forged else -1.1}, 1.1]) or achieve true"
    legs = Leg(0, 1, math.pi, reference=math.pi, then=END), Leg(1, 1, gain=-1)
    return claim(text, *legs, guards=[(math.pi, 1, 0), (0, 2.15, 1)])


@forgery("achieve .* may not hold")
def a_piece_that_forgets_rounding(forged):
    """In single precision, 1e6 + 0.53 is measured as 1e6 + 0.5."""
    text = WALK + f"init x in [1e6, 1e6 + 1]  task achieve (x <= 1e6 + {0.52 if forged else 0.57}) or achieve true"
    legs = Leg(0, 1, reference=1e6, then=END), Leg(1, 1, reference=1e6)
    return claim(text, *legs, guards=[(1e6, 0.5, 0), (1e6, 2, 1)])


@forgery("leave a gap")
def arcs_that_touch_but_for_rounding(forged):
    radius = 1 + (2**-23 if forged else 1e-5)
    return claim(SPIN + "init a in [-1, 1]  task achieve true", Leg(0, 1), guards=[(-1, radius, 0), (1, radius, 0)])


@forgery("passes no initial state")
def a_guard_beside_init(forged):
    made = claim(WALK + "init x in [-1, 1]  task achieve true", Leg(0, 1))
    guard = Guard(np.array([3.0 if forged else 1.0]), np.ones(1))
    return made.with_controller(start=(Branch(guard, 0), Branch(None, 0)))


@forgery("too many turns from 0")
def a_guarded_angle_that_starts_far_away(forged):
    text = SPIN + f"const far = {20 if forged else 2} * pi  init a in [far, far + 1]  task achieve true"
    return claim(text, Leg(0, 1)).with_controller(start=(Branch(Guard(np.zeros(1), np.full(1, 2.0)), 0),))


@forgery("made for other states, inputs or uncertainty")
def a_wider_init(forged):
    text = WALK + "init x in [0, 1]  task achieve (x <= 2)"
    return claim(text, Leg(0, 1)).about(text.replace("[0, 1]", "[0, 3]" if forged else "[0, 2 / 2]"))


@forgery("made for other states, inputs or uncertainty")
def wider_limits_than_the_input_has(forged):
    text = WALK + "init x = 0  task achieve (x >= 0.5)"
    return claim(text, Leg(0, 1, 1)).about(text.replace("[-1, 1]", "[-0.1, 0.1]") if forged else text)


@forgery("achieve .* may not hold")
def another_task_for_the_same_plant(forged):
    text = WALK + "init x = 0  task achieve (x >= 0.5)"
    return claim(text, Leg(0, 1, 1)).about(text.replace("0.5", "1.5" if forged else "0.9"))


# Hints that do not fit, or that ask for too much.


@forgery("a `next` plant has no sub-steps")
def two_updates_in_one_step(forged):
    made = claim(WALK + f"init x = 0  task achieve (x >= {1.5 if forged else 0.9})", Leg(0, 1, 1))
    return made.with_segment_hints(0, ranges=np.zeros((1, 2 + forged, 0, 2)))


@forgery("the hints do not fit")
def ranges_for_other_operations(forged):
    return _square().with_segment_hints(0, operands=("another",)) if forged else _square()


def _costly(forged, substeps, laps, columns):
    """A forgery also lacks a guard for most of `init`, so that it is cheap to reject even without the limit."""
    text = GLIDE + "init x in [-0.5, 0.5]  task stay true within 0 steps\n"
    text += "".join(f"always x + {k} * u <= 99\n" for k in range(40))
    made = claim(text, Leg(0, 1, gain=-1, then=0), substeps=substeps)
    gap = (Branch(Guard(np.zeros(1), np.zeros(1)), 0),)
    return (
        made.with_segment_hints(0, laps=laps).with_hints(columns=columns).with_controller(start=gap) if forged else made
    )


@forgery("too much memory")
def many_laps_of_many_rows(forged):
    return _costly(forged, 16, laps=400_000, columns=1)


@forgery("too long to check")
def many_laps_of_many_columns(forged):
    return _costly(forged, 1, laps=400_000, columns=8192)


@forgery("overlap in too many ways")
def guards_that_shatter_the_start(forged):
    names = [f"x{i}" for i in range(40)]
    text = f"state {', '.join(names)}  input u in [0, 1]  init {', '.join(names)} in [-1, 1]  task achieve true\n"
    made = claim(text + "".join(f"next {name} = {name}\n" for name in names), Leg(0, 1))
    slabs = [Guard(np.zeros(40), np.where(np.arange(40) == i, 0.5, 2.0)) for i in range(10 if forged else 2)]
    return made.with_controller(start=(*(Branch(slab, 0) for slab in slabs), Branch(None, 0)))


# A plausible controller for each task in tests/impossible.


@forgery("ensure \\(cos.* may not hold in step 0")
def cosine_peak(forged):
    return claim(impossible("cosine_peak", forged, "[-0.2, 0.2]", "[0.15, 0.2]"), Leg(0, 1, 0.8))


@forgery("51 steps do not meet the `within`")
def deadline(forged):
    return claim(impossible("deadline", forged, "1 s", "5.1 s"), Leg(0, 51, 1))


@forgery("ensure \\(x >= 1.05\\).* may not hold in step 1")
def hand_over(forged):
    return claim(impossible("hand_over", forged, "1.05", "0.95"), Leg(0, 1, 0.99), Leg(1, 2, 1))


@forgery("stay .* may not hold")
def late_command(forged):
    """The command cancels the state that it predicts, which is the best that can be done."""
    text = impossible("late_command", forged, "[-0.69, 0.69]", "[-0.71, 0.71]")
    gain = [-8, -4, -2]
    return claim(text, Leg(0, 1, gain=gain), Leg(1, 1, gain=gain, then=1), laps=4)


@forgery("achieve .* may not hold")
def one_tenth(forged):
    return claim(impossible("one_tenth", forged, "[0.1, 0.1]", "[0.1, 0.1 + 2e-9]"), Leg(0, 1, 0.1))


@forgery("always .* may not hold")
def resonance(forged):
    return claim(impossible("resonance", forged, "[-3, 3]", "[-4.3, 4.3]"), Leg(0, 63), columns=300)


@forgery(f"`fuel` {BOX}")
def slow_leak(forged):
    text = impossible("slow_leak", forged, "fuel - 1e-18", "fuel")

    def leg(stage, steps, start, end, then=None):
        reference = np.stack([np.linspace(start, end, steps + 1)[:-1], np.full(steps, 0.95)], 1)
        return Leg(stage, steps, 10 * (end - start) / steps, [-3, 0], reference, then)

    return claim(text, leg(0, 12, 0, 1.1), leg(1, 24, 1.1, -1.1), leg(0, 24, -1.1, 1.1, then=1))


@forgery("may leave its domain in step 0")
def square_root(forged):
    return claim(impossible("square_root", forged, "-0.01", "0"), Leg(0, 3, 1))


@forgery("`u` .* may leave its range")
def strong_wind(forged):
    text = impossible("strong_wind", forged, "[-1.001, 1.001]", "[-0.98, 0.98]")
    return claim(text, Leg(0, 1, gain=-10), Leg(1, 1, gain=-10, then=1))


@forgery("ensure not .* may not hold in step 0")
def thin_wall(forged):
    return claim(impossible("thin_wall", forged, "[0.45, 0.46]", "[3.45, 3.46]"), Leg(0, 3, 10), substeps=4)
