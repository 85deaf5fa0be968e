"""The names under which a certificate gives the ranges of operands."""

import hashlib
from collections import Counter

from velc.model import Model
from velc.model.expression import Expr, in_order
from velc.model.graph import Graph
from velc.proof.system import roots_of


def keys_of(model: Model, graph: Graph) -> dict[Expr, str]:
    """A digest of each node's operations and variables, and its count among the nodes that share those.

    Numbers are left out, so hints outlast a small edit. A wrong key gives a wrong hint, which is only ever rejected.
    """
    shapes: dict[Expr, str] = {}
    counts: Counter[str] = Counter()
    keys = {}
    for node in in_order(roots_of(model, graph.stages)):
        text = " ".join([node.op, node.name, *sorted(shapes[operand] for operand in node.operands)])
        shape = shapes[node] = hashlib.sha256(text.encode()).hexdigest()[:8]
        keys[node] = f"{shape}.{counts[shape]}"
        counts[shape] += 1
    return keys
