"""Guards after a segment, and the sets that they hand on."""

import math

from support.forge import END, Leg, claim
from support.forgeries.registry import BOX, SPIN, WALK, forgery

TWO_STAGES = "task achieve true; achieve (x in [-0.55, 0.55])\n"
SPREAD = WALK + "init x in [-1, 1]\n" + TWO_STAGES


def _halves(text, radius, centre=1):
    fork = [(-centre, radius, 1), (centre, radius, 2)]
    return claim(text, Leg(0, 1, then=fork), Leg(1, 1, 0.5, then=END), Leg(1, 1, -0.5))


@forgery("after segment 0 leave a gap")
def a_gap_at_a_fork(forged):
    return _halves(SPREAD, 0.999 if forged else 1.001)


@forgery("after segment 0 leave a gap")
def a_fork_that_covers_the_states_but_not_the_measurements(forged):
    return _halves(SPREAD + "sensor x within 0.01", 0.505 if forged else 0.515, centre=0.5)


@forgery("after segment 0 leave a gap")
def a_fork_that_forgets_the_last_push(forged):
    text = "state x  input u in [-1, 1]  disturbance w in [-0.01, 0.01]  next x = x + u + w  init x in [-1, 1]\n"
    return _halves(text + TWO_STAGES, 0.505 if forged else 0.515, centre=0.5)


@forgery("after segment 0 leave a gap")
def a_lone_guard_that_misses_the_runs(forged):
    """The runs are at 1, which is also the next reference."""
    text = WALK + "init x = 0  task achieve true; achieve true"
    return claim(text, Leg(0, 1, 1, then=[(0 if forged else 1, 0.5, 1)]), Leg(1, 1, reference=1))


@forgery("achieve .* may not hold")
def a_branch_that_forgets_the_sensor(forged):
    return _halves(SPREAD + f"sensor x within {0.05 if forged else 0.048}", 1.001)


@forgery("achieve .* may not hold")
def a_second_branch_that_fails(forged):
    return _halves(SPREAD, 1.001).with_entry(2, "command", 0, -0.4 if forged else -0.5).with_entry(3, "monitor", 0, 9)


@forgery("ensure .* may not hold")
def a_branch_with_an_ensure_of_its_own(forged):
    text = WALK + "init x in [-1, 1]  task achieve true; (achieve true or (achieve true ensure (x >= -0.01)))"
    fork = [(-1, 1.001, 1), (1, 1.1 if forged else 1.001, 2)]
    return claim(text, Leg(0, 1, then=fork), Leg(1, 1, then=END), Leg(2, 1))


@forgery("achieve \\(x <= 0.5\\).* may not hold")
def a_branch_about_another_reference(forged):
    """Both branches get x = 0. The second one's feedback takes it to that branch's reference."""
    text = WALK + "init x = 0  task achieve true; (achieve true or achieve (x <= 0.5))"
    second = Leg(2, 1, gain=-0.5, reference=1.1 if forged else 0.9)
    made = claim(text, Leg(0, 1, then=[(0, 1, 1), (0, 1, 2)]), Leg(1, 1, reference=1.5, then=END), second)
    return made.with_entry(2, "monitor", 0, 9).with_entry(3, "monitor", 0, 9)


@forgery("ensure .* may not hold")
def a_cut_state_does_not_take_the_others_along(forged):
    """x equals y. Moving only x into the guard's box would put it above y."""
    text = "state x, y  input u in [-2, 2]  next x = y + u  next y = y  init x = 0 and y in [-1, 1]\n"
    text += f"task achieve true; ((achieve true ensure (x - y >= {0.4 if forged else -0.6})) or achieve true)"
    fork = [([1, 0], [0.5, 9], 1), (None, None, 2)]
    made = claim(text, Leg(0, 1, then=fork), Leg(1, 1, 1, then=END), Leg(2, 1))
    return made.with_entry(1, "monitor", 0, 9).with_entry(3, "monitor", 0, 9)


@forgery("achieve .* may not hold")
def a_command_in_flight_passes_a_fork(forged):
    text = WALK + f"delay 1  init x = 0  task achieve true; achieve (x <= {0.99 if forged else 1.01})"
    return claim(text, Leg(0, 1, 1, then=[(0, 1, 1)]), Leg(1, 1))


@forgery("more than its `slew` .* in step 0")
def a_jump_at_a_fork(forged):
    text = WALK + "slew u within 0.3  init x = 0  task achieve true; achieve true"
    return claim(text, Leg(0, 1, 0.2, then=[(0, 1, 1)]), Leg(1, 1, -0.2 if forged else 0))


@forgery("achieve .* may not hold")
def a_parameter_passes_a_fork(forged):
    text = "state x  input u in [0, 1]  parameter p in [-1, 1]  next x = x + p  init x = 0\n"
    text += f"task achieve true; achieve (x <= {1.99 if forged else 2.01})"
    return claim(text, Leg(0, 1, then=[(0, 2, 1)]), Leg(1, 1))


@forgery("always .* may not hold in step 0")
def an_edge_after_a_fork_does_not_start_in_init(forged):
    text = WALK + "init x = 0  always x <= 0.5  task achieve true; achieve true"
    return claim(text, Leg(0, 1, 0.6 if forged else 0.4, then=[(0, 1, 1)]), Leg(1, 1, -1))


