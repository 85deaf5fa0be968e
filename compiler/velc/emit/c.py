"""The controller as a C file and its header."""

import math
from functools import cache
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from velc.controller.plan import FLOAT_TYPES, TURN, TURN_THRESHOLDS, Controller, Precision
from velc.emit.names import comment_text, index_names
from velc.emit.tables import NO_ROW, lay_out

BANNER = "/* Written by velc. Do not edit: `velc check` rejects any change."


def c_header(name: str, controller: Controller) -> bytes:
    prefix_steps, cycle_steps = controller.steps()
    ends = any(not segment.successors for segment in controller.segments)
    return _render("header.jinja", name, controller, prefix_steps=prefix_steps, cycle_steps=cycle_steps, ends=ends)


def c_source(name: str, controller: Controller) -> bytes:
    precision = controller.interface.precision
    return _render(
        "source.jinja",
        name,
        controller,
        segments=controller.segments,
        tables=lay_out(controller),
        guarded=controller.start[0].guard is not None,
        no_row=NO_ROW,
        turn=TURN,
        thresholds=TURN_THRESHOLDS,
        constant=lambda numbers: _initialiser(np.asarray(numbers, FLOAT_TYPES[precision]).tolist(), precision),
    )


def _render(template: str, name: str, controller: Controller, **values: Any) -> bytes:
    interface = controller.interface
    state_names = index_names(f"{name}_state", (state.name for state in interface.states))
    input_names = index_names(f"{name}_input", (command.name for command in interface.inputs))
    values |= {
        "banner": BANNER,
        "stem": name,
        "name": name.lower(),
        "NAME": name.upper(),
        "interface": interface,
        "single": interface.precision == "single",
        "states": list(zip(state_names, interface.states, strict=True)),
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
