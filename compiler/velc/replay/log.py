"""A log as the steps that it records, each from one row to the next."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller.plan import Array
from velc.language import Model, TaskError
from velc.replay.table import Table, read_table
from velc.simulate.run import recorded_names

_CLOCKS = ("time", "t", "timestamp", "step")
_JITTER = 0.25  # Of a period. Two rows that are further off than this are not one step apart.
_DRIFT = 0.05  # Of a period, for the usual time between rows.


@frozen(eq=False)
class Log:
    """Each array's first axis is the rows. The last axis of `states` and `commands` is (value, rounding).

    steps   the rows from which the next row is one step on, with both states and the acting command known
    gaps    the rows after which time or a value is missing
    """

    lines: NDArray[np.intp]
    states: Array
    commands: Array
    steps: NDArray[np.intp]
    gaps: NDArray[np.intp]
    clock: str | None


def read_log(path: Path, model: Model, renamed: Mapping[str, str]) -> Log:
    """`renamed` gives the titles of columns that are not called by their variables' names. Raises `TaskError`."""
    names = recorded_names(model)
    for name in renamed:
        if name not in (*names, "time", "step"):
            raise TaskError(f"--column names `{name}`", hint=f"a log has the columns {', '.join(names)}, time and step")
    titles = {name: name for name in names} | dict(renamed)
    table = read_table(path, list(titles.values()))
    columns = table.columns(titles)
    values = np.array([table.numbers(columns[name]) for name in names]).transpose(2, 0, 1)
    states, commands = np.split(values, [len(model.states)], 1)
    clock = _clock(table, model, {name: columns[name] for name in renamed if name not in names}, columns)
    joined = _joined(table, *clock) if clock else np.ones(max(len(values) - 1, 0), bool)
    measured, commanded = (np.isfinite(part[..., 0]).all(1) for part in (states, commands))
    whole = joined & measured[:-1] & measured[1:]
    steps = [
        row
        for row in np.flatnonzero(whole)
        if row >= model.delay and commanded[row - model.delay] and joined[row - model.delay : row].all()
    ]
    if not steps:
        needed = f"it needs {model.delay + 2} complete rows in a run, one period apart"
        raise table.error(-1, "the log holds no whole step", needed)
    gaps = np.flatnonzero(~whole | ~commanded[:-1])
    title = table.header[clock[0]] if clock else None
    return Log(np.array(table.lines[1:]), states, commands, np.array(steps), gaps, title)


def _clock(
    table: Table, model: Model, given: Mapping[str, int], taken: Mapping[str, int]
) -> tuple[int, float | None] | None:
    """The column that tells the time, and how much it should grow in a step, if the task says."""
    found = ((name, table.find(name)) for name in _CLOCKS)
    for name, column in given.items() or ((name, column) for name, column in found if column not in taken.values()):
        if column is not None:
            return column, 1.0 if name == "step" else None if model.period is None else float(model.period)
    return None


def _joined(table: Table, column: int, period: float | None) -> NDArray[np.bool_]:
    """Whether each row is one step before the next."""
    title, apart = table.header[column], np.diff(table.numbers(column)[0])
    for row in np.flatnonzero(apart <= 0)[:1]:
        hint = "a log holds one run, in the order of time, with no row twice"
        raise table.error(row + 1, f"`{title}` does not go forward here", hint)
    if np.isnan(apart).all():
        return np.zeros(len(apart), bool)
    usual = float(np.nanquantile(apart, 0.5, method="lower"))
    period = period or usual
    joined = np.abs(apart / period - 1) <= _JITTER
    if joined.sum() < len(apart) / 4 or abs(apart[joined].mean() / period - 1) > _DRIFT:
        hint = "log one row for each step of the controller, with the time in seconds"
        raise table.error(0, f"`{title}` grows by about {usual:.6g} a row, and a step takes {period:.6g}", hint)
    return np.asarray(joined)
