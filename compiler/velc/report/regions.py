"""Where a predicate holds, along one variable or in a plane of two."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from velc.controller import Array
from velc.model.expression import evaluate, in_order
from velc.model.floating import Floating
from velc.model.margins import margin_of, short_of
from velc.model.predicate import AllOf, Predicate, comparisons, conjuncts, names_of
from velc.report.canvas import Span


def touching(predicate: Predicate, names: Set[str]) -> AllOf:
    """The conjuncts that mention one of `names`."""
    return AllOf(tuple(part for part in conjuncts(predicate) if names & names_of(part)))


def depth(predicate: Predicate, variables: Mapping[str, Any], shape: tuple[int, ...]) -> Array:
    """Positive where the predicate holds, and negative where it fails or is undefined."""
    values = evaluate(in_order(comparison.quantity for comparison in comparisons(predicate)), Floating(variables))

    scores = margin_of(predicate, lambda each: short_of(each, values[each.quantity]), np.array(np.inf)).value
    return np.broadcast_to(np.nan_to_num(scores, nan=-1.0, posinf=1e100, neginf=-1e100), shape)


def thresholds(predicates: Iterable[Predicate], name: str) -> list[float]:
    """The constants with which the bare variable is compared."""
    return [float(each.limit) for part in predicates for each in comparisons(part) if each.quantity.name == name]


def samples(predicate: Predicate, name: str, span: Span, count: int) -> Array:
    """Even points, and one on each side of each threshold, so that corners are sharp and no thin wall is lost."""
    edges = np.array([edge for edge in thresholds([predicate], name) if span[0] < edge < span[1]])
    hair = 1e-6 * (span[1] - span[0])
    return np.array(sorted({*np.linspace(*span, count), *(edges - hair), *(edges + hair)}))


def stretches(holds: Any) -> Any:
    """The first and the last index of each run of true values, (2, runs)."""
    changes = np.flatnonzero(np.diff(holds, prepend=False, append=False))
    return np.array([changes[::2], changes[1::2] - 1])


def reach_of(bands: Iterable[Array], others: Iterable[Array] = ()) -> Span:
    """The span of some tubes and `others`. What lies far beyond the references, as in a miss, is left out."""
    low, middle, high = np.hstack(list(bands))
    values = np.concatenate([low, middle, high, *others])
    size = max(np.ptp(middle), high[0] - low[0] if np.isfinite(high[0] - low[0]) else 0)
    usual = np.abs(np.concatenate([low - middle, high - middle]))
    size = max(size, np.sort(np.where(np.isfinite(usual), usual, 0))[len(usual) // 4])
    values = np.clip(values[np.isfinite(values)], middle.min() - 3 * size, middle.max() + 3 * size)
    return float(values.min()), float(values.max())


def including(span: Span, edges: Iterable[float], reach: float) -> Span:
    """`span`, grown to hold those of `edges` that are at most `reach` times its length away."""
    room = reach * (span[1] - span[0]) or np.inf
    near = [*span, *(edge for edge in edges if span[0] - room <= edge <= span[1] + room)]
    return min(near), max(near)
