"""The controller's interface, as the source determines it."""

from fractions import Fraction

import numpy as np

from velc.controller.plan import FLOAT_TYPES, Assumed, Commanded, Interface, Measured, Precision
from velc.language import TaskError
from velc.language.model import Input, Model
from velc.language.number import Range, float_above, float_below


def interface_of(model: Model, precision: Precision) -> Interface:
    return Interface(
        precision=precision,
        states=tuple(
            Measured(s.name, s.is_angle, float_above(s.sensor.size.high) if s.sensor else 0.0, _outward(s.initial))
            for s in model.states
        ),
        inputs=tuple(_commanded(command, precision) for command in model.inputs),
        disturbances=tuple(Assumed(unknown.name, _outward(unknown.range)) for unknown in model.disturbances),
        parameters=tuple(Assumed(unknown.name, _outward(unknown.range)) for unknown in model.parameters),
        period=None if model.period is None else float(model.period),
        delay=model.delay,
        history=max(model.delay, int(any(command.slew for command in model.inputs))),
    )


def _outward(span: Range) -> tuple[float, float]:
    low, high = span.outer
    return float_below(low), float_above(high)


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
