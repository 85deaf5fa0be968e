"""What checking a certificate would take, from its sizes and the task's, before any set is made."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from velc.controller import Cell, Certificate
from velc.language.limits import NESTING
from velc.proof.cover import MOST_SIDES
from velc.proof.inclusion import ROUNDS
from velc.proof.paths import Path
from velc.proof.rejection import require
from velc.proof.system import System

MOST_NUMBERS = 150_000_000
MOST_WORK = 3 * 10**12
ENTRY = 200  # The work of one entry of an array, outside a matrix product.
CALL = 500_000  # The work of a few calls into numpy.
SIDES_PER_CALL = 50


class Cost(NamedTuple):
    """For one edge, up to a small factor."""

    numbers: int  # held at once while it is swept
    handed: int  # held until the edges that follow are swept
    work: int  # in multiplications within a matrix product


def confirm_sizes(certificate: Certificate, whole: System, edges: Iterable[tuple[Cell, Path, System]]) -> None:
    """The hints fit the task, and checking them takes bounded time and memory. `whole` watches every stage in use."""
    starts = Counter(branch.segment for branch in certificate.controller.start)
    total, handed = 0, Counter[Cell]()
    for cell, path, system in edges:
        own = [cell.segments[i] for i in path.segments]
        is_cut = any(each.ranges.shape[1] != 2 for each in own)
        require(system.model.continuous or not is_cut, "a `next` plant has no sub-steps")
        fits = not own[0].stored or len(own[0].stored.centre) == system.blocks.coordinates - 1
        require(fits, "a stored set does not have the proof's coordinates")
        cost = cost_of(certificate, cell, path, system, starts[path.segments[0]])
        total += cost.work + CALL * len(whole.nodes)  # Making an edge's system walks all of them.
        require(cost.numbers + handed[cell] <= MOST_NUMBERS, "the proof needs too much memory to check")
        require(total <= MOST_WORK, "the proof takes too long to check")
        handed[cell] += cost.handed


def cost_of(certificate: Certificate, cell: Cell, path: Path, system: System, starts: int = 1) -> Cost:
    """`starts` counts the branches of the start that lead to the edge's first segment."""
    model, segments = system.model, [certificate.controller.segments[i] for i in path.segments]
    head, first = cell.segments[path.segments[path.loop or 0]], cell.segments[path.segments[0]]
    steps, cycle = sum(map(len, segments)), 0 if path.loop is None else sum(map(len, segments[path.loop :]))
    swept, parts = steps + head.laps * cycle, head.ranges.shape[1]
    size, quantities = system.blocks.coordinates + len(model.inputs), len(system.quantities)
    sources = len(model.disturbances) + len(system.errors)
    columns, watched = 2 * size + system.blocks.outputs + (parts - 1) * sources, 2 * (size + parts * quantities)
    generators = 2 * (certificate.hints.columns + size + columns) + (first.stored.sizes.size if first.stored else 0)
    form, maps = steps * parts * (size + sources), steps * (size + quantities) * columns
    numbers = form * (len(system.nodes) + size + quantities) + maps + (steps * size + swept + generators) * watched
    terms = sum(1 + len(node.operands) for node in system.nodes)
    products = (parts * maps + swept * watched * generators) * size
    entries = (form + 10 * steps * parts) * terms + parts * maps + swept * watched * generators // 10
    calls = swept + 4 * terms + len(segments) * (len(system.comparisons) + NESTING.most // 4)
    if cycle == 1 and certificate.hints.tight:
        numbers += head.laps * size**2

    # Each set that leaves is cut for each exit. It is then kept for the next edge, or written in a stored set.
    guards = len(segments[-1].successors) * segments[-1].forks
    ends, onward = 1 + head.laps * bool(cycle and guards), [cell.segments[b.segment].stored for b in path.exits if b]
    arrivals = [(ends, stored) for stored in onward] + [(starts, first.stored)] * bool(first.stored)
    widest = max((stored.sizes.size for _, stored in arrivals if stored), default=0)
    numbers += generators * (ends * size + widest + size**2 * (widest > size)) + widest * size**2
    for count, stored in arrivals:
        directions = stored.sizes.size if stored else 0
        products += count * ROUNDS * generators * size**2 * (directions + size * (directions > size))
        calls += count * (size + ROUNDS * (directions > size))
    calls += guards * min(MOST_SIDES, size * (2 * guards) ** min(len(system.states), 16)) // SIDES_PER_CALL
    return Cost(numbers, onward.count(None) * generators * size, products + ENTRY * entries + CALL * calls)
