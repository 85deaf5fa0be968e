"""The plant about a reference, in scaled coordinates: states and past commands, commands, and parameters in [-1, 1]."""

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.synthesis.nominal.plant import Plant


@frozen(eq=False)
class Linear:
    """Over a batch of steps. `of_` arrays give the signals, and the others the next states and past commands.

    A *push* is a disturbance, in [-1, 1], or the error in the value of a nonlinear node.
    """

    state: Array  # (..., moving, moving)
    command: Array  # (..., moving, inputs)
    parameter: Array  # (..., moving, parameters)
    push: Array  # (..., moving, pushes)
    drift: Array  # (..., moving): how far these values of the parameters take the plant from the reference in a step
    signals: Array  # (..., signals)
    of_state: Array
    of_command: Array
    of_parameter: Array
    of_push: Array

    def __getitem__(self, index: object) -> "Linear":
        return Linear(*(getattr(self, name)[index] for name in self.__match_args__))


def linear_of(plant: Plant, points: Array, scale: Array, places: Array) -> Linear:
    """For each row of `places`, which are values of the scaled parameters, at each of the `points`."""
    system, moving, m = plant.system, plant.moving, plant.inputs
    middle, radius, count = system.parameters.middle, system.parameters.radius, len(places)
    values = np.repeat(middle + np.vstack([places, 0 * middle]) * radius, len(points), 0)
    results, slopes = plant.sensitivities(np.tile(points, (count + 1, 1)), values)
    results, slopes = (each.reshape(count + 1, len(points), *each.shape[1:]) for each in (results, slopes))
    winds = [(unknown.range[1] - unknown.range[0]) / 2 for unknown in system.interface.disturbances]
    slopes = slopes[:-1] * np.concatenate([scale[:-1], radius, winds, np.ones(len(plant.curved))])
    cuts = np.cumsum([moving, m, len(radius)])
    state, command, parameter, push = np.split(slopes[..., :moving, :] / scale[:moving, None], cuts, -1)
    drift = (results[:-1, :, :moving] - results[-1, :, :moving]) / scale[:moving]
    of_signals = np.split(slopes[..., moving:, :], cuts, -1)
    return Linear(state, command, parameter, push, drift, results[:-1, :, moving:], *of_signals)
