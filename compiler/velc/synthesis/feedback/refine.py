"""Descent on the gains, by L-BFGS on the model of the radii."""

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.synthesis.feedback.spread import Radii, Slope

BOUTS = 2
MEMORY = 8
ITERATIONS = 12
BARRIER = 8.0


@frozen(eq=False)
class Cost:
    """The sum of weight r^2 / 2 + BARRIER max(0, log(r / comfort))^2 / 2 over radii r, (steps, 2, signals)."""

    weights: Array
    comfort: Array

    def at(self, radius: Array) -> tuple[float, Array]:
        """The cost, and its slopes in the logarithms of the radii."""
        over, squares = np.log(np.maximum(radius / self.comfort, 1)), self.weights * radius**2
        return float(squares.sum() + BARRIER * (over**2).sum()) / 2, squares + BARRIER * over

    def wall(self, radius: Array) -> Array:
        """Slopes that stand for the barrier's curvature, where it is near."""
        return np.asarray(BARRIER * np.minimum(radius / self.comfort, 1) ** 6)


def refined(radii: Radii, cost: Cost, slowest: float) -> Radii:
    """The model at gains that cost less, and whose loop decays no slower than `slowest`, or than it did.

    It stops early, since the further the gains go the more they exploit the model's faults.
    """
    for _ in range(BOUTS):
        before, radii = cost.at(radii.values)[0], _bout(radii, cost, max(slowest, radii.decay()))
        if not cost.at(radii.values)[0] < 0.85 * before:
            break
    return radii


def _bout(radii: Radii, cost: Cost, slowest: float) -> Radii:
    """Some iterations under one preconditioner."""
    value, worths = cost.at(radii.values)
    slope = Slope(radii, worths)
    left, right = _preconditioner(radii, Slope(radii, worths + cost.wall(radii.values)))
    history: list[tuple[Array, Array]] = []
    values, length, loop = [value], 0.5, radii.spread.loop
    for _ in range(ITERATIONS):
        direction, alphas = -slope.gradient, []
        for moved, turned in reversed(history):
            alphas.append(np.vdot(moved, direction) / np.vdot(moved, turned))
            direction = direction - alphas[-1] * turned
        direction = left @ direction @ right
        if history:
            moved, turned = history[-1]
            direction *= np.vdot(moved, turned) / np.vdot(turned, left @ turned @ right)
        for (moved, turned), alpha in zip(history, reversed(alphas), strict=True):
            direction = direction + (alpha - np.vdot(turned, direction) / np.vdot(moved, turned)) * moved
        for _ in range(8):
            trial = Radii(radii.spread, radii.gain + length * direction)
            better, worths = cost.at(trial.values)
            if not better <= value + 1e-3 * length * np.vdot(slope.gradient, direction):
                length /= 3
            elif trial.decay() <= slowest or not left[loop:].any():
                break
            else:  # Leave the loop's gains as they are.
                left[loop:] = direction[loop:] = 0
                history = []
        else:
            break
        after = Slope(trial, worths)
        moved, turned = trial.gain - radii.gain, after.gradient - slope.gradient
        if np.vdot(moved, turned) > 0:
            history, length = [*history[1 - MEMORY :], (moved, turned)], 1.0
        radii, slope, value = trial, after, better
        values.append(value)
        if len(values) > 4 and value > 0.98 * values[-4]:
            break
    return radii


def _preconditioner(radii: Radii, slope: Slope) -> tuple[Array, Array]:
    """With fixed weights on the squares, the Hessian of one step's gain is about stiffness (x) moments."""
    spread, moving = radii.spread, radii.gain.shape[2]
    moments = radii.moments[:, :, :moving, :moving].copy()
    moments[1] += np.diag(spread.sensors)
    sizes = [np.einsum("guii->gu", each)[..., None, None] + 1e-100 for each in (slope.stiffness, moments)]
    share = sizes[0] * sizes[1] / (sizes[0] * sizes[1]).sum(0)
    stiffness = spread.over_laps((slope.stiffness * sizes[1]).sum(0))
    shape = spread.over_laps((moments / sizes[1] * share).sum(0)) / spread.over_laps(np.ones((len(share[0]), 1, 1)))
    return _inverse(2 * stiffness, 1e-3), _inverse(shape, 1e-3)


def _inverse(blocks: Array, ridge: float) -> Array:
    diagonal = np.einsum("tii->ti", blocks)
    floor = ridge * (diagonal + 0.3 * np.median(diagonal, 0)) + 1e-9 * diagonal.mean() + 1e-100
    return np.asarray(np.linalg.inv(blocks + floor[..., None] * np.eye(blocks.shape[1])))
