"""A column of a table as numbers or as times."""

from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation

import numpy as np

from velc.replay.formats.table import Table
from velc.replay.recording import Array

_MISSING = ("", "-", "--", "na", "n/a", "#n/a", "nan", "-nan", "null", "none")
_NAN = Decimal("nan")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def numbers(table: Table, column: int) -> list[Decimal]:
    """Exactly as written, with NaN where one is missing."""
    points = any("." in row[column] for row in table.rows)
    parsed = [_number(table, row, column, points) for row in range(len(table.rows))]
    if not any(number.is_finite() for number in parsed):
        raise table.error(None, f"no row has a number under `{table.header[column]}`")
    return parsed


def rounding(written: list[Decimal]) -> Array:
    """Half a unit in the last place, whether the column has a fixed number of decimals or of digits."""
    shapes = [number.as_tuple() for number in written]
    decimals, digits = max(-int(shape.exponent) for shape in shapes), max(len(shape.digits) for shape in shapes)
    places = [max(-decimals, number.adjusted() + 1 - digits) if number else -decimals for number in written]
    return np.asarray(0.5 * 10.0 ** np.minimum(places, 300), float)


def is_calendar(table: Table, column: int) -> bool:
    return ":" in next((row[column] for row in table.rows if row[column].casefold() not in _MISSING), "")


def calendar_seconds(table: Table, column: int) -> list[Decimal]:
    """Of ISO 8601 dates with times, or of times of day."""
    return [_moment(table, row, column) for row in range(len(table.rows))]


def _number(table: Table, row: int, column: int, points: bool) -> Decimal:
    cell, line = table.rows[row][column], table.lines[row]
    if cell.casefold() in _MISSING:
        return _NAN
    where = f"`{cell[:80]}` under `{table.header[column]}`"
    if "," in cell and points:
        raise table.error(line, f"{where} has a comma, in a column with decimal points", "write no thousands separator")
    try:
        number = Decimal(cell.replace(",", ".").replace("−", "-"))
    except InvalidOperation:
        hint = "below the header, each row holds plain numbers, without units; start any other line with #"
        raise table.error(line, f"{where} is not a number", hint) from None
    if not number.is_finite() or abs(number.adjusted()) > 400 or abs(float(number)) > 1e100:
        raise table.error(line, f"{where} is too large", "leave a missing value empty")
    return number


def _moment(table: Table, row: int, column: int) -> Decimal:
    cell = table.rows[row][column]
    if cell.casefold() in _MISSING:
        return _NAN
    with suppress(ValueError):
        moment = datetime.fromisoformat(f"1970-01-01T{cell}" if cell[2:3] == ":" else cell)
        since = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
        return Decimal(since // since.resolution).scaleb(-6)
    hint = "write a number, 14:03:59.25 or 2024-05-31T14:03:59.25\nif each row is one step, pass --column time="
    raise table.error(table.lines[row], f"`{cell[:80]}` under `{table.header[column]}` is not a time", hint)
