"""Simulated runs over the tube, as one SVG file that stands still or moves."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np

from velc.controller import Array
from velc.report import charts
from velc.report.canvas import LEFT, TOP, as_text, element, figure_styles, picture
from velc.report.floor import Floor, floor_of
from velc.report.margins import margins_of
from velc.report.scene import Scene, Trace

_SHORTEST, _LONGEST = 4.0, 20.0  # Seconds of animation. Between these it runs in real time.
_HEADING = 30


@np.errstate(all="ignore")
def runs_figure(scene: Scene, traces: Sequence[Trace], heading: str, moving: bool) -> bytes:
    """The map, then a chart for each state and command."""
    panels, floor = charts.charts_of(scene, traces), floor_of(scene, margins_of(scene), traces)
    steps = charts.steps_shown(scene, traces)
    seconds = float(np.clip(steps * (scene.controller.interface.period or 0.1), _SHORTEST, _LONGEST))
    if moving:
        for panel in panels:
            panel.append(_cursor(seconds))
    left = [floor.draw(*_runs(floor, traces, steps, seconds if moving else None))] if floor else []
    width, height = _arrange([*left, *panels])
    frame = [
        element("style", text=figure_styles()),
        element("rect", width="100%", height="100%", fill="#fff"),
        element("text", "name", text=heading, x=LEFT, y=20),
        element("text", "tick end", text=charts.time_unit(scene), x=width - 12, y=height + 6),
    ]
    svg = picture(width, height + 14, heading, [*frame, *left, *panels])
    svg.set("xmlns", "http://www.w3.org/2000/svg")
    return as_text(svg).encode()


def _arrange(panels: Sequence[Element]) -> tuple[float, float]:
    """Places the panels in order, down columns of about the same height. Returns the size of it all."""
    heights = np.array([float(panel.attrib["height"]) for panel in panels])
    count, width = 2 if len(panels) < 12 else 3, max(float(panel.attrib["width"]) for panel in panels)
    columns = ((heights.cumsum() - heights / 2) * count / heights.sum()).astype(int)
    bottoms = [float(_HEADING)] * count
    for panel, column, height in zip(panels, columns, heights, strict=True):
        panel.attrib |= {"x": f"{column * width:.0f}", "y": f"{bottoms[column]:.0f}"}
        bottoms[column] += height
    return count * width, max(bottoms)


def _runs(floor: Floor, traces: Sequence[Trace], steps: int, seconds: float | None) -> list[Element]:
    marks = [charts.trace_mark(trace, *floor.pixels(trace.values)) for trace in traces]
    if seconds is not None:
        for trace in traces:
            x, y = (np.pad(pixels, (0, steps + 1 - len(pixels)), "edge") for pixels in floor.pixels(trace.values))
            moves = _motion("cx", x, seconds), _motion("cy", y, seconds)
            marks.append(element("circle", "robot faulty" if trace.faulty else "robot", *moves, cx=x[0], cy=y[0], r=4))
    return marks


def _cursor(seconds: float) -> Element:
    sweep = _motion("x", LEFT + np.array([0, charts.WIDTH / charts.OVERRUN]), seconds)
    return element("rect", "cursor", sweep, x=LEFT, y=TOP, width=1, height=charts.HEIGHT)


def _motion(attribute: str, pixels: Array, seconds: float) -> Element:
    values = ";".join(f"{pixel:.1f}" for pixel in pixels)
    return element("animate", attributeName=attribute, values=values, dur=f"{seconds:g}s", repeatCount="indefinite")
