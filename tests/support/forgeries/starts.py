"""The interface, and the guards of the start."""

import math

import numpy as np

from support.forge import END, Leg, claim
from support.forgeries.registry import SPIN, WALK, forgery
from velc.controller import Branch, Guard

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
