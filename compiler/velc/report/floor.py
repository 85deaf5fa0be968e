"""The map: obstacles, goals and the tube, in the plane of the two states that the task names most."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

import numpy as np
from attrs import frozen
from contourpy import contour_generator

from velc.controller import Array
from velc.model.predicate import Clause, Predicate, names_of
from velc.report.canvas import Frame, Span, boxes, element, line, padded
from velc.report.margins import Margins
from velc.report.regions import depth, including, reach_of, samples, thresholds, touching
from velc.report.scene import Scene, Trace

WIDTH, HEIGHT = 480.0, 440.0
_GRID = 90


@frozen(eq=False)
class _Region:
    """`style` is goal, spare (a goal that the plan leaves out), wall, or fence (a wall for a part of the task)."""

    clause: Clause
    predicate: Predicate
    style: str
    others: Mapping[str, float]


@frozen(eq=False)
class Floor:
    names: tuple[str, str]
    frame: Frame
    marks: list[Element]

    def draw(self, *more: Element) -> Element:
        return self.frame.draw(f"↑ {self.names[1]}", "", [*self.marks, *more], f"{self.names[0]} →")

    def pixels(self, values: Mapping[str, Array]) -> tuple[Array, Array]:
        return self.frame.x(values[self.names[0]]), self.frame.y(values[self.names[1]])


def floor_of(scene: Scene, margins: Margins, traces: Sequence[Trace] = ()) -> Floor | None:
    """None if the proof has only one state."""
    names = _axes(scene)
    if names is None:
        return None
    bands, regions = [piece.bands() for piece in scene.pieces], list(_regions(scene, margins, names))
    spans = [reach_of((band[name] for band in bands), (trace.values[name] for trace in traces)) for name in names]
    alike = not any(state.is_angle for state in scene.model.states if state.name in names)
    frame = _frame(names, spans, regions, alike)
    shapes = [(region, _outlines(region, names, frame)) for region in regions]
    marks = [
        element("path", region.style, d="".join(line(*each.T) + "z" for each in outlines), tip=region.clause.text)
        for region, outlines in shapes
        if outlines
    ]
    for band, piece in zip(bands, scene.pieces, strict=True):
        x, y = frame.x(band[names[0]]), frame.y(band[names[1]])
        marks.append(element("path", "tube", d=boxes(x[0] - 0.5, x[2] + 0.5, y[0] + 0.5, y[2] - 0.5)))
        marks.append(element("path", "reference", d=line(x[1], y[1])))
        start = element("path", "start", d=boxes(x[0, 0] - 1, x[2, 0] + 1, y[0, 0] + 1, y[2, 0] - 1), tip="start")
        marks += [] if piece.begins else [start]
    return Floor(names, frame, [*marks, *_numbers(scene, shapes)])


def _axes(scene: Scene) -> tuple[str, str] | None:
    """A goal counts for more than a condition, so that a limit on a speed does not displace a position."""
    states = [state.name for state in scene.pieces[0].system.states]
    conditions = {*scene.model.always, *(clause for stage in scene.graph.stages for clause in stage.ensure)}
    walls = {name for clause in conditions - scene.goals.keys() for name in names_of(clause.predicate)}
    named = Counter([*walls, *(name for goal in scene.goals for name in [*names_of(goal.predicate)] * 2)])
    pair = sorted(sorted(states, key=lambda name: -named[name])[:2], key=states.index)
    return (pair[0], pair[1]) if len(pair) == 2 else None


def _regions(scene: Scene, margins: Margins, names: tuple[str, str]) -> Iterator[_Region]:
    """Each is cut through the reference, at the step where the tube comes nearest to breaking it."""
    goals, stages = scene.goals, [leg.stage for piece in scene.pieces for leg in piece.edge.legs]
    walls = dict.fromkeys([*scene.model.always, *(clause for stage in stages for clause in stage.ensure)])
    for clause in [*(wall for wall in walls if wall not in goals), *goals]:
        predicate = touching(clause.predicate, set(names))
        others: dict[str, float] = {}
        if hidden := names_of(predicate) - set(names):
            if clause not in margins:
                continue
            margin, piece = margins[clause]
            others = {name: band[1, : margin.step + 1][-1] for name, band in piece.bands().items() if name in hidden}
        if clause in goals:
            style = "goal" if clause in margins else "spare"
        else:
            style = "wall" if clause in scene.model.always or all(clause in s.ensure for s in stages) else "fence"
        if predicate.parts:
            yield _Region(clause, predicate, style, others)


def _frame(names: tuple[str, str], spans: list[Span], regions: list[_Region], alike: bool) -> Frame:
    """Takes in the limits and goals near the tube. Axes that may be `alike` share a scale, unless that wastes room."""
    wide = Frame(padded(spans[0], 0.6), padded(spans[1], 0.6), 1000, 1000)
    edges = [thresholds((region.predicate for region in regions), name) for name in names]
    for region in regions:
        if region.style in ("goal", "spare"):
            x, y, inside = _sampled(region, names, wide, 60)
            for axis, (found, values) in enumerate(zip(edges, (x, y), strict=True)):
                holds = inside.max(axis) > 0
                found += [] if holds[0] or holds[-1] else values[holds].tolist()
    across, up = (padded(including(span, found, 0.6), 0.06) for span, found in zip(spans, edges, strict=True))
    aspect = (across[1] - across[0]) / (up[1] - up[0])
    if not (alike and 0.6 < aspect < 2.5):
        return Frame(across, up, WIDTH, 0.75 * WIDTH)
    return Frame(across, up, min(WIDTH, HEIGHT * aspect), min(WIDTH / aspect, HEIGHT))


def _sampled(region: _Region, names: tuple[str, str], frame: Frame, count: int) -> tuple[Array, Array, Array]:
    x, y = (
        samples(region.predicate, names[0], frame.across, count),
        samples(region.predicate, names[1], frame.up, count),
    )
    return x, y, depth(region.predicate, {**region.others, names[0]: x, names[1]: y[:, None]}, (len(y), len(x)))


def _outlines(region: _Region, names: tuple[str, str], frame: Frame) -> list[Array]:
    """The closed lines, in pixels, round a goal or round what a wall forbids."""
    beyond = Frame(padded(frame.across, 0.02), padded(frame.up, 0.02), frame.width, frame.height)
    x, y, inside = _sampled(region, names, beyond, _GRID)
    shaded = np.pad(inside if region.style in ("goal", "spare") else -inside, 1, constant_values=-1.0)
    across, up = (
        np.pad(frame.x(x), 1, "reflect", reflect_type="odd"),
        np.pad(frame.y(y), 1, "reflect", reflect_type="odd"),
    )
    return [np.asarray(outline) for outline in contour_generator(across, up, shaded).lines(0.0)]


def _numbers(scene: Scene, shapes: list[tuple[_Region, list[Array]]]) -> Iterator[Element]:
    """Each goal's number, in the middle of each of its shapes. Goals in one spot share a label."""
    spots: dict[tuple[int, int], list[int]] = {}
    goals = scene.goals
    for region, outlines in shapes:
        for outline in outlines if region.clause in goals else ():
            x, y = (outline.min(0) + outline.max(0)) / 2
            spots.setdefault((round(x), round(y)), []).append(goals[region.clause])
    for (x, y), numbers in spots.items():
        yield element("text", "number middle", text=", ".join(map(str, numbers)), x=x, y=y + 5)
