"""Predicates with every `not` pushed into the comparisons."""

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.model.expression import Expr, names_in
from velc.model.number import Number
from velc.model.place import Place

Truths = NDArray[np.bool_]


@frozen(eq=False)
class Comparison:
    """`quantity <= limit` if `upper`, else `quantity >= limit`; `<` or `>` if `strict`.

    Where it is one side of a comparison of an absolute value, `written` is that quantity. Format 1 gave hints for it.
    """

    quantity: Expr
    limit: Number
    upper: bool
    strict: bool
    written: Expr | None = None


@frozen(eq=False)
class AllOf:
    """Holds when every part does. With no parts it is `true`."""

    parts: tuple["Predicate", ...]


@frozen(eq=False)
class AnyOf:
    """Holds when some part does. With no parts it is `false`."""

    parts: tuple["Predicate", ...]


Predicate = Comparison | AllOf | AnyOf


@frozen(eq=False)
class Clause:
    """A predicate with the words that demand it, such as `ensure not wall`, for messages."""

    predicate: Predicate
    text: str
    place: Place


def comparisons(predicate: Predicate) -> Iterator[Comparison]:
    """The comparisons of `predicate`, from left to right."""
    if isinstance(predicate, Comparison):
        yield predicate
    else:
        for part in predicate.parts:
            yield from comparisons(part)


def holds(predicate: Predicate, test: Callable[[Comparison], Truths], true: Truths) -> Truths:
    """Where `predicate` holds, given where each comparison does."""
    if isinstance(predicate, Comparison):
        return test(predicate)
    parts = [holds(part, test, true) for part in predicate.parts]
    return reduce(np.logical_and, parts, true) if isinstance(predicate, AllOf) else reduce(np.logical_or, parts, ~true)


def names_of(predicate: Predicate) -> set[str]:
    return names_in(comparison.quantity for comparison in comparisons(predicate))


def conjuncts(predicate: Predicate) -> tuple[Predicate, ...]:
    return predicate.parts if isinstance(predicate, AllOf) else (predicate,)
