"""Seeds for a plant that cannot stand still, and must circle in order to stay."""

import numpy as np

from velc.synthesis.nominal.reference import Reference
from velc.synthesis.seeds.geometric import reference_through
from velc.synthesis.seeds.swing import directions
from velc.synthesis.seeds.terrain import Terrain

LONGEST_ORBIT = 600


def orbiting(terrain: Terrain, seed: Reference) -> Reference | None:
    """`seed` with its last stage replaced by the quickest orbit that a constant command gives, if any does."""
    plant, last = terrain.plant, seed.legs[-1]
    commands = plant.limits.mean(1) + 0.4 * np.diff(plant.limits)[:, 0] * directions(
        plant.inputs, np.random.default_rng(0)
    )
    start = seed.states[last.start, : plant.states]
    states, farthest = [np.tile(start, (len(commands), 1))], np.zeros(len(commands))
    before = farthest
    for _ in range(LONGEST_ORBIT):
        states.append(plant.step(states[-1], commands))
        distance = np.linalg.norm((terrain.unwound(states[-1], start) - start) / terrain.scales.size, axis=1)
        returned = (distance > before) & (before < 0.3 * farthest)
        if returned.any():
            best, steps = int(np.argmax(returned)), len(states) - 2
            path = np.vstack([seed.states[: last.start, : plant.states], np.array(states[:-1])[:, best]])
            given = np.vstack([seed.commands[: last.start], np.tile(commands[best], (steps, 1))])
            travel = steps - last.stage.hold
            return (
                reference_through(terrain, seed.route, [*seed.travel[:-1], travel], path, given) if travel > 0 else None
            )
        before, farthest = distance, np.maximum(farthest, distance)
    return None
