"""SVG elements, and a pair of axes to draw them in. The colours are in figures.css."""

import math
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from velc.controller import Array

Span = tuple[float, float]

LEFT, RIGHT, TOP, BOTTOM = 54, 12, 24, 24
_OVERSHOOT = 2000  # Pixels beyond the frame at which an unbounded shape is cut.


def element(tag: str, style: str = "", *children: Element, text: str = "", tip: str = "", **values: object) -> Element:
    """`style` is the class, and `tip` shows under the pointer."""
    attributes = {key: f"{value:.1f}" if isinstance(value, float) else str(value) for key, value in values.items()}
    made = Element(tag, {"class": style} if style else {}, **attributes)
    made.text = text
    made.extend([element("title", text=tip), *children] if tip else children)
    return made


def picture(width: float, height: float, label: str, children: Iterable[Element]) -> Element:
    made = element("svg", "", *children, viewBox=f"0 0 {width:.0f} {height:.0f}", width=width, height=height)
    made.attrib |= {"role": "img", "aria-label": label}
    return made


def as_text(svg: Element) -> str:
    return tostring(svg, encoding="unicode")


def figure_styles() -> str:
    return Path(__file__).with_name("figures.css").read_text(encoding="utf-8")


def line(x: Array, y: Array) -> str:
    """Path data through those pixels, without the ones that lie on the way between their neighbours."""
    points = np.round(np.stack([x, y], 1), 1)
    points = points[np.append(True, np.diff(points, axis=0).any(1))]
    before, after = np.diff(points[:-1], axis=0), np.diff(points[1:], axis=0)
    bends = np.abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]) > 1e-6
    kept = np.ones(len(points), bool)
    kept[1:-1] = bends | ((before * after).sum(1) < 0)
    return "M" + " ".join(f"{a:g},{b:g}" for a, b in points[kept].tolist())


def boxes(left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike) -> str:
    """Path data for the union of those rectangles of pixels."""
    sides = np.round(np.stack(np.broadcast_arrays(left, right, bottom, top), -1).reshape(-1, 4), 1)
    return "".join(dict.fromkeys(f"M{a:g},{c:g}H{b:g}V{d:g}H{a:g}z" for a, b, c, d in sides.tolist()))


def padded(span: Span, share: float) -> Span:
    """`span` with that share added at each end. One that is a single number but for rounding gets a readable width."""
    low, high = span
    size = max(abs(low), abs(high))
    room = (share * (high - low) if high - low > 1e-7 * size else 0.01 * size) or 1.0
    return low - room, high + room


@frozen
class Frame:
    """Shows the spans `across` and `up` in a rectangle of pixels. Its marks count pixels from its top left corner."""

    across: Span
    up: Span
    width: float
    height: float

    def x(self, values: ArrayLike) -> Array:
        return _pixels(values, *self.across, self.width)

    def y(self, values: ArrayLike) -> Array:
        return _pixels(values, *self.up[::-1], self.height)

    def draw(self, title: str, note: str, marks: Iterable[Element], caption: str = "") -> Element:
        """`title` and `note` stand above the frame, and `caption` names the horizontal axis."""
        width, height = self.width, self.height
        columns, rows = _ticks(self.across, width / 80), _ticks(self.up, max(height / 60, 3))
        grid = [f"M{self.x(t):.1f},0V{height:.1f}" for t in columns] + [f"M0,{self.y(t):.1f}H{width:.1f}" for t in rows]
        group = element(
            "g",
            "",
            element("path", "grid", d="".join(grid)),
            element("svg", "", *marks, width=width, height=height),
            element("rect", "border", width=width, height=height),
            *(element("text", "tick middle", text=f"{t:.8g}", x=float(self.x(t)), y=height + 15) for t in columns),
            *(element("text", "tick end", text=f"{t:.8g}", x=-6, y=float(self.y(t)) + 4) for t in rows),
            element("text", "name", text=title, y=-8),
            element("text", "tick end", text=note, x=width, y=-8),
            element("text", "name end", text=caption, x=width, y=height + 32),
            transform=f"translate({LEFT},{TOP})",
        )
        return picture(LEFT + width + RIGHT, TOP + height + BOTTOM + 14 * bool(caption), title, [group])


def _pixels(values: ArrayLike, first: float, last: float, length: float) -> Array:
    pixels = (np.asarray(values, float) - first) / (last - first) * length
    return np.asarray(np.fmin(np.fmax(pixels, -_OVERSHOOT), length + _OVERSHOOT))


def _ticks(span: Span, most: float) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    rough = (span[1] - span[0]) / (most + 1)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= 0.999 * rough)
    return [count * step for count in range(math.ceil(span[0] / step), math.floor(span[1] / step) + 1)]
