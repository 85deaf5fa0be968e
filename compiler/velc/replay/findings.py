"""What a log says about a model: how much of it was examined, where the stated bounds fall short, and why."""

import logging
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from attrs import frozen

from velc.bundle.results import Invalid
from velc.language import Model, TaskError, read_task
from velc.replay.examination import Examination, examine
from velc.replay.formats import read_recording
from velc.replay.options import Options
from velc.replay.recording import Gap, Recording
from velc.replay.remedies import Change, find_remedies
from velc.replay.suspects import Suspect, find_suspect

logger = logging.getLogger(__name__)

_FRINGE = 0.05  # The fit smears a fault a little, so a stretch ends where its excess falls to this share of its worst.


@frozen
class Stretch:
    """Over these lines of the log, `state` ends a step as far as `excess` beyond what the bounds can explain.

    `state` may also name an output. `excess` is None where the plant's update, or that output, is undefined.
    """

    state: str
    first_line: float
    last_line: float
    excess: float | None


@frozen
class Replayed:
    """`unexplained` has the worst stretch first. Any one of `remedies` explains all that was examined.

    steps        those examined in full, against `skipped`
    bridged      how many missing measurements the fit supplied
    clock        the title of the time's column
    counted_in   "seconds" where the file has no lines, so that each line is given as a time from its start
    gaps         the first line of each of `unexamined`
    notes        sentences on how the file was understood
    """

    status: Literal["ok", "failed"]
    log: Path
    steps: int
    skipped: int
    bridged: int
    clock: str | None
    counted_in: Literal["lines", "seconds"]
    gaps: tuple[float, ...]
    unexamined: tuple[Gap, ...]
    unexplained: tuple[Stretch, ...]
    suspect: Suspect | None
    remedies: tuple[tuple[Change, ...], ...]
    out_of_range: dict[str, float]  # The first line of each command that leaves its range.
    notes: tuple[str, ...]


def replay(task: Path, path: Path, columns: Mapping[str, str], **settings: Any) -> Replayed | Invalid:
    """`columns` gives the title of a variable's column, where that is not its name. `settings` are of `Options`."""
    options = Options(columns, **settings)
    try:
        model = read_task(task).model
        logger.info("reading %s", path)
        recording = read_recording(path, model, options)
        logger.info("fitting the stated bounds")
        examined = examine(recording, model, options)
    except TaskError as error:
        return Invalid(str(error), error.place)
    covered, read = examined.coverage, examined.recording
    gaps = tuple(Gap(_mark(read, gap.first_line), _mark(read, gap.last_line), gap.reason) for gap in covered.gaps)
    is_explained = examined.fits and (options.allow_gaps or not gaps)
    suspect = None if is_explained else find_suspect(recording, model, options, examined)
    beyond = dict(_out_of_range(model, read))
    return Replayed(
        status="ok" if is_explained and not beyond else "failed",
        log=path,
        steps=covered.steps,
        skipped=covered.skipped,
        bridged=covered.bridged,
        clock=recording.clock,
        counted_in=recording.counted_in,
        gaps=tuple(gap.first_line for gap in gaps),
        unexamined=gaps,
        unexplained=_stretches(model, examined),
        suspect=suspect,
        remedies=() if examined.fits or suspect else find_remedies(examined),
        out_of_range=beyond,
        notes=read.notes,
    )


def _stretches(model: Model, examined: Examination) -> tuple[Stretch, ...]:
    log, found, recording = examined.log, examined.fit, examined.recording
    starts, ends, marks = examined.explanation.starts, examined.explanation.ends, recording.marks_at(log.times)
    severities: dict[Stretch, float] = {}
    for column, name in enumerate(each.name for group in (model.states, model.outputs) for each in group):
        excess, allowed, is_output = found.excess[:, column], found.allowed[:, column], column >= len(model.states)
        wrong = np.flatnonzero(excess)
        apart = log.times[starts[wrong[1:]]] - log.times[ends[wrong[:-1]]]
        for run in filter(len, np.split(wrong, np.flatnonzero(apart > 0.7) + 1)):
            sizes = np.nan_to_num(np.abs(excess[run]), nan=math.inf, posinf=math.inf)
            worst, core = run[sizes.argmax()], run[sizes >= _FRINGE * sizes.max()]
            first = _mark(recording, marks[(ends if is_output else starts)[core[0]]])
            last = _mark(recording, marks[ends[core[-1]]])
            amount = float(excess[worst]) if np.isfinite(excess[worst]) else None
            severity = math.inf if amount is None else abs(amount) / allowed[worst]
            severities[Stretch(name, first, last, amount)] = severity
    return tuple(sorted(severities, key=severities.__getitem__, reverse=True))


def _out_of_range(model: Model, recording: Recording) -> Iterator[tuple[str, float]]:
    for command in model.inputs:
        signal, low, high = recording.signals[command.name], float(command.range.low), float(command.range.high)
        room = signal.rounding + 1e-6 * max(-low, high)
        outside = (signal.values < low - room) | (signal.values > high + room)
        yield from ((command.name, _mark(recording, mark)) for mark in signal.marks[outside][:1])


def _mark(recording: Recording, mark: float) -> float:
    return int(mark) if recording.counted_in == "lines" else round(float(mark), 6)
