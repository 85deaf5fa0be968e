"""By how much a predicate holds, over a batch of the quantities' values."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.margins import Margin, margin_of
from velc.model.predicate import Predicate
from velc.synthesis.nominal.plant import Plant

Shunned = Callable[[int, float], NDArray[np.bool_]]  # Where a quantity's limit is chosen only as a last resort.


def score(
    predicate: Predicate, plant: Plant, low: Array, high: Array, unit: Array, shunned: Shunned | None = None
) -> Margin:
    """Margins, in `unit`s, when the gauged quantities span [low, high]. All three broadcast to (batch, quantities)."""
    quantities, limits, upper, is_settled = plant.gauge.table_of(predicate)
    margins = np.stack([low.T, high.T])[upper, quantities]  # It may be large, so it is changed in place.
    margins -= limits[:, None]
    margins /= np.atleast_2d(unit).T[quantities] * (1 - 2 * upper[:, None])
    if shunned is not None:
        margins -= 1e3 * np.array([shunned(i, limit) for i, limit in zip(quantities, limits, strict=True)])
    leaves = (None if is_sure else margin for margin, is_sure in zip(margins, is_settled, strict=True))
    return margin_of(predicate, lambda _: next(leaves), np.full(len(low), np.inf))
