"""A run of the plant under a controller's rows, with no noise, as one CasADi call."""

import math
from functools import lru_cache

import casadi
import numpy as np

from velc.controller import Array
from velc.synthesis.nominal.batched import Symbol, run_into
from velc.synthesis.nominal.plant import Plant


def rollout(
    plant: Plant, start: Array, parameters: Array, reference: Array, command: Array, gain: Array
) -> tuple[Array, Array]:
    """The moving blocks at every step and after the last, and each step's commands and next z."""
    count, results, columns = gain.shape
    rows = np.hstack([reference, command, gain.mT.reshape(count, results * columns)])
    given = [np.ascontiguousarray(each) for each in (start, rows, plant.unknown_values(parameters, count))]
    found = np.empty((count, len(start))), np.empty((count, results))
    run_into(_step(plant, results).mapaccum(count).buffer(), given, found)
    return np.vstack([start, found[0]]), found[1]


@lru_cache(maxsize=1)
def _step(plant: Plant, results: int) -> Symbol:
    system, n, m = plant.system, plant.states, plant.inputs
    moving = plant.moving + results - m
    state, columns = casadi.SX.sym("state", moving), moving + system.blocks.outputs
    row, unknowns = casadi.SX.sym("row", columns + results * (1 + columns)), plant.unknown_symbols(0)
    x, past = state[:n], state[n : plant.moving, 0]
    outputs = plant.evaluate([each.value for each in system.model.outputs], x, plant.idle, unknowns)
    error = casadi.vertcat(state, outputs) - row[:columns]
    error -= math.tau * casadi.floor(error / math.tau + 0.5) * np.pad(system.is_angle[:n], (0, columns - n))
    found = row[columns : columns + results] + casadi.reshape(row[columns + results :], results, columns) @ error
    kept = casadi.vertcat(past, found)
    after = plant.advance(x, kept[:m] if system.model.delay else found[:m], 1.0, plant.stages, unknowns)
    return casadi.Function("loop", [state, row, unknowns], [casadi.densify(casadi.vertcat(after, kept[m:, 0])), found])
