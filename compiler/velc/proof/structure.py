"""The checks that need no sets: the plan against the graph, and the tables against the arithmetic."""

import numpy as np

from velc.controller.certificate import MAX_SWEPT_STEPS, Certificate
from velc.controller.plan import Controller
from velc.graph import Graph
from velc.proof.floats import WIDEST_ANGLE_ERROR, WIDEST_ANGLE_REFERENCE, Floats
from velc.proof.lasso import Lasso
from velc.proof.rejection import require
from velc.proof.system import System

MAX_BATCH = 200_000_000  # Entries in the affine forms of one lasso.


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
        require(stage.allows(len(segment)), f"{len(segment)} steps do not meet the `within` or `for` of {name}")
        for branch in segment.successors:
            following = segments[branch.segment].stage
            if following is None:
                require(segment.stage in graph.last, f"the plan stops after {name}, where the task goes on")
            else:
                require(following in graph.follow[segment.stage], f"the plan does not follow {name} as the task does")


def confirm_sizes(certificate: Certificate, system: System) -> None:
    """The hints fit the task, and checking them takes bounded time and memory."""
    controller, hints = certificate.controller, certificate.hints
    require(system.model.continuous or hints.substeps == 1, "a `next` plant has no sub-steps")
    operands = len(system.operands)
    require([ranges.shape[2] == operands for ranges in hints.ranges], "the hints do not fit the task's operations")
    prefix, cycle = controller.steps()
    require(len(controller.start) * (prefix + (hints.laps + 1) * cycle) <= MAX_SWEPT_STEPS, "too many steps to sweep")
    require((prefix + cycle) * batch_size(system, hints.substeps) <= MAX_BATCH, "the proof is too large to check")


def batch_size(system: System, substeps: int) -> int:
    """About how many numbers the checker holds for each step."""
    model = system.model
    columns = 1 + len(system.seen) + len(model.inputs + model.parameters + model.disturbances) + len(system.errors)
    return (substeps + 1) * (len(system.nodes) + len(system.seen)) * columns


def confirm_tests(controller: Controller, system: System) -> None:
    """The controller ignores the odometers, and can take the differences that its guards need."""
    largest = Floats.of(controller.interface.precision).largest
    ignored = np.setdiff1d(np.arange(controller.interface.width), system.seen)
    guards = [branch.guard for branch in controller.start if branch.guard]
    tests = [(s.reference, s.monitor) for s in controller.segments] + [(g.centre, g.radius) for g in guards]
    for centre, radius in tests:
        require((centre[..., ignored] == 0) & (radius[..., ignored] == largest), "the controller tests an odometer")
        angles = centre[..., system.seen[system.is_angle]]
        require(np.abs(angles) <= WIDEST_ANGLE_REFERENCE, "an angle's reference is not within a half turn of 0")
        seen = system.seen[system.seen < centre.shape[-1]]
        require(np.abs(centre[..., seen]) + radius[..., seen] <= largest / 2, "a measurement may overflow")
    require([not s.gain[..., ignored].any() for s in controller.segments], "a command depends on an odometer")


def confirm_arithmetic(lasso: Lasso, system: System) -> None:
    """While the monitor passes, no command overflows and no angle is wrapped the wrong way."""
    floats = Floats.of(system.interface.precision)
    size = floats.command_size(lasso.command, lasso.gain, lasso.monitor[:-1])
    require(size <= floats.largest / 2, "a command may overflow")
    require(lasso.monitor[:, system.is_angle] <= WIDEST_ANGLE_ERROR, "an angle's error may reach a half turn")
