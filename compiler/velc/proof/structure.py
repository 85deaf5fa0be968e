"""The checks that need no sets: the plan against the graph, and the tables against the arithmetic."""

import numpy as np

from velc.controller.certificate import Certificate
from velc.controller.plan import Controller
from velc.graph import Graph
from velc.language.limits import NESTING
from velc.proof.floats import WIDEST_ANGLE_ERROR, WIDEST_ANGLE_REFERENCE, Floats
from velc.proof.lasso import Lasso
from velc.proof.rejection import require
from velc.proof.system import System

MOST_NUMBERS = 150_000_000
MOST_WORK = 3 * 10**12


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
    hints = certificate.hints
    require(system.model.continuous or hints.substeps == 1, "a `next` plant has no sub-steps")
    operands = len(system.operands)
    require([ranges.shape[2] == operands for ranges in hints.ranges], "the hints do not fit the task's operations")
    numbers, work = cost_of(certificate, system)
    require(numbers <= MOST_NUMBERS, "the proof needs too much memory to check")
    require(work <= MOST_WORK, "the proof takes too long to check")


def cost_of(certificate: Certificate, system: System) -> tuple[int, int]:
    """Up to a small factor: the numbers held at once, and the time, in multiplications within a matrix product."""
    controller, hints, model = certificate.controller, certificate.hints, system.model
    prefix, cycle = controller.steps()
    steps, swept, parts = prefix + cycle, prefix + (hints.laps + 1) * cycle, hints.substeps + 1
    size, quantities = 1 + len(system.names) + len(model.inputs), len(system.quantities)
    sources = len(model.disturbances) + len(system.errors)
    columns, watched = 2 * size + hints.substeps * sources, 2 * (size + parts * quantities)
    generators = 2 * (hints.columns + size + columns)
    form, maps = steps * parts * (size + sources), steps * (size + quantities) * columns
    numbers = form * (len(system.nodes) + size + quantities) + maps + (steps * size + swept + generators) * watched
    terms = sum(1 + len(node.operands) for node in system.nodes)
    products = (parts * maps + swept * watched * generators) * size
    entries = (form + 10 * steps * parts) * terms + parts * maps + swept * watched * generators // 10
    legs = max(len(part) for branch in controller.start for part in controller.lasso(branch.segment))
    calls = swept + 4 * terms + legs * (len(system.comparisons) + NESTING.most // 4)
    return numbers, len(controller.start) * (products + 200 * entries + 500_000 * calls)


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
