"""A CSV file as named columns of numbers."""

import csv
import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from pathlib import Path

import numpy as np
from attrs import frozen

from velc.controller.plan import Array
from velc.language import TaskError
from velc.language.hints import similar
from velc.language.source import Source

_SEPARATORS = ",;\t| "
_MOST_TITLE_LINES = 50
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")
_FINE_DECIMALS, _FINE_DIGITS = 4, 6


@frozen(eq=False)
class Table:
    """`lines` counts from 1, and has the header's line and then each row's."""

    source: Source
    header: list[str]
    rows: list[list[str]]
    lines: list[int]

    def error(self, row: int, message: str, hint: str = "") -> TaskError:
        """Row -1 is the header."""
        return TaskError(message, self.source.at(self.lines[row + 1], 1), hint)

    def find(self, title: str) -> int | None:
        """The column with that very title, or else with the same but for letter case, spaces, `_` and `-`."""
        for spelling in (str, _plain):
            found = [index for index, cell in enumerate(self.header) if spelling(cell) == spelling(title)]
            if len(found) > 1:
                raise self.error(-1, f"columns {found[0] + 1} and {found[1] + 1} could both be `{title}`", "rename one")
            if found:
                return found[0]
        return None

    def columns(self, titles: Mapping[str, str]) -> dict[str, int]:
        """The column of each name, given its title."""
        found: dict[str, int] = {}
        for name, title in titles.items():
            column = self.find(title)
            if column is None:
                near = [cell for cell in self.header if _plain(re.sub(r"[(\[].*", "", cell)) == _plain(title)]
                guess = f"did you mean `{near[0]}`?" if near else similar(title, self.header)
                hint = f"{guess}\nrename a column, or pass --column {name}=TITLE; units must be the task file's"
                raise self.error(-1, f"the log has no column `{title}`", hint.strip())
            if twin := next((other for other, index in found.items() if index == column), None):
                raise self.error(-1, f"one column would be both `{twin}` and `{name}`", "give each its own")
            found[name] = column
        return found

    def numbers(self, column: int) -> tuple[Array, Array]:
        """The values, NaN where one is missing, and how far each may have been rounded when it was written.

        Numbers of few digits, such as 0.5, are taken to be exact.
        """
        cells = [row[column] if len(row) >= len(self.header) else "" for row in self.rows]
        points = any("." in cell for cell in cells)
        parsed = [self._number(row, column, cell, points) for row, cell in enumerate(cells)]
        known = [number for number in parsed if number.is_finite()]
        if not known:
            raise self.error(-1, f"no complete row has a number under `{self.header[column]}`")
        decimals = max(-int(number.as_tuple().exponent) for number in known)
        digits = max(len(number.as_tuple().digits) for number in known)
        places = [max(-decimals, number.adjusted() + 1 - digits) if number else -decimals for number in parsed]
        is_rounded = decimals >= _FINE_DECIMALS or digits >= _FINE_DIGITS
        return np.array(parsed, float), is_rounded * 0.5 * 10.0 ** np.minimum(places, 300)

    def _number(self, row: int, column: int, cell: str, points: bool) -> Decimal:
        if cell.casefold() in _MISSING:
            return Decimal("nan")
        where = f"`{cell}` under `{self.header[column]}`"
        if "," in cell and points:
            raise self.error(
                row, f"{where} has a comma, in a column with decimal points", "write no thousands separator"
            )
        try:
            number = Decimal(cell.replace(",", ".").replace("−", "-"))
        except InvalidOperation:
            hint = "below the header, each row holds plain numbers, without units; a time is in seconds"
            raise self.error(row, f"{where} is not a number", hint) from None
        if not number.is_finite() or abs(number.adjusted()) > 400 or abs(float(number)) > 1e100:
            raise self.error(row, f"{where} is too large", "leave a missing value empty")
        return number


def read_table(path: Path, titles: Sequence[str]) -> Table:
    """The header is the first line that has the most of `titles`. What stands above it is skipped."""
    try:
        source = Source.of(str(path), path.read_bytes())
    except OSError as error:
        raise TaskError(f"cannot read {path}: {error.strerror}") from None
    wanted = set(map(_plain, titles))
    top = [(number, line) for number, line in enumerate(source.lines[:_MOST_TITLE_LINES]) if line.strip()]
    if not top:
        raise TaskError(f"{path} is empty")
    first, line = max(top, key=lambda each: len(wanted & set(map(_plain, re.findall(r"[\w-]+", each[1])))))
    try:
        dialect = csv.Sniffer().sniff(line.replace('"', "").strip(" "), _SEPARATORS)
        texts = (text.strip(" ") + "\n" for text in source.lines[first:])
        reader = csv.reader(texts, delimiter=dialect.delimiter, skipinitialspace=True, strict=True)
        read = [(first + reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        hint = f"{error}; a log has a header that names {', '.join(titles)}, and then a row for each step"
        raise TaskError("cannot read this as CSV", source.at(first + 1, 1), hint) from None
    (lines, (header, *rows)) = zip(*(each for each in read if any(each[1]) or each is read[0]), strict=True)
    while header and not header[-1]:
        header.pop()
    table = Table(source, [cell.lstrip("# ") for cell in header], rows, list(lines))
    for index, row in enumerate(rows):
        if any(row[len(header) :]):
            hint = "with decimal commas, separate the columns by semicolons or tabs"
            raise table.error(index, f"this row has {len(row)} cells, and the header has {len(header)}", hint)
    return table


def _plain(title: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFC", title)).casefold()
