"""What a proof keeps track of: its coordinates, and the quantities that it watches."""

from collections.abc import Iterable
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller.plan import Array, Interface
from velc.graph import Stage
from velc.language.expression import Expr, evaluate, in_order, names_in, terms_of
from velc.language.model import Model, State
from velc.language.number import ONE, ZERO
from velc.language.predicate import Comparison, comparisons
from velc.proof.ball import Ball
from velc.proof.natural import Natural, Span


@frozen(eq=False, slots=False)
class System:
    """The plant with the predicates of the stages in use.

    The sweep's coordinates are 1, then the differences from the reference of `states` and of the past commands, then
    the parameters' differences from their middles.

    states      all but the odometers, which may grow for ever
    nodes       every node to evaluate, operands first
    operands    the operands of nonlinear nodes, in the order of a certificate's hints
    quantities  `operands`, then all else that a predicate compares, each with its position
    errors      the nonlinear nodes that the updates of `states` use
    """

    model: Model
    interface: Interface
    states: tuple[State, ...]
    comparisons: tuple[Comparison, ...]
    nodes: tuple[Expr, ...]
    operands: tuple[Expr, ...]
    quantities: dict[Expr, int]
    errors: tuple[Expr, ...]

    @cached_property
    def seen(self) -> NDArray[np.intp]:
        """Where `states` and the past commands stand in the controller's y."""
        names = {state.name for state in self.states}
        measured = [i for i, state in enumerate(self.model.states) if state.name in names]
        return np.array([*measured, *range(len(self.model.states), self.interface.width)], np.intp)

    @property
    def names(self) -> list[str]:
        """The name behind each of the sweep's coordinates but the first."""
        past = [command.name for command in self.model.inputs] * self.interface.history
        return [state.name for state in self.states] + past + [unknown.name for unknown in self.model.parameters]

    @cached_property
    def is_angle(self) -> NDArray[np.bool_]:
        """Shape (seen,)."""
        return np.array([s.is_angle for s in self.states] + [False] * (len(self.seen) - len(self.states)), bool)

    @cached_property
    def sensor_error(self) -> Array:
        """Shape (seen,)."""
        errors = np.zeros(self.interface.width)
        errors[: len(self.model.states)] = [state.sensor_error for state in self.interface.states]
        return errors[self.seen]

    @cached_property
    def parameters(self) -> Ball:
        return Ball.between(*np.reshape([unknown.range for unknown in self.interface.parameters], (-1, 2)).T)

    @cached_property
    def is_constant(self) -> NDArray[np.bool_]:
        """Which of the sweep's coordinates keep their value through a run."""
        still = [_is_still(state, self.model) for state in self.states]
        return np.array([True, *still, *[False] * (len(self.seen) - len(still)), *[True] * len(self.model.parameters)])

    @cached_property
    def spans(self) -> dict[Expr, Span]:
        """Bounds on each node that hold at all times."""
        return evaluate(self.nodes, Natural(self._declared))

    @cached_property
    def spans_at_start(self) -> dict[Expr, Span]:
        """Bounds on each node that hold at the first instant."""
        initial = {state.name: state.initial.outer for state in self.states if not state.is_angle}
        return evaluate(self.nodes, Natural(self._declared | initial))

    @property
    def _declared(self) -> dict[str, Span]:
        unknowns = {unknown.name: unknown.range.outer for unknown in (*self.model.disturbances, *self.model.parameters)}
        return unknowns | {command.name: command.range.outer for command in self.model.inputs}


def system_of(model: Model, interface: Interface, stages: Iterable[Stage], endless: bool) -> System:
    clauses = [*model.always, *(clause for stage in stages for clause in (stage.goal, *stage.ensure))]
    made = tuple(comparison for clause in dict.fromkeys(clauses) for comparison in comparisons(clause.predicate))
    compared = [comparison.quantity for comparison in made]
    nonlinear = [node for node in in_order([*(s.update for s in model.states), *compared]) if node.is_nonlinear]
    odometers = _odometers(model, names_in([*compared, *nonlinear])) if endless else set()
    states = tuple(state for state in model.states if state.name not in odometers)
    updates = [state.update for state in states]
    operands = tuple(dict.fromkeys(operand for node in nonlinear for operand in node.operands))
    return System(
        model=model,
        interface=interface,
        states=states,
        comparisons=made,
        nodes=tuple(in_order([*updates, *nonlinear, *compared])),
        operands=operands,
        quantities={node: i for i, node in enumerate(dict.fromkeys([*operands, *compared]))},
        errors=tuple(node for node in in_order(updates) if node.is_nonlinear),
    )


def _odometers(model: Model, named: set[str]) -> set[str]:
    """States that only add up other things, and on which nothing depends but other such states, without a cycle.

    They grow no faster than a polynomial in time.
    """
    reads = {state.name: names_in([state.update]) - {state.name} for state in model.states}
    pending = [state.name for state in model.states if state.name in named or not _only_adds(state, model)]
    needed: set[str] = set()
    while pending:
        name = pending.pop()
        if name in reads and name not in needed:
            needed.add(name)
            pending += reads[name]
    spare = {name: sorted(others) for name, others in reads.items() if name not in needed}
    try:
        ordered = [name for name in TopologicalSorter(spare).static_order() if name in spare]
    except CycleError:
        return set()
    return set(ordered if needed else ordered[1:])  # A proof needs one state, and the first reads no other.


def _only_adds(state: State, model: Model) -> bool:
    terms = terms_of(state.update)
    own = sum((weight for weight, term in terms if term.op == "variable" and term.name == state.name), ZERO)
    return own == (ZERO if model.continuous else ONE)


def _is_still(state: State, model: Model) -> bool:
    update = state.update
    if model.continuous:
        return update.op == "sum" and not update.operands and update.constant == ZERO
    return update.op == "variable" and update.name == state.name
