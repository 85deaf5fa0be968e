"""A recording's times, in periods of the controller."""

import math

import numpy as np
from attrs import evolve

from velc.language import Model
from velc.replay.options import Options
from velc.replay.recording import Recording, usual
from velc.simulate.run import read_by

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_NAMES = {
    "s": ("seconds", "second", "sec", "secs"),
    "ms": ("milliseconds", "msec", "millis"),
    "us": ("microseconds", "usec", "micros", "μs"),
    "ns": ("nanoseconds", "nsec", "nanos"),
}
_USUAL_ROWS = 5  # In a period. Of the units, the one that comes nearest to this is taken; they are 1000 times apart.


def unit_named(word: str) -> str | None:
    return next((unit for unit, names in _NAMES.items() if word.casefold() in (unit, *names)), None)


def in_periods(recording: Recording, model: Model, options: Options) -> Recording:
    """Raises `TaskError` unless each signal's time rises, in a unit that is stated or evident."""
    for signal in recording.signals.values():
        for back in np.flatnonzero(np.diff(signal.times) <= 0)[:1]:
            hint = "a log holds one run, in the order of time, with no row twice"
            if recording.counted_in == "lines" and signal.times[back] == signal.times[back + 1]:
                hint += "\nif the time is too coarse and each row is one step, pass --column time="
            raise recording.error(signal.marks[back + 1], f"`{recording.clock}` does not go forward here", hint)
    spacing = min(recording.signals[each.name].spacing for each in read_by(model))
    if math.isinf(spacing):
        raise recording.error(None, "the log holds no whole step", "it has each measurement only once")
    if recording.unit == "step":
        period = 1.0
    elif model.period is None:
        period = spacing
    else:
        unit = options.time_unit if recording.counted_in == "lines" else None
        if (unit := unit or recording.unit) is None:
            unit = _evident_unit(recording, spacing, float(model.period))
            if unit != "s":
                recording = recording.noting(f"took `{recording.clock}` to be in {_NAMES[unit][0]}; see --time-unit")
        period = float(model.period) / SECONDS[unit]
    signals = {name: evolve(signal, times=signal.times / period) for name, signal in recording.signals.items()}
    return evolve(recording, signals=signals, times=recording.times / period)


def _evident_unit(recording: Recording, spacing: float, period: float) -> str:
    unit = min(SECONDS, key=lambda unit: abs(math.log(_USUAL_ROWS * spacing * SECONDS[unit] / period)))
    if spacing == usual(np.diff(recording.times)) == 1 and not math.isclose(SECONDS[unit], period):
        hint = f"if it counts steps, pass --column step={recording.clock}; otherwise --time-unit {unit}"
        raise recording.error(None, f"`{recording.clock}` grows by 1 a row, and a step takes {period:.6g} s", hint)
    return unit
