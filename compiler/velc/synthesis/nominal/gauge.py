"""The optimiser sees a compared sum of squares as its root, of which a tube takes the same room anywhere."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import casadi
import numpy as np
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.expression import Expr, terms_of
from velc.model.number import ONE
from velc.model.predicate import Comparison, Predicate, comparisons
from velc.proof.natural import settles
from velc.proof.system import System


def _is_sum_of_squares(node: Expr) -> bool:
    terms = terms_of(node)
    return bool(terms) and all(w.low > 0 and term.op == "power" and term.constant == ONE + ONE for w, term in terms)


class Table(NamedTuple):
    """An entry for each of some comparisons."""

    quantities: NDArray[np.intp]
    limits: Array  # Gauged.
    upper: NDArray[np.intp]  # 1 for an upper limit, else 0.
    is_settled: NDArray[np.bool_]  # Whether it holds whatever the state.


class Gauge:
    def __init__(self, system: System, first: int) -> None:
        """`first` is where the quantities begin among the signals."""
        quantities = system.quantities
        self.softening: dict[int, float] = {}  # For each gauged quantity, what rounds off the tip of its root.
        # Each signal's squared radius as a sum of others': a sum of squares needs room in every direction.
        self.mix = np.eye(first + len(quantities))
        for comparison in system.comparisons:
            node, i, limit = comparison.quantity, quantities[comparison.quantity], float(comparison.limit)
            if limit > 0 and _is_sum_of_squares(node):
                self.softening[i] = min(self.softening.get(i, np.inf), 0.05 * limit)
                self.mix[first + i] = 0
                for weight, square in terms_of(node):
                    self.mix[first + i, first + quantities[square.operands[0]]] = float(weight)
        self._system = system
        self._tables: WeakKeyDictionary[Predicate, Table] = WeakKeyDictionary()
        self._limits: dict[Comparison, tuple[int, float]] = {}

    def of(self, values: Any, quantity: int) -> Any:
        """Numbers or symbols for the quantity at that position, gauged."""
        if quantity not in self.softening:
            return values
        library = casadi if isinstance(values, casadi.SX) else np
        return library.sqrt(library.fmax(values + self.softening[quantity], 0.0))

    def of_all(self, values: Array) -> Array:
        """The same, where the last axis but one runs over the quantities."""
        values = values.copy()
        for i in self.softening:
            values[..., i, :] = self.of(values[..., i, :], i)
        return values

    def limit_of(self, comparison: Comparison) -> tuple[int, float]:
        """The position of the comparison's quantity, and its gauged limit."""
        if comparison not in self._limits:
            i = self._system.quantities[comparison.quantity]
            self._limits[comparison] = i, float(self.of(float(comparison.limit), i))
        return self._limits[comparison]

    def table(self, made: Sequence[Comparison]) -> Table:
        quantities, limits = np.reshape([self.limit_of(each) for each in made], (-1, 2)).T
        upper = np.array([each.upper for each in made], np.intp)
        is_settled = np.array([settles(each, self._system.spans[each.quantity]) for each in made], bool)
        return Table(quantities.astype(np.intp), limits, upper, is_settled)

    def table_of(self, predicate: Predicate) -> Table:
        """That of its comparisons, from left to right."""
        if predicate not in self._tables:
            self._tables[predicate] = self.table(list(comparisons(predicate)))
        return self._tables[predicate]
