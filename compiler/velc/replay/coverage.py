"""How much of a log can be held against the model."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from velc.language import Model
from velc.replay.log import Log
from velc.replay.options import Options
from velc.replay.recording import Gap, Mask, Recording, runs
from velc.replay.sampling import JITTER, LONGEST_BRIDGE, keeps_step
from velc.simulate.run import read_by

_RAGGED = 0.999  # Periods by which one topic may outlast another.

Span = tuple[float, float, str]


@frozen
class Coverage:
    """`steps` are examined in full, and `skipped` are not. `bridged` counts the missing measurements within `steps`."""

    steps: int
    skipped: int
    bridged: int
    gaps: tuple[Gap, ...]


def coverage(recording: Recording, log: Log, model: Model, options: Options) -> Coverage:
    # The commands that act in the first `delay` steps were issued before any log that starts with its first step.
    delay = 0 if options.applied else model.delay
    elapsed = np.cumsum(np.where(np.isnan(log.durations), np.diff(log.times), log.durations))
    ragged = _RAGGED if _is_ragged(recording) else 0
    tail = 1 + JITTER if recording.is_cut else ragged
    lead_in = elapsed <= delay + ragged + 1e-6
    if options.as_stamped:
        lead_in[:delay] = True
    lead_in &= ~np.logical_or.accumulate(log.commanded)
    broken, blind = np.isnan(log.durations), np.zeros(len(log.durations), bool)
    spans = list(_jumps(recording, log, model, options))
    spans += list(_unknown_commands(log, model, ~lead_in & ~broken, delay, spans))
    for reading, measured in zip(read_by(model), log.measured.T, strict=True):
        for start, end in _unbridged(log, measured, ragged, tail):
            blind[start:end] = True
            spans.append((log.times[start], log.times[end], f"`{reading.name}` is missing"))
    beyond = list(_unmeasured_ends(recording, log, delay, tail))
    spans += beyond
    spans += [] if options.as_stamped else _off_ticks(recording, model)

    whole = ~broken & ~blind & log.commanded
    steps = round(float(log.durations[whole].sum())) or int(whole.any())
    length = np.where(broken, np.diff(log.times), log.durations)[~whole & ~lead_in].sum()
    outside = sum(last - first for first, last, _ in beyond)
    ends = recording.marks_at(np.reshape([span[:2] for span in spans], (-1, 2)))
    gaps = [Gap(min(pair), max(pair), span[2]) for pair, span in zip(ends.tolist(), spans, strict=True)]
    return Coverage(steps, round(float(length + outside)), _bridged(log, whole), _merged([*recording.gaps, *gaps]))


def _is_ragged(recording: Recording) -> bool:
    """Whether a step takes several rows or messages, so that the log may start and end within one."""
    return bool(np.mean(np.diff(recording.times) < 1 - JITTER) > 0.25)


def _unbridged(log: Log, measured: Mask, head: float, tail: float) -> Iterator[tuple[int, int]]:
    """The links along which a reading is missing for too long, or with no measurement on one side.

    It may be missing for the first `head` periods of the log, and the last `tail`.
    """
    for start, end in runs(~measured):
        first, last = max(start - 1, 0), min(end, len(measured) - 1)
        is_open = start == 0 or end == len(measured)
        own = float(np.median(np.diff(log.times[measured]))) if is_open and measured.sum() > 2 else 0
        # A sensor that is slower than the others need not have a sample at either end of the log.
        longest = max(min(own, LONGEST_BRIDGE) * (1 - 1e-6) * (abs(own - 1) > JITTER), tail if start else head)
        if log.times[last] - log.times[first] > (longest if is_open else LONGEST_BRIDGE + JITTER):
            yield first, last


def _unknown_commands(log: Log, model: Model, counted: Mask, delay: int, jumps: list[Span]) -> Iterator[Span]:
    """Each is placed where the command should have been logged. One that was lost with its row is left to `_jumps`."""
    for command, values in zip(model.inputs, log.commands[..., 0].T, strict=True):
        for start, end in runs(np.isnan(values) & counted):
            first, last = log.times[start] - delay, log.times[end - 1] - delay
            index = bisect_right(jumps, first, key=lambda jump: jump[0]) - 1
            if index < 0 or last >= jumps[index][1]:
                yield first, last, f"`{command.name}` is missing"


def _jumps(recording: Recording, log: Log, model: Model, options: Options) -> Iterator[Span]:
    """Where the chain is broken, and where a whole tick is absent: it was lost, or else the next one came late."""
    ends = {(log.times[index], log.times[index + 1]) for index in np.flatnonzero(np.isnan(log.durations))}
    if not options.hold and not options.as_stamped:
        rows = np.flatnonzero(np.diff(recording.times) > 1.5)
        ends |= set(zip(recording.times[rows], recording.times[rows + 1], strict=True))
    yield from ((before, after, _apart(model, after - before)) for before, after in sorted(ends))


def _unmeasured_ends(recording: Recording, log: Log, delay: int, tail: float) -> Iterator[Span]:
    if log.times[0] - recording.times[0] > delay + _RAGGED:
        yield recording.times[0], log.times[0], "no state is measured"
    if recording.times[-1] - log.times[-1] > max(tail, 1 - JITTER):
        yield log.times[-1], recording.times[-1], "no state is measured"


def _off_ticks(recording: Recording, model: Model) -> Iterator[Span]:
    """Where a log has several samples in a period, a late tick shows only in when the commands change."""
    for command in (recording.signals[each.name] for each in model.inputs):
        if command.spacing < 1 - JITTER:
            times, unseen = command.times[command.changes], np.diff(command.times)[command.changes - 1]
            unseen -= command.spacing * keeps_step(command)  # how long before its sample each change may have come
            apart, doubt = np.diff(times), np.maximum(np.maximum(unseen[:-1], unseen[1:]), 0)
            off = np.abs(apart - np.maximum(np.round(apart), 1)) > JITTER + doubt + 1e-6
            for index in np.flatnonzero(off & (apart < LONGEST_BRIDGE)):
                reason = f"`{command.title}` changes after {apart[index]:.3g} periods, so a tick was early or late"
                yield times[index], times[index + 1], reason


def _apart(model: Model, periods: float) -> str:
    if model.period is None:
        return f"the time jumps by {periods:.3g} steps"
    return f"the time jumps by {periods * float(model.period):.3g} s, and a step takes {float(model.period):.3g} s"


def _bridged(log: Log, whole: Mask) -> int:
    """The periods in which a reading has no measurement, between two that have."""
    elapsed = np.append(0, np.cumsum(np.where(whole, log.durations, 0)))
    return int(sum(np.maximum(np.round(np.diff(elapsed[each])) - 1, 0).sum() for each in log.measured.T))


def _merged(gaps: list[Gap]) -> tuple[Gap, ...]:
    """In order. Those that touch are one, if their reason is the same."""
    merged: list[Gap] = []
    for gap in sorted(gaps, key=lambda gap: (gap.reason, gap.first_line)):
        if merged and merged[-1].reason == gap.reason and gap.first_line <= merged[-1].last_line:
            merged[-1] = evolve(merged[-1], last_line=max(gap.last_line, merged[-1].last_line))
        else:
            merged.append(gap)
    return tuple(sorted(merged, key=lambda gap: gap.first_line))
