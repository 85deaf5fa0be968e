"""The ways in which a recording's samples can be lined up with the controller's steps."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import evolve

from velc.language import Model, TaskError
from velc.replay.grid import on_grid, on_own_ticks
from velc.replay.log import Log
from velc.replay.options import Options
from velc.replay.recording import Recording, Signal
from velc.replay.sampling import DRIFT, JITTER, on_beat, tempo, without_repeats
from velc.replay.stamped import as_stamped, back_on_ticks
from velc.simulate.run import read_by

_CLOSEST = 1e-4  # Of a period. Samples that are closer than this have a time in another unit.


def one_sample_each(recording: Recording, model: Model) -> Recording:
    """Without the repeats of a measurement, and for a `next` plant without what lies between its steps."""
    readings = {each.name: without_repeats(recording.signals[each.name]) for each in read_by(model)}
    if held := [name for name, signal in readings.items() if len(signal.times) < len(recording.signals[name].times)]:
        recording = recording.noting(f"took repeats of `{'`, `'.join(held)}` for one measurement, logged again")
    if not model.continuous and (fast := [name for name, signal in readings.items() if signal.spacing < 1 - JITTER]):
        commands = [recording.signals[command.name] for command in model.inputs]
        _demand_tempo(recording, model, commands)
        ticks = max((each.times[each.changes] for each in commands), key=len, default=recording.times[:0])
        for name in fast:
            readings[name] = readings[name].only(
                on_beat(readings[name], ticks if len(ticks) else readings[name].times[:1], 1)
            )
        recording = recording.noting("a `next` plant has no state between its steps, so one sample a period is used")
    return evolve(recording, signals=recording.signals | readings)


def alignments(recording: Recording, model: Model, options: Options) -> Iterator[Log]:
    """At least one, and the likeliest first: a stamp may be the time of a sample, or only of its logging.

    Raises `TaskError` if the log does not keep the task's period.
    """
    readings = [recording.signals[each.name] for each in read_by(model)]
    commands = [recording.signals[command.name] for command in model.inputs]
    delay, hold = 0 if options.applied else model.delay, options.hold
    spacing = min(signal.spacing for signal in readings)
    if spacing < _CLOSEST:
        raise _off_period(recording, model, _growth(recording, model, spacing))
    if options.as_stamped:
        if not model.continuous:
            raise TaskError("--as-stamped needs a `der` plant", hint="if each row is one step, pass --column time=")
        is_one_a_tick = spacing > 0.5 and all(each.spacing > (1 - JITTER) * spacing for each in commands)
        if is_one_a_tick and (log := on_own_ticks(readings, commands, delay, hold)):
            yield log
        yield as_stamped(readings, commands, delay, hold)
        return
    parts = max(round(1 / spacing), 1) if model.continuous and spacing < 1 - JITTER else 1
    grid = on_grid(readings, commands, delay, parts, hold)
    has_own_rate = model.continuous and abs(spacing - 1) > (JITTER if grid else DRIFT)
    if grid is None and not (has_own_rate and all(each.spacing < 1 + DRIFT for each in commands)):
        _demand_tempo(recording, model, [each for each in commands if each.spacing < 1 - JITTER])
        raise _off_period(recording, model, _growth(recording, model, spacing))
    if has_own_rate:
        _demand_tempo(recording, model, commands)
    if grid:
        yield grid
    if has_own_rate:
        log = as_stamped(readings, [back_on_ticks(each) for each in commands], delay, hold)
        if not grid or len(grid.times) != len(log.times) or not np.allclose(grid.durations, log.durations, 1e-3):
            yield log


def _demand_tempo(recording: Recording, model: Model, commands: Sequence[Signal]) -> None:
    for command in commands:
        if (pace := tempo(command)) != 1:
            raise _off_period(recording, model, f"`{command.title}` changes about every {_seconds(model, pace)}")


def _off_period(recording: Recording, model: Model, found: str) -> TaskError:
    hints = ["the proof is for a controller that keeps the task's `period`"]
    hints += ["to test the plant alone, pass --as-stamped"] * model.continuous
    if recording.counted_in == "lines":
        hints += ["if the time is misread, pass --time-unit, or --column time= to take each row for one step"]
    message = f"{found}, and a step takes {_seconds(model, 1)}"
    return recording.error(recording.marks[0], message, "\n".join(hints))


def _growth(recording: Recording, model: Model, spacing: float) -> str:
    return (
        f"`{recording.clock or 'the row'}` grows by about {_seconds(model, spacing)} from one measurement to the next"
    )


def _seconds(model: Model, periods: float) -> str:
    return f"{periods:.3g} of its usual step" if model.period is None else f"{periods * float(model.period):.3g} s"
