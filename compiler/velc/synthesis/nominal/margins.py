"""By how much a predicate holds, over a batch of the quantities' values."""

from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller.plan import Array
from velc.language.predicate import AllOf, Comparison, Predicate
from velc.synthesis.nominal.plant import Plant

Shunned = Callable[[int, float], NDArray[np.bool_]]  # Where a quantity's limit is chosen only as a last resort.
_TRUE = AllOf(())


@frozen(eq=False)
class Scored:
    """A predicate's margin at each point of a batch, and those of its parts."""

    predicate: Predicate
    margin: Array
    parts: tuple["Scored", ...] = ()

    def chosen(self, wanted: NDArray[np.bool_]) -> list[tuple[Comparison, NDArray[np.bool_]]]:
        """The comparisons on the best side of each `or`, each with the `wanted` points at which it is."""
        if isinstance(self.predicate, Comparison):
            return [(self.predicate, wanted)]
        if isinstance(self.predicate, AllOf) or not self.parts:
            return [choice for part in self.parts for choice in part.chosen(wanted)]
        best = np.argmax([part.margin for part in self.parts], 0)
        return [choice for i in np.unique(best[wanted]) for choice in self.parts[i].chosen(wanted & (best == i))]


def score(
    predicate: Predicate, plant: Plant, low: Array, high: Array, unit: Array, shunned: Shunned | None = None
) -> Scored:
    """Margins, in `unit`s, when the gauged quantities span [low, high]. All three broadcast to (batch, quantities)."""
    quantities, limits, upper, is_settled = plant.gauge.table_of(predicate)
    margins = np.stack([low.T, high.T])[upper, quantities]  # It may be large, so it is changed in place.
    margins -= limits[:, None]
    margins /= np.atleast_2d(unit).T[quantities] * (1 - 2 * upper[:, None])
    if shunned is not None:
        margins -= 1e3 * np.array([shunned(i, limit) for i, limit in zip(quantities, limits, strict=True)])
    margins[is_settled] = np.inf
    return _gathered(predicate, zip(margins, is_settled, strict=True), len(low))


def _gathered(predicate: Predicate, leaves: Iterator[tuple[Array, bool]], count: int) -> Scored:
    if isinstance(predicate, Comparison):
        margin, is_settled = next(leaves)
        return Scored(_TRUE if is_settled else predicate, margin)
    parts = tuple(_gathered(part, leaves, count) for part in predicate.parts)
    pick, neutral = (np.minimum, np.inf) if isinstance(predicate, AllOf) else (np.maximum, -np.inf)
    return Scored(predicate, reduce(pick, [part.margin for part in parts] or [np.full(count, neutral)]), parts)
