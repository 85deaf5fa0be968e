"""Reads the controller out of certificate.json, and nothing else of the bundle."""

import itertools
import json
import math
import os
import stat
from pathlib import Path
from typing import Any

import numpy as np

from velrt._plan import Plan, Reals, Row, Start

FORMAT = 1
MAX_BYTES = 64 * 2**20
MAX_VALUES = 4_000_000
MAX_CONTAINERS = 1_000_000
_FLOAT_TYPES = {"single": np.float32, "double": np.float64}


class BundleError(ValueError):
    """The bundle is missing or damaged."""


def read_plan(bundle: str | os.PathLike[str]) -> Plan:
    path = Path(bundle, "certificate.json")
    try:
        tree = _parse(path)
        _demand(tree["format"] == FORMAT, f"this velrt reads only version {FORMAT} of the format")
        return _plan(tree["controller"])
    except OSError as error:
        raise BundleError(f"cannot read {path}: {error.strerror}") from None
    except KeyError as error:
        raise BundleError(f"{path} is damaged: {error} is missing or unknown") from None
    except (ValueError, TypeError, IndexError, OverflowError, RecursionError) as error:
        raise BundleError(f"{path} is damaged: {error}") from None


def _demand(holds: object, reason: str) -> None:
    if not holds:
        raise ValueError(reason)


def _parse(path: Path) -> Any:
    status = path.lstat()
    _demand(stat.S_ISREG(status.st_mode), "it is not a plain file")
    _demand(status.st_size <= MAX_BYTES, f"it is larger than {MAX_BYTES} bytes")
    text = path.read_text(encoding="utf-8")
    small = text.count(",") < MAX_VALUES and text.count("[") + text.count("{") <= MAX_CONTAINERS
    _demand(small, "it holds too many values")
    return json.loads(text, object_pairs_hook=_object)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    _demand(len(members) == len(pairs), "it has a duplicate key")
    return members


def _plan(controller: Any) -> Plan:
    interface, segments = controller["interface"], controller["segments"]
    dtype = _FLOAT_TYPES[interface["precision"]]
    states, inputs = interface["states"], interface["inputs"]
    _demand(states and inputs and segments and controller["start"], "it has no states, inputs, segments or starts")
    history = _count(interface["history"], MAX_VALUES)
    width = len(states) + history * len(inputs)
    lengths = [_count(segment["reference"]["shape"][0], MAX_VALUES) for segment in segments]
    _demand(all(lengths), "a segment has no steps")
    first_rows = [0, *itertools.accumulate(lengths)]

    def target(branch: Any) -> int:
        return first_rows[_count(branch["segment"], len(segments))]

    rows: list[Row] = []
    for segment, length in zip(segments, lengths, strict=True):
        shapes = {"reference": [width], "monitor": [width], "command": [len(inputs)], "gain": [len(inputs), width]}
        tables = [_table(segment[key], [length, *shape], dtype) for key, shape in shapes.items()]
        successors = segment["successors"]
        _demand([branch["guard"] for branch in successors] in ([], [None]), "a segment branches")
        following = [*range(len(rows) + 1, len(rows) + length), target(successors[0]) if successors else None]
        rows.extend(map(Row._make, zip(*tables, following, strict=True)))

    starts = []
    for branch in controller["start"]:
        if branch["guard"] is None:
            centre, radius = np.zeros(len(states), dtype), np.full(len(states), np.inf, dtype)
        else:
            centre, radius = (_table(branch["guard"][key], [len(states)], dtype) for key in ("centre", "radius"))
        starts.append(Start(centre, radius, target(branch)))

    low, high = (_reals([command["limits"][side] for command in inputs], dtype) for side in (0, 1))
    idle = _reals([command["idle"] for command in inputs], dtype)
    _demand(((low <= idle) & (idle <= high)).all(), "an idle command is outside its range")
    return Plan(
        states=tuple(state["name"] for state in states),
        inputs=tuple(command["name"] for command in inputs),
        angles=tuple(index for index, state in enumerate(states) if state["is_angle"]),
        period=None if interface["period"] is None else float(interface["period"]),
        history=history,
        low=low,
        high=high,
        idle=idle,
        starts=tuple(starts),
        rows=tuple(rows),
    )


def _count(value: Any, limit: int) -> int:
    _demand(type(value) is int and 0 <= value < limit, "a size or an index is out of range")
    return int(value)


def _table(table: Any, shape: list[int], dtype: Any) -> Reals:
    _demand(table["shape"] == shape and len(table["values"]) == math.prod(shape), "a table has the wrong shape")
    return _reals(table["values"], dtype).reshape(shape)


def _reals(values: Any, dtype: Any) -> Reals:
    _demand(set(map(type, values)) <= {int, float}, "a table holds something other than numbers")
    doubles = np.array(values, np.float64)
    with np.errstate(all="ignore"):
        reals: Reals = doubles.astype(dtype)
    _demand(np.isfinite(reals).all() and (reals == doubles).all(), "a number is not finite, or not of the precision")
    return reals
