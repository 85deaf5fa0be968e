"""A task's `cost` along a reference, as the quadratic that one step of improvement minimises."""

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import Reference

RESTING = 10.0  # How much the cost at an equilibrium, which lasts for ever, counts against that of the whole way there.
CHEAPEST = 1e-3  # The share of the mean cost that a step costs at least, or a free step would be repeated without end.


@frozen(eq=False)
class Cost:
    """Over its mean along the reference, so that its units do not matter, and a constant is least time."""

    values: Array  # (steps,)
    slopes: Array  # (steps, point)
    curvature: Array  # (steps, point, point)
    weights: Array  # (steps,): each step's share in the sum


def cost_of(plant: Plant, reference: Reference) -> Cost | None:
    if plant.system.model.cost is None:
        return None
    values, slopes, curvature = plant.cost(reference.points)
    lengths = [leg.stop - leg.start for leg in reference.legs]
    weights = np.repeat(reference.weights, lengths) * reference.points[:, -1] + 1e-300
    weights /= weights.sum()
    mean = max(float(weights @ np.abs(values)), 1e-300)
    if reference.route.rests:
        weights[reference.loop :] = RESTING / lengths[-1]
    return Cost(np.maximum(values / mean, CHEAPEST), slopes / mean, curvature / mean, weights)
