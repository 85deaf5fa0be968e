"""What the user says about a log."""

from collections.abc import Mapping

from attrs import field, frozen


@frozen
class Options:
    """The options of `velc replay`, under their own names. `columns` and `scales` go by a variable's name."""

    columns: Mapping[str, str] = field(factory=dict)
    scales: Mapping[str, float] = field(factory=dict)
    encoding: str = "utf-8"
    time_unit: str | None = None
    rounded: bool = False
    hold: bool = False
    applied: bool = False
    as_stamped: bool = False
    allow_gaps: bool = False
