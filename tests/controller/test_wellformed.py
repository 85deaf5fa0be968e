import math

import numpy as np
import pytest
from attrs import evolve

from support.made import KINDS, made_certificate, made_controller
from velc.controller import (
    MAX_COLUMNS,
    MAX_ROWS,
    MAX_STARTS,
    MAX_SUBSTEPS,
    MAX_SWEPT_STEPS,
    Branch,
    Certificate,
    Guard,
    Malformed,
)

GOOD = made_certificate(made_controller(guarded=True, endless=False, history=1))
CONTROLLER, HINTS = GOOD.controller, GOOD.hints
FIRST, END = CONTROLLER.segments[0], CONTROLLER.segments[-1]
GUARD = CONTROLLER.start[0].guard


def planted(array, value):
    array = array.copy()
    array.flat[-1] = value
    return array


def first(items, **changes):
    return (evolve(items[0], **changes), *items[1:])


def segment(**changes):
    return evolve(CONTROLLER, segments=first(CONTROLLER.segments, **changes))


def end(replacement):
    return evolve(CONTROLLER, segments=(*CONTROLLER.segments[:-1], replacement))


def start(**changes):
    return evolve(CONTROLLER, start=first(CONTROLLER.start, **changes))


def interface(**changes):
    return evolve(CONTROLLER, interface=evolve(CONTROLLER.interface, **changes))


def entry(group, **changes):
    return interface(**{group: first(getattr(CONTROLLER.interface, group), **changes)})


CONTROLLERS = [
    (segment(gain=FIRST.gain[:, :, 1:]), "gain of segment 0 has shape"),
    (segment(monitor=FIRST.monitor[1:]), "monitor of segment 0 has shape"),
    (segment(command=FIRST.command[:, :1]), "command of segment 0 has shape"),
    (segment(reference=FIRST.reference[:, 1:]), "reference of segment 0 has shape"),
    (segment(reference=FIRST.reference[:0]), "has no steps"),
    (segment(gain=FIRST.gain.astype(np.float32)), "stored as doubles"),
    (segment(gain=planted(FIRST.gain, math.nan)), "not finite"),
    (segment(monitor=planted(FIRST.monitor, math.inf)), "not finite"),
    (segment(command=planted(FIRST.command, 0.1)), "not of single precision"),
    (segment(reference=planted(FIRST.reference, 2.0**200)), "not of single precision"),
    (segment(gain=planted(FIRST.gain, 2.0**-127)), "subnormal"),
    (segment(monitor=planted(FIRST.monitor, -1)), "monitor of segment 0 is negative"),
    (segment(stage=None), "must name a stage"),
    (segment(stage=-1), "must name a stage"),
    (segment(successors=(Branch(None, 4),)), "does not exist"),
    (segment(successors=(Branch(None, -1),)), "does not exist"),
    (segment(successors=(Branch(GUARD, 1),)), "has a guard"),
    (segment(successors=FIRST.successors * 2), "more than one successor"),
    (end(evolve(END, stage=0)), "one row and no stage"),
    (end(evolve(FIRST, stage=None, successors=())), "one row and no stage"),
    (start(segment=0), "no start leads to segment 2"),
    (start(segment=9), "does not exist"),
    (start(guard=Guard(GUARD.centre[1:], GUARD.radius)), "centre of start 0 has shape"),
    (start(guard=Guard(GUARD.centre, -GUARD.radius)), "radius of start 0 is negative"),
    (start(guard=Guard(GUARD.centre, planted(GUARD.radius, 0.1))), "not of single precision"),
    (evolve(CONTROLLER, start=()), "no start"),
    (evolve(CONTROLLER, start=CONTROLLER.start * MAX_STARTS), "starts, and the limit"),
    (made_controller(rows=MAX_ROWS // 2), "rows, and the limit"),
    (interface(precision="half"), "precision"),
    (interface(states=()), "no states"),
    (interface(inputs=()), "no inputs"),
    (interface(period=0.0), "period"),
    (interface(delay=-1), "delay is negative"),
    (interface(delay=2), "history"),
    (entry("states", sensor_error=math.nan), "sensor error"),
    (entry("states", initial=(1.0, 0.0)), "reversed"),
    (entry("disturbances", range=(0.0, math.inf)), "not finite"),
    (entry("inputs", limits=(-1.0, 0.1)), "not a number of single precision"),
    (entry("inputs", idle=2.0), "outside its range"),
]


@pytest.mark.parametrize(("controller", "reason"), CONTROLLERS)
def test_a_malformed_controller_makes_no_certificate(controller, reason):
    with pytest.raises(Malformed, match=reason):
        Certificate(controller, HINTS)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"substeps": 0}, "substeps"),
        ({"substeps": MAX_SUBSTEPS + 1}, "substeps"),
        ({"substeps": 3}, "has shape"),
        ({"laps": 0}, "laps"),
        ({"laps": MAX_SWEPT_STEPS + 1}, "laps"),
        ({"columns": 0}, "columns"),
        ({"columns": MAX_COLUMNS + 1}, "columns"),
        ({"ranges": HINTS.ranges[1:]}, "for each segment"),
        ({"ranges": (HINTS.ranges[0][0], *HINTS.ranges[1:])}, "four axes"),
        ({"ranges": (planted(HINTS.ranges[0], -1), *HINTS.ranges[1:])}, "reversed"),
        ({"ranges": (planted(HINTS.ranges[0], math.inf), *HINTS.ranges[1:])}, "not finite"),
        ({"ranges": (*HINTS.ranges[:-1], HINTS.ranges[2])}, "segment 3 has shape"),
    ],
)
def test_malformed_hints_make_no_certificate(changes, reason):
    with pytest.raises(Malformed, match=reason):
        Certificate(CONTROLLER, evolve(HINTS, **changes))


def test_laps_are_bounded_by_the_steps_that_they_make():
    endless = made_certificate(made_controller(**KINDS["plain"]))
    with pytest.raises(Malformed, match="steps, and the limit"):
        evolve(endless, hints=evolve(endless.hints, laps=MAX_SWEPT_STEPS // 2))
