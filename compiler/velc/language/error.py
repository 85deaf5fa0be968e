"""The one exception for a task file that is wrong."""

from collections.abc import Iterator
from contextlib import contextmanager

from velc.language import excerpt
from velc.model.place import Place


class TaskError(Exception):
    """What is wrong, where, and what to try. `others` are further mistakes that the same reading found."""

    def __init__(self, message: str, place: Place | None = None, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.hint = hint
        self.others: tuple[TaskError, ...] = ()

    def __str__(self) -> str:
        return "\n".join([excerpt.shown(self.message, self.place, self.hint), *map(str, self.others)])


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
