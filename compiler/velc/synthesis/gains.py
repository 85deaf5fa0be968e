"""Feedback gains that make the tube narrow where room is dear.

The aim is the least sum of price times radius over all signals. A radius is a sum of absolute values, so that is met
by reweighted least squares: a Riccati pass in which each signal weighs its price over its radius.
"""

import os
from functools import reduce

import numpy as np
from attrs import frozen

from velc.controller.plan import Array
from velc.synthesis.envelope import Envelope
from velc.synthesis.plant import Linearisation, Plant

FLOOR = 0.05  # The weight of every scaled state and command, over all steps together.
MOST_DOUBLINGS = 16


@frozen(eq=False)
class Feedback:
    gain: Array  # (steps, inputs, seen)
    value: Array  # (steps + 1, seen, seen): the cost to go of an error


def feedback_for(
    plant: Plant,
    linear: Linearisation,
    loop: int | None,
    weights: Array,
    bends: Array,
    belief: Array | None,
    scale: Array,
) -> Feedback:
    """Gains for `weights` on the signals, (steps, 2, signals), and the Hessians `bends` of their priced sum.

    `belief`, (steps, seen, seen), takes a measured error to the best estimate of the true one.
    """
    seen, count, scale = plant.seen, len(weights), scale[:-1]
    motion = linear.motion[..., :-1] * scale / scale[:seen, None]
    slopes = (linear.slopes[..., :-1] * scale).reshape(count, -1, len(scale))
    costs = slopes.mT @ (slopes * weights.reshape(count, -1, 1)) + FLOOR / count * np.eye(len(scale))
    if bends.any():
        sizes, axes = np.linalg.eigh(bends[:, :-1, :-1] * np.outer(scale, scale))
        costs += (axes * np.abs(sizes)[:, None]) @ axes.mT
    if belief is not None:
        belief = belief * scale[:seen] / scale[:seen, None]
    gain, value = np.empty((count, plant.inputs, seen)), np.zeros((count + 1, seen, seen))
    value[count] = FLOOR / count * np.eye(seen) if loop is None else _periodic(motion[loop:], costs[loop:])
    closed = np.eye(len(scale), seen)
    for t in reversed(range(count)):
        both = costs[t] + motion[t].T @ value[t + 1] @ motion[t]
        best = np.linalg.solve(both[seen:, seen:], both[seen:, :seen])
        closed[seen:] = gain[t] = -best if belief is None else -best @ belief[t]
        value[t] = closed.T @ both @ closed
    return Feedback(gain * scale[seen:, None] / scale[:seen], value / np.outer(scale[:seen], scale[:seen]))


def _periodic(motion: Array, costs: Array) -> Array:
    """The cost to go at the start of an endless loop, by composing Riccati steps in pairs and then doubling.

    A stretch of steps takes a later cost to go P to H + A' P (I + G P)^-1 A.
    """
    seen = motion.shape[1]
    drive, cross = motion[..., seen:], costs[:, seen:, :seen]
    inverse = np.linalg.inv(costs[:, seen:, seen:])
    parts = np.stack(
        [
            motion[..., :seen] - drive @ inverse @ cross,
            drive @ inverse @ drive.mT,
            costs[:, :seen, :seen] - cross.mT @ inverse @ cross,
        ]
    )

    def then(first: Array, second: Array) -> Array:
        (a1, g1, h1), (a2, g2, h2) = first, second
        mix = np.linalg.inv(np.eye(seen) + g1 @ h2)
        return np.stack([a2 @ mix @ a1, g2 + a2 @ mix @ g1 @ a2.mT, h1 + a1.mT @ h2 @ mix @ a1])

    while parts.shape[1] > 1:
        paired = parts.shape[1] // 2 * 2
        parts = np.concatenate([then(parts[:, 0:paired:2], parts[:, 1:paired:2]), parts[:, paired:]], 1)
    for _ in range(MOST_DOUBLINGS):
        if not 1e-6 < np.abs(parts[0]).max() < 1e12:
            break
        parts = then(parts, parts)
    return np.asarray(parts[2, 0] + parts[2, 0].T) / 2


