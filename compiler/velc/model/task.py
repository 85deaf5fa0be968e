"""Tasks, with every time counted in steps."""

from attrs import frozen

from velc.model.predicate import Clause


@frozen
class Achieve:
    """`achieve P` (hold is 0) or `stay P for hold steps`. P starts to hold after at most `within` steps."""

    goal: Clause
    within: int | None
    hold: int


@frozen
class Stay:
    """The endless `stay P`. P starts to hold after at most `within` steps."""

    goal: Clause
    within: int | None


@frozen
class Ensure:
    body: "Task"
    condition: Clause


@frozen
class Series:
    """`A; B; ...`. Only the last part may be endless."""

    parts: tuple["Task", ...]


@frozen
class Choice:
    """`A or B or ...`. The parts all end or are all endless."""

    parts: tuple["Task", ...]


@frozen
class Repeat:
    body: "Task"


Task = Achieve | Stay | Ensure | Series | Choice | Repeat
