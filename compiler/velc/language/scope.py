"""Declared names, and the checks on an expression that need no arithmetic.

Expansion is measured here, before any of it is done, so that a file that would expand for ever is refused at once.
"""

import re
from collections.abc import Collection
from copy import copy
from enum import IntEnum
from itertools import pairwise

from attrs import frozen
from lark import Token

from velc.language import functions, hints, limits, logic, real
from velc.language.algebra import Linear
from velc.language.error import TaskError
from velc.language.logic import Formula
from velc.language.source import Source, Syntax
from velc.model.place import Place


class Level(IntEnum):
    """What an expression may mention. Each level includes those below it."""

    CONSTANTS = 0
    STATES = 1
    INPUTS = 2
    UNKNOWNS = 3


@frozen
class Survey:
    """The highest level that an expression reaches, a variable of that level, and its size once expanded."""

    level: Level = Level.CONSTANTS
    variable: str = ""
    size: int = 0
    depth: int = 0


@frozen(eq=False)
class Template:
    """A `let` or `region` with formals. `unused` are those that its body does not mention."""

    formals: tuple[str, ...]
    unused: tuple[str, ...]
    body: Syntax
    source: Source


@frozen(eq=False)
class Symbol:
    """`kind` is the keyword that declared it. A function has no `meaning` here, and a built-in name has no place."""

    kind: str
    place: Place | None
    meaning: Linear | Formula | Template | None
    survey: Survey = Survey()


class FollowOnError(Exception):
    """A statement uses a name whose declaration was wrong, and has been reported."""


_BUILT_IN = {
    **dict.fromkeys(functions.ARGUMENTS, Symbol("function", None, None)),
    "pi": Symbol("const", None, Linear(real.PI)),
    "deg": Symbol("const", None, Linear(real.PI / real.real(180))),
    "true": Symbol("region", None, logic.TRUE),
    "false": Symbol("region", None, logic.FALSE),
}
_RULES = {
    Level.CONSTANTS: ("a constant is needed here", ""),
    Level.STATES: ("goals, `ensure` and regions are over states only", "`always` may also mention inputs"),
    Level.INPUTS: ("`always` is over states and inputs only", ""),
}


class Scope:
    def __init__(self) -> None:
        self.symbols = dict(_BUILT_IN)
        self.spoilt: set[str] = set()
        self._expanded = 0

    def copy(self) -> "Scope":
        scope = copy(self)
        scope.symbols = dict(self.symbols)
        return scope

    def check_free(self, source: Source, name: Token, hiding: bool = False) -> None:
        """Refuse a name that is taken. A formal is `hiding`, and may take any name that is not built in."""
        if name in _BUILT_IN:
            raise TaskError(f"`{name}` is built in, and cannot be declared", source.place(name))
        if name in self.symbols and not hiding:
            first, place = self.symbols[name].place, source.place(name)
            hint = "this file is used twice" if first == place else f"it was first declared at {first}"
            raise TaskError(f"`{name}` is declared twice", place, hint)

    def declare(self, source: Source, name: Token, symbol: Symbol) -> None:
        self.check_free(source, name)
        self.symbols[str(name)] = symbol

    def find(self, source: Source, name: Token, formals: Collection[str] = ()) -> Symbol:
        if name in self.symbols:
            return self.symbols[name]
        if name in self.spoilt:
            raise FollowOnError
        hint = hints.for_unknown_name(name, [*formals, *self.symbols])
        raise TaskError(f"unknown name `{name}`", source.place(name), hint)

    def survey(self, source: Source, syntax: Syntax, allowed: Level, formals: Collection[str] = ()) -> Survey:
        """Check the names in `syntax`. Unless it has formals it is about to be expanded, which counts to the limit."""
        highest, own, borrowed, deepest = Survey(), 0, 0, 0
        pending = [(syntax, 1)]
        while pending:
            item, depth = pending.pop()
            name, arguments = None, []
            if isinstance(item, Token):
                if item.type not in ("NAME", "NUMBER"):
                    continue
                name = item if item.type == "NAME" else None
            elif item.data == "call":
                name, arguments = item.children[0], item.children[2::2]
                pending += [(argument, depth + 1) for argument in reversed(arguments)]
            else:
                pending += [(child, depth + 1) for child in reversed(item.children)]
            if name and (used := self._use(source, name, arguments, allowed, formals)):
                highest = max(highest, used, key=lambda survey: survey.level)
                borrowed += used.size
                depth += used.depth
            own += 1
            deepest = max(deepest, depth)
            if depth > limits.NESTING.most or self._expanded + borrowed > limits.EXPANSION.most:
                limits.NESTING.check(depth, source.place(item))
                limits.EXPANSION.check(self._expanded + borrowed, source.place(item))
        self._expanded += 0 if formals else borrowed
        return Survey(highest.level, highest.variable, own + borrowed, deepest)

    def _use(
        self, source: Source, name: Token, arguments: list[Syntax], allowed: Level, formals: Collection[str]
    ) -> Survey | None:
        symbol = None if name in formals else self.find(source, name, formals)
        wanted: int | None = 0
        if symbol and symbol.kind == "function":
            wanted = functions.ARGUMENTS[name]
        elif symbol and isinstance(symbol.meaning, Template):
            wanted = len(symbol.meaning.formals)
        if arguments or wanted != 0:
            _check_arguments(source, name, arguments, wanted)
        if symbol and symbol.survey.level > allowed:
            variable = symbol.survey.variable
            kind = self.symbols[variable].kind
            what = f"is {hints.a(kind)}" if name == variable else f"depends on the {kind} `{variable}`"
            rule, hint = _RULES[allowed]
            raise TaskError(f"`{name}` {what}, and {rule}", source.place(name), hint)
        return symbol.survey if symbol else None


def _check_arguments(source: Source, name: Token, arguments: list[Syntax], wanted: int | None) -> None:
    given = len(arguments)
    if given == (wanted or 2) and wanted != 0:
        return
    # `max(x, 0,5)` would otherwise pass, with a meaning that nobody intends.
    comma = _has_decimal_comma(source, arguments)
    if wanted is None and given > 2:
        if comma:
            raise TaskError("a comma is used as a decimal point", source.place(name), hints.DECIMAL_COMMA)
        return
    count = {None: "two or more arguments", 0: "no arguments", 1: "1 argument"}.get(wanted, f"{wanted} arguments")
    hint = hints.DECIMAL_COMMA if comma else "a product needs its `*`" if wanted == 0 else ""
    raise TaskError(f"`{name}` takes {count}, not {given}", source.place(name), hint)


def _has_decimal_comma(source: Source, arguments: list[Syntax]) -> bool:
    """Whether a whole number, a comma and a digit follow each other, with no space, between two arguments."""
    return any(
        re.search(r"(?<![\w.])[0-9]+$", source.words(left))
        and source.words(right)[0].isdigit()
        and source.words(left, right) == f"{source.words(left)},{source.words(right)}"
        for left, right in pairwise(arguments)
    )
