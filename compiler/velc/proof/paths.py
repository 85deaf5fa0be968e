"""The controller's graph, cut into the edges that are swept."""

from collections.abc import Container, Iterator

from attrs import frozen

from velc.controller import Branch, Cell, Controller
from velc.proof.rejection import require

START = -1
MOST_EDGES = 4096
MOST_SEGMENTS = 500_000  # In all edges together.

Entry = tuple[int, int]  # The index of a path, or START, and the position of one of its exits.


@frozen
class Path:
    """The segments of one edge.

    entry  what hands it its first set; None if that is stored
    loop   the position in `segments` to which the last of them may lead back
    exits  the last one's successors, with None for the one that closes the loop; none, if only the end follows
    """

    entry: Entry | None
    segments: tuple[int, ...]
    loop: int | None
    exits: tuple[Branch | None, ...]

    @property
    def leaves(self) -> bool:
        return any(self.exits)


def paths_of(controller: Controller, cell: Cell) -> list[Path]:
    """Every edge, after the one that hands it its set. Segments without a stored set are in an edge for each way in."""
    stored = [index for index, hints in enumerate(cell.segments) if hints.stored]
    is_stored = set(stored)
    paths: list[Path] = []

    def handed(parent: int, exits: tuple[Branch | None, ...]) -> Iterator[tuple[Entry, int]]:
        for position, branch in enumerate(exits):
            if branch and branch.segment not in is_stored and controller.segments[branch.segment].successors:
                yield (parent, position), branch.segment

    pending: list[tuple[Entry | None, int]] = [*handed(START, controller.start), *((None, each) for each in stored)]
    length = 0
    for entry, first in pending:
        path = _path(controller, entry, first, is_stored)
        children = list(handed(len(paths), path.exits))
        require(path.loop is None or not children, "a way out of a cycle does not lead to a stored set")
        paths.append(path)
        pending += children
        length += len(path.segments)
        is_small = len(pending) <= MOST_EDGES and length <= MOST_SEGMENTS
        require(is_small, "the plan unfolds into too many edges: ways that merge need a stored set")
    return paths


def _path(controller: Controller, entry: Entry | None, first: int, stored: Container[int]) -> Path:
    order, last = {first: 0}, controller.segments[first]
    while not last.forks and (following := last.successors[0].segment) not in order and following not in stored:
        if not controller.segments[following].successors:
            return Path(entry, tuple(order), None, ())
        order[following], last = len(order), controller.segments[following]
    back = next((branch.segment for branch in last.successors if branch.segment in order), None)
    exits = tuple(None if branch.segment == back else branch for branch in last.successors)
    return Path(entry, tuple(order), None if back is None else order[back], exits)
