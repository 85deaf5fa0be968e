"""What is confirmed on the swept set."""

import math

import numpy as np

from support.forge import Leg, claim
from support.forgeries.registry import BOX, GLIDE, SPIN, WALK, forgery
from velc.controller import Branch, Guard, Table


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


@forgery("always .* may not hold in step 0")
def an_overflow_in_the_first_lap_only(forged):
    """At step 0 the forged side is 2e308 - 2.4e308. Later laps give 0, which must not hide the overflow."""
    big = "1e299" if forged else "1e290"
    text = "state x, y, z  input u in [-1, 1]  next x = u  next y = u  next z = u  init x, y, z = 2e9\n"
    text += f"always {big} * x - 0.6 * {big} * y - 0.6 * {big} * z >= -1e299  task stay (true) within 0 steps"
    return claim(text, Leg(0, 1, then=0), precision="double")


@forgery("always .* may not hold in step 0")
def an_overflow_the_other_way(forged):
    big = "1e299" if forged else "1e290"
    text = "state x, y, z  input u in [-1, 1]  next x = u  next y = u  next z = u  init x, y, z = -2e9\n"
    text += f"always {big} * x - 0.6 * {big} * y - 0.6 * {big} * z <= 1e299  task stay (true) within 0 steps"
    return claim(text, Leg(0, 1, then=0), precision="double")


@forgery("achieve .* may not hold")
def the_rows_between_knots_act_too(forged):
    """The commands are 0, 1/4, 1/2, 3/4 and 1."""
    made = claim(WALK + f"init x = 0  task achieve (x <= {2.49 if forged else 2.51})", Leg(0, 5, 1))
    return made.with_segment(0, command=Table(np.array([[0.0], [1.0]]), (0, 4)))
