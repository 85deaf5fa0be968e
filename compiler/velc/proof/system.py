"""What a proof keeps track of: its coordinates, and the quantities that it watches."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import Array, Interface
from velc.model import Model, State
from velc.model.coordinates import Blocks
from velc.model.expression import Expr, evaluate, in_order, names_in, terms_of
from velc.model.graph import Stage
from velc.model.number import ONE, ZERO
from velc.model.predicate import Comparison, comparisons
from velc.proof.ball import Ball
from velc.proof.natural import Natural, Span


@frozen(eq=False, slots=False)
class System:
    """The plant with the predicates of an edge's stages.

    states      all but the odometers, which may grow for ever
    nodes       every node to evaluate, operands first
    operands    the operands of nonlinear nodes, in the order of an edge's ranges
    quantities  `operands`, then all else that a predicate compares and the outputs, each with its position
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
    def blocks(self) -> Blocks:
        model, interface = self.model, self.interface
        past = interface.history * len(model.inputs)
        return Blocks(len(self.states), past, interface.memory, len(model.parameters), len(model.outputs))

    @cached_property
    def is_read(self) -> NDArray[np.bool_]:
        """Which columns are in the controller's y."""
        return np.pad(
            [not state.is_hidden for state in self.states],
            (0, self.blocks.columns - len(self.states)),
            constant_values=True,
        )

    @cached_property
    def places(self) -> NDArray[np.intp]:
        """Where each of those stands in y."""
        readings = {reading.name: i for i, reading in enumerate(self.interface.readings)}
        states = [readings[state.name] for state in self.states if not state.is_hidden]
        outputs = [readings[output.name] for output in self.model.outputs]
        return np.array([*states, *range(len(readings), self.interface.width), *outputs], np.intp)

    @property
    def names(self) -> list[str]:
        """The name behind each of the sweep's coordinates but the first."""
        past = [command.name for command in self.model.inputs] * self.interface.history
        memory = [f"z[{i}]" for i in range(self.blocks.memory)]
        return [*(state.name for state in self.states), *past, *memory, *(each.name for each in self.model.parameters)]

    @cached_property
    def is_angle(self) -> NDArray[np.bool_]:
        """Shape (columns,)."""
        return np.pad([state.is_angle for state in self.states], (0, self.blocks.columns - len(self.states)))

    @cached_property
    def sensor_error(self) -> Array:
        """Shape (columns,)."""
        errors = np.zeros(self.blocks.columns)
        read = np.pad([reading.error for reading in self.interface.readings], (0, self.interface.kept))
        errors[self.is_read] = read[self.places]
        return errors

    @cached_property
    def of_outputs(self) -> list[int]:
        """Where the outputs stand among the quantities."""
        return [self.quantities[output.value] for output in self.model.outputs]

    @cached_property
    def parameters(self) -> Ball:
        return Ball.between(*np.reshape([unknown.range.doubles for unknown in self.model.parameters], (-1, 2)).T)

    @cached_property
    def is_constant(self) -> NDArray[np.bool_]:
        """Which of the sweep's coordinates keep their value through a run."""
        still, blocks = [_is_still(state, self.model) for state in self.states], self.blocks
        return np.array([True, *still, *[False] * (blocks.past + blocks.memory), *[True] * blocks.parameters])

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


def roots_of(model: Model, stages: Iterable[Stage]) -> list[Expr]:
    """The updates, all that those stages and `always` compare, and the outputs."""
    compared = (comparison.quantity for comparison in _comparisons(model, stages))
    return [*(state.update for state in model.states), *compared, *(output.value for output in model.outputs)]


def _comparisons(model: Model, stages: Iterable[Stage]) -> tuple[Comparison, ...]:
    clauses = [*model.always, *(clause for stage in stages for clause in (stage.goal, *stage.ensure))]
    return tuple(comparison for clause in dict.fromkeys(clauses) for comparison in comparisons(clause.predicate))


def system_of(
    model: Model, interface: Interface, stages: Sequence[Stage], endless: bool, others: Sequence[Stage] = ()
) -> System:
    """Of the `others`, which the plan uses elsewhere, only the domains are watched."""
    own, everything = roots_of(model, stages), roots_of(model, [*stages, *others])
    compared, nodes = own[len(model.states) :], in_order(everything)
    nonlinear = [node for node in in_order([*own, *(node for node in nodes if node.is_partial)]) if node.is_nonlinear]
    named = names_in([*everything[len(model.states) :], *(node for node in nodes if node.is_nonlinear)])
    odometers = _odometers(model, named) if endless else set()
    states = tuple(state for state in model.states if state.name not in odometers)
    updates = [state.update for state in states]
    operands = tuple(dict.fromkeys(operand for node in nonlinear for operand in node.operands))
    return System(
        model=model,
        interface=interface,
        states=states,
        comparisons=_comparisons(model, stages),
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
