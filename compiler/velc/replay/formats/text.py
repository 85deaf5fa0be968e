"""A CSV file as a recording."""

import re
from collections.abc import Container
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np

from velc.replay.clock import unit_named
from velc.replay.formats import cells
from velc.replay.formats.table import Table, read_table
from velc.replay.formats.titles import Wanted, apart, first_of, plain, with_unit
from velc.replay.recording import Array, Gap, Recording, Signal, runs

_CLOCKS = ("time", "t", "timestamp", "stamp", "elapsed", "elapsedtime", "datetime", "sec", "secs", "seconds")
_COUNTERS = ("step", "tick")
_NANOSECONDS = {"sec": "nanosec", "secs": "nsecs"}  # ROS gives a time as two fields.


def read_text(path: Path, wanted: Wanted, encoding: str) -> Recording:
    table = read_table(path, list(wanted.spellings.values()), encoding)
    columns = wanted.among(table.header, partial(table.error, None))
    written = {name: cells.numbers(table, column) for name, column in columns.items()}
    clock, unit = _clock(table, wanted, columns.values())
    lines = np.array(table.lines, float)
    times, unit = (np.arange(len(lines), dtype=float), "step") if clock is None else _times(table, clock, unit)
    timed, filled, signals = np.isfinite(times), np.zeros(len(lines), bool), {}
    for name, column in columns.items():
        values = np.array(written[name], float)
        filled |= np.isfinite(values)
        rows = np.flatnonzero(np.isfinite(values) & timed)
        if not len(rows):
            raise table.error(None, f"no row has both a time and a number under `{table.header[column]}`")
        rounding = cells.rounding([written[name][row] for row in rows])
        title = table.header[column]
        signals[name] = Signal(title, times[rows], lines[rows], values[rows], rounding, table.units[column])
    gaps = tuple(Gap(lines[start], lines[end - 1], "the time is missing") for start, end in runs(filled & ~timed))
    order = np.flatnonzero(timed)[np.argsort(times[timed], kind="stable")]
    notes = wanted.notes({name: signal.title for name, signal in signals.items()})
    notes += (f"the file ends in the middle of line {table.lines[-1]}",) * table.is_cut
    clock_title = None if clock is None else table.header[clock]
    is_cut = table.is_cut and bool(timed[-1])
    return Recording(signals, times[order], lines[order], "lines", clock_title, unit, table.error, gaps, notes, is_cut)


def _clock(table: Table, wanted: Wanted, taken: Container[int]) -> tuple[int | None, str | None]:
    """The column that tells the time, and its unit if the log states one."""
    complain = partial(table.error, None)
    titles = ["" if index in taken else title for index, title in enumerate(table.header)]
    for name, title in wanted.given.items():
        if name not in wanted.spellings:
            if not title:
                return None, None
            if (column := first_of(name, [title], titles, complain)) is None:
                raise complain(f"the log has no column `{title}` for the {name}", f"it has {', '.join(table.header)}")
            return column, "step" if name == "step" else _unit(table, column)
    bare = [_without_unit(title)[0] for title in titles]
    for name in (*_CLOCKS, *_COUNTERS):
        # A title of its own goes before one with a unit, and both before the end of a path.
        whole = [index for index, title in enumerate(bare) if plain(title) == name]
        column = first_of("time", [apart(name, wanted.own)], titles, complain) if len(whole) != 1 else whole[0]
        if (column := next(iter(whole), None) if column is None else column) is not None:
            return column, "step" if name in _COUNTERS else _unit(table, column)
    return None, None


def _unit(table: Table, column: int) -> str | None:
    return unit_named(table.units[column]) or _without_unit(table.header[column])[1]


def _without_unit(title: str) -> tuple[str, str | None]:
    """`Time (ms)`, `time_ms` and `TimeMS` are each a time in milliseconds."""
    title, unit = with_unit(title)
    match = re.fullmatch(r"(?i)(time_?stamp|stamp|time|elapsed|t(?=[_ /]))[_ /]?(\w+)", title)
    if match and unit_named(match[2]):
        return match[1], unit_named(match[2])
    return title, unit_named(unit)


def _times(table: Table, column: int, unit: str | None) -> tuple[Array, str | None]:
    """Counted from the first, since a double cannot hold the nanoseconds since 1970."""
    if cells.is_calendar(table, column):
        written, unit = cells.calendar_seconds(table, column), "s"
    else:
        written = cells.numbers(table, column)
    for whole, part in _NANOSECONDS.items():
        if (title := re.sub(f"{whole}$", part, table.header[column])) != table.header[column] and title in table.header:
            parts = cells.numbers(table, table.header.index(title))
            written, unit = [a + b * Decimal("1e-9") for a, b in zip(written, parts, strict=True)], "s"
    start = next((number for number in written if number.is_finite()), Decimal(0))
    return np.array([number - start for number in written], float), unit
