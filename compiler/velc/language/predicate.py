"""Predicates with every `not` pushed into the comparisons."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import TypeVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.language.expression import Expr, names_in
from velc.language.number import Number
from velc.language.place import Place

Scalar = TypeVar("Scalar", bound=np.generic)


@frozen(eq=False)
class Comparison:
    """`quantity <= limit` if `upper`, else `quantity >= limit`; `<` or `>` if `strict`."""

    quantity: Expr
    limit: Number
    upper: bool
    strict: bool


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


def combine(
    predicate: Predicate, score: Callable[[Comparison], NDArray[Scalar]], true: NDArray[Scalar], false: NDArray[Scalar]
) -> NDArray[Scalar]:
    """Score `predicate` with `and` as the least and `or` as the greatest score. Scores are margins or truth values."""
    if isinstance(predicate, Comparison):
        return score(predicate)
    scores = [combine(part, score, true, false) for part in predicate.parts]
    return reduce(np.minimum, scores, true) if isinstance(predicate, AllOf) else reduce(np.maximum, scores, false)


def names_of(predicate: Predicate) -> set[str]:
    return names_in(comparison.quantity for comparison in comparisons(predicate))


def conjuncts(predicate: Predicate) -> tuple[Predicate, ...]:
    return predicate.parts if isinstance(predicate, AllOf) else (predicate,)
