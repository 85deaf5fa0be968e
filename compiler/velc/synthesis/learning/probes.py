"""Exact results for the surrogate: the checker's rigorous tube of a small box under a command that is held."""

import numpy as np
from attrs import evolve

from velc.controller import Array
from velc.proof.arithmetic import RIGOROUS, Arithmetic
from velc.proof.ball import Ball
from velc.proof.steps import steps_of
from velc.proof.sweep import sweep
from velc.proof.tube import tube_of
from velc.proof.zonotope import from_box
from velc.synthesis.feedback.approximate import APPROXIMATE
from velc.synthesis.feedback.envelope import Widths, columns_for, edge_about, narrowest, needs_of
from velc.synthesis.learning.world import World
from velc.synthesis.nominal.reference import Reference, Route

RADIUS = 0.02  # In sizes.


def exact_violations(world: World, states: Array, commands: Array) -> Array:
    """For each stage, the violation of its goal at the end and of its safety throughout: (probes, stages, 2)."""
    plant, system, repeat, count = world.plant, world.system, world.repeat, len(states)
    path, given = [states], []
    for _ in range(repeat):
        calm = (np.tile(region.centre, (count, 1)) for region in (world.disturbances, world.parameters))
        moved = world.step(path[-1], commands, *calm)
        path.append(moved.states)
        given.append(moved.commands)
    # The probes are laid end to end, to be enclosed in one batch, and the set starts afresh with each.
    rows = np.vstack([np.stack(path[:-1], 1).reshape(count * repeat, -1), path[-1][-1:]])
    route = Route((0,), (evolve(world.graph.stages[0], hold=0),), None)
    reference = Reference(
        route, np.array([count * repeat]), np.ones(1), rows, np.stack(given, 1).reshape(len(rows) - 1, -1)
    )
    widths, radius = narrowest(plant, len(reference), plant.stages), RADIUS * world.size
    nominal, gain = (
        plant.trace(reference.points, plant.stages)[1],
        np.zeros((len(reference), plant.inputs, plant.moving)),
    )
    start = from_box(Ball.of(0.0, np.concatenate([radius, world.parameters.radius])))
    settling: list[Arithmetic] = [APPROXIMATE, APPROXIMATE] if system.operands else []
    for arithmetic in (*settling, RIGOROUS):
        steps = steps_of(system, edge_about(plant, reference, nominal, gain, widths), arithmetic)
        ends = np.s_[repeat - 1 :: repeat, 1 : 1 + plant.moving]
        steps.transition[ends], steps.noise[ends] = 0, 0
        steps.noise[ends][..., -plant.moving :] = np.diag(radius)
        tube = tube_of(system, steps, sweep(steps, start, None, columns_for(system)))
        needs = needs_of(plant, reference, nominal, tube)
        widths = Widths(1.1 * needs.operands, 1.1 * needs.monitor)
    violation = world.scorer.of_bounds(
        plant.gauge.of_all(tube.quantities).reshape(len(reference) * (plant.stages + 1), len(system.quantities), 2)
    )
    by_stage = [
        [
            violation(stage.goal.predicate).reshape(count, -1)[:, -1],
            violation(world.safe[stage]).reshape(count, -1).max(1),
        ]
        for stage in world.graph.stages
    ]
    return np.asarray(np.clip(np.nan_to_num(by_stage, nan=4), -1, 4).transpose(2, 0, 1))
