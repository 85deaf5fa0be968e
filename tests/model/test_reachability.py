"""Paths in the graph against the monitor, which knows nothing of the graph."""

import random
from functools import cache

import pytest

from language.texts import holds, read
from simulate.runs import visiting
from velc.model.graph import graph_of
from velc.simulate import judge

PLANT = "state x input u in [-1, 1] next x = u init x = 0 task "
PREDICATES = ["(x >= 1)", "(x <= 1)", "(x <= 2)", "(x >= 2)", "not (x in [1, 1])", "true"]


def deadline(draw):
    return draw.choice(["", "", f" within {draw.randint(0, 3)} steps"])


def finite(draw, depth):
    goal = draw.choice(PREDICATES)
    match draw.randrange(5 if depth else 2):
        case 0:
            return f"achieve {goal}{deadline(draw)}"
        case 1:
            return f"stay {goal}{deadline(draw)} for {draw.randint(0, 2)} steps"
        case 2:
            return f"({finite(draw, depth - 1)} ensure {goal})"
    return f"({finite(draw, depth - 1)} {draw.choice([';', 'or'])} {finite(draw, depth - 1)})"


def endless(draw, depth):
    match draw.randrange(5 if depth else 2):
        case 0:
            return f"stay {draw.choice(PREDICATES)}{deadline(draw)}"
        case 1:
            return f"repeat ({finite(draw, depth)})"
        case 2:
            return f"({endless(draw, depth - 1)} ensure {draw.choice(PREDICATES)})"
        case 3:
            return f"({finite(draw, depth - 1)}; {endless(draw, depth - 1)})"
    return f"({endless(draw, depth - 1)} or {endless(draw, depth - 1)})"


@cache
def true_at(clause, x):
    return bool(holds(clause.predicate, x=float(x)))


def does(stage, stretch):
    return (
        stage.allows(len(stretch) - 1)
        and all(true_at(stage.goal, x) for x in stretch[len(stretch) - 1 - stage.hold :])
        and all(true_at(clause, x) for clause in stage.ensure for x in stretch)
    )


def has_path(graph, values):
    """Whether the stages of some path from `first` to `last` cover the run."""
    begins = [set(graph.first)] + [set() for _ in values[1:]]
    for j in range(1, len(values)):
        ended = {stage for i in range(j) for stage in begins[i] if does(graph.stages[stage], values[i : j + 1])}
        begins[j] = {successor for stage in ended for successor in graph.follow[stage]}
    return not ended.isdisjoint(graph.last)


def has_infinite_path(graph, prefix, cycle):
    """Whether the stages of some infinite path cover the run that is `prefix` and then `cycle` for ever."""
    values, size = prefix + cycle * 12, len(prefix) + len(cycle)
    successors = {
        (stage, i): {
            (successor, j if j < size else len(prefix) + (j - size) % len(cycle))
            for j in range(i + 1, i + size + 7)
            if does(graph.stages[stage], values[i : j + 1])
            for successor in graph.follow[stage]
        }
        for stage in range(len(graph.stages))
        for i in range(size)
    }
    alive = set(successors)
    while dead := {node for node in alive if alive.isdisjoint(successors[node])}:
        alive -= dead
    return any((stage, 0) in alive for stage in graph.first)


@pytest.mark.parametrize("seed", range(3))
def test_paths_and_the_monitor_agree_on_tasks_that_end(seed):
    draw, outcomes = random.Random(seed), []
    for _ in range(60):
        text = finite(draw, 3)
        model = read(PLANT + text)
        for _ in range(6):
            values = draw.choices(range(4), k=draw.randint(2, 8))
            outcomes.append(has_path(graph_of(model.task), values))
            assert bool(judge(model, visiting(values, done=True))) == outcomes[-1], (text, values)
    assert 0.15 < sum(outcomes) / len(outcomes) < 0.85


@pytest.mark.parametrize("seed", range(3))
def test_paths_and_the_monitor_agree_on_endless_tasks(seed):
    draw, outcomes = random.Random(seed), []
    for _ in range(40):
        text = endless(draw, 2)
        model = read(PLANT + text)
        for _ in range(3):
            prefix, cycle = (draw.choices(range(4), k=draw.randint(least, 3)) for least in (0, 1))
            outcomes.append(has_infinite_path(graph_of(model.task), prefix, cycle))
            run = visiting(prefix + cycle * (180 // len(cycle)), done=False)
            assert bool(judge(model, run, laps=6, settled=6)) == outcomes[-1], (text, prefix, cycle)
    assert 0.15 < sum(outcomes) / len(outcomes) < 0.85


def test_a_patrol_is_a_prefix_and_a_ring():
    graph = graph_of(read(PLANT + "(achieve true; repeat (achieve true; achieve false)) ensure (x > 0)").task)
    assert (graph.first, graph.follow, graph.last) == ((0,), ((1,), (2,), (1,)), ())
    assert all([clause.text for clause in stage.ensure] == ["ensure (x > 0)"] for stage in graph.stages)
