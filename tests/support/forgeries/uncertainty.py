"""The sweep carries every kind of uncertainty."""

from support.forge import Leg, claim
from support.forgeries.registry import WALK, forgery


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


@forgery("achieve .* may not hold")
def parallel_pushes_do_not_cancel(forged):
    text = "state x, y  input u in [0, 1]  disturbance v, w in [-1, 1]  next x = v - w  next y = x  init x, y = 0\n"
    return claim(text + f"task achieve (y <= {1.999 if forged else 2.001})", Leg(0, 2))


@forgery("achieve .* may not hold")
def pushes_that_are_all_but_parallel(forged):
    """The second push alone leaves x - y at 2e-10."""
    text = "state x, y, z  input u in [0, 1]  disturbance v, w in [-1, 1]  init x, y, z = 0\n"
    text += "next x = v + w  next y = v + (1 + 2e-10) * w  next z = x - y\n"
    return claim(text + f"task achieve (z <= {1.9e-10 if forged else 1e-9})", Leg(0, 2))
