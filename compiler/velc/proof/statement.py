"""What a proof says, in the user's own names."""

from collections.abc import Iterator

from attrs import frozen

from velc.controller import Branch, Controller
from velc.model.graph import Graph
from velc.model.number import Number, Range
from velc.proof.system import System


@frozen
class Proof:
    prefix_steps: int
    cycle_steps: int
    proved: tuple[str, ...]
    assumed: tuple[str, ...]


def statement_of(controller: Controller, system: System, graph: Graph) -> Proof:
    proved = dict.fromkeys(_proved(controller, system, graph))
    return Proof(*controller.steps(), tuple(proved), tuple(_assumed(system, ends=bool(graph.last))))


def _plans(controller: Controller, graph: Graph) -> Iterator[str]:
    """A sentence for the start, and one for each fork."""
    forks = {index: number for number, index in enumerate((i for i, s in enumerate(controller.segments) if s.forks), 1)}

    def listed(stages: list[int]) -> str:
        return ", then ".join(f"`{graph.stages[stage].goal.text}`" for stage in stages)

    def plan(branch: Branch) -> str:
        parts = controller.lasso(branch.segment)
        once, for_ever = _shortest(
            *([s for i in part if (s := controller.segments[i].stage) is not None] for part in parts)
        )
        last = [*parts[0], *parts[1]][-1]
        ending = f"choice {forks[last]} follows" if last in forks else "the status is DONE"
        ending = f"for ever: {listed(for_ever)}" if for_ever else ending
        return f"{listed(once)}; then {ending}" if once else ending if for_ever else f"no more, and {ending}"

    yield "every run does " + "; or, by its first measurement, it does ".join(
        dict.fromkeys(map(plan, controller.start))
    )
    for index, number in forks.items():
        plans = dict.fromkeys(map(plan, controller.segments[index].successors))
        yield f"at choice {number}, it does " + "; or, by its measurement there, it does ".join(plans)


def _shortest(once: list[int], for_ever: list[int]) -> tuple[list[int], list[int]]:
    """The same endless sequence, with the shortest cycle, begun as early as it can be."""
    if not for_ever:
        return once, for_ever
    count = len(for_ever)
    period = next(p for p in range(1, count + 1) if count % p == 0 and for_ever[p:] == for_ever[: count - p])
    start, whole = len(once), once + for_ever
    while start and whole[start - 1] == whole[start - 1 + period]:
        start -= 1
    return whole[:start], whole[start : start + period]


def _proved(controller: Controller, system: System, graph: Graph) -> Iterator[str]:
    yield from _plans(controller, graph)
    instants = "at every instant" if system.model.continuous else "at every step"
    for stage in dict.fromkeys(segment.stage for segment in controller.segments if segment.stage is not None):
        yield from (f"`{clause.text}` holds {instants} of its part" for clause in graph.stages[stage].ensure)
    yield from (f"`{clause.text}` holds {instants}" for clause in system.model.always)
    for command in system.model.inputs:
        slew = f", and while RUNNING changes by at most {_number(command.slew.size)} a step" if command.slew else ""
        yield f"`{command.name}` stays in {_span(command.range)}{slew}"
    yield "the status is never OUTSIDE or INVALID"
    yield f"with any status but RUNNING comes the idle command, of whose effect nothing is proved: {_idle(system)}"


def _assumed(system: System, ends: bool) -> Iterator[str]:
    model, interface = system.model, system.interface
    yield f"the plant follows its `{'der' if model.continuous else 'next'}` statements exactly"
    every = "once a step" if model.period is None else f"exactly every {_number(model.period)} s"
    late = f"{model.delay} step{'s' * (model.delay > 1)} later" if model.delay else "at once"
    yield f"the controller runs {every}, and each command acts {late}, for one whole step"
    if model.delay:
        yield f"until the first command arrives, the idle command acts: {_idle(system)}"
    if ends:
        yield "at DONE the last command still counts as acting, and nothing is proved after that"
    yield "runs start with " + ", ".join(f"`{state.name}` in {_span(state.initial)}" for state in model.states)
    yield from (f"`{each.name}` stays in {_span(each.range)}" for each in model.disturbances)
    yield from (f"`{each.name}` is constant, in {_span(each.range)}" for each in model.parameters)
    read = [state for state in model.states if not state.is_hidden]
    sensors = [(state.name, state.sensor) for state in read] + [(each.name, each.sensor) for each in model.outputs]
    yield from (f"`{name}` is measured within {_number(sensor.size)}" for name, sensor in sensors if sensor)
    if exact := [f"`{name}`" for name, sensor in sensors if not sensor]:
        yield f"the only error in measuring {', '.join(exact)} is the rounding to a float"
    for state in read:
        if state.is_angle:
            yield f"`{state.name}` is passed within [-4 pi, 4 pi]"
        elif state not in system.states:
            yield f"`{state.name}`, which may grow for ever, is passed as a finite number"
    yield f"the controller computes in IEEE 754 {interface.precision} precision, rounding to nearest"


def _idle(system: System) -> str:
    return ", ".join(f"`{command.name}` = {command.idle!r}" for command in system.interface.inputs)


def _number(number: Number) -> str:
    """With all the digits of a double, so that no range reads wider than it is."""
    return repr(float(number)).removesuffix(".0")


def _span(span: Range) -> str:
    return f"[{_number(span.low)}, {_number(span.high)}]"
