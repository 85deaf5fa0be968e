import math
from dataclasses import replace

import numpy as np
import pytest

from closed_loop.loops import document_of
from support.made import made_certificate, made_controller
from support.programs import ROOT
from velc.controller import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_LAPS,
    MAX_SUBSTEPS,
    Branch,
    Certificate,
    Guard,
    Label,
    Malformed,
    StoredSet,
    Table,
)
from velc.language import read_task
from velc.proof import Rejected, verify
from velrt.wellformed import MAX_BRANCHES, MAX_ROWS

GOOD = made_certificate(made_controller(guarded=True, endless=False, history=1))
CONTROLLER, HINTS = GOOD.controller, GOOD.hints
FIRST, END = CONTROLLER.segments[0], CONTROLLER.segments[-1]
GUARD = CONTROLLER.start[0].guard
REFERENCE, MONITOR, COMMAND, GAIN = (table.values for table in FIRST.tables.values())
CELL = HINTS.cells[0]
RANGES = [each.ranges for each in CELL.segments]


def planted(array, value):
    array = array.copy()
    array.flat[-1] = value
    return array


def first(items, **changes):
    return (replace(items[0], **changes), *items[1:])


def segment(**changes):
    changes = {name: Table(value) if isinstance(value, np.ndarray) else value for name, value in changes.items()}
    return replace(CONTROLLER, segments=first(CONTROLLER.segments, **changes))


def command(knots, *values):
    return segment(command=Table(np.repeat(np.array(values, float)[:, None], 2, 1), knots))


def end(replacement):
    return replace(CONTROLLER, segments=(*CONTROLLER.segments[:-1], replacement))


def start(**changes):
    return replace(CONTROLLER, start=first(CONTROLLER.start, **changes))


def interface(**changes):
    return replace(CONTROLLER, interface=replace(CONTROLLER.interface, **changes))


def entry(group, **changes):
    return interface(**{group: first(getattr(CONTROLLER.interface, group), **changes)})


