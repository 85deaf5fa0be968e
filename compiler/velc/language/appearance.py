"""Refuses text that would look like one task and read as another."""

import re
import unicodedata

from lark import Token

from velc.language import diagnosis
from velc.language.source import Source

_BLANK = " \t\r\v\f\x85\u2028\u2029"
# Line ends of other kinds, codes that a terminal acts on, and the controls that reorder a line.
_DISRUPTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_RIGHT_TO_LEFT_MARK = re.compile(r"[\u061c\u200f]")
# The characters that Unicode allows in a name and draws as nothing: fillers, joiners and variation selectors.
_UNSEEN = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c\u200d\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
# Cyrillic letters, Greek letters and the micro sign, each with the letter that has the very same shape.
_SHAPES = str.maketrans(
    "аеорсухѕіјһԁԛԝАВЕКМНОРСТХЅІЈГПФ" + "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοµ",
    "aeopcyxsijhdqwABEKMHOPCTXSIJΓΠΦ" + "ABEZHIKMNOPTYXoμ",
)


def check_lines(source: Source) -> None:
    """Comments too: an editor could show part of one as a statement, or a statement as part of one."""
    for number, line in enumerate(source.lines, 1):
        if found := _DISRUPTIVE.search(line.rstrip(_BLANK)):
            raise diagnosis.deceptive_character(source.at(number, found.end()))
        # Among letters that run from right to left, such a mark is ordinary, and does no more than they do.
        if (found := _RIGHT_TO_LEFT_MARK.search(line)) and not any(map(_is_right_to_left_letter, line)):
            raise diagnosis.deceptive_character(source.at(number, found.end()))


def plain_name(source: Source, token: Token) -> Token:
    """The name with its accents composed, so that both ways to write `é` are one name."""
    for offset, character in enumerate(token):
        if not (character if offset == 0 else "_" + character).isidentifier() or _UNSEEN.match(character):
            start = source.place(token)
            raise diagnosis.stray_character(source.at(start.line, start.column + offset))
    return Token.new_borrow_pos("NAME", unicodedata.normalize("NFC", token), token)


def check_words(source: Source, tokens: list[Token]) -> None:
    """No two names or keywords of a file look the same."""
    by_shape: dict[str, Token] = {}
    for token in () if source.text.isascii() else tokens:
        first = by_shape.setdefault(unicodedata.normalize("NFD", token).translate(_SHAPES), token)
        if str(first) != str(token) and token.type != "PATH":
            raise diagnosis.look_alike(source, first, token)


def _is_right_to_left_letter(character: str) -> bool:
    return character.isalpha() and unicodedata.bidirectional(character) in ("R", "AL")
