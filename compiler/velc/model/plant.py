"""What a task file means, once its names are resolved."""

from attrs import frozen

from velc.model.expression import Expr
from velc.model.number import Number, Range
from velc.model.place import Place
from velc.model.predicate import Clause
from velc.model.task import Task


@frozen
class Bound:
    """The size given by a `sensor` or `slew` statement."""

    size: Number
    place: Place


@frozen
class State:
    """`update` is the right-hand side of its `next` or `der`. A declared range is in `Model.always`."""

    name: str
    is_angle: bool
    update: Expr
    initial: Range
    sensor: Bound | None
    place: Place
    is_hidden: bool = False


@frozen
class Output:
    """A measured expression of states and parameters."""

    name: str
    value: Expr
    sensor: Bound
    place: Place


@frozen
class Input:
    """`idle` is the number given by `idle`, or else 0; the controller takes the nearest float in range."""

    name: str
    range: Range
    idle: Number
    slew: Bound | None
    place: Place


@frozen
class Unknown:
    """A disturbance or a parameter."""

    name: str
    range: Range
    place: Place


@frozen
class Model:
    """A plant, its uncertainty and a task. `continuous` tells `der` from `next`, and implies a period.

    `cost` is what a step costs, over states and inputs. It guides synthesis, and is no part of the proof.
    """

    states: tuple[State, ...]
    inputs: tuple[Input, ...]
    disturbances: tuple[Unknown, ...]
    parameters: tuple[Unknown, ...]
    continuous: bool
    period: Number | None
    delay: int
    always: tuple[Clause, ...]
    task: Task
    outputs: tuple[Output, ...] = ()
    cost: Expr | None = None

    @property
    def reads_all_states(self) -> bool:
        """Whether the readings are just the states."""
        return not self.outputs and not any(state.is_hidden for state in self.states)
