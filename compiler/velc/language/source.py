"""The text of one file, and positions in it."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from attrs import define, field, frozen
from lark import Token

from velc.language.error import TaskError
from velc.model.place import Place


@define(eq=False)
class Branch:
    """A node of the syntax tree: the name of a rule in grammar.lark, and its tokens, branches and absent parts."""

    data: str
    children: list[Any]


Syntax = Branch | Token


@frozen(eq=False)
class Source:
    """`name` is what messages call the file. Every line of `text` ends in a plain line feed."""

    name: str
    text: str = field(repr=False)
    lines: tuple[str, ...] = field(repr=False)

    @classmethod
    def of(cls, name: str, data: bytes) -> "Source":
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            place = cls.of(name, error.object[: error.start]).end()
            raise TaskError("the file is not UTF-8", place, "save it with the encoding UTF-8") from None
        # In a file with line feeds, editors disagree on whether a lone carriage return ends a line, so it is left in.
        text = text.replace("\r\n" if "\n" in text else "\r", "\n")
        return cls(name, text, tuple(text.split("\n")))

    def at(self, line: int, column: int) -> Place:
        return Place(self.name, line, column, self.lines[line - 1])

    def end(self) -> Place:
        return self.at(len(self.lines), len(self.lines[-1]) + 1)

    def place(self, syntax: Syntax) -> Place:
        """Where `syntax` starts."""
        token = _outermost(syntax, 0)
        return self.at(token.line or 1, token.column or 1)

    def starts_line(self, token: Token) -> bool:
        place = self.place(token)
        return not place.source_line[: place.column - 1].strip()

    def words(self, first: Syntax, last: Syntax | None = None) -> str:
        """The text from `first` to `last` on one line, without comments."""
        text = self.text[_outermost(first, 0).start_pos : _outermost(last or first, -1).end_pos]
        return unicodedata.normalize("NFC", " ".join(re.sub("#.*", "", text).split()))


def tokens_in(syntax: Syntax) -> Iterator[Token]:
    pending = [syntax]
    while pending:
        item = pending.pop()
        if isinstance(item, Branch):
            pending += item.children
        else:
            yield item


def _outermost(syntax: Syntax, side: int) -> Token:
    while isinstance(syntax, Branch):
        syntax = syntax.children[side] or [child for child in syntax.children if child][side]
    return syntax
