"""Certificates for controllers written by hand, with the best hints that the checker's own sets suggest."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from attrs import evolve, frozen

from velc.controller import (
    FLOAT_TYPES,
    Branch,
    Cell,
    Certificate,
    Controller,
    Guard,
    Hints,
    Segment,
    SegmentHints,
    StoredSet,
    Table,
)
from velc.language import Model, read_sources
from velc.model.graph import graph_of
from velc.proof import interface_of, verify
from velc.proof.cells import within_cell
from velc.proof.checker import Case, enclose, system_for
from velc.proof.edge import boxes_of
from velc.proof.entry import handed_set, hull_of, initial_box, start_set
from velc.proof.floats import Floats
from velc.proof.guards import piece_of
from velc.proof.inclusion import needs_of, zonotope_of
from velc.proof.keys import keys_of
from velc.proof.paths import START
from velc.proof.structure import label_of

END = -1
ROUNDS = 30
SLACK = 0.02


def model_of(text):
    return read_sources({"task.vel": text.encode()}, "task.vel")


@frozen
class Leg:
    """A segment whose tables are these values, broadcast.

    then    the leg that follows, END, or a list of (centre, radius, leg), with None for no guard; else the next leg
    stored  "box", or the directions of a stored set, one in each row
    frame   the centre about which it is swept; a hidden state has one of 0 by default
    """

    stage: int
    steps: int
    command: object = 0.0
    gain: object = 0.0
    reference: object = 0.0
    then: object = None
    stored: object = None
    frame: object = None


@frozen
class Claim:
    model: Model
    certificate: Certificate

    def verify(self):
        return verify(self.model, self.certificate)

    @property
    def system(self):
        return system_for(self.certificate.controller, self.model, graph_of(self.model.task))

    def tube(self, index=0, cell=0):
        """That of one edge, unconfirmed."""
        with np.errstate(all="ignore"):
            return _swept(self, self.certificate.hints.cells[cell])[0][index][-1]

    def hints(self, index, cell=0):
        return self.certificate.hints.cells[cell].segments[index]

    def about(self, text):
        return evolve(self, model=model_of(text))

    def with_controller(self, **changes):
        controller = replace(self.certificate.controller, **changes)
        return evolve(self, certificate=replace(self.certificate, controller=controller))

    def with_hints(self, **changes):
        return evolve(self, certificate=replace(self.certificate, hints=replace(self.certificate.hints, **changes)))

    def with_segment(self, index, **changes):
        return self.with_controller(segments=_changed(self.certificate.controller.segments, index, **changes))

    def with_cell(self, cell, **changes):
        return self.with_hints(cells=_changed(self.certificate.hints.cells, cell, **changes))

    def with_segment_hints(self, index, cell=0, **changes):
        return self.with_cell(cell, segments=_changed(self.certificate.hints.cells[cell].segments, index, **changes))

    def with_entry(self, index, table, at, value):
        """The claim with other entries in one table of one segment."""
        controller = self.certificate.controller
        entries = controller.segments[index].tables[table].rows.copy()
        entries[at] = FLOAT_TYPES[controller.interface.precision](value)
        return self.with_segment(index, **{table: Table(entries)})

    def with_range(self, index, at, ends, cell=0):
        ranges = self.hints(index, cell).ranges.copy()
        ranges[at] = ends
        return self.with_segment_hints(index, cell, ranges=ranges)

    def with_frame(self, index, at, value):
        frame = self.hints(index).frame.copy()
        frame[at] = value
        return self.with_segment_hints(index, frame=frame)

    def with_stored(self, index, **changes):
        arrays = {name: np.array(value, float) for name, value in changes.items()}
        return self.with_segment_hints(index, stored=replace(self.hints(index).stored, **arrays))


def _changed(items, index, **changes):
    return (*items[:index], replace(items[index], **changes), *items[index + 1 :])


def claim(text, *legs, rounds=ROUNDS, **options):
    """That `legs` do the task. The options are those of `draft`."""
    made = draft(text, *legs, **options)
    for _ in range(rounds):
        with np.errstate(all="ignore"):
            better, settled = _improved(made)
        if settled:
            break
        made = better
    return made


def draft(text, *legs, guards=None, precision="single", substeps=1, laps=1, columns=60, memory=0, cells=(), tight=True):
    """The claim with no useful hints or monitors.

    `guards` lists (centre, radius, leg); without it, runs start at the first leg. A cell lists a range for each
    parameter.
    """
    model = model_of(text)
    interface, graph = interface_of(model, precision, memory), graph_of(model.task)
    width, results = interface.width, len(interface.inputs) + memory

    def numbers(values, *shape):
        return np.broadcast_to(np.asarray(values, FLOAT_TYPES[precision]), shape).astype(float)

    def branches(then):
        if isinstance(then, int):
            return (Branch(None, then % (len(legs) + 1)),)
        count = len(interface.readings)
        tests = [None if c is None else Guard(numbers(c, count), numbers(r, count)) for c, r, _ in then]
        return tuple(Branch(test, leg % (len(legs) + 1)) for test, (*_, leg) in zip(tests, then, strict=True))

    def segment(leg, successors):
        shapes = [(width,), (width,), (results,), (results, width)]
        values = zip((leg.reference, 1e-12, leg.command, leg.gain), shapes, strict=True)
        tables = (Table(numbers(each, leg.steps, *shape)) for each, shape in values)
        return Segment(leg.stage, *tables, successors, label_of(graph.stages[leg.stage]) if successors else None)

    segments = [segment(leg, branches(i + 1 if leg.then is None else leg.then)) for i, leg in enumerate(legs)]
    start = branches(guards or 0)
    if any(branch.segment == len(legs) for each in segments for branch in each.successors):
        legs = (*legs, Leg(None, 1, reference=segments[-1].reference.rows[-1]))
        segments.append(segment(legs[-1], ()))
    controller = Controller(interface, start, tuple(segments))
    system, keys = system_for(controller, model, graph), keys_of(model, graph)
    operands, moving, size = tuple(map(keys.get, system.operands)), system.blocks.moving, system.blocks.coordinates - 1

    def hinted(leg):
        ranges = np.tile([0.5, 0.501], (0 if leg.stage is None else leg.steps, substeps + 1, len(operands), 1))
        frame = stored = None
        if leg.frame is not None or not system.is_read.all():
            centre = np.broadcast_to(0.0 if leg.frame is None else leg.frame, (leg.steps, moving))
            frame = np.stack([centre, np.full(centre.shape, 1e-12)], 1)
        if leg.stored is not None:
            directions = np.zeros((size, 0)) if isinstance(leg.stored, str) else np.array(leg.stored, float).T
            stored = StoredSet(np.zeros(size), directions, np.zeros(directions.shape[1]), np.zeros(size))
        return SegmentHints(ranges, operands, laps, frame, stored)

    sides = cells or [[unknown.range for unknown in interface.parameters]]
    cells = tuple(Cell(tuple((float(a), float(b)) for a, b in each), tuple(map(hinted, legs))) for each in sides)
    return Claim(model, Certificate(controller, Hints(columns, cells, tight)))


def _swept(made, cell):
    """With nothing confirmed: each edge as (path, system, tube), and the sets that enter each segment from another."""
    controller, hints, graph = made.certificate.controller, made.certificate.hints, graph_of(made.model.task)
    case = Case(controller, cell, within_cell(made.model, cell.parameters), graph, keys_of(made.model, graph))
    edges, handed, arrivals = [], {}, defaultdict(list)

    def exits(index, system, branches, whole):
        for position, branch in enumerate(branches):
            if branch and (piece := piece_of(system, whole, branch.guard)):
                boxes = boxes_of(controller.segments[branch.segment], cell.segments[branch.segment], system)
                yield (index, position), branch.segment, piece, boxes.centre[0]

    system = case.system(case.paths[0])
    for entry, segment, piece, centre in exits(START, system, controller.start, initial_box(system)):
        handed[entry] = start_set(system, piece, centre)
        arrivals[segment].append((handed[entry], None))
    for index, path in enumerate(case.paths):
        if path.entry and path.entry not in handed:
            continue
        system, edge, forks = case.system(path), case.edge(path), controller.segments[path.segments[-1]].forks
        first = handed[path.entry] if path.entry else zonotope_of(cell.segments[path.segments[0]].stored)
        tube = enclose(system, edge, first, hints, case.laps(path), forks)
        edges.append((path, system, tube))
        if path.leaves and all(np.isfinite(end).all() for end in tube.ends):
            whole = hull_of(system, tube.ends, edge.boxes.centre[-1])
            for entry, segment, piece, centre in exits(index, system, path.exits, whole):
                for end in tube.ends:
                    handed[entry] = handed_set(system, end, whole, piece, edge.boxes.centre[-1], centre)
                    arrivals[segment].append((handed[entry], tube.quantities[-1, -1, system.of_outputs]))
    return edges, arrivals


def _improved(made):
    """Hints a little wider than the sets that the present ones give, and whether those are wide enough and close."""
    system, controller = made.system, made.certificate.controller
    floats, precision = Floats.of(controller.interface.precision), controller.interface.precision
    cells, distances, settled = zip(*(_improved_cell(made, cell) for cell in made.certificate.hints.cells), strict=True)
    segments, settled = [], all(settled)
    for segment, *apart in zip(controller.segments, *distances, strict=True):
        measured = (np.max(apart, 0) + system.sensor_error)[:, system.is_read]
        reference, has = segment.reference.rows[:, system.places], segment.monitor.rows[:, system.places]
        needs = measured + floats.difference_error(reference, measured, system.is_angle[system.is_read])
        monitor = np.full(segment.monitor.rows.shape, floats.largest)
        monitor[:, system.places] = np.where(needs < floats.largest / 4, np.maximum((1 + SLACK) * needs, 1e-9), has)
        segments.append(replace(segment, monitor=Table(monitor.astype(FLOAT_TYPES[precision]).astype(float))))
        settled &= _is_enough(has, needs)
    return made.with_controller(segments=tuple(segments)).with_hints(cells=cells), settled


def _is_enough(has, needs):
    return (np.maximum(1.001 * needs, 1e-10) < has).all()


def _improved_cell(made, cell):
    """Better hints, each segment's greatest distances from its reference, and whether the present hints will do."""
    whole, segments = made.system, made.certificate.controller.segments
    moving, rows = whole.blocks.moving, whole.blocks.of_moving
    extents = [np.zeros((len(segment), moving)) for segment in segments]
    outputs = [np.zeros((len(segment), whole.blocks.outputs)) for segment in segments]
    found = [np.tile([np.inf, -np.inf], (*each.ranges.shape[:3], 1)) for each in cell.segments]

    def reach(i, extent, ends):
        count, reference = len(extent), segments[i].reference.rows[:, whole.places[len(whole.places) - ends.shape[1] :]]
        extents[i][:count] = np.maximum(extents[i][:count], extent)
        outputs[i][:count] = np.maximum(outputs[i][:count], np.abs(ends - reference[:count, :, None]).max(-1))

    edges, arrivals = _swept(made, cell)
    for path, system, tube in edges:
        row, operands = 0, [whole.operands.index(node) for node in system.operands]
        read = np.concatenate([tube.quantities[:1, 0], tube.quantities[:, -1]])[:, system.of_outputs]
        for i in path.segments:
            steps = slice(row, row := row + len(segments[i]))
            reach(i, tube.extent[steps, rows], read[steps])
            ends, old = tube.quantities[steps, :, : len(operands)], found[i][:, :, operands]
            found[i][:, :, operands] = np.stack([np.minimum(old, ends)[..., 0], np.maximum(old, ends)[..., 1]], -1)
        if path.loop is not None or not path.exits:
            after = path.segments[path.loop] if path.exits else segments[i].successors[0].segment
            reach(after, tube.extent[-1:, rows], read[-1:])
    for zonotope, read in arrivals[len(segments) - 1] if not segments[-1].successors else ():
        reach(len(segments) - 1, np.abs(zonotope).sum(1)[None, rows], read[None])

    radii = edges[0][1].parameters.radius if edges else np.zeros(len(cell.parameters))
    hints, distances, settled = [], [], True
    for i, (old, ends) in enumerate(zip(cell.segments, found, strict=True)):
        slack, is_used = (SLACK * np.diff(ends) + 1e-9) * [-1, 1], ends[..., :1] != np.inf
        ranges = np.where((np.abs(ends) < 1e30).all(-1, keepdims=True), ends + slack, old.ranges)
        settled &= ((np.abs(ranges - old.ranges) < np.abs(slack) / 2) | ~is_used).all()
        frame, stored, boxes = old.frame, old.stored, boxes_of(segments[i], old, whole)
        if frame is not None:
            settled &= _is_enough(frame[:, 1], extents[i])
            bound = np.where(extents[i] < 1e30, np.maximum((1 + SLACK) * extents[i], 1e-9), frame[:, 1])
            frame = np.stack([frame[:, 0], bound], 1)
        if stored and arrivals[i]:
            stored, holds = _improved_stored(stored, [zonotope for zonotope, _ in arrivals[i]], radii)
            settled &= holds
        hints.append(replace(old, ranges=ranges, frame=frame, stored=stored))
        distances.append(np.hstack([extents[i] + np.abs(boxes.centre - boxes.reference[:, :moving]), outputs[i]]))
    return replace(cell, segments=tuple(hints)), distances, settled


def _improved_stored(stored, arrivals, radii):
    """A wider set about the same centre, and whether the present one holds the arrivals. Parameters get no slack."""
    sizes, box = zip(*(needs_of(each, stored.centre, stored.directions, radii) for each in arrivals), strict=True)
    sizes, box, first = np.max(sizes, 0), np.max(box, 0), len(stored.centre) - len(radii)
    if not (np.concatenate([sizes, box]) < 1e30).all():
        return stored, False
    holds = (sizes <= stored.sizes).all() and (box <= stored.box).all()
    sizes = np.where(stored.directions[first:].any(0), sizes, (1 + SLACK) * sizes)
    return replace(stored, sizes=sizes, box=np.concatenate([(1 + SLACK) * box[:first] + 1e-12, box[first:]])), holds
