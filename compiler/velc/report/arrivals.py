"""When runs come to each segment of a controller."""

from velc.controller import Controller


def arrivals_of(controller: Controller) -> dict[int, tuple[int, int]]:
    """The earliest and the latest step at which each segment begins, for runs that have been round no cycle."""
    times = {branch.segment: (0, 0) for branch in controller.start}
    passed: set[int] = set()
    for index in _in_order(controller):
        passed.add(index)
        segment = controller.segments[index]
        first, last = (step + len(segment) for step in times[index])
        for following in (branch.segment for branch in segment.successors if branch.segment not in passed):
            earliest, latest = times.get(following, (first, last))
            times[following] = min(earliest, first), max(latest, last)
    return times


def _in_order(controller: Controller) -> list[int]:
    """The reverse postorder of a depth-first search, in which only a branch that closes a cycle leads backwards."""
    finished: list[int] = []
    seen: set[int] = set()
    pending = [(branch.segment, False) for branch in controller.start]
    while pending:
        index, is_finished = pending.pop()
        if is_finished:
            finished.append(index)
        elif index not in seen:
            seen.add(index)
            pending += [(index, True), *((branch.segment, False) for branch in controller.segments[index].successors)]
    return finished[::-1]
