"""Where runs start: `init`, shared out among the guards of the start."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from velc.controller.plan import Array, Guard
from velc.proof.ball import TURN, Ball
from velc.proof.floats import WIDEST_ANGLE_ERROR, Floats
from velc.proof.rejection import require
from velc.proof.system import System
from velc.proof.zonotope import from_box

Interval = tuple[Fraction, Fraction]
Box = tuple[Interval, ...]

WHOLE_CIRCLE = 3.15  # A guard on an angle that is this wide passes every measurement.
MOST_TURNS = 4
MOST_SIDES = 20_000  # Of the boxes that no guard has covered yet.
SLIP = Fraction(1, 10**9)  # More than the error of `math.tau` over the turns that matter.


def initial_box(system: System) -> Box:
    return tuple(state.initial.outer for state in system.states)


def start_set(system: System, box: Box, reference: Array) -> Array:
    """The zonotope, in the sweep's coordinates, of runs that start in `box`.

    The box holds the states. Past commands are idle, unless it goes on to hold those too.
    """
    idle = [Fraction(command.idle) for command in system.interface.inputs] * system.interface.history
    values = Ball.join(
        [Ball.around(*ends)[None] for ends in (*box, *zip(idle, idle, strict=True))[: len(reference)]], 0
    )
    offset = values - Ball.of(reference)
    offset = offset - Ball.of(np.where(system.is_angle, np.round(offset.middle / math.tau), 0)) * TURN
    return from_box(Ball.join([offset, Ball.of(np.zeros_like(system.parameters.middle), system.parameters.radius)], 0))


def piece_of(system: System, guard: Guard | None) -> Box:
    """A box that holds every initial state whose measurement can pass `guard`; an angle, up to whole turns."""
    if guard is None:
        return initial_box(system)
    piece = []
    for (low, high), (centre, radius, error, sensor, is_angle) in zip(
        initial_box(system), _tests(system, guard), strict=True
    ):
        reach = radius + error + sensor
        copies = _copies(centre, reach + SLIP, low, high) if is_angle else [(centre - reach, centre + reach)]
        met = [(max(low, a), min(high, b)) for a, b in copies if a <= high and low <= b]
        require(len(met) > 0, "a guard of the start passes no initial state")
        piece.append(met[0] if len(met) == 1 else min((low, high), copies[0], key=lambda ends: ends[1] - ends[0]))
    return tuple(piece)


def confirm_cover(system: System, guards: Sequence[Guard | None]) -> None:
    """Every possible first measurement passes some guard."""
    sensors = map(Fraction, system.sensor_error)
    whole = tuple((low - error, high + error) for (low, high), error in zip(initial_box(system), sensors, strict=False))
    gaps, most = [whole], MOST_SIDES // len(whole)
    for guard in guards:
        if guard is None:
            return
        passed = [_passed(ends, *test) for ends, test in zip(whole, _tests(system, guard), strict=True)]
        gaps = list(islice((rest for gap in gaps for rest in _outside(gap, passed)), most + 1))
        require(len(gaps) <= most, "the guards of the start overlap in too many ways to check")
    require(not gaps, "the guards of the start leave a gap: some first measurement passes none of them")


def _tests(system: System, guard: Guard) -> list[tuple[Fraction, Fraction, Fraction, Fraction, bool]]:
    """For each state: the guard's centre and radius, its rounding error, the sensor error, and if it is an angle."""
    n = len(system.states)
    centre, radius, is_angle = guard.centre[system.seen[:n]], guard.radius[system.seen[:n]], system.is_angle[:n]
    error = Floats.of(system.interface.precision).difference_error(centre, radius, is_angle)
    rows = zip(centre, radius, error, system.sensor_error[:n], is_angle, strict=True)
    return [(Fraction(c), Fraction(r), Fraction(e), Fraction(s), bool(angle)) for c, r, e, s, angle in rows]


def _passed(
    ends: Interval, centre: Fraction, radius: Fraction, error: Fraction, _: Fraction, is_angle: bool
) -> list[Interval]:
    """Disjoint intervals of measurements that are sure to pass one state's test."""
    if is_angle and radius >= WHOLE_CIRCLE:
        return [ends]
    reach = min(radius, Fraction(WIDEST_ANGLE_ERROR)) - error - SLIP if is_angle else radius - error
    if reach < 0:
        return []
    return _copies(centre, reach, *ends) if is_angle else [(centre - reach, centre + reach)]


def _copies(centre: Fraction, reach: Fraction, low: Fraction, high: Fraction) -> list[Interval]:
    """The arc about `centre`, moved by each number of turns that brings it near [low, high]."""
    require(max(-low, high) <= MOST_TURNS * math.tau, "a guarded angle starts too many turns from 0")
    turn = Fraction(math.tau)
    turns = range(math.floor((low - centre) / turn) - 1, math.ceil((high - centre) / turn) + 2)
    return [(centre + k * turn - reach, centre + k * turn + reach) for k in turns]


def _outside(box: Box, passed: list[list[Interval]]) -> Iterator[Box]:
    """Boxes that hold all of `box` that is not, in every coordinate, within one of the ascending `passed`."""
    inside = [
        [(a, b) for a, b in arcs if a <= high and low <= b] for (low, high), arcs in zip(box, passed, strict=True)
    ]
    if not all(inside):
        yield box
        return
    core = list(box)
    for axis, arcs in enumerate(inside):
        low, high = box[axis]
        edges = [low, *(end for arc in arcs for end in arc), high]
        holes = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
        yield from ((*core[:axis], hole, *core[axis + 1 :]) for hole in holes)
        core[axis] = (max(low, arcs[0][0]), min(high, arcs[-1][1]))
