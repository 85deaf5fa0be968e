"""What the statements have said so far, and the checks that it makes a whole model."""

from attrs import Factory, define

from velc.language.error import TaskError
from velc.language.real import Real
from velc.model import Bound, Input, Model, Output, State, Unknown
from velc.model.expression import Expr
from velc.model.number import ZERO, Number, Range
from velc.model.place import Place
from velc.model.predicate import Clause
from velc.model.task import Task


@define
class Draft:
    """`said` has the place of everything that may be said once, under its words: `period`, `sensor x` and so on."""

    states: dict[str, Place] = Factory(dict)
    angles: set[str] = Factory(set)
    hidden: dict[str, Place] = Factory(dict)
    outputs: list[Output] = Factory(list)
    inputs: dict[str, tuple[Range, Place]] = Factory(dict)
    disturbances: list[Unknown] = Factory(list)
    parameters: list[Unknown] = Factory(list)
    updates: dict[str, Expr] = Factory(dict)
    initial: dict[str, Range] = Factory(dict)
    idle: dict[str, Number] = Factory(dict)
    bounds: dict[str, Bound] = Factory(dict)
    always: list[Clause] = Factory(list)
    dynamics: tuple[str, Place] | None = None
    period: Real | None = None
    delay: int = 0
    task: Task | None = None
    cost: Expr | None = None
    said: dict[str, Place] = Factory(dict)

    def say_once(self, words: str, place: Place) -> None:
        if words in self.said:
            raise TaskError(f"`{words}` is given twice", place, f"it was first given at {self.said[words]}")
        self.said[words] = place

    def omissions(self, start: Place) -> list[TaskError]:
        """What a model needs and this lacks. `start` is the start of the task file."""
        errors = []
        keyword, first_update = self.dynamics or ("next", start)
        if not self.states:
            errors.append(TaskError("the plant has no state", start, "declare one, as in `state x`"))
        elif not self.inputs:
            errors.append(TaskError("the plant has no input", start, "declare one, as in `input u in [-1, 1]`"))
        if self.states and len(self.hidden) == len(self.states) and not self.outputs:
            hint = "measure a state, or add an output, as in `output y = x within 0.01`"
            message = "the controller has nothing to read: every state is hidden, and there is no output"
            errors.append(TaskError(message, [*self.hidden.values()][-1], hint))
        for name, place in self.states.items():
            if name not in self.updates:
                errors.append(TaskError(f"the state `{name}` has no update", place, f"add `{keyword} {name} = ...`"))
        for name, place in self.states.items():
            if name not in self.initial:
                hint = f"add `{name} in [low, high]` or `{name} = 0` to `init`"
                errors.append(TaskError(f"`init` does not bound the state `{name}`", place, hint))
        if keyword == "der" and self.period is None:
            errors.append(TaskError("`der` needs a `period`", first_update, "add one in seconds, as in `period 0.05`"))
        if "task" not in self.said:
            errors.append(TaskError("there is no `task`", start, "add one, as in `task achieve (x >= 1)`"))
        return errors

    def model(self) -> Model:
        assert self.task and self.dynamics
        states = tuple(
            State(
                name,
                name in self.angles,
                self.updates[name],
                self.initial[name],
                self.bounds.get(name),
                place,
                is_hidden=name in self.hidden,
            )
            for name, place in self.states.items()
        )
        inputs = tuple(
            Input(name, limits, self.idle.get(name, ZERO), self.bounds.get(name), place)
            for name, (limits, place) in self.inputs.items()
        )
        return Model(
            states=states,
            inputs=inputs,
            disturbances=tuple(self.disturbances),
            parameters=tuple(self.parameters),
            continuous=self.dynamics[0] == "der",
            period=self.period.number if self.period else None,
            delay=self.delay,
            always=tuple(self.always),
            task=self.task,
            outputs=tuple(self.outputs),
            cost=self.cost,
        )