@frozen(eq=False)
class Blame:
    """Each source's share in the priced width of the tube. The shares sum to 1."""

    start: Array  # (seen,)
    noise: Array  # (steps, columns of `Steps.noise`)
    parameters: Array  # (steps, parameters)
    substeps: int


def _pushes(plant: Plant, envelope: Envelope) -> tuple[Array, Array]:
    """The generators of the start, (seen, seen), and those that each step adds; a parameter adds one every step."""
    steps, seen = envelope.steps, slice(1, 1 + plant.seen)
    drift = steps.transition[:, seen, seen.stop :] * plant.system.parameters.radius
    return np.diag(envelope.tube.extent[0, seen]), np.concatenate([steps.noise[:, seen], drift], 2)


def blame_for(plant: Plant, envelope: Envelope, feedback: Feedback) -> Blame:
    """A generator g costs about sqrt(g' P g), where P is the cost to go."""
    start, pushes = _pushes(plant, envelope)
    first = np.sqrt(np.abs(np.diag(start.T @ feedback.value[0] @ start)))
    later = np.sqrt(np.abs((pushes * (feedback.value[1:] @ pushes)).sum(1)))
    total, columns = first.sum() + later.sum() + 1e-300, envelope.steps.noise.shape[2]
    return Blame(first / total, later[:, :columns] / total, later[:, columns:] / total, envelope.lasso.substeps)


def belief_for(plant: Plant, envelope: Envelope, blame: Blame) -> Array | None:
    """S (S + V)^-1, where S and V are the spreads of the error and of the sensors, each generator over its cost."""
    error, seen, loop = plant.system.sensor_error, plant.seen, envelope.lasso.loop
    if not os.environ.get("BELIEF"):
        return None
    start, pushes = _pushes(plant, envelope)
    shares = np.hstack([blame.noise, blame.parameters])
    shares = shares + 0.05 * shares.mean(0) + 1e-3 * shares.mean() + 1e-30
    added = (pushes / shares[:, None]) @ pushes.mT
    closed = envelope.steps.transition[:, 1 : 1 + seen, 1 : 1 + seen]
    spread = np.empty((len(added) + 1, seen, seen))
    spread[0] = (start / (blame.start + 1e-3 * shares.mean() + 1e-30)) @ start
    for t in range(len(added)):
        spread[t + 1] = closed[t] @ spread[t] @ closed[t].T + added[t]
    if loop is not None and envelope.laps:  # In the cycle, take the spread to which the laps converge.
        lap = reduce(np.matmul, closed[loop:][::-1])
        steady = spread[-1] - lap @ spread[loop] @ lap.T
        for _ in range(envelope.laps.bit_length()):
            steady, lap = steady + lap @ steady @ lap.T, lap @ lap
        spread[loop] = steady
        for t in range(loop, len(added)):
            spread[t + 1] = closed[t] @ spread[t] @ closed[t].T + added[t]
    noise = np.zeros((len(added), seen))
    noise[:, error > 0] = error[error > 0] ** 2 / shares[:, : np.count_nonzero(error)]
    diagonal = np.einsum("tii->ti", spread[:-1])
    ridge = (1e-3 * diagonal + 0.05 * noise + 1e-100)[..., None] * np.eye(seen)
    return np.asarray((spread[:-1] + ridge) @ np.linalg.inv(spread[:-1] + ridge + noise[..., None] * np.eye(seen)))


def operand_shares(plant: Plant, blame: Blame, substeps: int) -> Array:
    """By what share the tube's cost grows for each share that an operand's range does, (steps, operands)."""
    system = plant.system
    first = np.count_nonzero(system.sensor_error) + plant.inputs
    sources = len(system.model.disturbances) + len(system.errors)
    by_source = blame.noise[:, first : first + substeps * sources].reshape(len(blame.noise), substeps, sources).sum(1)
    shares = np.zeros((len(by_source), len(system.operands)))
    for i, node in enumerate(system.errors, len(system.model.disturbances)):
        for operand in node.operands:  # An error is a product of two ranges.
            shares[:, system.quantities[operand]] += by_source[:, i] * 2 / len(node.operands)
    return np.nan_to_num(shares)
