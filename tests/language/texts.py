"""Small task files, and ways to look at their models."""

from functools import reduce
from pathlib import Path

import attrs
import numpy as np
import pytest

from velc.language import TaskError, read_sources
from velc.model.expression import Expr, evaluate, in_order
from velc.model.floating import Floating
from velc.model.place import Place
from velc.model.predicate import AllOf, Comparison

ROOT = Path(__file__).parents[2]

PLANT = """\
state x, y
angle a, b
input u in [-1, 1]
disturbance w in [-0.1, 0.1]
parameter m in [1, 2]
next x = x + u + w
next y = y
next a = a + u
next b = b
init x, y, a, b = 0
"""
TASK = "task achieve true\n"


def read(text):
    return read_sources({"t.vel": text if isinstance(text, bytes) else text.encode()}, "t.vel")


def refusal(text):
    with pytest.raises(TaskError) as caught:
        read(text)
    return caught.value


def nodes(*expressions):
    """The nodes of these expressions in x, y and z, all in one model."""
    updates = "".join(f"state s{i} next s{i} = {text} init s{i} = 0\n" for i, text in enumerate(expressions))
    head = "state x, y, z input u in [0, 1] next x = x next y = y next z = z init x, y, z = 0\n"
    return [state.update for state in read(head + updates + TASK).states[3:]]


def constant(text):
    [node] = nodes(text)
    assert node.op == "sum" and not node.operands
    return node.constant


def predicate(text):
    return read(f"{PLANT}always {text}\n{TASK}").always[0].predicate


def value(node, **variables):
    return evaluate(in_order([node]), Floating(variables))[node]


def holds(tree, **variables):
    if isinstance(tree, Comparison):
        excess = (value(tree.quantity, **variables) - float(tree.limit)) * (1 if tree.upper else -1)
        return excess < 0 if tree.strict else excess <= 0
    join, empty = (np.logical_and, np.True_) if isinstance(tree, AllOf) else (np.logical_or, np.False_)
    return reduce(join, (holds(part, **variables) for part in tree.parts), empty)


def structure(model):
    """The model as plain values, with its sharing and without its places."""
    numbered = {}

    def plain(item):
        if isinstance(item, Expr):
            for node in in_order([item]):
                numbered.setdefault(node, len(numbered))
            return numbered[item]
        if attrs.has(type(item)):
            fields = attrs.astuple(item, recurse=False)
            return type(item).__name__, *(plain(field) for field in fields if not isinstance(field, Place))
        return tuple(map(plain, item)) if isinstance(item, tuple) else item

    top = plain(model)
    return top, [(n.op, n.name, [numbered[o] for o in n.operands], n.weights, n.constant) for n in numbered]
