"""The checks that need no sets: the plan against the graph, and the tables against the arithmetic."""

import numpy as np

from velc.controller import Controller, Label
from velc.model.graph import Graph, Stage
from velc.proof.edge import Edge
from velc.proof.floats import WIDEST_ANGLE_REFERENCE, Floats
from velc.proof.rejection import require
from velc.proof.system import System


def label_of(stage: Stage) -> Label:
    return Label(stage.number, stage.ends)


def confirm_plan(controller: Controller, graph: Graph) -> None:
    """Every way through the controller is a way through the graph that does the task."""
    segments = controller.segments
    for branch in controller.start:
        require(segments[branch.segment].stage in graph.first, "the plan does not begin with the task's first stage")
    stages = range(len(graph.stages))
    require([s.stage is None or s.stage in stages for s in segments], "the plan names a stage that the task lacks")
    for segment in segments:
        if segment.stage is None:
            continue
        stage = graph.stages[segment.stage]
        name = f"`{stage.goal.text}` ({stage.goal.place})"
        require(segment.label == label_of(stage), f"the plan does not tell its caller the truth about {name}")
        require(stage.allows(len(segment)), f"{len(segment)} steps do not meet the `within` or `for` of {name}")
        for branch in segment.successors:
            following = segments[branch.segment].stage
            if following is None:
                require(segment.stage in graph.last, f"the plan stops after {name}, where the task goes on")
            else:
                require(following in graph.follow[segment.stage], f"the plan does not follow {name} as the task does")


def confirm_tests(controller: Controller, system: System) -> None:
    """The controller ignores the odometers, its guards test only states, and it can take the differences it needs."""
    largest, segments = Floats.of(controller.interface.precision).largest, controller.segments
    states = system.places[: np.count_nonzero(system.is_read[: system.blocks.states])]
    angles = system.places[system.is_angle[system.is_read]]
    branches = (*controller.start, *(branch for segment in segments for branch in segment.successors))
    tests = [(segment.reference.rows, segment.monitor.rows, system.places) for segment in segments]
    tests += [(branch.guard.centre, branch.guard.radius, states) for branch in branches if branch.guard]
    for centre, radius, tested in tests:
        ignored = np.delete(np.arange(centre.shape[-1]), tested)
        passes_all = (centre[..., ignored] == 0) & (radius[..., ignored] == largest)
        require(passes_all, "the controller tests an odometer, or a guard tests an output")
        require(
            np.abs(centre[..., angles]) <= WIDEST_ANGLE_REFERENCE, "an angle's reference is not within a half turn of 0"
        )
        require(np.abs(centre[..., tested]) + radius[..., tested] <= largest / 2, "a measurement may overflow")
    odometers = np.delete(np.arange(controller.interface.width), system.places)
    require([not s.gain.values[..., odometers].any() for s in segments], "a command depends on an odometer")


def confirm_arithmetic(edge: Edge, system: System) -> None:
    """While the monitor passes, no command and no entry of z overflows."""
    floats = Floats.of(system.interface.precision)
    size = floats.command_size(edge.command, edge.gain, edge.boxes.monitor[:-1])
    require(size <= floats.largest / 2, "a command may overflow")