@forgery(f"`x` {BOX} in step 0")
def a_monitor_that_is_too_tight_after_a_fork(forged):
    return _halves(SPREAD, 1.001).with_entry(2, "monitor", 0, 0.999 if forged else 1.001)


def _guarded_end(text=""):
    return claim(WALK + "init x in [0, 0.5]  task achieve true\n" + text, Leg(0, 1, 0.5, then=[(0, 2, END)]))


@forgery(f"`x` {BOX} in step 0")
def a_monitor_that_is_too_tight_at_an_end_behind_a_guard(forged):
    return _guarded_end().with_entry(1, "monitor", 0, 0.999 if forged else 1.001)


@forgery("always .* may not hold in step 0")
def an_always_broken_at_an_end_behind_a_guard(forged):
    return _guarded_end(f"always x <= {0.999 if forged else 1.001}")


@forgery("may leave its domain in step 0")
def the_domain_of_a_stage_on_another_edge(forged):
    text = WALK + f"init x = {-0.1 if forged else 0.1}  task achieve true; achieve (log(x) <= 9)"
    return claim(text, Leg(0, 1, 1, then=[(1, 1, 1)]), Leg(1, 1))


@forgery("achieve .* may not hold")
def a_fork_on_an_angle_that_has_passed_the_cut(forged):
    """The angle is about 3.5, which the first guard knows as -2.78."""
    text = SPIN + "init a in [-0.1, 0.1]  task achieve true; (achieve (a in [-0.2, 0.2]) or achieve true)"
    fork = [(3.5 - math.tau, 0.5, 1), (None, None, 2)]
    home = Leg(1, 1, -3 if forged else -3.5, reference=3.5, then=END)
    made = claim(text, Leg(0, 1, 3.5, then=fork), home, Leg(2, 1, -3.5, reference=-2.8))
    return made.with_entry(3, "reference", 0, 0).with_entry(3, "monitor", 0, 2)


@forgery("the set that an edge hands on cannot be bounded")
def a_set_that_overflows_as_it_is_handed_on(forged):
    text = "state x  input u in [0, 1]  next x = 1 * x  init x in [0, 1e30]  task achieve true; achieve true"
    made = claim(text, Leg(0, 1, then=[(0, 2e30, 1)]), Leg(1, 1))
    return made.about(text.replace("1 * x", "1e290 * x") if forged else text)


# A cycle with a way out. In `RISING` x goes from 0 towards 1, and in `FALLING` from 1 towards 0.

RISING = "state x  input u in [0, 1]  next x = 0.7 * x + 0.3  init x = 0\n"
FALLING = "state x  input u in [0, 1]  next x = x / 2  init x = 1\n"


def _guarded_cycle(plant, radius, laps):
    leg = Leg(0, 1, then=[(0, radius, 0)])
    return claim(plant + "task repeat (achieve true)", leg, laps=laps).with_entry(0, "monitor", 0, 2.5)


@forgery("after segment 0 leave a gap")
def a_guard_that_fails_only_after_the_laps_that_are_swept(forged):
    return _guarded_cycle(RISING, 0.99 if forged else 3, laps=3)


@forgery("after segment 0 leave a gap")
def a_guard_that_fails_only_in_the_first_lap(forged):
    return _guarded_cycle(FALLING, 0.49 if forged else 0.51, laps=8)


def _leaving(plant, laps, bound=9):
    """Any lap may be the last."""
    text = plant + f"task repeat (achieve true or (achieve true ensure (x <= {bound})))"
    return claim(text, Leg(0, 1, then=[(0, 9, 0), (0, 9, 1)]), Leg(1, 1, then=1, stored="box"), laps=laps)


@forgery("stored set of segment 1 may not hold")
def a_run_that_leaves_a_cycle_at_once(forged):
    return _leaving(FALLING, laps=8).with_stored(1, box=[0.49 if forged else 0.51])


@forgery("stored set of segment 1 may not hold")
def a_run_that_leaves_a_cycle_after_the_laps_that_are_swept(forged):
    made = _leaving(RISING, laps=6)
    return made.with_stored(1, box=[0.99]) if forged else made


@forgery("a way out of a cycle does not lead to a stored set")
def a_way_out_of_a_cycle_that_stores_nothing(forged):
    """Only the last set that leaves meets the forged `ensure`."""
    made = _leaving(FALLING, laps=8, bound=0.1 if forged else 0.6)
    return made.with_segment_hints(1, stored=None) if forged else made


@forgery("stored set of segment 0 may not hold")
def a_second_way_back_into_a_cycle(forged):
    """The cycle of segment 1 is closed by laps. The way back to segment 0 must arrive in its stored set."""
    text = "state x  input u in [0, 1]  next x = u  init x = 0  task repeat (achieve true)"
    made = claim(text, Leg(0, 1, stored="box"), Leg(0, 1, 1, then=[(0, 9, 1), (0, 9, 0)]), laps=2)
    return made.with_stored(0, box=[0.99 if forged else 1.01])
