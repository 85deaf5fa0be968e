"""What a proof says, in the user's own names."""

from attrs import frozen

from velc.controller.plan import Controller
from velc.graph import Graph
from velc.proof.system import System


@frozen
class Proof:
    prefix_steps: int
    cycle_steps: int
    proved: tuple[str, ...]
    assumed: tuple[str, ...]


def statement_of(controller: Controller, system: System, graph: Graph) -> Proof:
    return Proof(*controller.steps(), tuple(_proved(controller, system, graph)), tuple(_assumed(system)))


def _proved(controller: Controller, system: System, graph: Graph) -> list[str]:
    def listed(segments: list[int]) -> str:
        stages = [controller.segments[i].stage for i in segments]
        return ", then ".join(f"`{graph.stages[stage].goal.text}`" for stage in stages if stage is not None)

    lines = []
    for once, for_ever in (controller.lasso(branch.segment) for branch in controller.start):
        ending = f"for ever: {listed(for_ever)}" if for_ever else "the status is DONE"
        lines.append(f"every run does {listed(once)}; then {ending}" if once else f"every run does {ending}")
    instants = "at every instant" if system.model.continuous else "at every step"
    used = [graph.stages[segment.stage] for segment in controller.segments if segment.stage is not None]
    lines += [f"`{clause.text}` holds {instants} of its part" for stage in used for clause in stage.ensure]
    lines += [f"`{clause.text}` holds {instants}" for clause in system.model.always]
    for command in system.model.inputs:
        slew = f", and changes by at most {float(command.slew.size):g} a step" if command.slew else ""
        lines.append(f"`{command.name}` stays in {_span(float(command.range.low), float(command.range.high))}{slew}")
    return list(dict.fromkeys([*lines, "the status is never OUTSIDE or INVALID"]))


def _assumed(system: System) -> list[str]:
    interface, model = system.interface, system.model
    lines = [f"the plant follows its `{'der' if model.continuous else 'next'}` statements exactly"]
    every = "once a step" if interface.period is None else f"every {interface.period:g} s"
    late = f"{model.delay} step{'s' * (model.delay > 1)} later" if model.delay else "at once"
    lines.append(f"the controller runs {every}, and each command acts {late}")
    lines.append("runs start with " + ", ".join(f"`{s.name}` in {_span(*s.initial)}" for s in interface.states))
    lines += [f"`{each.name}` stays in {_span(*each.range)}" for each in interface.disturbances]
    lines += [f"`{each.name}` is constant, in {_span(*each.range)}" for each in interface.parameters]
    lines += [f"`{s.name}` is measured within {s.sensor_error:g}" for s in interface.states if s.sensor_error]
    if exact := [f"`{state.name}`" for state in interface.states if not state.sensor_error]:
        lines.append(f"the only error in measuring {', '.join(exact)} is the rounding to a float")
    lines += [f"`{state.name}` is passed within [-4 pi, 4 pi]" for state in interface.states if state.is_angle]
    tracked = {state.name for state in system.states}
    lines += [
        f"`{s.name}`, which may grow for ever, is passed as a finite number"
        for s in model.states
        if s.name not in tracked
    ]
    return [*lines, f"the controller computes in IEEE 754 {interface.precision} precision, rounding to nearest"]


def _span(low: float, high: float) -> str:
    return f"[{low:.10g}, {high:.10g}]"
