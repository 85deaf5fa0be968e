"""What a missed bound is mostly due to: an uncertainty, or a command's limit."""

from collections import defaultdict

import numpy as np

from velc.controller import Array
from velc.synthesis.feedback.envelope import Envelope
from velc.synthesis.nominal.descent import Descent
from velc.wording import counted


def widest_source(descent: Descent, envelope: Envelope, step: int, row: int) -> str | None:
    """A line about the spread of the watched value at that `row` of `Steps`, after that many steps."""
    count, loop = len(envelope.edge), envelope.edge.loop
    histories = [list(range(step))]
    if loop is not None and step >= loop and envelope.laps:
        histories.append([*range(count), *list(range(loop, count)) * (envelope.laps - 1), *range(loop, step)])
    slopes = envelope.steps.rows[min(step, count - 1), row]
    widths = (_widths(descent, envelope, slopes, history) for history in histories)
    by_source = max(widths, key=lambda each: sum(each.values()))
    source, total = max(by_source, key=by_source.__getitem__), sum(by_source.values())
    return f"{by_source[source] / total:.0%} of that spread comes from {source}" if 0 < total < np.inf else None


def dearest_limit(descent: Descent) -> str | None:
    """A line about the command whose range holds the reference back most, if one does."""
    plant = descent.plant
    dearest = int(np.argmax(descent.prices[:, 0, : plant.inputs].sum((0, 2)) * np.diff(plant.limits)[:, 0]))
    command, limits = plant.system.model.inputs[dearest], plant.limits[dearest]
    gaps = np.abs(descent.reference.commands[:, dearest, None] - limits).min(1)
    at_limit = np.count_nonzero(gaps <= 0.02 * np.ptp(limits))
    if at_limit:
        return f"`{command.name}` ({command.place}) is at its limit in {at_limit} of {counted(len(gaps), 'step')}"
    return None


def _widths(descent: Descent, envelope: Envelope, row: Array, history: list[int]) -> dict[str, float]:
    """Each source's part in the radius of `row` e, after the steps of `history`."""
    system, steps, moving = descent.plant.system, envelope.steps, descent.plant.moving
    by_column = np.zeros(steps.noise.shape[2])
    for step in reversed(history):
        by_column += np.abs(row @ steps.noise[step])
        row = row @ steps.transition[step]
    model, rounding = system.model, f"rounding to {system.interface.precision} precision"
    sensors = [
        f"the sensor error of `{s.name}` ({s.sensor.place})"
        for s, error in zip(system.states, system.sensor_error, strict=False)
        if s.sensor and error
    ]
    sources = [f"`disturbance {each.name}` ({each.place})" for each in model.disturbances]
    sources += [f"bounding the nonlinear operation at {node.place}" for node in system.errors]
    between = "bounding what happens within a period" if model.continuous else rounding
    columns = [*sensors, *[rounding] * len(model.inputs), *sources * envelope.edge.substeps, *[between] * moving]
    initial = [f"the range of `{state.name}` in `init`" for state in system.states]
    initial += [rounding] * (moving - len(initial)) + [
        f"`parameter {each.name}` ({each.place})" for each in model.parameters
    ]
    widths: dict[str, float] = defaultdict(float)
    for name, width in zip(
        [*columns, *initial], [*by_column, *np.abs(row[1:]) * envelope.tube.extent[0, 1:]], strict=True
    ):
        widths[name] += width
    return widths
