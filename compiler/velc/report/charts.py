"""Each state and command over time, against its limits and goals."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.model.predicate import AllOf, Clause, conjuncts, names_of
from velc.proof.demands import AT_THE_END
from velc.report.canvas import Frame, boxes, element, line, padded
from velc.report.regions import depth, including, reach_of, samples, stretches, thresholds
from velc.report.scene import Scene, Trace

WIDTH, HEIGHT = 440.0, 110.0
OVERRUN = 1.015  # The time axis is this much longer than the steps, so that a last arrival shows.
CONSTANT = 1e-9  # A command that moves by less than this share of its range is drawn against the whole range.


@frozen(eq=False)
class _Window:
    """What one clause demands of single variables, and the first and last instant of each time that it does."""

    bounds: dict[str, AllOf]
    times: Array  # (2, stretches), in steps
    is_goal: bool
    text: str


def time_unit(scene: Scene) -> str:
    return "steps" if scene.model.period is None else "seconds"


def steps_shown(scene: Scene, traces: Sequence[Trace]) -> int:
    """The whole plan and every run. A short cycle is repeated until it can be seen."""
    prefix, cycle = scene.controller.steps()
    runs = (len(trace.values[scene.model.states[0].name]) - 1 for trace in traces)
    return max(prefix + prefix // 4 * bool(cycle), *(piece.begins + len(piece.edge) for piece in scene.pieces), *runs)


def charts_of(scene: Scene, traces: Sequence[Trace] = ()) -> list[Element]:
    """One chart for each state that the proof follows, then one for each command."""
    model, steps = scene.model, steps_shown(scene, traces)
    period = 1.0 if model.period is None else float(model.period)
    bands, windows = [piece.bands(steps) for piece in scene.pieces], list(_windows(scene, steps))
    ranges = {command.name: (float(command.range.low), float(command.range.high)) for command in model.inputs}
    spreads, (prefix, cycle) = [piece.spreads(steps) for piece in scene.pieces], scene.controller.steps()

    def chart(name: str) -> Element:
        tubes, mine = [band[name] for band in bands], [window for window in windows if name in window.bounds]
        reach = reach_of(tubes, (trace.values[name] for trace in traces))
        span = including(reach, thresholds((window.bounds[name] for window in mine), name), 2.0)
        span = including(span, ranges.get(name, ()), 50.0)
        if name in ranges and span[1] - span[0] < CONSTANT * (ranges[name][1] - ranges[name][0]):
            span = ranges[name]
        frame = Frame((0, OVERRUN * steps * period), padded(span, 0.1), WIDTH, HEIGHT)

        def pixels(values: Array, begins: int = 0) -> tuple[Array, Array]:
            if name not in ranges:
                return frame.x(period * (begins + np.arange(len(values)))), frame.y(values)
            return frame.x(period * np.repeat(begins + np.arange(len(values) + 1), 2)[1:-1]), frame.y(
                np.repeat(values, 2)
            )

        marks = [_shade(window, name, frame, period) for window in mine]
        if name in ranges:
            beyond = boxes(0, WIDTH, frame.y([-np.inf, ranges[name][1]]), frame.y([ranges[name][0], np.inf]))
            marks.insert(0, element("path", "wall", d=beyond, tip="out of range"))
        if cycle:
            marks.append(element("path", "lap", d=f"M{frame.x(period * prefix):.1f},0V{HEIGHT:g}"))
        for piece, (_, middle, _), spread in zip(scene.pieces, tubes, spreads, strict=True):
            (x, below), (_, above) = (pixels(side, piece.begins - piece.lead) for side in spread[name])
            outline = line(np.append(x, x[::-1]), np.append(below, above[::-1])) + "z"
            marks += [
                element("path", "tube", d=outline),
                element("path", "reference", d=line(*pixels(middle, piece.begins))),
            ]
        marks += [trace_mark(trace, *pixels(trace.values[name])) for trace in traces if len(trace.values[name])]
        low, _, high = np.hstack(tubes)
        return frame.draw(name, f"tube from {low.min():.4g} to {high.max():.4g}", marks)

    return [chart(name) for name in bands[0]]


def trace_mark(trace: Trace, x: Array, y: Array) -> Element:
    """A run that failed ends in a cross."""
    cross = "m-3,-3l6,6m0,-6l-6,6" if trace.faulty else ""
    return element("path", "run faulty" if trace.faulty else "run", d=line(x, y) + cross)


def _windows(scene: Scene, steps: int) -> Iterator[_Window]:
    during: dict[Clause, Array] = {}  # Marks on the instants, and on the steps between them.
    for piece in scene.pieces:
        order = piece.order(steps)
        for demand in piece.demands:
            marked = during.setdefault(demand.clause, np.zeros(2 * steps + 1))
            active = 2 * np.flatnonzero((demand.steps.start <= order) & (order < demand.steps.stop))
            for offset in (2,) if demand.parts == AT_THE_END else (0, 1, 2):
                marked[2 * piece.begins + active + offset] = 1
    goals = scene.goals
    for clause, marked in during.items():
        named = [(part, names_of(part)) for part in conjuncts(clause.predicate)]
        alone = dict.fromkeys(name for _, names in named if len(names) == 1 for name in names)
        bounds = {name: AllOf(tuple(part for part, names in named if names == {name})) for name in alone}
        yield _Window(bounds, stretches(marked > 0) / 2, clause in goals, clause.text)


def _shade(window: _Window, name: str, frame: Frame, period: float) -> Element:
    """What a goal allows, or what a condition forbids."""
    values = samples(window.bounds[name], name, padded(frame.up, 0.02), 400)
    holds = depth(window.bounds[name], {name: values}, values.shape) >= 0
    bottom, top = frame.y(values[stretches(holds == window.is_goal)])[:, :, None]
    left, right = frame.x(period * window.times)
    overhang = 3 if window.is_goal else 0  # An arrival takes no time, yet must show.
    shape = boxes(left - overhang, np.where(right * OVERRUN > WIDTH - 1, WIDTH + 1, right + overhang), bottom, top)
    return element("path", "goal" if window.is_goal else "wall", d=shape, tip=window.text)
