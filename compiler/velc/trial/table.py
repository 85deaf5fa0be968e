"""One run as CSV, in a form that `velc replay` reads."""

import csv
import io

import numpy as np

from velc.model import Model
from velc.simulate import Run, Status
from velc.simulate.run import read_by, recorded_names


def as_csv(model: Model, run: Run) -> bytes:
    """A row for each step. A disturbance that changes within a period is given as its mean.

    A state's own column has its true value, even if it is hidden. An output has only the column of its readings.
    """
    steps = np.arange(run.steps + 1)
    values = [*run.states.T, *run.commands.T]
    own = {name: column.tolist() for name, column in zip(recorded_names(model), values, strict=True)}
    own |= {each.name: [*run.disturbances[:, :, i].mean(1).tolist(), ""] for i, each in enumerate(model.disturbances)}
    own |= {
        each.name: [value] * len(steps) for each, value in zip(model.parameters, run.parameters.tolist(), strict=True)
    }
    before = {"step": list(map(str, steps))}
    if model.period is not None:
        before["time"] = [f"{time:.12g}" for time in steps * float(model.period)]
    readings = zip(read_by(model), run.measurements.T.tolist(), strict=True)
    after = {f"measured_{each.name}": column for each, column in readings if each.sensor}
    after["status"] = [Status(status).name for status in run.statuses]

    outputs = {output.name for output in model.outputs}

    def apart(name: str) -> str:
        return apart(name + "_") if name in own or name in outputs else name

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*map(apart, before), *own, *map(apart, after)])
    writer.writerows(zip(*before.values(), *own.values(), *after.values(), strict=True))
    return text.getvalue().encode()
