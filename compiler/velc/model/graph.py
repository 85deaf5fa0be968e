"""The reachability graph: one vertex for each `achieve` or `stay`, and an arc wherever one may follow another.

Every arc into a vertex makes the same demands, so the vertex carries them, as a stage. A run does the task if it
does the stages of a path from `first` to `last`, or of any infinite path from `first`. Only the body of a `repeat`
or the tail of an endless `stay` has a cycle, and each turn of a cycle completes that body.
"""

from itertools import count

from attrs import frozen

from velc.model.predicate import Clause
from velc.model.task import Achieve, Choice, Ensure, Repeat, Series, Stay, Task


@frozen
class Stage:
    """Over a stretch of steps, `ensure` holds throughout, and `goal` over the last `hold` steps and at the end.

    `number` counts the `achieve`s and `stay`s of the text. An endless `stay` never `ends`, and may be two stages.
    """

    goal: Clause
    ensure: tuple[Clause, ...]
    within: int | None
    hold: int
    number: int = 0
    ends: bool = True

    def allows(self, steps: int) -> bool:
        """Whether a stretch of that many steps meets `for` and `within`."""
        return steps >= max(1, self.hold) and (self.within is None or steps - self.hold <= self.within)

    @property
    def has_no_time(self) -> bool:
        """Whether `within` rules out every stretch."""
        return not self.allows(max(1, self.hold))


@frozen
class Graph:
    """`follow[i]` lists the stages that may come after stage i. An endless task has no `last`."""

    stages: tuple[Stage, ...]
    first: tuple[int, ...]
    follow: tuple[tuple[int, ...], ...]
    last: tuple[int, ...]


def graph_of(task: Task) -> Graph:
    stages: list[Stage] = []
    follow: list[list[int]] = []
    numbers = count()

    def add(stage: Stage) -> list[int]:
        stages.append(stage)
        follow.append([])
        return [len(stages) - 1]

    def link(sources: list[int], targets: list[int]) -> None:
        for source in sources:
            follow[source] += targets

    def walk(task: Task, ensure: tuple[Clause, ...]) -> tuple[list[int], list[int]]:
        """Add the stages of `task`, and return those that can begin it and those that can end it."""
        match task:
            case Achieve(goal, within, hold):
                only = add(Stage(goal, ensure, within, hold, next(numbers)))
                return only, only
            case Stay(goal, within):
                number = next(numbers)
                arrive = add(Stage(goal, ensure, within, 0, number, ends=False)) if within != 0 else []
                remain = add(Stage(goal, (*ensure, goal), None, 0, number, ends=False))
                link(arrive + remain, remain)
                return arrive or remain, []
            case Ensure(body, condition):
                return walk(body, (*ensure, condition))
            case Series(parts):
                first, last = walk(parts[0], ensure)
                for part in parts[1:]:
                    begin, end = walk(part, ensure)
                    link(last, begin)
                    last = end
                return first, last
            case Choice(parts):
                sides = [walk(part, ensure) for part in parts]
                return [i for begin, _ in sides for i in begin], [i for _, end in sides for i in end]
            case Repeat(body):
                first, last = walk(body, ensure)
                link(last, first)
                return first, []

    first, last = walk(task, ())
    return Graph(tuple(stages), tuple(first), tuple(map(tuple, follow)), tuple(last))
