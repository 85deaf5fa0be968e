"""A recording in the task's units, with the rounding that each value is allowed."""

import math

import numpy as np
from attrs import evolve

from velc.language import Model, TaskError
from velc.replay.options import Options
from velc.replay.recording import Recording, Signal
from velc.simulate.run import read_by

FLOAT_ERROR = 2.0**-24  # A robot's numbers have usually been floats.
_OF_SENSOR = 0.25  # Rounding up to this share of a sensor's bound hides little.
_OF_RANGE = 1e-3  # The same, of a command's range.
_FINE_PLACE, _FINE_SHARE = 5.1e-5, 5.1e-6  # Where no sensor sets a measure: four decimals, or six digits.
_EVIDENCE = 8  # Fewer values than this do not show that a column was rounded.


def scaled(recording: Recording, options: Options) -> Recording:
    """Raises `TaskError`."""
    signals = dict(recording.signals)
    for name, factor in options.scales.items():
        if name not in signals:
            raise TaskError(f"--scale names `{name}`", hint=f"the readings and commands are {', '.join(signals)}")
        if not 1e-30 < abs(factor) < 1e30:
            raise TaskError(f"--scale cannot multiply `{name}` by {factor:g}")
        old = signals[name]
        signals[name] = evolve(old, values=old.values * factor, rounding=old.rounding * abs(factor))
    return evolve(recording, signals=signals)


def coarse_names(recording: Recording, model: Model) -> list[str]:
    """The variables that seem to be rounded by enough to hide a broken bound."""
    commands = {command.name for command in model.inputs}
    return [
        name
        for name, signal in recording.signals.items()
        # A command may well keep to a few round values, and a measurement does not.
        if len(np.unique(signal.values) if name in commands else signal.values) >= _EVIDENCE
        and not _is_fine(signal, name, model)
    ]


def with_allowed_rounding(recording: Recording, model: Model, options: Options) -> Recording:
    """Fine rounding is allowed. A coarse column is taken as exact, unless the user says that it is rounded."""
    sensors, rounded = _sensors(model), coarse_names(recording, model) if options.rounded else []
    signals = {}
    for name, signal in recording.signals.items():
        sensor, size = sensors.get(name, 0), np.abs(signal.values)
        written = signal.rounding * (name in rounded or _is_fine(signal, name, model))
        with np.errstate(over="ignore"):
            were_floats = (np.abs(signal.values.astype(np.float32) - signal.values) <= signal.rounding).all()
        stored = np.minimum(FLOAT_ERROR * size * were_floats, _OF_SENSOR * sensor or math.inf)
        signals[name] = evolve(signal, rounding=written + stored)
    widths = ", ".join(f"{signals[name].rounding.max():.2g} in `{name}`" for name in rounded)
    return evolve(recording, signals=signals).noting(*[f"allowed for rounding of {widths}"] * bool(rounded))


def _sensors(model: Model) -> dict[str, float]:
    return {each.name: float(each.sensor.size) for each in read_by(model) if each.sensor}


def _is_fine(signal: Signal, name: str, model: Model) -> bool:
    if sensor := _sensors(model).get(name):
        return bool(signal.rounding.max() <= _OF_SENSOR * sensor * (1 + 1e-9))
    width = next((float(each.range.high - each.range.low) for each in model.inputs if each.name == name), math.inf)
    most = max(_FINE_PLACE, _FINE_SHARE * np.abs(signal.values).max())
    return bool(signal.rounding.max() <= min(most, _OF_RANGE * width))
