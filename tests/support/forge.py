"""Certificates for controllers written by hand, with the best hints that the checker's own sets suggest."""

import numpy as np
from attrs import evolve, frozen
from velc.proof.lasso import lasso_of
from velc.proof.start import piece_of, start_set

from velc.controller import FLOAT_TYPES, Branch, Certificate, Controller, Guard, Hints, Segment
from velc.language import Model, read_sources
from velc.model.graph import graph_of
from velc.proof import interface_of, verify
from velc.proof.arithmetic import RIGOROUS
from velc.proof.floats import Floats
from velc.proof.steps import steps_of
from velc.proof.sweep import Closing, sweep
from velc.proof.system import system_of
from velc.proof.tube import tube_of

END = -1
ROUNDS = 30


def model_of(text):
    return read_sources({"task.vel": text.encode()}, "task.vel")


@frozen
class Leg:
    """A segment whose tables are these values, broadcast. It leads to leg `then`, to END, or else to the next one."""

    stage: int
    steps: int
    command: object = 0.0
    gain: object = 0.0
    reference: object = 0.0
    then: int | None = None


@frozen
class Claim:
    model: Model
    certificate: Certificate

    def verify(self):
        return verify(self.model, self.certificate)

    @property
    def system(self):
        controller, graph = self.certificate.controller, graph_of(self.model.task)
        used = sorted({segment.stage for segment in controller.segments} - {None})
        return system_of(self.model, controller.interface, [graph.stages[i] for i in used], endless=not graph.last)

    def tube(self, start=0):
        system, hints, branch = self.system, self.certificate.hints, self.certificate.controller.start[start]
        lasso = lasso_of(self.certificate, branch.segment, system, graph_of(self.model.task))
        closing = None if lasso.loop is None else Closing(lasso.loop, hints.laps, system.is_constant)
        with np.errstate(all="ignore"):
            steps = steps_of(system, lasso, RIGOROUS)
            first = start_set(system, piece_of(system, branch.guard), lasso.reference[0])
            return tube_of(system, steps, sweep(steps, first, closing, hints.columns))

    def about(self, text):
        return evolve(self, model=model_of(text))

    def with_controller(self, **changes):
        controller = evolve(self.certificate.controller, **changes)
        return evolve(self, certificate=evolve(self.certificate, controller=controller))

    def with_hints(self, **changes):
        return evolve(self, certificate=evolve(self.certificate, hints=evolve(self.certificate.hints, **changes)))

    def with_segment(self, index, **changes):
        segments = list(self.certificate.controller.segments)
        segments[index] = evolve(segments[index], **changes)
        return self.with_controller(segments=tuple(segments))

    def with_entry(self, index, table, at, value):
        """The claim with other entries in one table of one segment."""
        entries = getattr(self.certificate.controller.segments[index], table).copy()
        entries[at] = FLOAT_TYPES[self.certificate.controller.interface.precision](value)
        return self.with_segment(index, **{table: entries})

    def with_range(self, index, at, ends):
        ranges = [each.copy() for each in self.certificate.hints.ranges]
        ranges[index][at] = ends
        return self.with_hints(ranges=tuple(ranges))


def claim(text, *legs, guards=None, precision="single", substeps=1, laps=1, columns=60):
    """That `legs` do the task. `guards` lists (centre, radius, leg); without it, runs start at the first leg."""
    model = model_of(text)
    interface = interface_of(model, precision)
    width, inputs = interface.width, len(interface.inputs)

    def table(values, *shape):
        return np.broadcast_to(np.asarray(values, FLOAT_TYPES[precision]), shape).astype(float)

    def segment(leg, successors):
        rows = leg.steps
        tables = table(leg.reference, rows, width), table(1e-12, rows, width), table(leg.command, rows, inputs)
        return Segment(leg.stage, *tables, table(leg.gain, rows, inputs, width), successors)

    following = [i + 1 if leg.then is None else leg.then % (len(legs) + 1) for i, leg in enumerate(legs)]
    segments = [segment(leg, (Branch(None, to),)) for leg, to in zip(legs, following, strict=True)]
    if len(legs) in following:
        segments.append(segment(Leg(None, 1, reference=segments[-1].reference[-1]), ()))
    n = len(model.states)
    start = [Branch(Guard(table(centre, n), table(radius, n)), leg) for centre, radius, leg in guards or ()]
    controller = Controller(interface, tuple(start) or (Branch(None, 0),), tuple(segments))

    def hinted(operands):
        steps = [len(each) if each.successors else 0 for each in segments]
        ranges = tuple(np.tile([0.5, 0.501], (count, substeps + 1, operands, 1)) for count in steps)
        return Claim(model, Certificate(controller, Hints(substeps, laps, columns, ranges)))

    made = hinted(len(hinted(0).system.operands))
    for _ in range(ROUNDS):
        made, settled = _improved(made)
        if settled:
            break
    return made


def _improved(made):
    """Hints a little wider than the sets that the present ones give, or those, if they are wide enough and close."""
    system, controller, hints = made.system, made.certificate.controller, made.certificate.hints
    precision = controller.interface.precision
    floats, seen = Floats.of(precision), system.seen
    extents = [np.zeros((len(segment), len(seen))) for segment in controller.segments]
    found = [np.tile([np.inf, -np.inf], (*ranges.shape[:3], 1)) for ranges in hints.ranges]
    for start, branch in enumerate(controller.start):
        tube, row = made.tube(start), 0
        once, for_ever = controller.lasso(branch.segment)
        for i in once + for_ever:
            rows = slice(row, row := row + len(extents[i]))
            extents[i] = np.maximum(extents[i], tube.extent[rows, 1 : 1 + len(seen)])
            ends = tube.quantities[rows, :, : len(system.operands)]
            found[i] = np.stack([np.minimum(found[i], ends)[..., 0], np.maximum(found[i], ends)[..., 1]], -1)

    segments, ranges, settled = [], [], True
    for segment, extent, ends, old in zip(controller.segments, extents, found, hints.ranges, strict=True):
        measured, has = extent + system.sensor_error, segment.monitor[:, seen]
        needs = measured + floats.difference_error(segment.reference[:, seen], measured, system.is_angle)
        monitor = np.full(segment.monitor.shape, floats.largest)
        monitor[:, seen] = np.where(needs < floats.largest / 4, np.maximum(1.02 * needs, 1e-9), has)
        segments.append(evolve(segment, monitor=monitor.astype(FLOAT_TYPES[precision]).astype(float)))
        with np.errstate(all="ignore"):
            slack = (0.02 * np.diff(ends) + 1e-9) * [-1, 1]
            ranges.append(np.where((np.abs(ends) < 1e30).all(-1, keepdims=True), ends + slack, old))
            settled &= (np.maximum(1.001 * needs, 1e-10) < has).all() and (
                np.abs(ranges[-1] - old) < np.abs(slack) / 2
            ).all()
    return (
        made if settled else made.with_controller(segments=tuple(segments)).with_hints(ranges=tuple(ranges))
    ), settled