CONTROLLERS = [
    (segment(gain=GAIN[:, :, 1:]), "gain of segment 0 has shape"),
    (segment(monitor=MONITOR[1:]), "monitor of segment 0 has shape"),
    (segment(command=COMMAND[:, :1]), "command of segment 0 has shape"),
    (segment(reference=REFERENCE[:, 1:]), "reference of segment 0 has shape"),
    (segment(reference=REFERENCE[:0]), "has no steps"),
    (segment(gain=GAIN.astype(np.float32)), "stored as doubles"),
    (segment(gain=planted(GAIN, math.nan)), "not finite"),
    (segment(monitor=planted(MONITOR, math.inf)), "not finite"),
    (segment(command=planted(COMMAND, 0.1)), "not of single precision"),
    (segment(reference=planted(REFERENCE, 2.0**200)), "not of single precision"),
    (segment(gain=planted(GAIN, 2.0**-127)), "subnormal"),
    (segment(monitor=planted(MONITOR, -1)), "monitor of segment 0 is negative"),
    (segment(stage=None), "must name a stage"),
    (segment(stage=-1), "must name a stage"),
    (segment(successors=(Branch(None, 4),)), "does not exist"),
    (segment(successors=(Branch(None, -1),)), "does not exist"),
    (segment(successors=(Branch(Guard(GUARD.centre[1:], GUARD.radius), 1),)), "a successor of segment 0 has shape"),
    (segment(successors=FIRST.successors * MAX_BRANCHES), "branches, and the limit"),
    (command((0, 2), 0, 1, 2), "command of segment 0 has shape"),
    (command((1, 2), 0, 1), "from its first row to its last"),
    (command((0, 4), 0, 1), "from its first row to its last"),
    (command((0, 0, 2), 0, 1, 2), "powers of two apart"),
    (command((0, 3, 2), 0, 1, 2), "powers of two apart"),
    (command((0, 2), 1, 1 + 2.0**-23), "not exact"),
    (command((0, 2), -(2.0**127), 2.0**127), "not exact"),
    (command((0, 2), 0, 2.0**-126), "not exact"),
    (end(replace(END, label=Label(0, ends=True))), "one row and no stage"),
    (end(replace(END, stage=0)), "one row and no stage"),
    (end(replace(FIRST, stage=None, successors=())), "one row and no stage"),
    (start(segment=0), "no start leads to segment 2"),
    (start(segment=9), "does not exist"),
    (start(guard=Guard(GUARD.centre[1:], GUARD.radius)), "centre of start 0 has shape"),
    (start(guard=Guard(GUARD.centre, -GUARD.radius)), "radius of start 0 is negative"),
    (start(guard=Guard(GUARD.centre, planted(GUARD.radius, 0.1))), "not of single precision"),
    (replace(CONTROLLER, start=()), "no start"),
    (replace(CONTROLLER, start=CONTROLLER.start * MAX_BRANCHES), "branches, and the limit"),
    (made_controller(rows=MAX_ROWS // 2), "rows, and the limit"),
    (interface(precision="half"), "precision"),
    (interface(states=()), "no states"),
    (interface(inputs=()), "no inputs"),
    (interface(period=0.0), "period"),
    (interface(delay=-1), "delay is negative"),
    (interface(delay=2), "history"),
    (interface(memory=-1), "state is negative"),
    (interface(memory=1), "reference of segment 0 has shape"),
    (interface(states=tuple(replace(each, is_hidden=True) for each in CONTROLLER.interface.states)), "reads nothing"),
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


def cell(**changes):
    return replace(HINTS, cells=(replace(CELL, **changes),))


def hints(index=0, **changes):
    return cell(
        segments=tuple(replace(each, **changes) if i == index else each for i, each in enumerate(CELL.segments))
    )


def stored(directions=(4, 2), box=0.0):
    return StoredSet(np.zeros(4), np.zeros(directions), np.zeros(directions[1]), np.full(4, box))


@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        (hints(ranges=RANGES[0][:, :1]), "sub-steps"),
        (hints(ranges=np.repeat(RANGES[0][:, :1], MAX_SUBSTEPS + 2, 1)), "sub-steps"),
        (hints(operands=("only one",)), "has shape"),
        (hints(laps=0), "laps"),
        (hints(laps=MAX_LAPS + 1), "laps"),
        (replace(HINTS, columns=0), "columns"),
        (replace(HINTS, columns=MAX_COLUMNS + 1), "columns"),
        (cell(segments=CELL.segments[1:]), "for each segment"),
        (hints(ranges=RANGES[0][0]), "four axes"),
        (hints(ranges=planted(RANGES[0], -1)), "reversed"),
        (hints(ranges=planted(RANGES[0], math.inf)), "not finite"),
        (hints(3, ranges=RANGES[2]), "segment 3 has shape"),
        (replace(HINTS, cells=()), "cells"),
        (replace(HINTS, cells=(CELL,) * (MAX_CELLS + 1)), "cells"),
        (cell(parameters=()), "bound each parameter"),
        (cell(parameters=((1.0, 0.0),)), "reversed"),
        (hints(frame=np.zeros((2, 2, 5))), "frame of segment 0 has shape"),
        (hints(stored=stored(directions=(3, 2))), "stored set of segment 0 has shape"),
        (hints(stored=stored(box=math.nan)), "not finite"),
        (hints(stored=stored(directions=(4, MAX_COLUMNS + 1))), "generators"),
        (hints(3, stored=stored()), "stores no set"),
    ],
)
def test_malformed_hints_make_no_certificate(wrong, reason):
    with pytest.raises(Malformed, match=reason):
        Certificate(CONTROLLER, wrong)


def test_knots_must_be_a_power_of_two_apart():
    controller = made_controller(rows=4)
    thirds = first(controller.segments, command=Table(np.array([[0.0, 0], [3, 3]]), (0, 3)))
    with pytest.raises(Malformed, match="powers of two apart"):
        made_certificate(replace(controller, segments=thirds))


def test_laps_are_bounded_by_the_steps_that_they_make(built):
    task = ROOT / "examples/paper/rooms9.vel"
    certificate = document_of(built(task)).certificate
    (whole,) = certificate.hints.cells
    many = replace(whole, segments=tuple(replace(each, laps=MAX_LAPS // 2) for each in whole.segments))
    with pytest.raises(Rejected, match="to check"):
        verify(read_task(task).model, replace(certificate, hints=replace(certificate.hints, cells=(many,))))
