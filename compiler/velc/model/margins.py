"""By how much a predicate holds. A margin is negative where it fails. No verdict of the checker rests on one."""

from collections.abc import Callable
from functools import reduce
from types import ModuleType
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.model.predicate import AllOf, Comparison, Predicate


def short_of(comparison: Comparison, value: Any, limit: Any = None) -> Any:
    """How far `value` is on the right side of the comparison's limit, or of that one."""
    limit = float(comparison.limit) if limit is None else limit
    return limit - value if comparison.upper else value - limit


@frozen(eq=False)
class Margin:
    """A predicate's margin, and those of its parts."""

    predicate: Predicate
    value: Any
    parts: tuple["Margin", ...] = ()

    def chosen(self, wanted: NDArray[np.bool_]) -> list[tuple[Comparison, NDArray[np.bool_]]]:
        """Over a batch: the comparisons on the best side of each `or`, each with the `wanted` points at which it is."""
        if isinstance(self.predicate, Comparison):
            return [(self.predicate, wanted)]
        if isinstance(self.predicate, AllOf) or not self.parts:
            return [choice for part in self.parts for choice in part.chosen(wanted)]
        best = np.argmax([part.value for part in self.parts], 0)
        return [choice for i in np.unique(best[wanted]) for choice in self.parts[i].chosen(wanted & (best == i))]


def margin_of(predicate: Predicate, leaf: Callable[[Comparison], Any], true: Any, library: ModuleType = np) -> Margin:
    """`and` takes the least margin and `or` the greatest.

    `leaf` gives those of the comparisons, from left to right, or None for one that always holds. `true` is the margin
    of that. `library` is numpy, or CasADi for symbols.
    """
    if isinstance(predicate, Comparison):
        value = leaf(predicate)
        return Margin(AllOf(()), true) if value is None else Margin(predicate, value)
    parts = tuple(margin_of(part, leaf, true, library) for part in predicate.parts)
    least, greatest = (np.minimum, np.maximum) if library is np else (library.fmin, library.fmax)
    pick = least if isinstance(predicate, AllOf) else greatest
    values = [part.value for part in parts] or [true if isinstance(predicate, AllOf) else -true]
    return Margin(predicate, reduce(pick, values), parts)
