"""What ties the model of the radii to the true tube, and what the true tube says about its own causes."""

from itertools import accumulate

import numpy as np
from attrs import evolve, frozen

from velc.controller import Array
from velc.synthesis.feedback.envelope import Envelope
from velc.synthesis.feedback.spread import Radii, Slope, Spread
from velc.synthesis.nominal.descent import Descent

UNROLLED = (100, 300)  # The fewest and the most steps that the model runs beyond the first lap.


def _spread(descent: Descent, envelope: Envelope, sensor_share: float) -> Spread:
    plant, linear, steps = descent.plant, descent.linear, envelope.steps
    scale, loop = descent.scale[:-1], descent.reference.loop
    count, moving, radius = len(descent.reference), plant.moving, plant.system.parameters.radius
    errors, sensed = moving + len(radius), np.count_nonzero(plant.system.sensor_error)
    own, parameters = slice(1, 1 + moving), slice(1 + moving, None)
    motion = np.tile(np.eye(errors, errors + plant.inputs), (count, 1, 1))
    motion[:, :moving] = (
        _widen(linear.motion[..., :-1] * scale, steps.transition[:, own, parameters] * radius, moving)
        / scale[:moving, None]
    )
    # An ellipsoid round a sum of segments weighs each by the inverse of its length.
    columns = steps.noise[:, own, sensed:]
    lengths = np.linalg.norm(columns / envelope.tube.extent[1:, own, None], axis=1)[:, None] + 1e-30
    columns = np.pad(columns / scale[:moving, None], ((0, 0), (0, len(radius)), (0, 0)))
    return Spread(
        motion=motion,
        slopes=_widen(linear.slopes[:, 0, :, :-1] * scale, steps.rows[:, : plant.signals, parameters] * radius, moving),
        mix=plant.gauge.mix,
        start=np.concatenate([envelope.tube.extent[0, own] / scale[:moving], np.ones(len(radius))]),
        pushes=np.nan_to_num((columns / lengths) @ columns.mT * lengths.sum(2, keepdims=True) / (1 - sensor_share)),
        sensors=sensed**0.5 / sensor_share * (plant.system.sensor_error / scale[:moving]) ** 2,
        least=1e-6 * descent.unit.mean((0, 1)),
        factor=np.ones((count, 2, plant.signals)),
        fit=np.ones((count, 2, plant.signals)),
        loop=loop,
        laps=1 if loop is None else _laps(count - loop, envelope.laps or UNROLLED[1]),
    )


def _laps(cycle: int, to_forget: int) -> int:
    return 1 + max(1, int(np.clip(to_forget * cycle / 2, *UNROLLED)) // cycle)


def _widen(by_point: Array, by_parameter: Array, moving: int) -> Array:
    return np.concatenate([by_point[..., :moving], by_parameter, by_point[..., moving:]], -1)


def scaled_gain(descent: Descent) -> Array:
    """The factor that takes a gain to the model's coordinates."""
    return np.asarray(descent.scale[: descent.plant.moving] / descent.scale[descent.plant.moving : -1, None])


def unscaled(descent: Descent, gain: Array) -> Array:
    """A gain of the model's in the plant's units. A command whose range is one number gets none."""
    return np.asarray(gain / scaled_gain(descent) * (np.diff(descent.plant.limits) > 0))


def fitted(descent: Descent, envelope: Envelope, true: Array, sensor_share: float) -> Radii:
    """The model that gives the `true` radii, (steps, 2, signals), at the envelope's gains."""
    radii = Radii(_spread(descent, envelope, sensor_share), envelope.edge.gain * scaled_gain(descent))
    # What is drawn once has few generators, so its sum of absolute values is at hand. The rest is due to each step.
    order = radii.spread.order
    first = np.diag(radii.spread.start)
    generators = np.array(list(accumulate(radii.closed[order[:-1]], lambda g, closed: closed @ g, initial=first)))
    squares = np.abs(radii.rows[order] @ generators).sum(-1) ** 2 @ radii.spread.mix.T
    summed = radii.peaks(np.sqrt(squares) + radii.spread.least)[:, 0]
    once, each_step = (radii.peaks(roots)[:, 0] for roots in radii.roots)
    rest = np.maximum(true[:, 0] - summed, 0.1 * true[:, 0])
    factor = np.stack([np.maximum(summed / once, 1), np.clip(rest / each_step, 0.5, 30)], 1)
    unfitted = radii.peaks((factor[order].swapaxes(0, 1) * radii.roots).sum(0))
    return Radii(evolve(radii.spread, factor=factor, fit=np.clip(true / unfitted, 0.05, 20)), radii.gain)


@frozen(eq=False)
class Blame:
    """Shares in a cost of the radii."""

    start: Array  # (states,): of each state's initial range, with the errors that it brings about
    sensors: float  # Of the sensors, in all that is drawn at each step; kept away from 0 and 1.
    leftover: float  # Of the bounds on what happens within a sub-step.
    operands: Array  # (steps, operands): by what share the cost grows for each share that an operand's range does


def blame_for(descent: Descent, envelope: Envelope, radii: Radii, slope: Slope) -> Blame:
    """A generator g costs about sqrt(g' P g), where P is the cost to go."""
    plant, system, substeps = descent.plant, descent.plant.system, envelope.edge.substeps
    columns = envelope.steps.noise[:, 1 : 1 + plant.moving] / descent.scale[: plant.moving, None]
    to_go = radii.spread.over_laps(slope.to_go[1, 1:, : plant.moving, : plant.moving])
    visits = radii.spread.over_laps(np.ones((len(radii.by_time) - 1, 1)))
    costs = np.sqrt(np.abs((columns * (to_go @ columns)).sum(1)) * visits)
    once = float(slope.worths[0] / slope.worths.sum())
    noise, sensed = np.nan_to_num(costs * (1 - once) / costs.sum()), np.count_nonzero(system.sensor_error)
    first, sources = sensed + plant.inputs, len(system.model.disturbances) + len(system.errors)
    by_source = noise[:, first : first + substeps * sources].reshape(len(noise), substeps, sources).sum(1)
    operands = np.zeros((len(noise), len(system.operands)))
    for i, node in enumerate(system.errors, len(system.model.disturbances)):
        for operand in node.operands:  # An error is a product of two ranges.
            operands[:, system.quantities[operand]] += by_source[:, i] * 2 / len(node.operands)
    start = radii.spread.start * np.sqrt(np.abs(np.diag(slope.to_go[0, 0])))
    start = np.nan_to_num(start / start.sum()) * min(1, once + operands.sum() / 2)
    sensors = np.clip(noise[:, :sensed].sum() / (noise.sum() + 1e-30), 0.1, 0.9)
    return Blame(start[: plant.states], float(sensors), float(noise[:, -plant.moving :].sum()), operands)
