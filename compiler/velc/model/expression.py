"""Expressions as a graph of shared nodes, and the one walker that evaluates them."""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol, TypeVar

from attrs import field, frozen

from velc.model.number import ONE, ZERO, Number
from velc.model.place import Place

Function = Literal["power", "sin", "cos", "tan", "atan", "tanh", "exp", "log", "ramp", "wrap"]
Value = TypeVar("Value")


@frozen(eq=False)
class Expr:
    """One node. Equal expressions of a model are the same object, so nodes compare by identity.

    variable   the state, input, disturbance or parameter called `name`
    sum        constant + weights[0] * operands[0] + ...; no operand is a sum, and a number has no operands
    product    operands[0] * operands[1]
    power      operands[0] ^ constant; a whole exponent takes any base, but 0 if it is negative; any other
               exponent needs a base above 0, or at least 0 if it is positive
    ramp       max(operands[0], 0); `abs`, `min`, `max` and `clip` are sums of ramps
    wrap       operands[0] less the whole turns that bring it into [-pi, pi]
    """

    op: Literal["variable", "sum", "product"] | Function
    place: Place = field(repr=False)
    operands: tuple["Expr", ...] = field(default=(), repr=False)
    weights: tuple[Number, ...] = ()
    constant: Number = ZERO
    name: str = ""

    @property
    def is_nonlinear(self) -> bool:
        return self.op not in ("variable", "sum")

    @property
    def is_partial(self) -> bool:
        """Whether some operand is outside its domain."""
        if self.op == "power":
            return not self.constant.is_whole or self.constant.low < 0
        return self.op in ("log", "tan")


class Operations(Protocol[Value]):
    """What the nodes mean in one kind of value: numbers, symbols or enclosures."""

    def variable(self, node: Expr) -> Value: ...

    def sum(self, node: Expr, terms: Sequence[Value]) -> Value: ...

    def product(self, node: Expr, left: Value, right: Value) -> Value: ...

    def function(self, node: Expr, operand: Value) -> Value: ...


def in_order(roots: Iterable[Expr]) -> list[Expr]:
    """Every node under `roots`, once, with operands before their users."""
    ordered: dict[Expr, None] = {}
    pending = [(root, False) for root in roots][::-1]
    while pending:
        node, ready = pending.pop()
        if ready:
            ordered[node] = None
        elif node not in ordered:
            pending.append((node, True))
            pending.extend((operand, False) for operand in reversed(node.operands))
    return list(ordered)


def names_in(roots: Iterable[Expr]) -> set[str]:
    """The variables that `roots` mention."""
    return {node.name for node in in_order(roots) if node.op == "variable"}


def evaluate(nodes: Iterable[Expr], operations: Operations[Value]) -> dict[Expr, Value]:
    """The value of each of `nodes`, which are ordered as by `in_order`."""
    values: dict[Expr, Value] = {}
    for node in nodes:
        operands = [values[operand] for operand in node.operands]
        if node.op == "variable":
            values[node] = operations.variable(node)
        elif node.op == "sum":
            values[node] = operations.sum(node, operands)
        elif node.op == "product":
            values[node] = operations.product(node, *operands)
        else:
            values[node] = operations.function(node, *operands)
    return values


def terms_of(node: Expr) -> list[tuple[Number, Expr]]:
    """The weighted operands of a sum. Any other node is its own one term."""
    return list(zip(node.weights, node.operands, strict=True)) if node.op == "sum" else [(ONE, node)]
