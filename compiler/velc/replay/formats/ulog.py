"""A PX4 ULog as a recording."""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from pyulog import ULog

from velc.language import TaskError
from velc.replay.formats.titles import Wanted
from velc.replay.formats.topics import ANGLES, as_recording, choose_fields, euler_angle
from velc.replay.recording import Array, Recording

_QUATERNIONS = ("q", "q_d")  # PX4 orders each as w, x, y, z.


def read_ulog(path: Path, wanted: Wanted) -> Recording:
    """A field is `TOPIC.FIELD`, and `TOPIC_1.FIELD` in a topic's second instance."""
    with path.open("rb") as file, redirect_stdout(io.StringIO()):  # pyulog prints its warnings.
        try:
            log = ULog(file)
        except Exception as error:  # On a damaged file it raises whatever its parser meets.
            raise TaskError(f"cannot read {path} as a ULog: {error}") from None
    offered = [(topic, field) for topic in log.data_list if "timestamp" in topic.data for field in _fields(topic)]
    titles = [f"{topic.name}{f'_{topic.multi_id}' if topic.multi_id else ''}.{field}" for topic, field in offered]
    fields = {}
    for name, index in choose_fields(path, wanted, titles).items():
        topic, field = offered[index]
        microseconds = (topic.data["timestamp"].astype(np.uint64) - np.uint64(log.start_timestamp)).astype(np.int64)
        fields[name] = titles[index], 1000 * microseconds, _values(topic, field)
    damage = "the file is damaged, and some messages were skipped" if log.file_corruption else ""
    return as_recording(path, wanted, fields, "timestamp", damage)


def _fields(topic: ULog.Data) -> Iterator[str]:
    yield from (field for field in topic.data if field != "timestamp" and "_padding" not in field)
    yield from (f"{q}.{angle}" for q in _QUATERNIONS if f"{q}[3]" in topic.data for angle in ANGLES)


def _values(topic: ULog.Data, field: str) -> Array:
    with np.errstate(invalid="ignore"):
        if field in topic.data:
            return np.asarray(topic.data[field], float)
        quaternion, angle = field.split(".")
        return euler_angle(angle, *(np.asarray(topic.data[f"{quaternion}[{i}]"], float) for i in range(4)))
