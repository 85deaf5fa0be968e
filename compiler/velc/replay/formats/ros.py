"""A ROS bag as a recording: a ROS 2 folder, a lone .mcap or .db3 file, or a ROS 1 .bag."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen
from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_typestore

from velc.language import TaskError
from velc.replay.formats.titles import Wanted
from velc.replay.formats.topics import ANGLES, as_recording, choose_fields, euler_angle
from velc.replay.recording import Recording

_LONGEST_ARRAY = 64  # Longer ones are images, scans and the like.
_PREVIEW = 5  # The messages of each topic in which fields are sought, since an array may start empty.
_QUATERNION = "geometry_msgs/msg/Quaternion"
_JOINTS = "sensor_msgs/msg/JointState"

Route = tuple[str | int, ...]


@frozen
class _Field:
    topic: str
    route: Route

    @property
    def title(self) -> str:
        return self.topic + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.route)


def read_bag(path: Path, wanted: Wanted) -> Recording:
    try:
        # Bags from before ROS 2 Iron hold no definitions, so the standard ones stand in.
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
            return _read(path, reader, wanted)
    except (TaskError, PermissionError):
        raise
    except Exception as error:  # On a damaged file, rosbags passes on whatever SQLite or its own parsers raise.
        hint = "it must hold ROS messages; `ros2 bag reindex` or `mcap recover` may mend one that was cut short"
        raise TaskError(f"cannot read {path} as a ROS bag: {error}", hint=hint) from None


def _read(path: Path, reader: AnyReader, wanted: Wanted) -> Recording:
    known = [each for each in reader.connections if each.msgtype in reader.typestore.fielddefs]
    undefined = sorted({each.topic for each in reader.connections} - {each.topic for each in known})
    remark = f"\nthe bag does not define the types of {', '.join(undefined)}: export those as CSV" * bool(undefined)
    offered = list(dict.fromkeys(field for connection in known for field in _fields(reader, connection)))
    found = choose_fields(path, wanted, [field.title for field in offered], remark)
    chosen = {name: offered[index] for name, index in found.items()}
    used = [each for each in known if any(field.topic == each.topic for field in chosen.values())]

    received: dict[str, list[int]] = defaultdict(list)
    stamped: dict[str, list[int]] = defaultdict(list)
    values: dict[str, list[float]] = defaultdict(list)
    for connection, time, raw in reader.messages(used):
        message = reader.deserialize(raw, connection.msgtype)
        received[connection.topic].append(time)
        stamped[connection.topic].append(_stamp(message))
        for name, field in chosen.items():
            if field.topic == connection.topic:
                values[name].append(_value(message, field.route))

    # Stamps are free of the transport's delay, but may be on another clock than the recorder's, so they do not mix.
    has_stamps = all(min(stamps) >= 0 and (np.diff(stamps) > 0).all() for stamps in stamped.values())
    times = stamped if has_stamps else received
    start = min(stamps[0] for stamps in stamped.values()) if has_stamps else reader.start_time
    fields = {
        name: (field.title, np.array(times[field.topic], np.int64) - start, np.array(values[name]))
        for name, field in chosen.items()
    }
    lost = sum(each.msgcount for each in used) - sum(map(len, received.values()))
    damage = f"the bag lists {lost} more messages than it holds" if lost > 0 else ""
    return as_recording(path, wanted, fields, "header.stamp" if has_stamps else "the time of receipt", damage)


def _fields(reader: AnyReader, connection: Connection) -> Iterator[_Field]:
    for _, _, raw in islice(reader.messages([connection]), _PREVIEW):
        yield from (_Field(connection.topic, route) for route in _routes(reader.deserialize(raw, connection.msgtype)))


def _routes(value: Any) -> Iterator[Route]:
    """The way to each number in a message. A joint goes by its name, and a quaternion offers its angles too."""
    parts: Sequence[tuple[str | int, Any]] = []
    if isinstance(value, int | float | np.number):
        yield ()
    elif isinstance(value, list | np.ndarray):
        parts = list(enumerate(value)) if len(value) <= _LONGEST_ARRAY else []
    elif getattr(value, "__msgtype__", "") == _JOINTS:
        kinds = [kind for kind in ("position", "velocity", "effort") if len(getattr(value, kind))]
        yield from ((joint, kind) for joint in value.name for kind in kinds)
    elif hasattr(value, "__msgtype__"):
        parts = [(name, part) for name, part in vars(value).items() if name != "header" and name[0].islower()]
        yield from ((angle,) for angle in ANGLES if value.__msgtype__ == _QUATERNION)
    yield from ((name, *rest) for name, part in parts for rest in _routes(part))


def _value(value: Any, route: Route) -> float:
    """NaN where this message lacks it."""
    if not route:
        return float(value)
    part, kind = route[0], getattr(value, "__msgtype__", "")
    if isinstance(part, int):
        return _value(value[part], route[1:]) if part < len(value) else np.nan
    if kind == _JOINTS:
        return _value(getattr(value, str(route[1])), (value.name.index(part),)) if part in value.name else np.nan
    if kind == _QUATERNION and part in ANGLES:
        return float(euler_angle(part, *np.array([value.w, value.x, value.y, value.z])))
    return _value(getattr(value, part), route[1:])


def _stamp(message: Any) -> int:
    """In nanoseconds, or -1 if it has none."""
    stamp = getattr(getattr(message, "header", None), "stamp", None)
    return -1 if stamp is None else int(stamp.sec) * 10**9 + int(stamp.nanosec)
