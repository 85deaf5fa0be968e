"""What bags and ULogs share: topics, each with fields and with times of its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from velc.language import TaskError
from velc.replay.formats.titles import Wanted
from velc.replay.recording import Array, Gap, Recording, Signal

ANGLES = ("roll", "pitch", "yaw")

Samples = tuple[str, NDArray[np.int64], Array]
"""A field's title, its times in nanoseconds from the start of the file, and its values."""


def choose_fields(path: Path, wanted: Wanted, titles: Sequence[str], remark: str = "") -> dict[str, int]:
    for name in wanted.given.keys() - wanted.spellings.keys():
        raise TaskError(f"--column {name} is for CSV, and each message of {path} has its own time")
    return wanted.among(titles, lambda message, hint: TaskError(f"{path}: {message}", hint=hint + remark), "field")


def euler_angle(name: str, w: Array, x: Array, y: Array, z: Array) -> Array:
    """One of `ANGLES` of a quaternion, for turns by yaw, then pitch, then roll."""
    with np.errstate(all="ignore"):
        size = w * w + x * x + y * y + z * z
        if name == "pitch":
            angle = np.arcsin(np.clip(2 * (w * y - z * x) / size, -1, 1))
        elif name == "roll":
            angle = np.arctan2(2 * (w * x + y * z), size - 2 * (x * x + y * y))
        else:
            angle = np.arctan2(2 * (w * z + x * y), size - 2 * (y * y + z * z))
    return np.where(size > 0, angle, np.nan)


def as_recording(path: Path, wanted: Wanted, fields: Mapping[str, Samples], clock: str, damage: str) -> Recording:
    """`damage` says why some of the file was not read, if so."""

    def error(second: float | None, message: str, hint: str) -> TaskError:
        return TaskError(f"{path}{'' if second is None else f' at {second:.3f} s'}: {message}", hint=hint)

    signals = {}
    for name, (title, nanoseconds, values) in fields.items():
        times = nanoseconds / 1e9
        for second in times[np.abs(values) > 1e100][:1]:
            raise error(second, f"`{title}` is too large", "")
        if np.isnan(values).all():
            raise error(None, f"no message has a number in `{title}`", f"pass --column {name}=TITLE")
        signals[name] = Signal(title, times, times, values, np.zeros(len(values))).only(np.isfinite(values))
    times = np.unique(np.concatenate([nanoseconds for _, nanoseconds, _ in fields.values()])) / 1e9
    gaps = (Gap(times[0], times[-1], damage),) if damage else ()
    notes = wanted.notes({name: signal.title for name, signal in signals.items()})
    return Recording(signals, times, times, "seconds", clock, "s", error, gaps, notes)
