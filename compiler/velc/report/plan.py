"""The task's graph, one stage to a row, with the chosen plan in bold."""

import textwrap
from xml.etree.ElementTree import Element

from velc.controller import Controller
from velc.report.canvas import element, picture
from velc.report.scene import Scene
from velc.wording import counted

_ROW, _RADIUS, _WIDTH, _LETTERS = 48, 12, 470, 44
_START = -1


def plan_of(scene: Scene) -> Element:
    graph, goals = scene.graph, scene.goals
    done = len(graph.stages)
    edges = [(_START, first) for first in graph.first] + [(last, done) for last in graph.last]
    edges += [(stage, after) for stage, following in enumerate(graph.follow) for after in following]
    chosen, lengths = _chosen(scene.controller, done), _lengths(scene.controller)
    column = 24 + max(_bulge(*edge) for edge in edges)

    def node(index: int, label: str, text: str, note: str, used: bool) -> Element:
        y = _height(index)
        return element(
            "g",
            "stage chosen" if used else "stage",
            element("circle", cx=column, cy=y, r=_RADIUS if label else 5),
            element("text", "middle index", text=label, x=column, y=y + 4),
            element("text", "code", text=_short(text), x=column + 22, y=y + (-2 if note else 4)),
            element("text", "tick", text=note, x=column + 22, y=y + 13),
            tip=text,
        )

    marks = [_arrow(*edge, column, done, edge in chosen) for edge in sorted(edges, key=chosen.__contains__)]
    pieces = len(scene.controller.start)
    marks.append(node(_START, "", "start", f"split into {pieces} pieces" if pieces > 1 else "", True))
    for index, stage in enumerate(graph.stages):
        note = _note(lengths.get(index), remains=stage.goal in stage.ensure)
        marks.append(node(index, str(goals[stage.goal]), stage.goal.text, note, index in lengths))
    if graph.last:
        marks.append(node(done, "", "DONE", "", True))
    return picture(_WIDTH, _height(done - (not graph.last)) + _ROW / 2, "the graph of the task", marks)


def _chosen(controller: Controller, done: int) -> set[tuple[int, int]]:
    stages = [done if segment.stage is None else segment.stage for segment in controller.segments]
    onward = zip([_START, *stages], [controller.start, *(each.successors for each in controller.segments)], strict=True)
    return {(source, stages[branch.segment]) for source, branches in onward for branch in branches}


def _lengths(controller: Controller) -> dict[int, list[int]]:
    lengths: dict[int, list[int]] = {}
    for segment in controller.segments:
        if segment.stage is not None:
            lengths.setdefault(segment.stage, []).append(len(segment))
    return lengths


def _note(lengths: list[int] | None, remains: bool) -> str:
    if lengths is None:
        return "not in the plan"
    if remains:
        return "held for ever"
    least, most = min(lengths), max(lengths)
    return f"{least} to {most} steps" if least < most else counted(most, "step")


def _short(text: str) -> str:
    return textwrap.shorten(text, _LETTERS, placeholder=" …")


def _height(index: int) -> float:
    return (index + 1.5) * _ROW


def _bulge(source: int, target: int) -> float:
    return 0 if target == source + 1 else min(24 + 9 * abs(target - source), 90)


def _arrow(source: int, target: int, column: float, done: int, chosen: bool) -> Element:
    """Straight down to the next row, and round on the left to any other."""
    leave, reach = (5 if index in (_START, done) else _RADIUS for index in (source, target))
    first, last, bulge = _height(source), _height(target), _bulge(source, target)
    if not bulge:
        shape = f"M{column},{first + leave}V{last - reach - 1}m-4,-6l4,6l4,-6"
    else:
        first, last, far = first + 5 * (leave > 5), last - 5 * (reach > 5), column - reach - bulge
        shape = f"M{column - leave},{first}C{far},{first} {far},{last} {column - reach - 1},{last}m-6,-4l6,4l-6,4"
    return element("path", "edge chosen" if chosen else "edge", d=shape)
