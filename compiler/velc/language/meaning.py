"""The value of an expression or a predicate whose names `Scope.survey` has checked."""

from collections.abc import Mapping
from itertools import pairwise

from attrs import evolve, field, frozen
from lark import Token

from velc.language import functions, logic, real
from velc.language.algebra import MINUS, Algebra, Linear
from velc.language.error import TaskError, located
from velc.language.logic import Formula
from velc.language.real import ONE, ZERO, Real
from velc.language.scope import CONSTANT, Context, Scope, Template
from velc.language.source import Branch, Source, Syntax
from velc.model.predicate import Clause


@frozen
class Meaning:
    """Evaluates the syntax of `source`. Inside a `let` or `region`, `arguments` holds the values of its formals."""

    scope: Scope
    algebra: Algebra
    source: Source
    arguments: Mapping[str, Linear] = field(factory=dict)

    def constant(self, syntax: Syntax) -> Real:
        self.scope.survey(self.source, syntax, CONSTANT)
        return self.number(syntax).constant

    def clause(self, keyword: Token, syntax: Syntax, allowed: Context) -> Clause:
        self.scope.survey(self.source, syntax, allowed)
        return Clause(self.truth(syntax).holds, self.source.words(keyword, syntax), self.source.place(keyword))

    def number(self, syntax: Syntax) -> Linear:
        value = self.value(syntax)
        if not isinstance(value, Linear):
            hint = "`let` names a number, and `region` names a predicate"
            raise TaskError("expected a number, and this is a predicate", self.source.place(syntax), hint)
        return value

    def truth(self, syntax: Syntax) -> Formula:
        value = self.value(syntax)
        if not isinstance(value, Formula):
            hint = "a predicate compares, as in `(x >= 1)` or `(x in [0, 1])`"
            raise TaskError("expected a predicate, and this is a number", self.source.place(syntax), hint)
        return value

    def value(self, syntax: Syntax) -> Linear | Formula:
        try:
            if isinstance(syntax, Token):
                return self._word(syntax)
            parts = syntax.children
            match syntax.data:
                case "group":
                    return self.value(parts[1])
                case "test":
                    return logic.any_of(list(map(self.truth, parts[::2])))
                case "both":
                    return logic.all_of(list(map(self.truth, parts[::2])))
                case "negation":
                    return ~self.truth(parts[1])
                case "signed":
                    return self.algebra.scaled(_sign(parts[0]), self.number(parts[1]))
                case "sum":
                    signs = [ONE, *map(_sign, parts[1::2])]
                    return self.algebra.sum(zip(signs, list(map(self.number, parts[::2])), strict=True))
                case "product":
                    return self._product(syntax, list(map(self.number, parts[::2])))
                case "power":
                    return self._power(syntax, *map(self.number, parts[::2]))
                case "relation":
                    return self._relation(syntax, list(map(self.number, parts[::2])))
                case "member":
                    return self._member(syntax, *map(self.number, [parts[0], *parts[1].children[2::2]]))
            return self._call(parts[0], list(map(self.number, parts[2::2])))
        except TaskError as error:
            error.place = error.place or self.source.place(syntax)
            raise

    def _word(self, token: Token) -> Linear | Formula:
        if token.type == "NUMBER":
            return Linear(real.literal(token))
        meaning = self.arguments.get(token) or self.scope.symbols[token].meaning
        assert isinstance(meaning, Linear | Formula)
        return meaning

    def _product(self, syntax: Branch, factors: list[Linear]) -> Linear:
        """The constant factors are gathered first, and the others are multiplied from left to right."""
        scale, product = ONE, None
        for operator, factor, written in zip(["*", *syntax.children[1::2]], factors, syntax.children[::2], strict=True):
            if not factor.terms and operator == "*":
                scale = factor.constant if scale is ONE else scale * factor.constant
                continue
            place = self.source.place(written)
            with located(place):
                if not factor.terms:
                    scale /= factor.constant
                    continue
                factor = self.algebra.power(factor, MINUS, place) if operator == "/" else factor
                product = self.algebra.product(product, factor, self.source.place(syntax)) if product else factor
        return self.algebra.scaled(scale, product) if product else Linear(scale)

    def _power(self, syntax: Branch, base: Linear, exponent: Linear) -> Linear:
        if exponent.terms:
            hint = "for a variable exponent, write `exp(b * log(a))`"
            raise TaskError("an exponent must be constant", self.source.place(syntax.children[2]), hint)
        return self.algebra.power(base, exponent.constant, self.source.place(syntax))

    def _relation(self, syntax: Branch, sides: list[Linear]) -> Formula:
        place = self.source.place(syntax)
        links = zip(pairwise(sides), syntax.children[1::2], strict=True)
        return logic.all_of([logic.compare(self.algebra, a, order, b, place) for (a, b), order in links])

    def _member(self, syntax: Branch, value: Linear, low: Linear, high: Linear) -> Formula:
        if low.terms == high.terms:
            with located(self.source.place(syntax.children[1].children[1])):
                logic.check_range(low.constant, high.constant)
        return logic.member(self.algebra, value, low, high, self.source.place(syntax))

    def _call(self, name: Token, arguments: list[Linear]) -> Linear | Formula:
        symbol = self.scope.symbols[name]
        template = symbol.meaning
        if not isinstance(template, Template):
            return functions.apply(self.algebra, name, arguments, self.source.place(name))
        inner = evolve(self, source=template.source, arguments=dict(zip(template.formals, arguments, strict=True)))
        # Zero times an argument keeps just its partial nodes, so their domains are demanded though the body drops them.
        dropped = self.algebra.sum((ZERO, inner.arguments[formal]) for formal in template.unused)
        try:
            if symbol.kind == "region":
                return logic.where_defined(self.algebra, inner.truth(template.body), dropped, self.source.place(name))
            value = inner.number(template.body)
            return self.algebra.sum([(ONE, value), (ONE, dropped)]) if dropped.terms else value
        except TaskError as error:
            if not self.arguments:
                error.hint = f"{error.hint}\nin `{name}`, as used at {self.source.place(name)}".strip()
            raise


def _sign(token: str) -> Real:
    return MINUS if token == "-" else ONE
