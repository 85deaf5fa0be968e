"""What a proof says, in the user's own names."""

from collections.abc import Iterator

from attrs import frozen

from velc.controller.plan import Controller
from velc.graph import Graph
from velc.language.number import Number, Range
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


def _proved(controller: Controller, system: System, graph: Graph) -> Iterator[str]:
    def listed(segments: list[int]) -> str:
        stages = dict.fromkeys(controller.segments[i].stage for i in segments)  # Each once, or unrolling has no limit.
        return ", then ".join(f"`{graph.stages[stage].goal.text}`" for stage in stages if stage is not None)

    def plan(once: list[int], for_ever: list[int]) -> str:
        ending = f"for ever: {listed(for_ever)}" if for_ever else "the status is DONE"
        return f"{listed(once)}; then {ending}" if once else ending

    plans = dict.fromkeys(plan(*controller.lasso(branch.segment)) for branch in controller.start)
    yield "every run does " + "; or, by its first measurement, it does ".join(plans)
    instants = "at every instant" if system.model.continuous else "at every step"
    for stage in dict.fromkeys(segment.stage for segment in controller.segments if segment.stage is not None):
        yield from (f"`{clause.text}` holds {instants} of its part" for clause in graph.stages[stage].ensure)
    yield from (f"`{clause.text}` holds {instants}" for clause in system.model.always)
    for command in system.model.inputs:
        slew = f", and while RUNNING changes by at most {_number(command.slew.size)} a step" if command.slew else ""
        yield f"`{command.name}` stays in {_span(command.range)}{slew}"
    yield "the status is never OUTSIDE or INVALID"


def _assumed(system: System, ends: bool) -> Iterator[str]:
    model, interface = system.model, system.interface
    yield f"the plant follows its `{'der' if model.continuous else 'next'}` statements exactly"
    every = "once a step" if model.period is None else f"exactly every {_number(model.period)} s"
    late = f"{model.delay} step{'s' * (model.delay > 1)} later" if model.delay else "at once"
    yield f"the controller runs {every}, and each command acts {late}, for one whole step"
    if model.delay:
        idle = ", ".join(f"`{command.name}` = {command.idle!r}" for command in interface.inputs)
        yield f"until the first command arrives, the idle command acts: {idle}"
    if ends:
        yield "at DONE the last command still counts as acting, and nothing is proved after that"
    yield "runs start with " + ", ".join(f"`{state.name}` in {_span(state.initial)}" for state in model.states)
    yield from (f"`{each.name}` stays in {_span(each.range)}" for each in model.disturbances)
    yield from (f"`{each.name}` is constant, in {_span(each.range)}" for each in model.parameters)
    yield from (f"`{s.name}` is measured within {_number(s.sensor.size)}" for s in model.states if s.sensor)
    if exact := [f"`{state.name}`" for state in model.states if not state.sensor]:
        yield f"the only error in measuring {', '.join(exact)} is the rounding to a float"
    for state in model.states:
        if state.is_angle:
            yield f"`{state.name}` is passed within [-4 pi, 4 pi]"
        elif state not in system.states:
            yield f"`{state.name}`, which may grow for ever, is passed as a finite number"
    yield f"the controller computes in IEEE 754 {interface.precision} precision, rounding to nearest"


def _number(number: Number) -> str:
    """With all the digits of a double, so that no range reads wider than it is."""
    return repr(float(number)).removesuffix(".0")


def _span(span: Range) -> str:
    return f"[{_number(span.low)}, {_number(span.high)}]"
