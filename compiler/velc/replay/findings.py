"""What a log says about a model: where the stated bounds fall short, and which would not."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from attrs import evolve, frozen

from velc.bundle.results import Invalid
from velc.language import Model, TaskError, read_task
from velc.replay.defects import Explanation
from velc.replay.fit import TOLERANCE, Fit, fit
from velc.replay.log import Log, read_log
from velc.simulate import Plant
from velc.simulate.uncertainty import Kind, Uncertainty, uncertainties
from velc.wording import counted

logger = logging.getLogger(__name__)


@frozen
class Stretch:
    """Over these lines of the log, `state` ends a step as far as `excess` beyond what the bounds can explain.

    `excess` is None where the plant's update is undefined.
    """

    state: str
    first_line: int
    last_line: int
    excess: float | None


@frozen
class Change:
    """A statement to put in place of the `stated` one."""

    statement: str
    stated: str
    name: str
    low: float
    high: float


@frozen
class Replayed:
    """`unexplained` has the worst stretch first. Any one of `remedies` explains the whole log.

    `gaps` are the lines after which time or a value is missing, and `clock` is the title of the time's column.
    """

    status: Literal["ok", "failed"]
    log: Path
    steps: int
    clock: str | None
    gaps: tuple[int, ...]
    unexplained: tuple[Stretch, ...]
    remedies: tuple[tuple[Change, ...], ...]
    out_of_range: dict[str, int]  # The first line of each command that leaves its range.


def replay(task: Path, path: Path, columns: Mapping[str, str]) -> Replayed | Invalid:
    """`columns` gives the title of a variable's column, where that is not its name."""
    try:
        model = read_task(task).model
        log = read_log(path, model, columns)
    except TaskError as error:
        return Invalid(str(error), error.place)
    logger.info("fitting the stated bounds to %s", counted(len(log.steps), "step"))
    explanation, stated = Explanation(Plant(model), log), uncertainties(model)
    with np.errstate(all="ignore"):
        unexplained = _stretches(model, log, fit(explanation, stated))
        remedies = _remedies(explanation, stated) if unexplained else ()
    gaps, beyond = tuple(log.lines[log.gaps].tolist()), dict(_out_of_range(model, log))
    status: Literal["ok", "failed"] = "failed" if unexplained or beyond else "ok"
    return Replayed(status, path, len(log.steps), log.clock, gaps, unexplained, remedies, beyond)


def _stretches(model: Model, log: Log, found: Fit) -> tuple[Stretch, ...]:
    severities: dict[Stretch, float] = {}
    for state, excess, allowed in zip(model.states, found.excess.T, found.allowed.T, strict=True):
        wrong = np.flatnonzero(excess)
        for steps in filter(len, np.split(wrong, np.flatnonzero(np.diff(log.steps[wrong]) > 1) + 1)):
            worst = steps[np.abs(excess[steps]).argmax()]
            first, last = log.lines[[log.steps[steps[0]], log.steps[steps[-1]] + 1]].tolist()
            amount = float(excess[worst]) if np.isfinite(excess[worst]) else None
            severity = math.inf if amount is None else abs(amount) / allowed[worst]
            severities[Stretch(state.name, first, last, amount)] = severity
    return tuple(sorted(severities, key=severities.__getitem__, reverse=True))


def _remedies(explanation: Explanation, stated: Sequence[Uncertainty]) -> tuple[tuple[Change, ...], ...]:
    """For each kind of uncertainty that can explain the log by itself, the least ranges that do."""
    remedies = []
    for kind in get_args(Kind)[::-1]:
        if any(each.kind == kind for each in stated):
            logger.info("looking for %s ranges that would explain the log", kind)
            found = fit(explanation, stated, free=[kind])
            pairs = [
                (old, _widened(old, *used)) for old, used in zip(stated, found.used, strict=True) if old.kind == kind
            ]
            changes = [
                Change(new.statement, old.statement, new.name, new.low, new.high) for old, new in pairs if new != old
            ]
            if changes and not found.excess.any():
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


def _out_of_range(model: Model, log: Log) -> Iterator[tuple[str, int]]:
    for command, (values, rounding) in zip(model.inputs, log.commands.transpose(1, 2, 0), strict=True):
        low, high = float(command.range.low), float(command.range.high)
        room = rounding + 1e-6 * max(-low, high)
        yield from ((command.name, int(line)) for line in log.lines[(values < low - room) | (values > high + room)][:1])
