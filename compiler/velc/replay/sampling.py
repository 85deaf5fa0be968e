"""How a signal's samples stand to the controller's ticks. Times are in periods."""

import math

import numpy as np

from velc.replay.recording import Array, Indices, Mask, Signal, nearest, usual

JITTER = 0.25  # Of the time between samples. A sample that is further off is not on its tick.
DRIFT = 0.05  # Of that time, on average.
LONGEST_BRIDGE = 10  # Periods without a measurement, over which the model still ties one to the next.


def phase(offsets: Array) -> float:
    """The mean of fractions of a cycle, in [-0.5, 0.5], or 0 if there are none."""
    return float(np.angle(np.exp(2j * math.pi * offsets).sum())) / math.tau


def is_steady(signal: Signal) -> bool:
    """Whether most samples come at one rate."""
    apart = np.diff(signal.times)
    return bool(np.sum(np.abs(apart / signal.spacing - 1) <= JITTER) >= 0.75 * len(apart))


def keeps_step(signal: Signal) -> bool:
    """Whether it has the same whole number of samples in each period."""
    return is_steady(signal) and abs(1 / signal.spacing - round(1 / signal.spacing)) <= JITTER


def without_repeats(signal: Signal) -> Signal:
    """A logger that is faster than a sensor writes each measurement several times, and only the first is one."""
    anchors = signal.times[signal.changes]
    apart = np.diff(anchors)
    if len(apart) < 3 or signal.spacing > 1 - DRIFT or np.mean(np.diff(signal.changes) > 1) < JITTER:
        return signal
    beat = usual(apart)
    # A coarse number that moves slowly repeats too, but does not change on a steady beat.
    if beat > 1 + JITTER or apart.min() < 0.45 * beat or np.quantile(apart, 0.9) > 2.05 * beat:
        return signal
    return signal.only(on_beat(signal, anchors, 1.0 if abs(beat - 1) <= JITTER else beat))


def on_beat(signal: Signal, anchors: Array, beat: float) -> Indices:
    """The samples at `anchors`, and about every `beat` before, between and after them."""
    counts = np.maximum(np.round(np.diff(anchors) / beat), 1)
    numbers = np.concatenate([[0], np.cumsum(counts)])
    outside = np.minimum(signal.times - anchors[0], 0) + np.maximum(signal.times - anchors[-1], 0)
    places = np.interp(signal.times, anchors, numbers) + outside / beat
    beats = np.unique(np.round(places))
    picked: Indices = nearest(places, beats)
    # Past the last anchor, a sample that comes before its beat may be the old measurement.
    early, half = beats - places[picked], signal.spacing / beat / 2
    kept: Mask = (np.abs(early) <= max(JITTER, half)) & ((early <= min(half, DRIFT)) | (beats <= numbers[-1]))
    return picked[kept]


def expiries(command: Signal, hold: bool) -> Array:
    """Until when each sample is known to be the latest command."""
    apart, following = np.diff(command.times), np.append(command.times[1:], math.inf)
    if hold:
        return following
    own = min(float(np.quantile(apart, 0.75, method="higher")), 1) if len(apart) else 1
    # A steady logger that skips a row leaves open when the command changed. Within a period, none can come and go.
    is_skip = (apart > 1.75 * own) & (np.diff(command.values) != 0) & is_steady(command)
    is_next = (apart <= 1 + JITTER) & ~is_skip
    return np.where(np.append(is_next, False), following, command.times + own)


def latest(command: Signal, times: Array, ends: Array) -> Array:
    """(value, rounding) of the sample in force at each time, or NaN. Each is in force from its time until its end."""
    index = np.maximum(np.searchsorted(command.times, times, "right") - 1, 0)
    known = (command.times[index] <= times) & (times < ends[index])
    return np.where(known[:, None], np.column_stack([command.values, command.rounding])[index], np.nan)


def tempo(command: Signal) -> float:
    """The mean time from one command to the next, or 1 if the log does not show it."""
    apart = np.diff(command.times[command.changes])
    close = apart[apart <= 1.5 * min(usual(apart), 1) + (command.spacing if command.spacing < 1 - JITTER else 0) / 2]
    close = close[close < 1.75]
    if len(close) < 2 or len(close) < len(apart) / 4:
        return 1.0
    # Each end of a run of changes is seen up to one sample late.
    mean, doubt = float(close.mean()), command.spacing / len(close) * (command.spacing < 1 - JITTER)
    return 1.0 if abs(mean - 1) <= DRIFT + doubt else mean
