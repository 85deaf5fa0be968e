"""The plan has the least (cycle, prefix) steps, and branches that cannot be done are dropped."""

import logging
import random

import pytest

from support.tasks import LINE
from synthesis.made_for import controller_for, model_of
from velc.model.graph import graph_of
from velc.synthesis.nominal.descent import Descent
from velc.synthesis.routes import cheapest_way


def stages_of(controller):
    once, for_ever = controller.lasso(controller.start[0].segment)
    return [[controller.segments[i].stage for i in part] for part in (once, for_ever)]


@pytest.mark.parametrize(
    ("task", "steps"),
    [
        ("achieve at(5) or achieve at(-3)", (3, 0)),
        ("achieve at(30) or achieve at(6)", (6, 0)),
        ("achieve at(4) within 2 steps or achieve at(-6)", (6, 0)),
        ("(achieve at(2) ensure (x <= 1)) or achieve at(-6)", (6, 0)),
        ("achieve false or achieve at(2)", (2, 0)),
        ("(achieve at(-1) or achieve at(3)); achieve at(6)", (6, 0)),
        ("achieve at(2); stay at(2) for 4 steps", (6, 0)),
        ("stay at(3) within 3 steps for 2 steps", (5, 0)),
        ("stay at(3)", (3, 1)),
        ("repeat (achieve at(1); achieve at(5)) or repeat (achieve at(-9); achieve at(-11))", (9, 4)),
        ("repeat (achieve at(5); achieve at(7)) or repeat (achieve at(-3); achieve at(-5))", (3, 4)),
        ("repeat (achieve at(1); (achieve at(9) or achieve at(30) or achieve at(-2)))", (1, 6)),
        ("(achieve at(30); stay at(1)) or repeat (achieve at(2); achieve at(4))", (2, 4)),
    ],
)
def test_the_fewest_steps_are_found(task, steps):
    assert controller_for(LINE + task).steps() == steps


def test_choices_in_a_row_are_not_all_tried(caplog):
    choices = "; ".join(f"(achieve at({-2 * i}) or achieve at({i}))" for i in range(1, 7))
    with caplog.at_level(logging.INFO, "velc.synthesis"):
        controller = controller_for(LINE + choices)
    assert stages_of(controller) == [[1, 3, 5, 7, 9, 11, None], []]
    assert 0 < caplog.text.count("looking for a motion") <= 16  # of 64 ways


def every_way(graph, path=()):
    for stage in graph.follow[path[-1]] if path else graph.first:
        if stage in path:
            entries = [i for i in path if any(i in graph.follow[j] for j in range(i, len(graph.stages)))]
            if stage == entries[0]:  # A cycle begins where its loop is first entered.
                yield path, path.index(stage)
        elif not path or stage > path[-1]:
            if stage in graph.last:
                yield (*path, stage), None
            yield from every_way(graph, (*path, stage))


@pytest.mark.parametrize(
    "task",
    [
        "(achieve at(1) or achieve at(2)); (achieve at(3) or (achieve at(4); achieve at(5))); achieve at(6)",
        "(achieve at(1) or achieve at(2)); repeat ((achieve at(3) or achieve at(4)); (achieve at(5) or achieve at(6)))",
        "stay at(1) or (achieve at(2); repeat (achieve at(3) or (achieve at(4); achieve at(5))))",
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_ways_come_in_order_of_cost(task, seed):
    graph, draw = graph_of(model_of(LINE + task).task), random.Random(seed)
    stages = range(len(graph.stages))
    known = {(source, target): draw.uniform(1, 9) for source in (None, *stages) for target in stages}

    def cost(way):
        path, loop = way
        steps = [known[edge] for edge in zip((None, *path), path, strict=False)]
        if loop is None:
            return 0, sum(steps)
        return sum(steps[loop + 1 :]) + known[path[-1], path[loop]], sum(steps[: loop + 1])

    tried = []
    while found := cheapest_way(graph, known, tried):
        assert found[0] == pytest.approx(cost(found[1]))
        tried.append(found[1])
    assert tried == sorted(every_way(graph), key=cost)


DAMPED = """
period 0.1
state x, v
input u in [-1, 1]
der x = v - 0.05 * x
der v = u - v
init x, v = 0
task """


def test_a_goal_that_holds_nowhere_gets_no_search(caplog):
    with caplog.at_level(logging.INFO, "velc.synthesis"):
        controller = controller_for(DAMPED + "achieve (sin(x) >= 1.5) or achieve (x^2 <= -1) or achieve (x >= 1)")
    assert stages_of(controller) == [[2, None], []]
    assert caplog.text.count("looking for a motion") == 1


def test_a_goal_out_of_reach_is_not_chased_for_thousands_of_steps(monkeypatch):
    lengths, step = [], Descent.step
    monkeypatch.setattr(
        Descent, "step", lambda self, *a, **k: lengths.append(len(self.reference)) or step(self, *a, **k)
    )
    assert stages_of(controller_for(DAMPED + "achieve (x >= 21) or achieve (x <= -1)")) == [[1, None], []]
    assert max(lengths) < 1000
