"""Expressions on Arb balls of 400 bits, and zonotopes in rationals, written apart from the checker's enclosures."""

from fractions import Fraction

import numpy as np
from attrs import frozen
from flint import arb, ctx, fmpq


def precisely():
    return ctx.workprec(400)


def point(value):
    return arb(fmpq(*Fraction(value).as_integer_ratio()))


def constant(number):
    return point(number.low).union(point(number.high))


@frozen
class Precise:
    """A value is NaN outside its domain."""

    variables: dict

    def variable(self, node):
        return self.variables[node.name]

    def sum(self, node, terms):
        return sum((constant(w) * term for w, term in zip(node.weights, terms, strict=True)), constant(node.constant))

    def product(self, node, left, right):
        return left * right

    def function(self, node, operand):
        if node.op == "power":
            return operand ** (int(node.constant.low) if node.constant.is_whole else constant(node.constant))
        if node.op == "ramp":
            return (operand + abs(operand)) / 2
        if node.op == "wrap":
            return operand - 2 * arb.pi() * (operand / (2 * arb.pi()) + 0.5).floor()
        return getattr(operand, node.op)()


exact = np.vectorize(Fraction, otypes=[object])


def support(zonotope, direction):
    """How far the zonotope reaches in that direction, in rationals."""
    along = exact(direction) @ exact(zonotope)
    return along[0] + np.abs(along[1:]).sum()
