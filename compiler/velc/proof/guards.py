"""How guards share out the runs whose states lie in a box: at the start, and at a fork."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from velc.controller import Guard
from velc.proof.cover import Box, Interval, is_covered
from velc.proof.floats import WIDEST_ANGLE_ERROR, Floats
from velc.proof.rejection import require
from velc.proof.system import System

WHOLE_CIRCLE = 3.15  # A guard on an angle that is this wide passes every measurement.
MOST_TURNS = 4
SLIP = Fraction(1, 10**9)  # More than the error of `math.tau` over the turns that matter.

Test = tuple[Fraction, Fraction, Fraction, Fraction, bool]


def piece_of(system: System, box: Box, guard: Guard | None) -> Box | None:
    """A box that holds each state of `box` whose measurement can pass `guard`, if any; an angle, up to whole turns."""
    if guard is None:
        return box
    piece = list(box)
    for i, (centre, radius, error, sensor, is_angle) in _tests(system, guard).items():
        (low, high), reach = box[i], radius + error + sensor
        copies = _copies(centre, reach + SLIP, low, high) if is_angle else [(centre - reach, centre + reach)]
        met = [(max(low, a), min(high, b)) for a, b in copies if a <= high and low <= b]
        if not met:
            return None
        piece[i] = met[0] if len(met) == 1 else min((low, high), copies[0], key=lambda ends: ends[1] - ends[0])
    return tuple(piece)


def confirm_cover(system: System, box: Box, guards: Sequence[Guard | None], where: str) -> None:
    """Every possible measurement of a state in `box` passes some guard."""
    sensors = map(Fraction, system.sensor_error)
    whole = tuple((low - error, high + error) for (low, high), error in zip(box, sensors, strict=False))

    def passed(guard: Guard | None) -> list[list[Interval]]:
        tests = _tests(system, guard) if guard else {}
        return [_passed(ends, *tests[i]) if i in tests else [ends] for i, ends in enumerate(whole)]

    what = f"the guards {where}"
    require(is_covered(whole, map(passed, guards), what), f"{what} leave a gap: some measurement passes none of them")


def _tests(system: System, guard: Guard) -> dict[int, Test]:
    """For each state that is read: the guard's centre and radius, its rounding, the sensor error, if it is an angle."""
    read = np.flatnonzero(system.is_read[: system.blocks.states])
    places, is_angle = system.places[: len(read)], system.is_angle[read]
    centre, radius = guard.centre[places], guard.radius[places]
    error = Floats.of(system.interface.precision).difference_error(centre, radius, is_angle)
    rows = zip(read.tolist(), centre, radius, error, system.sensor_error[read], is_angle, strict=True)
    return {i: (Fraction(c), Fraction(r), Fraction(e), Fraction(s), bool(angle)) for i, c, r, e, s, angle in rows}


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
