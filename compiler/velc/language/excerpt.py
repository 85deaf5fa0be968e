"""How an error is laid out for a terminal. Nothing here decides what is accepted."""

import unicodedata

from velc.model.place import Place

_SHOWN_AROUND = 80


def shown(message: str, place: Place | None, hint: str) -> str:
    lines = [f"error: {message}"]
    if place:
        lines = [f"{lines[0]} ({place})", *_excerpt(place)]
    lines += [f"  {line}" for line in hint.splitlines()]
    return "\n".join(map(_printable, lines))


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
