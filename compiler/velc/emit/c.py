"""The controller as a C file and its header."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from attrs import frozen
from jinja2 import Environment, PackageLoader, StrictUndefined

from velc.controller import FLOAT_TYPES, TURN, TURN_THRESHOLDS, Controller, Interface, Precision, Table
from velc.emit.names import comment_text, index_names
from velrt.rows import START, forks_of

BANNER = "/* Written by velc. Do not edit: `velc check` rejects any change."
DENSE = 0.8  # With knots at more than this share of its rows, a table is written whole, which is quicker to read.


@frozen
class _Laid:
    """One table of all segments, end to end. `first` is the first entry of each segment, and `at` each entry's row."""

    values: list[Any]
    first: list[int]
    at: list[int]
    has_knots: bool

    @classmethod
    def of(cls, tables: Sequence[Table], first_rows: Sequence[int]) -> "_Laid":
        if sum(len(table.values) for table in tables) > DENSE * sum(map(len, tables)):
            tables = [Table(table.rows) for table in tables]
        at = [
            first + row
            for table, first in zip(tables, first_rows, strict=True)
            for row in table.knots or range(len(table))
        ]
        first = np.cumsum([0, *(len(table.values) for table in tables)]).tolist()
        return cls([entry for table in tables for entry in table.values], first, at, len(at) <= at[-1])


def c_header(name: str, controller: Controller) -> bytes:
    (prefix_steps, cycle_steps), interface, first = controller.steps(), controller.interface, controller.segments[0]
    ends = any(not segment.successors for segment in controller.segments)
    unbounded = first.monitor.values[0] == np.finfo(FLOAT_TYPES[interface.precision]).max
    odometers = [reading.name for reading, is_free in zip(interface.readings, unbounded, strict=False) if is_free]
    return _render(
        "header.jinja",
        name,
        controller,
        prefix_steps=prefix_steps,
        cycle_steps=cycle_steps,
        ends=ends,
        odometers=odometers,
    )


def c_source(name: str, controller: Controller) -> bytes:
    forks = forks_of(controller)
    return _render(
        "source.jinja",
        name,
        controller,
        segments=controller.segments,
        forks=forks,
        guarded=len(forks.fork) > 1 or controller.start[0].guard is not None,
        start=START,
        turn=TURN,
        thresholds=TURN_THRESHOLDS,
    )


def _readings(name: str, interface: Interface) -> list[tuple[str, Any]]:
    """Each reading with its index's name. Those of one kind stand together."""
    groups = groupby(interface.readings, lambda reading: reading.kind)
    names = [each for kind, group in groups for each in index_names(f"{name}_{kind}", (r.name for r in group))]
    return list(zip(names, interface.readings, strict=True))


def _render(template: str, name: str, controller: Controller, **values: Any) -> bytes:
    interface, segments, real = controller.interface, controller.segments, FLOAT_TYPES[controller.interface.precision]
    input_names = index_names(f"{name}_input", (command.name for command in interface.inputs))
    first_rows = np.cumsum([0, *map(len, segments)]).tolist()
    tables = {key: _Laid.of([each.tables[key] for each in segments], first_rows[:-1]) for key in segments[0].tables}
    # Tables with the same knots share the first one's place among them.
    places = {
        key: next(k for k in tables if tables[k].at == table.at) for key, table in tables.items() if table.has_knots
    }
    values |= {
        "constant": lambda numbers: _initialiser(np.asarray(numbers, real).tolist(), interface.precision),
        "banner": BANNER,
        "stem": name,
        "name": name.lower(),
        "NAME": name.upper(),
        "interface": interface,
        "single": interface.precision == "single",
        "readings": _readings(name, interface),
        "first_rows": first_rows,
        "tables": tables,
        "knotted": list(dict.fromkeys(places.values())),
        "places": places,
        "inputs": list(zip(input_names, interface.inputs, strict=True)),
    }
    return _environment().get_template(template).render(values).encode("ascii")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("velc.emit", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["comment"] = comment_text
    environment.filters["decimal"] = _decimal
    environment.filters["assumed"] = _assumed
    return environment


def _decimal(numbers: float | tuple[float, float]) -> str:
    """A number or a range, for a comment."""
    return str(np.asarray(numbers, np.float64).tolist())


def _assumed(bounds: float | tuple[float, float]) -> str:
    """A size or a range that was rounded outward. Each end moves one float inward if that is shorter to write."""

    def tidy(end: float, inward: float) -> float:
        return min(float(end), math.nextafter(end, inward), key=lambda number: len(str(number)))

    return _decimal((tidy(*bounds), tidy(*bounds[::-1])) if isinstance(bounds, tuple) else tidy(bounds, 0))


def _initialiser(numbers: float | list[Any], precision: Precision) -> str:
    """Nine digits identify a float, and seventeen a double. C++ has no hexadecimal constants before C++17."""
    if isinstance(numbers, list):
        return "{" + ", ".join([_initialiser(number, precision) for number in numbers]) + "}"
    digits, suffix = (f"{numbers:.9g}", "f") if precision == "single" else (f"{numbers:.17g}", "")
    return digits + ("" if "." in digits or "e" in digits else ".0") + suffix
