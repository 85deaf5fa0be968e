"""What `build`, `check` and `emit` answer. Only `Certified` is true in a condition."""

import math
from pathlib import Path
from typing import Literal

from attrs import field, frozen

from velc.model.place import Place


@frozen
class Certified:
    """The checker accepted the bundle. `proved` and `assumed` are sentences in the user's names.

    `library_differs` lists the library files on whose copies in the bundle those sentences rest, where the installed
    library says something else. `kept` is an archive of replaced files that may have held the user's work.
    """

    status: Literal["certified"] = field(default="certified", init=False)
    bundle: Path
    name: str
    prefix_steps: int
    cycle_steps: int
    proved: tuple[str, ...]
    assumed: tuple[str, ...]
    library_differs: tuple[str, ...] = field(default=(), kw_only=True)
    kept: Path | None = field(default=None, kw_only=True)


@frozen
class Distance:
    """The root mean square and the greatest difference between two policies' commands, in the command's own units."""

    rms: float
    greatest: float


@frozen
class Distilled(Certified):
    """The bundle came of a user's network. `distances` is from that, by command, over random runs of the controller."""

    distances: dict[str, Distance]


@frozen
class Failed:
    """No proof was found, or the bundle was rejected. `report` is the page of the nearest miss, if one was written."""

    status: Literal["failed"] = field(default="failed", init=False)
    message: str
    report: Path | None = None

    def __bool__(self) -> bool:
        return False


@frozen
class Invalid:
    """The task file or an argument is wrong."""

    status: Literal["invalid"] = field(default="invalid", init=False)
    message: str
    place: Place | None = None

    def __bool__(self) -> bool:
        return False


Result = Certified | Failed | Invalid


def unless_positive(what: str, value: float) -> Invalid | None:
    return None if 0 < value < math.inf else Invalid(f"error: {what} must be a positive number, not {value}")
