"""One step of sequential quadratic programming on a reference.

The variables are the changes of the states, commands and stretches, in units of their scales, a push on each step
that stands for dynamics not yet obeyed, and one slack for each step's limits. Pushes and slacks are penalised, so the
program always has a solution, and a seed need not be a motion of the plant.
"""

import numpy as np
import piqp
from attrs import evolve, frozen
from numpy.typing import NDArray
from scipy.sparse import csc_matrix

from velc.controller.plan import Array
from velc.synthesis.limits import END_OF_SLOT, SIGN
from velc.synthesis.plant import Linearisation, Plant
from velc.synthesis.reference import Reference

SMOOTHING = float(
    __import__("os").environ.get("SM", 0.05)
)  # The share of a stage over which a command may swing at no more than its own cost.
Indices = NDArray[np.intp]


@frozen(eq=False)
class Aim:
    """What a step may change, and what it is after."""

    scale: Array  # (point,)
    unit: Array  # (steps, 2, signals)
    trust: float  # The greatest change of a state or a stretch.
    durations: Array | None  # (2, stages): the least and the greatest; None if they are fixed.
    effort: float  # The weight of the mean squared command, against the duration.
    inertia: float  # The weight of the mean squared change.
    penalty: float  # The weight of the squared pushes.
    slack: float  # The weight of the squared slacks, against that.


@frozen(eq=False)
class Improvement:
    reference: Reference
    change: Array  # (steps + 1, seen), scaled
    prices: Array  # (steps, 3, signals, 2): what the objective would gain from a unit more room at each limit
    costates: Array  # (steps, seen): the same for each step's dynamics
    violation: float  # The pushes and slacks that remain, scaled.


