"""Ways through the graph, in order of what their edges are thought to cost."""

import heapq
from collections.abc import Collection, Mapping

from velc.model.graph import Graph, Stage
from velc.model.predicate import comparisons
from velc.synthesis.nominal.reference import Route

BLOCKED = 1e9  # The cost of an edge on which a sketch or a proof has failed. It counts against the cycle.
Arc = tuple[int | None, int]  # From a stage, or from the start, to a stage.
Way = tuple[tuple[int, ...], int | None]  # Stages, each once, and the position to which the last leads back.
Cost = tuple[float, float]  # Cycle, prefix.


def cheapest_way(graph: Graph, known: Mapping[Arc, float], tried: Collection[Way]) -> tuple[Cost, Way] | None:
    """The cheapest way not yet `tried`. An edge that is not `known` is taken to be as quick as its stage allows."""

    def steps(source: int | None, target: int) -> float:
        return known.get((source, target), max(graph.stages[target].hold, 1))

    # Stages are numbered so that only the edges that close a loop go backward.
    entries = {target for source, targets in enumerate(graph.follow) for target in targets if target <= source}
    partial: list[list[tuple[Cost, tuple[int, ...], int]]] = [[] for _ in graph.stages]
    ways: list[tuple[Cost, Way]] = []

    def extend(cost: Cost, path: tuple[int, ...], loop: int, target: int) -> None:
        if graph.stages[target].has_no_time:
            return
        more = steps(path[-1] if path else None, target)
        if loop >= 0:
            partial[target].append(((cost[0] + more, cost[1]), (*path, target), loop))
        else:
            cost = (cost[0] + BLOCKED * (more >= BLOCKED), cost[1] + more)
            partial[target].append((cost, (*path, target), len(path) if target in entries else -1))

    for target in graph.first:
        extend((0, 0), (), -1, target)
    for source, arrivals in enumerate(partial):
        by_entry: dict[int, list[tuple[Cost, tuple[int, ...], int]]] = {}
        for arrival in arrivals:
            by_entry.setdefault(arrival[1][arrival[2]] if arrival[2] >= 0 else -1, []).append(arrival)
        for entry, group in by_entry.items():
            for cost, path, loop in heapq.nsmallest(len(tried) + 1, group):
                if source in graph.last:
                    ways.append((cost, (path, None)))
                for target in graph.follow[source]:
                    if target > source:
                        extend(cost, path, loop, target)
                    elif target == entry:
                        ways.append(((cost[0] + steps(source, target), cost[1]), (path, loop)))
    return min((each for each in ways if each[1] not in tried), key=lambda each: (each[0], each[1][0]), default=None)


def route_of(graph: Graph, way: Way, unrolled: int | None = None) -> Route:
    """The route that runs `unrolled` stages of the loop before it joins the cycle.

    By default that is one, in which to get from wherever the loop is entered on to the cycle; and none if the stage
    before the loop has the same goal as the loop's only stage.
    """
    path, loop = way
    if loop is not None:
        cycle = path[loop:]
        if unrolled is None:
            unrolled = int(
                not (loop and len(cycle) == 1 and _same_goal(graph.stages[path[loop - 1]], graph.stages[cycle[0]]))
            )
        path, loop = (*path, *(cycle[i % len(cycle)] for i in range(unrolled))), loop + unrolled
    return Route(path, tuple(graph.stages[i] for i in path), loop)


def rest_of(way: Way, done: int) -> Way:
    """What remains after that many stages, which may include the first of the loop."""
    path, loop = way
    if loop is None or done <= loop:
        return path[done:], None if loop is None else loop - done
    return (*path[done:], *path[loop:done]), 0


def arcs_of(route: Route) -> list[Arc]:
    """The edge into each stage of the route; for the cycle's first, the edge that closes it."""
    sources: list[int | None] = [None, *route.indices[:-1]]
    if route.loop is not None:
        sources[route.loop] = route.indices[-1]
    return list(zip(sources, route.indices, strict=True))


def _same_goal(first: Stage, second: Stage) -> bool:
    one, other = (
        [(c.quantity, c.limit, c.upper) for c in comparisons(stage.goal.predicate)] for stage in (first, second)
    )
    return one == other
