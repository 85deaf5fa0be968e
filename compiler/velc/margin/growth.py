"""Searches for a new controller at each size of each uncertainty."""

import logging
import time
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Literal

from attrs import frozen

from velc.bundle.options import TIME_LIMIT
from velc.bundle.results import Failed, Invalid, unless_positive
from velc.controller import Precision
from velc.language import Model, TaskError, read_task
from velc.margin.bracket import bracket
from velc.simulate.uncertainty import scalable, scaled, uncertainties
from velc.synthesis import NoProof, synthesise

log = logging.getLogger(__name__)

PATIENCE = 4  # By default a search may take this many times as long as the one for the task as it stands.
SHORTEST_SEARCH = 2.0


@frozen
class Growth:
    """With the ranges of `names` `factor` times as wide, as in `statements`, the checker accepted a controller.

    With `failed_at` times, none was found. It is None if every factor that was tried gave one.
    """

    names: tuple[str, ...]
    factor: float
    failed_at: float | None
    statements: tuple[str, ...]


@frozen
class Margins:
    """`each` grows one range and leaves the others as stated. `exact` names those with no width to multiply."""

    status: Literal["ok"]
    task: Path
    time_limit: float
    each: tuple[Growth, ...]
    together: Growth | None
    exact: tuple[str, ...]


def margins(
    task: Path, only: Sequence[str] = (), precision: Precision = "single", time_limit: float | None = None
) -> Margins | Failed | Invalid:
    """`only` picks ranges by name, a sensor's by its state. `time_limit` is for each search."""
    if time_limit is not None and (refusal := unless_positive("the time limit", time_limit)) is not None:
        return refusal
    try:
        model = read_task(task).model
        names, exact = _chosen(model, only)
        log.info("proving the task as it stands")
        began = time.monotonic()
        synthesise(model, precision, time_limit or TIME_LIMIT)
    except TaskError as error:
        return Invalid(str(error), error.place)
    except NoProof as error:
        return Failed(f"{error}\n  a margin needs a task that builds as it stands")
    limit = time_limit or round(max(SHORTEST_SEARCH, PATIENCE * (time.monotonic() - began)), 1)
    each = tuple(_growth(model, (name,), precision, limit) for name in names)
    return Margins("ok", task, limit, each, _growth(model, names, precision, limit) if names[1:] else None, exact)


def _chosen(model: Model, only: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The ranges to grow, and the disturbances and parameters that are single numbers."""
    names = scalable(model, only)
    if not names:
        hint = "state a `disturbance`, a `sensor` or a `parameter` with a range that has some width"
        raise TaskError("the task has no uncertainty to grow", hint=hint)
    exact = (each.name for each in (*model.disturbances, *model.parameters) if each.name not in names)
    return names, () if only else tuple(exact)


def _growth(model: Model, names: tuple[str, ...], precision: Precision, time_limit: float) -> Growth:
    def is_proved(factor: Fraction) -> bool:
        log.info("trying %s at %g times the stated width", "all together" if names[1:] else names[0], factor)
        try:
            synthesise(scaled(model, names, factor), precision, time_limit)  # returns only what the checker accepts
        except NoProof:
            return False
        return True

    good, bad = bracket(is_proved)
    statements = tuple(each.statement for each in uncertainties(scaled(model, names, good)) if each.name in names)
    return Growth(names, float(good), None if bad is None else float(bad), statements)
