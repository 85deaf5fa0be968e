"""The fewest knots whose straight lines stay close to a table, and come out exact in the controller's precision."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from velc.controller import FLOAT_TYPES, Array, Precision, Table
from velc.proof.floats import Floats

PLACINGS = 8  # A long span may begin at this many places within its own length.


def rounded(table: Array, precision: Precision) -> Array:
    """The nearest normal numbers of the precision, or zeros."""
    floats = Floats.of(precision)
    near = np.clip(np.nan_to_num(table), -floats.largest, floats.largest).astype(FLOAT_TYPES[precision]).astype(float)
    return np.where(np.abs(near) < floats.flushed, 0.0, near)


def knotted(rows: Array, tolerance: Array, precision: Precision) -> Table:
    """A table within `tolerance` of the rounded `rows`, entry by entry. It has no knots if those would save nothing."""
    flat, floats = rounded(rows, precision).reshape(len(rows), -1), Floats.of(precision)
    varies = (flat != flat[0]).any(0)
    allowed = tolerance = np.broadcast_to(tolerance, rows.shape).reshape(flat.shape)
    while True:
        knots = _fewest(flat[:, varies], allowed[:, varies], floats)
        values = np.where(varies, _on_grid(flat[knots], np.diff(knots)[:, None], floats), flat[knots]) + 0.0
        # A knot that is rounded for the span on one side also tilts the span on its other side.
        strays = np.abs(Table(values, tuple(knots)).rows - flat) > tolerance
        if not strays.any():
            return Table(values.reshape(-1, *rows.shape[1:]), tuple(knots) if len(knots) < len(rows) else ())
        allowed = np.where(strays, allowed / 2, allowed)


def _on_grid(exact: Array, spans: NDArray[np.intp], floats: Floats) -> Array:
    """The knots' values, rounded so that the rows between them come out exact."""
    values, sizes = exact, np.zeros_like(exact[1:])
    for _ in range(2):
        sizes = np.maximum(sizes, np.maximum(np.abs(values[:-1]), np.abs(values[1:])))
        # This is twice as coarse as exactness needs, since rounding to it may carry into the next exponent.
        grids = np.ldexp(4 * floats.unit * spans, np.frexp(sizes)[1])
        grids = np.maximum(grids, floats.flushed / floats.unit) * (spans > 1) * (sizes > 0)
        grid = np.maximum(np.pad(grids, ((1, 0), (0, 0))), np.pad(grids, ((0, 1), (0, 0))))
        values = np.where(grid > 0, np.round(exact / np.where(grid > 0, grid, 1)) * grid, exact)
    return values


def _fewest(rows: Array, tolerance: Array, floats: Floats) -> list[int]:
    """The shortest path from the first row to the last, by spans that are powers of two."""
    count, span = len(rows), 2
    spans: list[list[int]] = [[1] for _ in range(count)]
    while span < count:
        stride = max(span // PLACINGS, 1)
        windows, allowed = (sliding_window_view(each, span + 1, 0)[::stride] for each in (rows, tolerance))
        first, last = windows[..., :1], windows[..., -1:]
        size = np.maximum(np.abs(first), np.abs(last))
        grid = np.maximum(8 * floats.unit * span * size, floats.flushed / floats.unit * (size > 0))
        grid[size > floats.largest / 4] = np.nan  # A difference could overflow.
        errors = np.abs(first + (last - first) * np.linspace(0, 1, span + 1) - windows) + grid
        for start in np.flatnonzero((errors <= allowed).all((1, 2))).tolist():
            spans[start * stride].append(span)
        span *= 2
    knots, before = [0] + [count] * (count - 1), [0] * count
    for row in range(count - 1):
        for following in (row + each for each in spans[row]):
            if knots[row] + 1 < knots[following]:
                knots[following], before[following] = knots[row] + 1, row
    path = [count - 1]
    while path[-1]:
        path.append(before[path[-1]])
    return path[::-1]
