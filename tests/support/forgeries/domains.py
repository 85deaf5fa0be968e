"""The affine forms hold only inside each operation's domain."""

from support.forge import Leg, claim
from support.forgeries.registry import WALK, forgery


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
