"""The controller's interface, as the source determines it."""

from fractions import Fraction

import numpy as np

from velc.controller import FLOAT_TYPES, Assumed, Commanded, Interface, Precision, Reading, Stated
from velc.language import TaskError
from velc.model import Bound, Input, Model
from velc.model.number import float_above, float_below


def interface_of(model: Model, precision: Precision, memory: int = 0) -> Interface:
    return Interface(
        precision=precision,
        states=tuple(
            Stated(s.name, s.is_angle, _error(s.sensor), s.initial.doubles, s.is_hidden) for s in model.states
        ),
        inputs=tuple(_commanded(command, precision) for command in model.inputs),
        disturbances=tuple(Assumed(unknown.name, unknown.range.doubles) for unknown in model.disturbances),
        parameters=tuple(Assumed(unknown.name, unknown.range.doubles) for unknown in model.parameters),
        period=None if model.period is None else float(model.period),
        delay=model.delay,
        history=max(model.delay, int(any(command.slew for command in model.inputs))),
        extras=tuple(Reading("output", output.name, _error(output.sensor)) for output in model.outputs),
        memory=memory,
    )


def _error(sensor: Bound | None) -> float:
    return float_above(sensor.size.high) if sensor else 0.0


def _commanded(command: Input, precision: Precision) -> Commanded:
    low, high = command.range.inner
    least, greatest = -_at_most(-low, precision) + 0.0, _at_most(high, precision)
    if not low <= least <= greatest <= high:
        raise TaskError(f"the range of `{command.name}` holds no {precision}-precision number", command.place)
    idle = min(max((command.idle.low + command.idle.high) / 2, Fraction(least)), Fraction(greatest))
    neighbours = _at_most(idle, precision), -_at_most(-idle, precision) + 0.0
    return Commanded(command.name, (least, greatest), min(neighbours, key=lambda near: abs(Fraction(near) - idle)))


def _at_most(value: Fraction, precision: Precision) -> float:
    """The greatest zero or normal number of the precision that is at most `value`; the least one, if none is."""
    real = FLOAT_TYPES[precision]
    largest, smallest = float(np.finfo(real).max), float(np.finfo(real).tiny)
    double = min(max(float_below(value), -largest), largest)
    if abs(double) < smallest:
        return 0.0 if double >= 0 else -smallest
    near = real(double)
    return float(near if float(near) <= double else np.nextafter(near, real(-np.inf)))
