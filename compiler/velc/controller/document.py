"""certificate.json: the same certificate gives the same bytes, and doubles come back bit for bit."""

import json
from typing import Any

import numpy as np
from attrs import asdict, frozen

from velc.controller.certificate import MAX_ROWS, MAX_STARTS, Certificate, Hints
from velc.controller.plan import (
    FLOAT_TYPES,
    Assumed,
    Branch,
    Commanded,
    Controller,
    Guard,
    Interface,
    Measured,
    Segment,
)
from velc.controller.strict_json import Value, parse
from velc.controller.wellformed import demand

FORMAT = 1
MAX_NAMES = 4096


@frozen(eq=False)
class Document:
    """`name` is the bundle's NAME. `sources` are the paths under source/, and `entry` is the task file's."""

    name: str
    entry: str
    sources: tuple[str, ...]
    certificate: Certificate


def write_document(document: Document) -> bytes:
    """The keys are the fields of the classes, so a change to those is a new FORMAT."""
    tree = {"format": FORMAT, "name": document.name, "entry": document.entry, "sources": document.sources}
    tree |= asdict(document.certificate)
    return (json.dumps(tree, default=_plain, allow_nan=False, separators=(",", ":")) + "\n").encode()


def _plain(value: np.ndarray[Any, Any] | np.generic) -> Any:
    if isinstance(value, np.ndarray):
        return {"shape": value.shape, "values": value.ravel().tolist()}
    return value.item()


def read_document(data: bytes) -> Document:
    """Raises `Malformed`, and nothing else, for any bytes that are not a well-formed certificate."""
    root = parse(data)
    if isinstance(root.raw, dict) and "format" in root.raw:
        version = Value(root.raw["format"], "certificate.format").count()
        demand(version == FORMAT, f"the format is version {version}, and this velc reads version {FORMAT}")
    _, name, entry, sources, controller, hints = root.fields(
        "format", "name", "entry", "sources", "controller", "hints"
    )
    paths = tuple(path.text() for path in sources.items(MAX_NAMES))
    demand(entry.text() in paths, "the entry is not among the sources")
    return Document(name.text(), entry.text(), paths, Certificate(_controller(controller), _hints(hints)))


def _controller(value: Value) -> Controller:
    interface, start, segments = value.fields("interface", "start", "segments")
    return Controller(
        _interface(interface),
        tuple(map(_branch, start.items(MAX_STARTS))),
        tuple(map(_segment, segments.items(MAX_ROWS))),
    )


def _interface(value: Value) -> Interface:
    precision, states, inputs, disturbances, parameters, period, delay, history = value.fields(
        "precision", "states", "inputs", "disturbances", "parameters", "period", "delay", "history"
    )
    known = [name for name in FLOAT_TYPES if name == precision.text()]
    demand(len(known) == 1, f"{precision.path} must be `single` or `double`")
    return Interface(
        known[0],
        tuple(map(_measured, states.items(MAX_NAMES))),
        tuple(map(_commanded, inputs.items(MAX_NAMES))),
        tuple(map(_assumed, disturbances.items(MAX_NAMES))),
        tuple(map(_assumed, parameters.items(MAX_NAMES))),
        None if period.is_null() else period.number(),
        delay.count(),
        history.count(),
    )


def _measured(value: Value) -> Measured:
    name, is_angle, sensor_error, initial = value.fields("name", "is_angle", "sensor_error", "initial")
    return Measured(name.text(), is_angle.flag(), sensor_error.number(), initial.pair())


def _commanded(value: Value) -> Commanded:
    name, limits, idle = value.fields("name", "limits", "idle")
    return Commanded(name.text(), limits.pair(), idle.number())


def _assumed(value: Value) -> Assumed:
    name, bounds = value.fields("name", "range")
    return Assumed(name.text(), bounds.pair())


def _branch(value: Value) -> Branch:
    guard, segment = value.fields("guard", "segment")
    if guard.is_null():
        return Branch(None, segment.count())
    centre, radius = guard.fields("centre", "radius")
    return Branch(Guard(centre.array(1), radius.array(1)), segment.count())


def _segment(value: Value) -> Segment:
    stage, reference, monitor, command, gain, successors = value.fields(
        "stage", "reference", "monitor", "command", "gain", "successors"
    )
    return Segment(
        None if stage.is_null() else stage.count(),
        reference.array(2),
        monitor.array(2),
        command.array(2),
        gain.array(3),
        tuple(map(_branch, successors.items(MAX_STARTS))),
    )


def _hints(value: Value) -> Hints:
    substeps, laps, columns, ranges = value.fields("substeps", "laps", "columns", "ranges")
    arrays = tuple(array.array(4) for array in ranges.items(MAX_ROWS))
    return Hints(substeps.count(), laps.count(), columns.count(), arrays)
