"""Stored sets, where ways merge."""

from support.forge import Leg, claim
from support.forgeries.registry import BOX, WALK, forgery

MISSED = "stored set of segment . may not hold"


def _merge(goal=9):
    """One way arrives in [-1, 0], and the other in [1/2, 3/2]."""
    text = WALK + f"init x in [-1, 1]  task achieve true; achieve (x <= {goal})"
    legs = Leg(0, 1, then=2), Leg(0, 1, 0.5), Leg(1, 1, stored="box")
    return claim(text, *legs, guards=[(-1, 1.0001, 0), (1, 1.0001, 1)])


@forgery(MISSED)
def a_stored_set_that_misses_the_second_way(forged):
    return _merge().with_stored(2, box=[1.49 if forged else 1.51])


@forgery(MISSED)
def a_stored_set_that_misses_the_first_way(forged):
    return _merge().with_stored(2, centre=[0.27 if forged else 0.25], box=[1.26])


@forgery("achieve .* may not hold")
def the_goal_after_a_merge(forged):
    return _merge(1.49 if forged else 1.52).with_stored(2, centre=[0.25], box=[1.26])


@forgery(MISSED)
def a_stored_set_that_misses_init(forged):
    made = claim(WALK + "init x in [-1, 1]  task achieve true", Leg(0, 1, stored="box"))
    return made.with_stored(0, box=[0.99 if forged else 1.01])


@forgery(f"`x` {BOX} in step 0")
def a_monitor_that_is_too_tight_for_a_stored_set(forged):
    return _merge().with_entry(2, "monitor", 0, 1.49 if forged else 1.6)


@forgery("always .* may not hold in step 0")
def a_stored_set_is_not_init(forged):
    text = WALK + "init x = 0  always x <= 0.5  task achieve true; achieve true"
    return claim(text, Leg(0, 1, 0.6 if forged else 0.4), Leg(1, 1, -1, stored="box"))


def _diagonal(goal="true", directions=([1, 1],)):
    """The runs arrive with x within 1 of 0, and y within 0.1 of x."""
    text = "state x, y  input u in [0, 1]  next x = x  next y = x + y  init x in [-1, 1] and y in [-0.1, 0.1]\n"
    return claim(text + f"task achieve true; achieve ({goal})", Leg(0, 1), Leg(1, 1, stored=directions))


@forgery(MISSED)
def a_direction_that_is_too_short(forged):
    return _diagonal(directions=([1, 1], [0, 1])).with_stored(1, sizes=[0.99 if forged else 1.01, 0.101])


@forgery(MISSED)
def a_size_below_zero(forged):
    return _diagonal(directions=([1, 1], [0, 1])).with_stored(1, sizes=[-1.01 if forged else 1.01, 0.101])


@forgery(MISSED)
def directions_that_leave_a_residue(forged):
    made = _diagonal()
    return made.with_stored(1, box=[0.04, 0.04]) if forged else made


@forgery(MISSED)
def more_directions_than_coordinates(forged):
    made = _diagonal(directions=([1, 0], [0, 1], [1, 1], [1, -1]))
    return made.with_stored(1, sizes=[0.3, 0.3, 0.6, 0.05]) if forged else made


@forgery("achieve .* may not hold")
def the_directions_are_swept(forged):
    return _diagonal(f"y <= {2.09 if forged else 2.2}", ([1, 1], [0, 1]))


@forgery(MISSED)
def a_command_in_flight_at_a_merge(forged):
    text = WALK + "delay 1  init x = 0  task achieve true; achieve true"
    made = claim(text, Leg(0, 1, 1), Leg(1, 1, stored="box"))
    return made.with_stored(1, box=[1e-12, 0.99 if forged else 1.01])


@forgery(MISSED)
def a_cycle_of_stored_sets_that_grows(forged):
    text = WALK + "init x in [-0.001, 0.001]  task repeat (achieve true)"
    legs = Leg(0, 1, stored="box"), Leg(0, 1, gain=1e-6 if forged else -0.5, then=0, stored="box")
    made = claim(text, *legs).with_stored(0, box=[0.5]).with_stored(1, box=[0.5000001])
    return made.with_entry(0, "monitor", 0, 1).with_entry(1, "monitor", 0, 1)


def _biased(stored):
    """A cycle through two stored sets, in which x follows a parameter."""
    text = "state x  input u in [0, 1]  parameter p in [-1, 1]  next x = (x + p) / 2  init x = 0\n"
    return claim(text + "task repeat (achieve (x <= 1.2))", Leg(0, 1, stored=stored), Leg(0, 1, then=0, stored=stored))


@forgery(MISSED)
def a_box_that_narrows_a_parameter(forged):
    made = _biased("box")
    return made.with_stored(1, box=made.hints(1).stored.box * [1, 0.999 if forged else 1])


@forgery(MISSED)
def a_box_that_shifts_a_parameter(forged):
    return _biased("box").with_stored(1, centre=[0, 0.0005 * forged])


@forgery(MISSED)
def a_direction_that_narrows_a_parameter(forged):
    made = _biased([[0.5, 1]])
    return made.with_stored(1, sizes=[0.999]) if forged else made


@forgery(MISSED)
def a_direction_that_is_not_quite_a_parameter(forged):
    made = _biased([[0.5, 1]])
    return made.with_stored(1, directions=[[0.5], [0.999 if forged else 1]])


@forgery(MISSED)
def a_state_that_follows_its_parameter_the_other_way(forged):
    return _biased([[0.5, 1]]).with_stored(1, directions=[[-0.5 if forged else 0.5], [1]])


@forgery("a stored set does not have the proof's coordinates")
def a_stored_set_for_other_coordinates(forged):
    made = _diagonal()
    return made.with_stored(1, centre=[0], directions=[[1]], box=[9]) if forged else made


@forgery(MISSED)
def a_stored_set_that_is_elsewhere(forged):
    made = _merge().with_entry(2, "monitor", 0, 9).with_entry(3, "monitor", 0, 9)
    return made.with_stored(2, centre=[-3.0 * forged], box=[1.6])


@forgery(f"`p` {BOX}")
def a_stored_set_that_widens_a_parameter(forged):
    made = _biased("box").with_entry(0, "monitor", 0, 9).with_entry(1, "monitor", 0, 9)
    return made.with_stored(0, box=made.hints(0).stored.box * [1, 1.002 if forged else 1])
