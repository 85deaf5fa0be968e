"""The checks that need no sets: the plan against the graph, and the tables against the arithmetic."""

from collections.abc import Iterable

import numpy as np

from velc.controller import Cell, Certificate, Controller, Label
from velc.language.limits import NESTING
from velc.model.graph import Graph, Stage
from velc.proof.edge import Edge
from velc.proof.floats import WIDEST_ANGLE_REFERENCE, Floats
from velc.proof.inclusion import ROUNDS
from velc.proof.paths import Path
from velc.proof.rejection import require
from velc.proof.system import System

MOST_NUMBERS = 150_000_000
MOST_WORK = 3 * 10**12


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


def confirm_sizes(certificate: Certificate, edges: Iterable[tuple[Cell, Path, System]]) -> None:
    """The hints fit the task, and checking them takes bounded time and memory."""
    total = 0
    for cell, path, system in edges:
        own = [cell.segments[i] for i in path.segments]
        require(
            system.model.continuous or all(each.ranges.shape[1] == 2 for each in own), "a `next` plant has no sub-steps"
        )
        fits = not own[0].stored or len(own[0].stored.centre) == system.blocks.coordinates - 1
        require(fits, "a stored set does not have the proof's coordinates")
        numbers, work = cost_of(certificate, cell, path, system)
        total += work
        require(numbers <= MOST_NUMBERS, "the proof needs too much memory to check")
        require(total <= MOST_WORK, "the proof takes too long to check")


def cost_of(certificate: Certificate, cell: Cell, path: Path, system: System) -> tuple[int, int]:
    """For one edge, up to a small factor: the numbers held at once, and the time, in a product's multiplications."""
    model, segments = system.model, [certificate.controller.segments[i] for i in path.segments]
    head, first = cell.segments[path.segments[path.loop or 0]], cell.segments[path.segments[0]]
    steps, cycle = sum(map(len, segments)), 0 if path.loop is None else sum(map(len, segments[path.loop :]))
    swept, parts = steps + head.laps * cycle, head.ranges.shape[1]
    size, quantities = system.blocks.coordinates + len(model.inputs), len(system.quantities)
    sources = len(model.disturbances) + len(system.errors)
    columns, watched = 2 * size + system.blocks.outputs + (parts - 1) * sources, 2 * (size + parts * quantities)
    generators = 2 * (certificate.hints.columns + size + columns) + (first.stored.sizes.size if first.stored else 0)
    form, maps = steps * parts * (size + sources), steps * (size + quantities) * columns
    numbers = form * (len(system.nodes) + size + quantities) + maps + (steps * size + swept + generators) * watched
    terms = sum(1 + len(node.operands) for node in system.nodes)
    products = (parts * maps + swept * watched * generators) * size
    entries = (form + 10 * steps * parts) * terms + parts * maps + swept * watched * generators // 10
    calls = swept + 4 * terms + len(segments) * (len(system.comparisons) + NESTING.most // 4)
    if cycle == 1 and certificate.hints.tight:
        numbers += head.laps * size**2
    ends = 1 + head.laps * bool(cycle and segments[-1].forks)
    onward = (cell.segments[branch.segment].stored for branch in path.exits if branch)
    for stored in (first.stored, *onward) if first.stored or path.exits else ():
        directions = stored.sizes.size if stored else 0
        numbers += generators * (ends * size + directions + size**2 * (directions > size))
        products += ends * ROUNDS * generators * size**2 * (directions + size * (directions > size))
        calls += ends * size
    return numbers, products + 200 * entries + 500_000 * calls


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
