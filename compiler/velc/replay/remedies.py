"""The wider ranges that would explain a log."""

import logging
import math
from typing import get_args

import numpy as np
from attrs import evolve, frozen

from velc.replay.examination import Examination
from velc.replay.fit import TOLERANCE, fit
from velc.simulate.uncertainty import Kind, Uncertainty, uncertainties

logger = logging.getLogger(__name__)

# A range that must grow this many times, for a log of which this share is unexplained, is not what is wrong.
_ABSURD_GROWTH, _WIDESPREAD = 50, 0.25


@frozen
class Change:
    """A statement to put in place of the `stated` one."""

    statement: str
    stated: str
    name: str
    low: float
    high: float


def find_remedies(examined: Examination) -> tuple[tuple[Change, ...], ...]:
    """For each kind of uncertainty that can explain the log by itself, the least ranges that do."""
    stated, remedies = uncertainties(examined.explanation.model), []
    is_widespread = examined.fit.excess.any(1).sum() > max(_WIDESPREAD * len(examined.fit.excess), 5)
    for kind in get_args(Kind)[::-1]:
        if any(each.kind == kind for each in stated):
            logger.info("looking for %s ranges that would explain the log", kind)
            with np.errstate(all="ignore"):
                found = fit(examined.explanation, stated, free=[kind])
            if found.excess.any():
                continue
            pairs = [
                (old, _widened(old, *used)) for old, used in zip(stated, found.used, strict=True) if old.kind == kind
            ]
            changes = [
                Change(new.statement, old.statement, new.name, new.low, new.high) for old, new in pairs if new != old
            ]
            is_absurd = any(0 < _ABSURD_GROWTH * (old.high - old.low) < new.high - new.low for old, new in pairs)
            if changes and not (is_widespread and is_absurd):
                remedies.append(tuple(changes))
    return tuple(remedies)


def _widened(old: Uncertainty, least: float, greatest: float) -> Uncertainty:
    """Holds those values, with each end that moves rounded outward to about two digits of the width."""
    if old.kind == "sensor":
        least, greatest = min(least, -greatest), max(greatest, -least)
    width = max(greatest, old.high) - min(least, old.low)
    if width == 0:
        return old
    digit, noise = 10.0 ** math.floor(math.log10(width / 2) - 1), TOLERANCE**2 * width
    low = old.low if least >= old.low - noise else math.floor(least / digit - 0.25) * digit
    high = old.high if greatest <= old.high + noise else math.ceil(greatest / digit + 0.25) * digit
    return evolve(old, low=low, high=high)
