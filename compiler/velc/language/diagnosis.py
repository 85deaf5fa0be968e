"""Words for text that does not parse. Nothing here decides what is accepted."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from lark import Token

from velc.language.error import TaskError
from velc.language.hints import DECIMAL_COMMA, NOT_YET, SENSING, not_yet, similar
from velc.language.source import Source
from velc.model.place import Place

_STATEMENTS = (
    *("use", "const", "period", "state", "angle", "input", "idle", "slew", "disturbance", "parameter"),
    *("sensor", "delay", "let", "region", "next", "der", "init", "always", "task"),
)
_UNRESERVED_STATEMENTS = ("hidden", "output", "cost")
_TASK_WORDS = ("achieve", "stay", "repeat", "ensure", "within", "for")
_KEYWORDS = (*_STATEMENTS, *_TASK_WORDS, "with", "in", "and", "or", "not")

_CHARACTERS = {
    "−–—‐‑‒﹣－": ("a typographic minus", "write a plain `-`"),
    "×·⋅∗": ("a typographic multiplication sign", "write `*`"),
    "÷⁄∕": ("a typographic division sign", "write `/`"),
    "≤≥⩽⩾": ("a typographic comparison", "write `<=` or `>=`"),
    "“”„‘’«»": ("a typographic quote", 'write a path between plain quotes: `use "plant.vel"`'),
    "⁰¹²³⁴⁵⁶⁷⁸⁹": ("a superscript", "write a power as `x^2`"),
    "°": ("a degree sign", "write `30 * deg`"),
    "±": ("a plus-minus sign", "write a range as `[-1, 1]`"),
    "&∧": ("the character", "write `and`"),
    "|∨": ("the character", "write `or`, or `abs(x)` for a size"),
    "!~¬": ("the character", "write `not`; for `a != b`, write `a < b or a > b`"),
    "'": ("the character", 'write a derivative as `der x = ...`, and a path as `"plant.vel"`'),
    '"': ("the quote", "a path ends with a second quote on the same line"),
    "%": ("the character", "comments start with `#`, and 5 % is written `0.05`"),
    "{}": ("the brace", f"write a range as `[0, 1]`; {not_yet('on/off inputs')}"),
    "?": ("the character", not_yet("switching dynamics")),
    "\0": ("the character", "the file may be UTF-16: save it with the encoding UTF-8"),
}
_CONTROLS = {"\b": "backspace", "\v": "vertical tab", "\f": "form feed", "\r": "carriage return", "\x85": "next line"}

_SLIPS = (
    (r"\*\*", "`**` is not an operator", "write a power as `x^2`"),
    (r"==", "`==` is not an operator", "define with `=`; test with a range, as in `x in [0.99, 1.01]`"),
    (r"=[<>]", "a comparison is written backwards", "write `<=` or `>=`"),
    (r"//|/\*", "comments start with `#`", ""),
    (r"\bnot\s+in\b", "`not in` is not an operator", "write `not (x in [0, 1])`"),
    (r"\bin\s*\(", "a range takes square brackets", "write `x in [0, 1]`"),
    (r"(?<!\w)(?!in\b)[^\W\d]\w*\[", "a name cannot be indexed", not_yet("vectors")),
)

_FORMS = {
    "use": '`use "plant.vel"` or `use std.unicycle with top_speed = 2`',
    "const": "`const g = 9.81`, one constant to a statement and with no unit",
    "period": "`period 0.05`, in seconds and with no unit",
    "delay": "`delay 2`, in steps and with no unit",
    "state": "`state x, y` or `state x, y in [0, 3]`, with one range to a statement",
    "angle": "`angle heading`",
    "input": "`input u, v in [-1, 1]`, with one range to a statement",
    "disturbance": "`disturbance w in [-0.1, 0.1]`, with one range to a statement",
    "parameter": "`parameter mass in [0.9, 1.1]`; a known number is a `const`",
    "idle": "`idle u = 0.3, v = 0`",
    "slew": "`slew u within 0.2`",
    "sensor": "`sensor x, y within 0.01`",
    "hidden": "`hidden v, spin`, with states that are already declared",
    "output": "`output gps = x + bias within 0.02`",
    "cost": "`cost 1 + 0.1 * current^2`; a constant is `const g = 9.81`",
    "let": "`let drag(v) = 0.1 * v^2`",
    "region": "`region dock = x in [0, 1] and y <= 2`",
    "next": "`next x = x + 0.1 * u`",
    "der": "`der x = v`",
    "init": "`init x, y in [0, 1] and v = 0`",
    "always": "`always x in [0, 1] and u + v <= 1`",
    "task": "`task achieve (x >= 1) within 3 s; stay dock within 1 s for 10 steps`, with predicates in parentheses",
}

_TERMINALS = {"NUMBER": "a number", "NAME": "a name", "PATH": "a path in quotes", "EQUAL": "`=`", "DOT": "`.`"}
_CLOSERS = {"RPAR": "`)`", "RSQB": "`]`", "LSQB": "`[`", "LPAR": "`(`", "COMMA": "`,`"}


def stray_character(place: Place) -> TaskError:
    character = place.source_line[place.column - 1]
    kind, hint = next((words for group, words in _CHARACTERS.items() if character in group), ("the character", ""))
    shown = f"`{character}`" if character.isprintable() else ""
    if not (character.isascii() and shown):
        shown = f"{shown} ({_code_of(character)})".strip()
    return TaskError(f"{kind} {shown} is not part of the language", place, hint)


def deceptive_character(place: Place) -> TaskError:
    character = place.source_line[place.column - 1]
    if character == "\0":
        return stray_character(place)
    if len(f"a{character}b".splitlines()) > 1:
        message = "some editors end the line here and others do not"
        hint = "replace it with a line end like the others in the file, or with a space"
    else:
        message, hint = "a hidden character can make this line look other than it reads", "delete it"
    return TaskError(message, place, f"the character is {_code_of(character)}: {hint}")


def look_alike(source: Source, first: Token, second: Token) -> TaskError:
    letters = zip(*(unicodedata.normalize("NFD", word) for word in (first, second)), strict=True)
    there, here = next(map(_code_of, pair) for pair in letters if pair[0] != pair[1])
    message = f"`{second}` looks like `{first}` at {source.place(first)}, and is another name"
    return TaskError(message, source.place(second), f"it has {here} where that has {there}; retype or rename one")


def _code_of(character: str) -> str:
    name = _CONTROLS.get(character) or unicodedata.name(character, "control character").lower()
    return f"U+{ord(character):04X} {name}"


def stray_token(source: Source, read: Sequence[Token], token: Token, expected: Collection[str]) -> TaskError:
    """The error for `token`, which cannot follow the tokens in `read`."""
    start = max((i for i, earlier in enumerate(read) if _starts_statement(earlier)), default=0)
    statement = read[start:]
    form = f"write it like {_FORMS[statement[0]]}" if statement else "each statement starts with its keyword"
    ended = token.type == "$END"
    if set(expected) == {"NAME"} and len(read) > 2 and read[-2] in ("within", "for") and token != ",":
        hint = f"write `{read[-1]} s` or `{read[-1]} steps`; to compute a time, name it with `const`"
        return TaskError("this time has no unit", source.place(read[-1]), hint)
    if token.type != "NAME" and token in _UNRESERVED_STATEMENTS and not source.starts_line(token):
        token = Token.new_borrow_pos("NAME", token.value, token)
    if not ended and (error := _known_slip(source, statement, token, expected)):
        return error
    if (ended or _starts_statement(token)) and not {"NAME", "NUMBER"} & set(expected):
        if bracket := _open(statement):
            return TaskError(f"this `{bracket}` is never closed", source.place(bracket))
        if statement[0] == "output" and "WITHIN" in expected:
            return TaskError("an output needs a bound on its error", source.place(statement[1]), form)
    if ended:
        last = source.place(read[-1])
        place = source.at(last.line, last.column + len(read[-1]))
        return TaskError(f"the file ends in the middle of `{statement[0]}`{_wanted(expected)}", place, form)
    return TaskError(f"unexpected `{token}`{_wanted(expected)}", source.place(token), form)


def _starts_statement(token: Token) -> bool:
    return token.type != "NAME" and token in (*_STATEMENTS, *_UNRESERVED_STATEMENTS)


def _known_slip(
    source: Source, statement: Sequence[Token], token: Token, expected: Collection[str]
) -> TaskError | None:
    place = source.place(token)
    last = statement[-1] if statement else None
    for pattern, message, hint in _SLIPS:
        for match in re.finditer(pattern, place.source_line):
            if match.start() < place.column <= match.end():
                return TaskError(message, source.at(place.line, match.start() + 1), hint)
    if comma := _decimal_comma(source, statement, token):
        return TaskError("a comma is used as a decimal point", comma, DECIMAL_COMMA)
    if token in NOT_YET and token.type == "NAME":
        return TaskError(f"unexpected `{token}`", place, not_yet(NOT_YET[token]))
    if last and last in NOT_YET:
        return TaskError(f"unexpected `{last}`", source.place(last), not_yet(NOT_YET[last]))
    on_same_line = last is not None and last.line == token.line
    overrun = on_same_line and token.type in ("NAME", "NUMBER") and source.starts_line(statement[-1])
    if last and last.type == "NAME" and last in _UNRESERVED_STATEMENTS and overrun:
        hint = f"`{statement[0]}` is not finished, and takes this word for a name"
        return TaskError(f"unexpected `{last}`", source.place(last), hint)
    if token in _KEYWORDS and on_same_line and set(expected) == {"NAME"}:
        return TaskError(f"`{token}` is a keyword, and cannot be a name", place)
    if token.type == "NAME" and not on_same_line and ("$END" in expected or "STATE" in expected):
        words = [*_STATEMENTS, *_UNRESERVED_STATEMENTS, "ensure", "and", "or", "within"]
        if "n" in token:  # Most slips of `const` are nearer to `cost`.
            words.remove("cost")
        hint = SENSING.get(token) or similar(token, words)
        hint = hint or "each statement starts with its keyword, such as `const`, `let`, `next` or `der`"
        return TaskError(f"`{token}` does not start a statement", place, hint)
    if last and last.type == "NUMBER" and token.type in ("NAME", "LPAR") and last.end_pos == token.start_pos:
        return TaskError(f"unexpected `{token}`", place, "numbers take no unit, and a product needs its `*`")
    if token.type == "NAME" and (hint := similar(token, [word for word in _KEYWORDS if word.upper() in expected])):
        return TaskError(f"unexpected `{token}`", place, hint)
    if "ACHIEVE" in expected:
        hint = "`;` and `or` join tasks; a choice of goals goes in parentheses, as in `achieve (a or b)`"
        return TaskError(f"expected `achieve`, `stay` or `repeat`, not `{token}`", place, hint)
    if token == ";" and "SEMICOLON" not in expected and statement and statement[0] != "task":
        return TaskError("unexpected `;`", place, "statements need no separator, and ranges are written `[0, 1]`")
    if token == "=" and statement and statement[0] in ("always", "region", "task") and "ORDER" in expected:
        return TaskError("a predicate cannot test for equality", place, "use a range, as in `x in [0.99, 1.01]`")
    return None


def _decimal_comma(source: Source, statement: Sequence[Token], token: Token) -> Place | None:
    """A comma between two digits, at the error or in the range that holds it."""
    tokens = [*statement[-8:], token]
    place = source.place(token)
    if token == "," and re.match(r"[0-9],[0-9]", place.source_line[max(place.column - 2, 0) :]):
        return place
    if token.type in ("COMMA", "SEMICOLON", "NUMBER"):
        for left, comma, right in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if comma == "," and left.isdigit() and right.type == "NUMBER" and comma.end_pos == right.start_pos:
                return source.place(comma)
    return None


def _open(statement: Sequence[Token]) -> Token | None:
    """The innermost bracket that is still open."""
    brackets = []
    for token in statement:
        if token in ("(", "["):
            brackets.append(token)
        elif token in (")", "]"):
            brackets.pop()
    return brackets[-1] if brackets else None


def _wanted(expected: Collection[str]) -> str:
    if {"NUMBER", "LPAR"} <= set(expected):
        return "; expected an expression"
    if len(expected) > 4:
        return ""
    words = sorted((_TERMINALS | _CLOSERS).get(name, f"`{name.lower()}`") for name in expected)
    return f"; expected {' or '.join(words)}"
