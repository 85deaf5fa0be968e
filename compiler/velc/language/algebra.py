"""Builds the nodes of one model: each expression once, with linear arithmetic folded."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Literal

from attrs import field, frozen

from velc.language import limits, real
from velc.language.error import TaskError
from velc.language.hints import ANGLE_RULE
from velc.language.real import ONE, TWO, ZERO, Real
from velc.model.expression import Expr, Function
from velc.model.place import Place

MINUS = -ONE
_PERIODIC = ("sin", "cos", "tan", "wrap")


@frozen(eq=False)
class Linear:
    """constant + the sum of weight * node. No node is a sum, and only a partial node may have weight zero."""

    constant: Real
    terms: Mapping[Expr, Real] = field(factory=dict)


class Algebra:
    """A node is partial if it, or a node under it, is undefined somewhere. Folding never drops such a node."""

    def __init__(self) -> None:
        self._nodes: dict[Hashable, Expr] = {}
        self._age: dict[Expr, int] = {}
        self._partial: set[Expr] = set()
        self._angles: set[Expr] = set()
        self._terms_copied = 0
        self._absolute: dict[frozenset[Expr], Linear] = {}

    def variable(self, name: str, is_angle: bool, place: Place) -> Linear:
        node = self._add(name, Expr("variable", place, name=name))
        if is_angle:
            self._angles.add(node)
        return Linear(ZERO, {node: ONE})

    def is_partial(self, value: Linear) -> bool:
        return not self._partial.isdisjoint(value.terms)

    def angles(self, value: Linear) -> dict[str, Real]:
        """The weights of the angles that stand bare in `value`."""
        return {node.name: weight for node, weight in value.terms.items() if node in self._angles}

    def refuse_angles(self, value: Linear, where: str) -> None:
        for name in self.angles(value):
            raise TaskError(f"the angle `{name}` cannot stand {where}", hint=ANGLE_RULE)

    def ordered(self, value: Linear) -> list[tuple[Expr, Real]]:
        """The terms of `value`, in the order that their nodes were first made."""
        return sorted(value.terms.items(), key=lambda term: self._age[term[0]])

    def node(self, value: Linear, place: Place, aged: bool = True) -> Expr:
        """Age orders a product's factors, and so the hints of format 1. Sums that format 1 lacked are not `aged`."""
        terms = tuple(self.ordered(value))
        if len(terms) == 1 and terms[0][1] == ONE and value.constant.is_zero:
            return terms[0][0]
        key = ("sum", terms, value.constant)
        if key not in self._nodes:
            operands = tuple(node for node, _ in terms)
            weights = tuple(real.settled(weight) for _, weight in terms)
            self._add(key, Expr("sum", place, operands, weights, real.settled(value.constant)))
        if aged:
            self._age.setdefault(self._nodes[key], len(self._age))
        return self._nodes[key]

    def sum(self, parts: Iterable[tuple[Real, Linear]]) -> Linear:
        """The sum of factor * value over `parts`."""
        constant = ZERO
        terms: dict[Expr, Real] = {}
        for factor, value in parts:
            self._terms_copied += max(len(value.terms) - 1, 0)
            limits.TERMS.check(self._terms_copied)
            if not value.constant.is_zero:
                constant += value.constant if factor is ONE else factor * value.constant
            for node, weight in value.terms.items():
                scaled = weight if factor is ONE else factor if weight is ONE else factor * weight
                terms[node] = terms[node] + scaled if node in terms else scaled
        return Linear(constant, {n: weight for n, weight in terms.items() if not weight.is_zero or n in self._partial})

    def scaled(self, factor: Real, value: Linear) -> Linear:
        return self.sum([(factor, value)])

    def difference(self, left: Linear, right: Linear) -> Linear:
        return self.sum([(ONE, left), (MINUS, right)])

    def product(self, left: Linear, right: Linear, place: Place) -> Linear:
        if not left.terms or not right.terms:
            return self.scaled(right.constant, left) if left.terms else self.scaled(left.constant, right)
        for side in (left, right):
            self.refuse_angles(side, "in a product with a variable")
        (left_weight, a), (right_weight, b) = self._factored(left, place), self._factored(right, place)
        if a is b:
            node = self._apply("power", (a,), place, TWO)
        else:
            node = self._apply("product", sorted((a, b), key=self._age.__getitem__), place)
        return self.scaled(left_weight * right_weight, Linear(ZERO, {node: ONE}))

    def power(self, base: Linear, exponent: Real, place: Place) -> Linear:
        if not base.terms:
            return Linear(real.power(base.constant, exponent))
        real.check_exponent(exponent)
        limits.EXPONENT.check(-(-abs(exponent.number.high) // 1))
        if exponent == ONE:
            return base
        self.refuse_angles(base, "in a power, a root or a divisor")
        if exponent.is_zero:
            return self.sum([(ONE, Linear(ONE)), (ZERO, base)])
        weight, operand = self._factored(base, place) if exponent in (MINUS, TWO) else (ONE, self.node(base, place))
        partial = not exponent.is_whole or exponent.sign != 1
        node = self._apply("power", (operand,), place, exponent, partial)
        return Linear(ZERO, {node: ONE if weight is ONE else real.power(weight, exponent)})

    def function(self, name: Function, operand: Linear, place: Place) -> Linear:
        if not operand.terms:
            return Linear(real.function(name, operand.constant))
        if name not in _PERIODIC:
            self.refuse_angles(operand, "inside this function")
        for angle, weight in self.angles(operand).items():
            if not weight.is_whole:
                raise TaskError(f"the angle `{angle}` must be multiplied by a whole number", hint=ANGLE_RULE)
        node = self._apply(name, (self.node(operand, place),), place, partial=name in ("tan", "log"))
        return Linear(ZERO, {node: ONE})

    def absolute(self, value: Linear, place: Place) -> Linear:
        ramps = self.sum((ONE, self.function("ramp", side, place)) for side in (value, self.scaled(MINUS, value)))
        self._absolute[frozenset(ramps.terms)] = value
        return ramps

    def under_absolute(self, value: Linear) -> Linear | None:
        """`a`, if the terms of `value` are a multiple of those of abs(a)."""
        weights = list(value.terms.values())
        return self._absolute.get(frozenset(value.terms)) if len(weights) == 2 and weights[0] == weights[1] else None

    def _factored(self, value: Linear, place: Place) -> tuple[Real, Expr]:
        """`value` as a node times a constant that is not zero."""
        if len(value.terms) == 1 and value.constant.is_zero:
            [(node, weight)] = value.terms.items()
            if weight.sign:
                return weight, node
        return ONE, self.node(value, place)

    def _apply(
        self,
        op: Function | Literal["product"],
        operands: Sequence[Expr],
        place: Place,
        exponent: Real = ZERO,
        partial: bool = False,
    ) -> Expr:
        key = (op, *operands, exponent)
        return self._nodes.get(key) or self._add(key, Expr(op, place, tuple(operands), (), exponent.number), partial)

    def _add(self, key: Hashable, node: Expr, partial: bool = False) -> Expr:
        self._nodes[key] = node
        if node.op != "sum":
            self._age[node] = len(self._age)
        if partial or not self._partial.isdisjoint(node.operands):
            self._partial.add(node)
        return node
