"""Where something stands in a task file."""

from attrs import field, frozen


@frozen
class Place:
    """A position in a file, counted from 1, with the text of its line."""

    file: str
    line: int
    column: int
    source_line: str = field(repr=False)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"
