"""JSON from a stranger: bounded before it is parsed, and read only as the type that a dataclass states."""

import base64
import dataclasses
import json
import math
from functools import cache
from types import UnionType
from typing import Any, Literal, NoReturn, Union, get_args, get_origin, get_type_hints

import numpy as np

from velrt.plan import Array
from velrt.wellformed import Malformed, demand

MAX_BYTES = 64 * 2**20
MAX_VALUES = 4_000_000
MAX_CONTAINERS = 1_000_000
_NAMES = {bool: "true or false", str: "a string", int: "a whole number", float: "a number", list: "a list"}


@dataclasses.dataclass(frozen=True)
class _Listed:
    shape: tuple[int, ...]
    values: list  # type: ignore[type-arg]


@dataclasses.dataclass(frozen=True)
class _Packed:
    shape: tuple[int, ...]
    base64: str


def read(kind: Any, raw: Any, path: str) -> Any:
    """`raw` as a value of that type. A field with a default may be left out, and no other key is allowed."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind == Array:
        return _array(raw, path)
    if origin in (Union, UnionType):
        return None if raw is None else read(arguments[0], raw, path)
    if origin is Literal:
        demand(raw in arguments, f"{path} must be " + " or ".join(f"`{each}`" for each in arguments))
        return raw
    if origin is tuple:
        items = read(list, raw, path)
        demand(arguments[1] is ... or len(items) == 2, f"{path} must hold two numbers")
        return tuple(read(arguments[0], item, f"{path}[{index}]") for index, item in enumerate(items))
    if kind not in _NAMES:
        return _record(kind, raw, path)
    demand(type(raw) is kind or (kind, type(raw)) == (float, int), f"{path} must be {_NAMES[kind]}")
    demand(kind is not int or 0 <= raw <= MAX_VALUES, f"{path} must be from 0 to {MAX_VALUES}")
    demand(kind is not float or math.isfinite(raw), f"{path} is not finite")
    return float(raw) if kind is float else raw


def plain(value: Any) -> Any:
    """What `read` reads as `value`, except that arrays stay as they are."""
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    if not dataclasses.is_dataclass(value):
        return value.item() if isinstance(value, np.generic) else value
    members = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
    return {f.name: plain(member) for f, member in members if isinstance(member, np.ndarray) or member != f.default}


_types_of = cache(get_type_hints)


def _record(kind: Any, raw: Any, path: str) -> Any:
    demand(type(raw) is dict, f"{path} must be an object")
    for field in dataclasses.fields(kind):
        demand(field.name in raw or field.default is not dataclasses.MISSING, f"{path} lacks the key {field.name!r}")
    types = _types_of(kind)
    for key in raw:
        demand(key in types, f"{path} has the unknown key {key[:40]!r}")
    return kind(**{key: read(types[key], member, f"{path}.{key}") for key, member in raw.items()})


def _array(raw: Any, path: str) -> Array:
    """A read-only array, from its shape and its doubles in row-major order."""
    given = _record(_Packed if type(raw) is dict and "base64" in raw else _Listed, raw, path)
    demand(1 <= len(given.shape) <= 4, f"{path}.shape must have from 1 to 4 sizes")
    demand(math.prod(size or 1 for size in given.shape) <= MAX_BYTES // 8, f"{path}.shape is too large")
    if isinstance(given, _Listed):
        demand(set(map(type, given.values)) <= {int, float}, f"{path}.values must hold only numbers")
        array = np.array(given.values, np.float64)
    else:
        try:
            array = np.frombuffer(base64.b64decode(given.base64, validate=True), "<f8").astype(np.float64)
        except ValueError:
            raise Malformed(f"{path}.base64 does not hold doubles") from None
    demand(array.size == math.prod(given.shape), f"{path} does not fill the shape {list(given.shape)}")
    demand(np.isfinite(array).all(), f"{path} holds a number that is not finite")
    array.flags.writeable = False
    return array.reshape(given.shape)


def parse(data: bytes) -> Any:
    demand(len(data) <= MAX_BYTES, f"the file is larger than {MAX_BYTES} bytes")
    demand(data.count(b",") < MAX_VALUES, f"the file holds more than {MAX_VALUES} values")
    containers = data.count(b"[") + data.count(b"{")
    demand(containers <= MAX_CONTAINERS, f"the file holds more than {MAX_CONTAINERS} lists and objects")
    try:
        return json.loads(data.decode(), object_pairs_hook=_object, parse_constant=_constant, parse_int=_integer)
    except UnicodeDecodeError:
        raise Malformed("the file is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise Malformed(f"the file is cut off or is not JSON: {error}") from None
    except RecursionError:
        raise Malformed("the file is nested too deeply") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        demand(key not in members, f"duplicate key {key[:40]!r}")
        members[key] = value
    return members


def _constant(text: str) -> NoReturn:
    raise Malformed(f"the file holds {text}, which is not finite")


def _integer(text: str) -> int | float:
    """Up to 15 digits are exact in a double. More are no count, and are read as any other decimal is."""
    return int(text) if len(text) <= 15 else float(text)
