"""Whether some boxes cover another, in exact rationals."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import islice

from velc.proof.rejection import require

Interval = tuple[Fraction, Fraction]
Box = tuple[Interval, ...]

MOST_SIDES = 20_000  # Of the boxes that nothing has covered yet.


def is_covered(whole: Box, parts: Iterable[list[list[Interval]]], what: str) -> bool:
    """A part has, for each axis, ascending disjoint intervals. It holds the points that lie in one on every axis."""
    gaps, most = [whole], MOST_SIDES // max(len(whole), 1)
    for part in parts:
        gaps = list(islice((rest for gap in gaps for rest in _outside(gap, part)), most + 1))
        require(len(gaps) <= most, f"{what} overlap in too many ways to check")
    return not gaps


def _overlaps(arc: Interval, side: Interval) -> bool:
    """Touching a side at its end covers nothing that its neighbours do not, and would only cut the gap to slivers."""
    (a, b), (low, high) = arc, side
    return a <= low <= b if low == high else a < high and low < b


def _outside(box: Box, part: list[list[Interval]]) -> Iterator[Box]:
    """Boxes that hold all of `box` that is not in `part`."""
    inside = [[arc for arc in arcs if _overlaps(arc, side)] for side, arcs in zip(box, part, strict=True)]
    if not all(inside):
        yield box
        return
    core = list(box)
    for axis, arcs in enumerate(inside):
        low, high = box[axis]
        edges = [low, *(end for arc in arcs for end in arc), high]
        holes = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
        yield from ((*core[:axis], hole, *core[axis + 1 :]) for hole in holes)
        core[axis] = (max(low, arcs[0][0]), min(high, arcs[-1][1]))
