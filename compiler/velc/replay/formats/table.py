"""A text file as a header and rows of cells."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from attrs import frozen

from velc.language import TaskError
from velc.model.place import Place
from velc.replay.formats.titles import endings, plain, with_unit

_SEPARATORS = " |\t;,"  # Of two that serve equally well, the later is taken.
_MOST_TITLE_LINES = 200
_NUMBER = re.compile(r"[-+−]?[.,]?\d(?!/[^\W\d])")  # The start of one. `1/s` is a unit.
_UNDECODED = "\ufffd"


@frozen(eq=False)
class Text:
    name: str
    lines: list[str]
    encoding: str

    def error(self, line: int, message: str, hint: str = "") -> TaskError:
        """`line` counts from 1."""
        text = self.lines[line - 1]
        if "\0" in text:
            message = f"this is not {self.encoding.upper()} text"
            hint = "pass --encoding utf-16 if it is that; a bag or a ULog must end in .mcap, .db3, .bag or .ulg"
        elif _UNDECODED in text:
            hint += f"\nthis line is not {self.encoding.upper()}: pass --encoding cp1252, or whichever it is"
        return TaskError(message, Place(self.name, line, 1, text), hint.strip())


@frozen(eq=False)
class Table:
    """Each row has a cell for each title. `lines` has each row's line, and `units` each column's unit, or "".

    `is_cut` if the file ends within its last row, as when a logger loses power.
    """

    text: Text
    header_line: int
    header: list[str]
    units: list[str]
    rows: list[list[str]]
    lines: list[int]
    is_cut: bool

    def error(self, line: float | None, message: str, hint: str = "") -> TaskError:
        """With no line, it points at the header."""
        return self.text.error(self.header_line if line is None else int(line), message, hint)


def read_table(path: Path, titles: Sequence[Sequence[str]], encoding: str) -> Table:
    """`titles` has the spellings of each column that is sought. What stands above the header is skipped."""
    try:
        # Bytes that do not decode matter only in a cell that is read, which is then no number.
        content = path.read_text(encoding, errors="replace")
    except (LookupError, UnicodeError) as error:
        raise TaskError(f"cannot read {path} with --encoding {encoding}: {error}") from None
    text = Text(str(path), content.removeprefix("\ufeff").split("\n"), encoding)
    if not any(line.strip() for line in text.lines):
        raise TaskError(f"{path} is empty")
    first, separator = _header(text, titles)
    (_, header), *below = _split(text, first, separator)
    if separator == " " and header[0] in ("#", "%"):
        del header[0]
    while header and not header[-1]:
        header.pop()
    header = [title.lstrip("# ") for title in header]
    units = [with_unit(title)[1] for title in header]
    if below[1:] and not any(_NUMBER.match(cell) for cell in below[0][1]):
        stated = [cell.strip("()[] ") for cell in below.pop(0)[1]] + [""] * len(header)
        units = [unit or cell for unit, cell in zip(units, stated, strict=False)]
    for line, row in below:
        if any(row[len(header) :]):
            hint = "with decimal commas, separate the columns by semicolons or tabs"
            raise text.error(line, f"this row has {len(row)} cells, and the header has {len(header)}", hint)
        if row[: len(header)] == header:
            raise text.error(line, "the header comes again here", "a log holds one run, so split the file here")
    lines, rows = [line for line, _ in below], [row for _, row in below]
    is_cut = lines[1:][-1:] == [len(text.lines)] and len(rows[-1]) < min(len(header), *map(len, rows[:-1]))
    if is_cut:
        rows[-1].pop()  # It may lack digits.
    for row in rows:
        row += [""] * (len(header) - len(row))
    return Table(text, first + 1, header, units, rows, lines, is_cut)


def _header(text: Text, titles: Sequence[Sequence[str]]) -> tuple[int, str]:
    """The line and the separator that give the most of `titles`. A line of prose that has them too stands higher."""
    sought = [set(map(plain, spellings)) for spellings in titles]
    scores: list[tuple[int, bool, int, int, int]] = []
    for number, line in enumerate(text.lines[:_MOST_TITLE_LINES]):
        for rank, separator in enumerate(_SEPARATORS):
            cells = [cell.strip('" \t') for cell in line.strip(" ")[:100_000].split(separator)]
            if len(cells) < 2 or not any(cells):
                continue
            if _are_numbers(cells) and scores and max(scores)[0] == len(sought):
                break
            words = {word for cell in cells for title in (cell, with_unit(cell)[0]) for word in endings(title)}
            count = sum(not words.isdisjoint(spellings) for spellings in sought)
            heads = _heads_numbers(text.lines[number + 1 : number + 4], separator) and not _are_numbers(cells)
            scores.append((count, heads, number if count else -number, rank, number))
        else:
            continue
        break
    if not scores:
        hint = f"a log has a header that names {', '.join(each[-1] for each in titles)}, and then a row for each step"
        raise text.error(1, "cannot read this as CSV", hint)
    *_, rank, number = max(scores)
    if number and _are_numbers(above := text.lines[number - 1].split(_SEPARATORS[rank])) and len(above) >= len(sought):
        raise text.error(number, "this row stands above the header", "a log holds one run, below one header")
    return number, _SEPARATORS[rank]


def _heads_numbers(lines: Iterable[str], separator: str) -> bool:
    return any(separator in line.strip() and _are_numbers(line.split(separator)) for line in lines)


def _are_numbers(cells: Iterable[str]) -> bool:
    """Whether most of those that are filled are."""
    found = [bool(_NUMBER.match(cell)) for cell in (cell.strip('" \t') for cell in cells) if cell]
    return 2 * sum(found) > len(found)


def _split(text: Text, first: int, separator: str) -> list[tuple[int, list[str]]]:
    """The line and the cells of the header, and of each row that is neither blank nor a comment."""
    lines = (
        "\n" if number and re.match(r"\s*#(?![A-Z/]+\d?[!?,;\t])", line) else line.strip(" ") + "\n"
        for number, line in enumerate(text.lines[first:])
    )
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[tuple[int, list[str]]] = []
    start = first + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) or not rows:
                rows.append((start, cells))
            start = first + reader.line_num + 1
    except csv.Error as error:
        raise text.error(start, "cannot read this as CSV", f"{error}; check its quotation marks") from None
    return rows
