"""A model's disturbances, sensor errors and parameters as one list, and the model with some of them scaled."""

from collections.abc import Container, Sequence
from fractions import Fraction
from typing import Literal, TypeVar

from attrs import evolve, frozen

from velc.language import TaskError
from velc.model import Model, Output, State, Unknown
from velc.model.number import ZERO, Number, Range
from velc.simulate.run import read_by

Kind = Literal["sensor", "disturbance", "parameter"]
Read = TypeVar("Read", State, Output)


@frozen
class Uncertainty:
    """The range of an unknown, or of the error in measuring the state or output called `name`."""

    kind: Kind
    name: str
    low: float
    high: float
    is_output: bool = False

    @property
    def statement(self) -> str:
        """As a task file would have it."""
        if self.is_output:
            return f"output {self.name} = ... within {self.high:.12g}"
        if self.kind == "sensor":
            return f"sensor {self.name} within {self.high:.12g}"
        return f"{self.kind} {self.name} in [{self.low:.12g}, {self.high:.12g}]"


def uncertainties(model: Model) -> list[Uncertainty]:
    """An error for every reading, which is zero if none is stated; then the disturbances; then the parameters."""
    errors = []
    for each in read_by(model):
        size = float(each.sensor.size if each.sensor else ZERO)
        errors.append(Uncertainty("sensor", each.name, -size, size, isinstance(each, Output)))
    unknowns: dict[Kind, tuple[Unknown, ...]] = {"disturbance": model.disturbances, "parameter": model.parameters}
    return errors + [
        Uncertainty(kind, each.name, float(each.range.low), float(each.range.high))
        for kind, group in unknowns.items()
        for each in group
    ]


def scalable(model: Model, only: Sequence[str] = ()) -> tuple[str, ...]:
    """The names of the ranges that have some width; or `only`, which must be among them. Raises `TaskError`."""
    wide = tuple(each.name for each in uncertainties(model) if each.low < each.high)
    for name in only:
        if name not in wide:
            hint = f"these have: {', '.join(wide)}" if wide else ""
            raise TaskError(f"--only names `{name}`, which has no range to widen", hint=hint)
    return tuple(dict.fromkeys(only)) or wide


def scaled(model: Model, names: Container[str], factor: Fraction) -> Model:
    """The ranges with those names are `factor` times as wide, about the same middles."""

    def unknown(old: Unknown) -> Unknown:
        growth = (old.range.high - old.range.low) * Number.of((factor - 1) / 2)
        return evolve(old, range=Range(old.range.low - growth, old.range.high + growth)) if old.name in names else old

    def reading(old: Read) -> Read:
        if old.sensor is None or old.name not in names:
            return old
        return evolve(old, sensor=evolve(old.sensor, size=old.sensor.size * Number.of(factor)))

    return evolve(
        model,
        states=tuple(map(reading, model.states)),
        outputs=tuple(map(reading, model.outputs)),
        disturbances=tuple(map(unknown, model.disturbances)),
        parameters=tuple(map(unknown, model.parameters)),
    )
