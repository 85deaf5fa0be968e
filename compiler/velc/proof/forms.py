"""Affine forms of the plant and the predicates, valid while every operand is in its range."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.model.expression import Expr, evaluate
from velc.model.number import Number
from velc.proof.arithmetic import Arithmetic, Enclosure
from velc.proof.ball import Ball, up
from velc.proof.edge import Edge
from velc.proof.elementary import linearise
from velc.proof.natural import as_floats
from velc.proof.system import System


@frozen(eq=False)
class Form:
    """A value within `slack` of terms . (1, states, acting commands, parameters, sources).

    The sources lie in [-1, 1]: one for each disturbance, then one for the error of each node in `System.errors`.
    Those are the same unknowns wherever they appear, and so may cancel. Other nodes put their error in `slack`.
    """

    terms: Enclosure  # (steps, substeps + 1, ..., columns)
    slack: Array  # (steps, substeps + 1, ...)


def certain_ranges(system: System, edge: Edge) -> Array:
    """Ranges that hold the operands whatever the controller does, in the shape of the hints."""
    certain = np.empty_like(edge.ranges)
    certain[:] = np.reshape([as_floats(system.spans[node]) for node in system.operands], (-1, 2))
    if not system.model.continuous and edge.is_first:
        certain[0, 0] = np.reshape([as_floats(system.spans_at_start[node]) for node in system.operands], (-1, 2))
    return certain


def working_ranges(system: System, edge: Edge) -> Array:
    """The hints, cut down to what is possible at all."""
    certain = certain_ranges(system, edge)
    return np.clip(edge.ranges, certain[..., :1], certain[..., 1:])


def forms_of(system: System, edge: Edge, arithmetic: Arithmetic) -> tuple[Enclosure, Form]:
    """The terms of the updates, which have no slack, and the forms of the quantities; one row for each."""
    operations = _Affine(system, working_ranges(system, edge), arithmetic)
    forms = evaluate(system.nodes, operations)

    def stack(nodes: Sequence[Expr]) -> Form:
        none = np.zeros((*operations.shape, 0, operations.width))
        terms = arithmetic.join([arithmetic.enclose(none), *(forms[node].terms[:, :, None] for node in nodes)], 2)
        return Form(terms, np.concatenate([none[..., 0], *(forms[node].slack[:, :, None] for node in nodes)], 2))

    return stack([state.update for state in system.states]).terms, stack(list(system.quantities))


class _Affine:
    def __init__(self, system: System, ranges: Array, arithmetic: Arithmetic) -> None:
        interface = system.interface
        names = [each.name for each in system.states] + [each.name for each in interface.inputs]
        names += [each.name for each in (*interface.parameters, *interface.disturbances)]
        self.columns = {name: i for i, name in enumerate(names, 1)}
        self.error_columns = {node: i for i, node in enumerate(system.errors, 1 + len(names))}
        self.disturbances = {unknown.name: Ball.between(*unknown.range) for unknown in interface.disturbances}
        self.ranges = {node: (ranges[:, :, i, 0], ranges[:, :, i, 1]) for i, node in enumerate(system.operands)}
        self.shape, self.width = ranges.shape[:2], 1 + len(names) + len(system.errors)
        self.arithmetic, self.kind = arithmetic, ranges

    def variable(self, node: Expr) -> Form:
        if node.name in self.disturbances:
            size = self.disturbances[node.name]
            return Form(self._terms({0: size.middle, self.columns[node.name]: size.radius}), np.zeros(self.shape))
        return Form(self._terms({self.columns[node.name]: np.ones(())}), np.zeros(self.shape))

    def sum(self, node: Expr, terms: Sequence[Form]) -> Form:
        start = Form(self._terms({0: np.ones(())}), np.zeros(self.shape))
        return self._mix([(_ball(node.constant), start), *zip(map(_ball, node.weights), terms, strict=True)])

    def product(self, node: Expr, left: Form, right: Form) -> Form:
        # ab = m b + n a - m n + (a - m)(b - n), where m and n are the middles of the ranges.
        a, b = (Ball.between(*self.ranges[operand]) for operand in node.operands)
        m, n = Ball.of(a.middle), Ball.of(b.middle)
        offset = -(m * n)
        return self._finish(
            node, self._mix([(m, right), (n, left)]), offset.middle, up(a.radius * b.radius + offset.radius)
        )

    def function(self, node: Expr, operand: Form) -> Form:
        line = linearise(node, *self.ranges[node.operands[0]], self.arithmetic)
        return self._finish(node, self._mix([(Ball.of(line.slope), operand)]), line.offset, line.error)

    def _terms(self, entries: dict[int, Array]) -> Enclosure:
        terms = np.zeros((*self.shape, self.width), like=self.kind)
        for column, entry in entries.items():
            terms[..., column] = entry
        return self.arithmetic.enclose(terms)

    def _mix(self, parts: Sequence[tuple[Ball, Form]]) -> Form:
        terms = (self.arithmetic.enclose(weight[..., None]) * form.terms for weight, form in parts)
        return Form(sum(terms, next(terms)), up(sum(weight.size * form.slack for weight, form in parts)))

    def _finish(self, node: Expr, linear: Form, offset: Array, error: Array) -> Form:
        if node in self.error_columns:
            return Form(linear.terms + self._terms({0: offset, self.error_columns[node]: error}), linear.slack)
        return Form(linear.terms + self._terms({0: offset}), up(linear.slack + error))


def _ball(number: Number) -> Ball:
    return Ball.around(number.low, number.high)
