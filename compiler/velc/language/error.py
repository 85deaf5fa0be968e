"""The one exception for a task file that is wrong, and how it is shown."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from velc.language.place import Place

_SHOWN_AROUND = 80


class TaskError(Exception):
    """What is wrong, where, and what to try. `others` are further mistakes that the same reading found."""

    def __init__(self, message: str, place: Place | None = None, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.hint = hint
        self.others: tuple[TaskError, ...] = ()

    def __str__(self) -> str:
        lines = [f"error: {self.message}"]
        if self.place:
            lines = [f"{lines[0]} ({self.place})", *_excerpt(self.place)]
        lines += [f"  {line}" for line in self.hint.splitlines()]
        return "\n".join([*map(_printable, lines), *map(str, self.others)])


class LimitError(TaskError):
    """A file is past one of the limits in limits.py. Reading stops at once."""


@contextmanager
def located(place: Place) -> Iterator[None]:
    """Give `place` to an error that has none."""
    try:
        yield
    except TaskError as error:
        error.place = error.place or place
        raise


def _excerpt(place: Place) -> list[str]:
    """The source line, cut short if it is long, and a caret under the column."""
    before, after = place.source_line[: place.column - 1], place.source_line[place.column - 1 :]
    if len(before) > _SHOWN_AROUND:
        before = "..." + before[-_SHOWN_AROUND:]
    if len(after) > _SHOWN_AROUND:
        after = after[:_SHOWN_AROUND] + "..."
    return [f"  {before}{after}".rstrip(), "  " + " " * sum(map(_width, before)) + "^"]


def _width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def _printable(text: str) -> str:
    """`text` without the control characters that a terminal would act on."""
    return "".join(c if c.isprintable() else " " if _is_space(c) else "\ufffd" for c in text)


def _is_space(character: str) -> bool:
    return character == "\t" or unicodedata.category(character) == "Zs"
