"""By how much a set of states misses a predicate: the loss of the paper's Definition 7, with a sign."""

from collections.abc import Callable, Iterable

import numpy as np

from velc.controller import Array
from velc.model.margins import margin_of
from velc.model.predicate import Predicate, comparisons
from velc.synthesis.nominal.plant import Plant

FAR = 1e3  # The margin of what always holds.


class Scorer:
    """Scores `predicates` alone. `unit`, (quantities,), is the change in each gauged quantity that counts as 1."""

    def __init__(self, plant: Plant, predicates: Iterable[Predicate], unit: Array) -> None:
        made = list(dict.fromkeys(comparison for predicate in predicates for comparison in comparisons(predicate)))
        self.plant, self.positions = plant, {comparison: i for i, comparison in enumerate(made)}
        self.quantities, self.limits, self.sides, is_sure = plant.gauge.table(made)
        self.slopes, self.offsets = ~is_sure * (2 * self.sides - 1) / unit[self.quantities], FAR * is_sure

    def of_bounds(self, bounds: Array) -> Callable[[Predicate], Array]:
        """Violations, negative where a predicate holds, for a batch of gauged bounds, (batch, quantities, 2)."""
        margins = list(((self.limits - bounds[:, self.quantities, self.sides]) * self.slopes + self.offsets).T)
        true = np.full(len(bounds), FAR, like=bounds)
        return lambda predicate: -margin_of(predicate, lambda each: margins[self.positions[each]], true).value

    def of_states(self, states: Array, acting: Array) -> Callable[[Predicate], Array]:
        values = self.plant.quantities(states, acting)
        return self.of_bounds(np.stack([values, values], -1))