def improve(
    plant: Plant, reference: Reference, linear: Linearisation, limits: Array, curvature: Array, aim: Aim
) -> Improvement | None:
    """The better reference within `limits`, or None if the solver fails."""
    count, seen, m, scale = len(reference), plant.seen, plant.inputs, aim.scale
    block = 2 * seen + m + 1
    base = block * np.arange(count + 1)[:, None]
    states, commands = base + np.arange(seen), base[:-1] + seen + np.arange(m)
    pushes, slacks = base[:-1] + seen + m + np.arange(seen), base[:-1, 0] + block - 1
    stretches = block * count + seen + np.arange(len(reference.travel) + 1)  # The last one, for holding, stays 0.
    point = np.column_stack([states[:-1], commands, stretches[reference.travelling]])
    size = int(stretches[-1]) + 1

    looseness = np.where(plant.is_curved, 1, 4)
    low, high = np.full(size, -np.inf), np.full(size, np.inf)
    low[states], high[states] = -aim.trust * looseness, aim.trust * looseness
    low[commands], high[commands] = (
        np.moveaxis((limits[:, 0, :m] - reference.commands[..., None]), -1, 0) / scale[seen:-1]
    )
    pinned = np.zeros(size, bool)
    pinned[states[0]] = pinned[stretches] = True
    if aim.durations is not None:
        shortest, longest = aim.durations / np.maximum(reference.travel, 1)
        low[stretches[:-1]] = np.clip(reference.stretch / (1 + aim.trust), shortest, longest) - reference.stretch
        high[stretches[:-1]] = np.clip(reference.stretch * (1 + aim.trust), shortest, longest) - reference.stretch
        pinned[stretches[:-1]] = reference.travel == 0
    free = ~pinned[point]  # A pinned variable appears in no row and has no gradient.
    low[pinned], high[pinned] = -np.inf, np.inf

    rows = np.arange(count * seen).reshape(count, seen)
    motion = linear.motion * (scale * free)[:, None] / scale[:seen, None]
    targets, after = reference.states[1:].copy(), states[1:].copy()
    if reference.loop is not None:
        targets[-1] = reference.states[reference.loop] + reference.closing_turns(plant.system.is_angle)
        after[-1] = states[reference.loop]
    dynamics = _sparse(
        (count * seen, size), (rows[..., None], point[:, None], motion), (rows, after, -1.0), (rows, pushes, 1.0)
    )
    defects = (targets - linear.following) / scale[:seen]

    unit = aim.unit[:, END_OF_SLOT, :, None]
    spare = SIGN * (limits - linear.signals[:, END_OF_SLOT, :, None]) / unit
    spare[:, :, :m] = np.inf
    step, slot, signal, side = np.nonzero(spare < 4 * aim.trust + 0.05)
    end = np.minimum(slot, 1)
    slopes = (
        linear.slopes[step, end, signal] * (scale * free)[step] * (SIGN[side] / unit[step, slot, signal, 0])[:, None]
    )
    movable = np.abs(slopes).max(1, initial=0) > 0
    step, slot, signal, side, slopes = (each[movable] for each in (step, slot, signal, side, slopes))
    rows = np.arange(len(step))
    bounds = _sparse((len(rows), size), (rows[:, None], point[step], slopes), (rows, slacks[step], -1.0))

    diagonal, gradient = np.full(size, 1e-2 / count), np.zeros(size)
    diagonal[pushes], diagonal[slacks] = aim.penalty, aim.slack * aim.penalty
    weights = reference.weights / max(reference.merit, 1.0)
    by_step = aim.effort * np.repeat(weights, [leg.stop - leg.start for leg in reference.legs])[:, None]
    diagonal[commands] += 2 * by_step
    diagonal[states] += aim.inertia / count
    diagonal[commands] += aim.inertia / count
    gradient[commands] = 2 * by_step * (reference.commands - plant.limits.mean(1)) / scale[seen:-1]
    gradient[stretches[:-1]] = weights * reference.travel * ~pinned[stretches[:-1]]
    diagonal[stretches[:-1]] += gradient[stretches[:-1]]
    everything = np.arange(size)
    entries = [(everything, everything, diagonal)]
    # A command that jumps stirs up whatever is uncertain about its effect, so jumps count as effort too.
    now, before = commands[1:], commands[:-1]
    stiffness = (
        by_step[1:]
        * np.repeat(SMOOTHING * reference.travel, [leg.stop - leg.start for leg in reference.legs])[1:, None] ** 2
    )
    pull = 2 * stiffness * np.diff(reference.commands, axis=0) / scale[seen:-1]
    gradient[now] += pull
    gradient[before] -= pull
    entries += [
        (a, b, 2 * sign * stiffness)
        for a, b, sign in ((now, now, 1), (before, before, 1), (now, before, -1), (before, now, -1))
    ]
    # The stretch is left to the trust region: its products with every rate would stiffen all the states.
    curved, sizes = point[:, :-1], (scale * free)[:, :-1]
    entries.append(
        (curved[:, :, None], curved[:, None], _convex(curvature[:, :-1, :-1] * sizes[:, None] * sizes[..., None]))
    )

    solver = piqp.SparseSolver()
    solver.settings.eps_abs, solver.settings.eps_rel, solver.settings.max_iter = 1e-7, 1e-7, 60
    solver.settings.eps_duality_gap_abs = solver.settings.eps_duality_gap_rel = 1e-5
    solver.setup(
        _sparse((size, size), *entries),
        gradient,
        dynamics,
        defects.ravel(),
        bounds,
        None,
        spare[step, slot, signal, side],
        low,
        high,
    )
    solver.solve()
    result = solver.result
    x = np.array(result.x)
    if not np.isfinite(x).all():
        return None
    x = np.where(pinned, 0, np.clip(x, low, high))

    prices = np.zeros(limits.shape)
    prices[step, slot, signal, side] = result.z_u / unit[step, slot, signal, 0]
    prices[:, 0, :m] = np.stack([result.z_bl[commands], result.z_bu[commands]], -1) / scale[seen:-1, None]
    moved = reference.states + x[states] * scale[:seen]
    if reference.loop is not None:
        moved[-1] = targets[-1] + x[after[-1]] * scale[:seen]
    better = evolve(
        reference,
        states=moved,
        commands=reference.commands + x[commands] * scale[seen:-1],
        stretch=reference.stretch + x[stretches[:-1]],
    )
    violation = float(np.abs(x[pushes]).sum(0).max() + x[slacks].max())
    return Improvement(better, x[states], prices, result.y.reshape(count, seen) / scale[:seen], violation)


def _convex(blocks: Array) -> Array:
    used = blocks.any((0, 1))
    values, vectors = np.linalg.eigh(blocks)
    return np.asarray((vectors * np.maximum(values, 0)[:, None]) @ vectors.mT * np.outer(used, used))


def _sparse(shape: tuple[int, int], *entries: tuple[Indices, Indices, Array | float]) -> csc_matrix:
    """The sum of blocks, each given as rows, columns and values that broadcast together."""
    rows, columns, values = (
        np.concatenate([each.ravel() for each in part])
        for part in zip(*(np.broadcast_arrays(*entry) for entry in entries), strict=True)
    )
    kept = values != 0
    return csc_matrix((values[kept], (rows[kept], columns[kept])), shape)
