"""Declared names, and the checks on an expression that need no arithmetic.

Expansion is measured here, before any of it is done, so that a file that would expand for ever is refused at once.
"""

import re
from collections.abc import Collection, Mapping
from copy import copy
from itertools import pairwise

from attrs import field, frozen
from lark import Token

from velc.language import functions, hints, limits, logic, real
from velc.language.algebra import Linear
from velc.language.error import TaskError
from velc.language.logic import Formula
from velc.language.source import Source, Syntax
from velc.model.place import Place


@frozen
class Context:
    """Where an expression stands: the kinds of variable that it may mention, and the words for any other."""

    kinds: tuple[str, ...]
    rule: str
    hint: str = ""


_STATES = ("state", "angle")
CONSTANT = Context((), "a constant is needed here")
GOAL = Context(_STATES, "goals, `ensure` and regions are over states only", "`always` may also mention inputs")
ALWAYS = Context((*_STATES, "input"), "`always` is over states and inputs only")
COST = Context((*_STATES, "input"), "`cost` is over states and inputs only")
OUTPUT = Context((*_STATES, "parameter"), "an output is over states and parameters only", "its noise goes in `within`")
PLANT = Context((*_STATES, "input", "disturbance", "parameter"), "")


@frozen
class Survey:
    """A variable of each kind that an expression mentions, by kind, and the expression's size once expanded."""

    variables: Mapping[str, str] = field(factory=dict)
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
    """`kind` is the keyword that declared it. Functions and outputs have no `meaning`, and built-ins have no place."""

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

    def survey(self, source: Source, syntax: Syntax, allowed: Context, formals: Collection[str] = ()) -> Survey:
        """Check the names in `syntax`. Unless it has formals it is about to be expanded, which counts to the limit."""
        variables: dict[str, str] = {}
        own, borrowed, deepest = 0, 0, 0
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
                variables = {**used.variables, **variables}
                borrowed += used.size
                depth += used.depth
            own += 1
            deepest = max(deepest, depth)
            if depth > limits.NESTING.most or self._expanded + borrowed > limits.EXPANSION.most:
                limits.NESTING.check(depth, source.place(item))
                limits.EXPANSION.check(self._expanded + borrowed, source.place(item))
        self._expanded += 0 if formals else borrowed
        return Survey(variables, own + borrowed, deepest)

    def _use(
        self, source: Source, name: Token, arguments: list[Syntax], allowed: Context, formals: Collection[str]
    ) -> Survey | None:
        symbol = None if name in formals else self.find(source, name, formals)
        if symbol and symbol.kind == "output":
            hint = "to use its true value, name that with `let`, and write the output in terms of the `let`"
            raise TaskError(f"`{name}` is an output, which only the controller reads", source.place(name), hint)
        wanted: int | None = 0
        if symbol and symbol.kind == "function":
            wanted = functions.ARGUMENTS[name]
        elif symbol and isinstance(symbol.meaning, Template):
            wanted = len(symbol.meaning.formals)
        if arguments or wanted != 0:
            _check_arguments(source, name, arguments, wanted)
        for kind, variable in symbol.survey.variables.items() if symbol else ():
            if kind not in allowed.kinds:
                what = f"is {hints.a(kind)}" if name == variable else f"depends on the {kind} `{variable}`"
                raise TaskError(f"`{name}` {what}, and {allowed.rule}", source.place(name), allowed.hint)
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
