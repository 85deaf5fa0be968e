"""Hints that do not fit, or that ask for too much."""

import numpy as np

from support.forge import Leg, claim, draft
from support.forgeries.registry import GLIDE, WALK, forgery
from velc.controller import Branch, Guard


@forgery("a `next` plant has no sub-steps")
def two_updates_in_one_step(forged):
    made = claim(WALK + f"init x = 0  task achieve (x >= {1.5 if forged else 0.9})", Leg(0, 1, 1))
    return made.with_segment_hints(0, ranges=np.zeros((1, 2 + forged, 0, 2)))


@forgery("the hints do not fit")
def ranges_for_other_operations(forged):
    made = claim(WALK + "init x = 0  task achieve (x^2 <= 1)", Leg(0, 1))
    return made.with_segment_hints(0, operands=("another",)) if forged else made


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


def _with_a_gap(made):
    """Without the limit under test, this is rejected at once for another reason."""
    size = len(made.certificate.controller.interface.readings)
    return made.with_controller(start=(Branch(Guard(np.zeros(size), np.zeros(size)), 0),))


def _either(leg):
    return [(None, None, leg)] * 2


RESTLESS = "state x  input u in [-1, 1]  next x = u  init x in [-1, 1]  task repeat (achieve true)"


@forgery("unfolds into too many edges")
def ways_that_merge_again_and_again(forged):
    legs = [Leg(0, 1, then=_either(i + 1), stored=None if forged else "box") for i in range(12)]
    legs.append(Leg(0, 1, then=12))
    return _with_a_gap(draft(RESTLESS, *legs)) if forged else claim(RESTLESS, *legs)


@forgery("unfolds into too many edges")
def a_cycle_of_forks_without_a_stored_set(forged):
    made = claim(RESTLESS, Leg(0, 1, then=_either(1), stored="box"), Leg(0, 1, then=_either(0)))
    return made.with_segment_hints(0, stored=None) if forged else made


@forgery("do not cut a period alike")
def other_sub_steps_in_the_same_edge(forged):
    made = claim(GLIDE + "init x = 0  task achieve true; achieve true", Leg(0, 1), Leg(1, 1))
    return made.with_segment_hints(1, ranges=np.zeros((1, 2 + forged, 0, 2)))


def _wide(states):
    names = [f"x{i}" for i in range(states)]
    text = f"state {', '.join(names)}  input u in [0, 1]  init {', '.join(names)} in [-1, 1]\n"
    return text + "".join(f"next {name} = u\n" for name in names) + "task repeat (achieve true)"


@forgery("too much memory")
def many_sets_that_wait_for_their_edges(forged):
    legs = Leg(0, 1, then=[(None, None, 1)] * (500 if forged else 2)), Leg(0, 1, then=1)
    return _with_a_gap(draft(_wide(20), *legs, columns=8192)) if forged else claim(_wide(20), *legs, columns=8192)


@forgery("too long to check")
def many_covers_of_many_guards(forged):
    """Each of 32 ways in has its own cover of 512 guards, which lead back into the cycle."""
    ways, guards = (32, 512) if forged else (2, 2)
    legs = Leg(0, 1, then=[(None, None, 1)] * ways), Leg(0, 1, then=[(None, None, 1)] * guards)
    return _with_a_gap(draft(_wide(3), *legs)) if forged else claim(_wide(3), *legs)


@forgery("too long to check")
def many_starts_into_a_large_stored_set(forged):
    starts, directions = (1000, 2000) if forged else (2, 20)
    leg = Leg(0, 1, then=0, stored=np.resize(np.eye(10), (directions, 10)))
    return (draft if forged else claim)(_wide(10), leg, guards=[(0, 0 if forged else 2, 0)] * starts)
