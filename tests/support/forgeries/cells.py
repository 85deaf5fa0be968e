"""Proof by cases of the parameters."""

import math

from support.forge import Leg, claim
from support.forgeries.registry import forgery

SCALED = "state x  input u in [0, 1]  parameter p in [0.1, 2]  next x = p * x  init x in [1, 1.1]\n"
GAP = "the cells leave a gap"


def _cases(*sides, goal="true"):
    return claim(SCALED + f"task achieve ({goal})", Leg(0, 1), cells=[[side] for side in sides])


@forgery(GAP)
def a_gap_between_cells(forged):
    return _cases((0, 1), (math.nextafter(1, 2) if forged else 1, 2))


@forgery(GAP)
def cells_that_stop_short(forged):
    """The double nearest to 0.1 is above it."""
    return _cases((0.1 if forged else math.nextafter(0.1, 0), 1), (1, 2))


@forgery(GAP)
def a_missing_cell_in_a_corner(forged):
    text = "state x  input u in [0, 1]  parameter p, q in [-1, 1]  next x = p + q  init x = 0  task achieve true"
    halves = (-1, 0), (0, 1)
    return claim(text, Leg(0, 1), cells=[[p, q] for p in halves for q in halves][: 4 - forged])


@forgery("a cell lies outside the range of `p`")
def a_cell_beside_the_range(forged):
    return _cases((0, 2), (1, 2)).with_cell(1, parameters=((2.5 if forged else 1.5, 3.0),))


@forgery("achieve .* may not hold")
def a_goal_that_fails_in_the_last_cell(forged):
    return _cases((0, 1), (1, 2), goal=f"x <= {2.19 if forged else 2.21}")


@forgery("achieve .* may not hold")
def a_goal_that_fails_in_the_first_cell(forged):
    """One cell would not prove the twin."""
    return _cases((0, 1), (1, 2), goal=f"x >= {0.101 if forged else 0.05}")


@forgery("may leave the range of its hint")
def the_hints_of_another_cell(forged):
    text = SCALED + "task achieve true"
    made = claim(text, Leg(0, 2), cells=[[(0, 1)], [(1, 2)]])
    return made.with_segment_hints(0, 1, ranges=made.hints(0, 0 if forged else 1).ranges)
