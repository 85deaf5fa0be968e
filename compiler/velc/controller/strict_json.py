"""JSON from a stranger: bounded before it is parsed, and taken apart only by stating each value's type."""

import json
import math
from typing import Any, NoReturn

import numpy as np
from attrs import frozen

from velc.controller.plan import Array
from velc.controller.wellformed import Malformed, demand

MAX_BYTES = 64 * 2**20
MAX_VALUES = 4_000_000
MAX_CONTAINERS = 1_000_000


@frozen
class Value:
    """A part of a JSON text, with the path that leads to it."""

    raw: Any
    path: str

    def fields(self, *keys: str) -> list["Value"]:
        """The members of an object that has exactly these keys, in their order."""
        self._expect("an object", dict)
        for key in keys:
            demand(key in self.raw, f"{self.path} lacks the key {key!r}")
        for key in self.raw:
            demand(key in keys, f"{self.path} has the unknown key {key[:40]!r}")
        return [Value(self.raw[key], f"{self.path}.{key}") for key in keys]

    def items(self, limit: int) -> list["Value"]:
        self._expect("a list", list)
        demand(len(self.raw) <= limit, f"{self.path} has {len(self.raw)} items, and the limit is {limit}")
        return [Value(item, f"{self.path}[{index}]") for index, item in enumerate(self.raw)]

    def is_null(self) -> bool:
        return self.raw is None

    def flag(self) -> bool:
        self._expect("true or false", bool)
        return bool(self.raw)

    def text(self) -> str:
        self._expect("a string", str)
        return str(self.raw)

    def count(self) -> int:
        self._expect("a whole number", int)
        demand(0 <= self.raw <= MAX_VALUES, f"{self.path} must be from 0 to {MAX_VALUES}")
        return int(self.raw)

    def number(self) -> float:
        self._expect("a number", int, float)
        demand(math.isfinite(self.raw), f"{self.path} is not finite")
        return float(self.raw)

    def pair(self) -> tuple[float, float]:
        items = self.items(2)
        demand(len(items) == 2, f"{self.path} must hold two numbers")
        return items[0].number(), items[1].number()

    def array(self, axes: int) -> Array:
        """A read-only array, from its `shape` and its `values` in row-major order."""
        shape, values = self.fields("shape", "values")
        sizes = [size.count() for size in shape.items(axes)]
        demand(len(sizes) == axes, f"{shape.path} must have {axes} sizes")
        demand(math.prod(size or 1 for size in sizes) <= MAX_VALUES, f"{shape.path} is too large")
        values._expect("a list", list)
        demand(len(values.raw) == math.prod(sizes), f"{values.path} does not fill the shape {sizes}")
        demand(set(map(type, values.raw)) <= {int, float}, f"{values.path} must hold only numbers")
        array = np.array(values.raw, dtype=np.float64).reshape(sizes)
        demand(np.isfinite(array).all(), f"{values.path} holds a number that is not finite")
        array.flags.writeable = False
        return array

    def _expect(self, description: str, *types: type) -> None:
        demand(type(self.raw) in types, f"{self.path} must be {description}")


def parse(data: bytes) -> Value:
    demand(len(data) <= MAX_BYTES, f"the file is larger than {MAX_BYTES} bytes")
    demand(data.count(b",") < MAX_VALUES, f"the file holds more than {MAX_VALUES} values")
    containers = data.count(b"[") + data.count(b"{")
    demand(containers <= MAX_CONTAINERS, f"the file holds more than {MAX_CONTAINERS} lists and objects")
    try:
        raw = json.loads(data.decode(), object_pairs_hook=_object, parse_constant=_constant, parse_int=_integer)
    except UnicodeDecodeError:
        raise Malformed("the file is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise Malformed(f"the file is cut off or is not JSON: {error}") from None
    except RecursionError:
        raise Malformed("the file is nested too deeply") from None
    return Value(raw, "certificate")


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
