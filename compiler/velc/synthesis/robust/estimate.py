"""A quick estimate of the tube under a batch of gains, with the errors of linearisation that it brings about.

The reference is cut into a few stretches of constant dynamics. Within one, the response to noise is sampled at delays
that double. It is as a zonotope's, a sum of absolute values, so integral action gains what it will in the proof.
"""

import math
from functools import reduce

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.expression import Expr
from velc.model.floating import Floating
from velc.model.number import Number
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.robust.linear import Linear
from velc.synthesis.robust.lqg import Structure
from velc.synthesis.robust.settings import SETTINGS

HUGE = 1e12


@frozen(eq=False)
class Timeline:
    """Each entry is a stretch of that many steps at one point. `lap` lists the entries of a lap, if there is one."""

    points: NDArray[np.intp]
    lengths: NDArray[np.intp]
    steps: NDArray[np.intp]  # The step of the reference that follows each.
    lap: NDArray[np.intp]
    laps: float  # How many times over the timeline runs that lap.


@frozen(eq=False)
class Probes:
    """Values of the parameters at which a controller is judged. The first is their middle, and stands for all."""

    linear: Linear  # (probes, points, ...)
    offset: Array  # (probes, points, signals): how far each probe moves the signals directly
    moved: Array  # (points, operands): how far the reference moves each operand in half a sub-step
    cell: Array  # (probes, parameters): the radii of a cell
    severity: float  # The share of each error of linearisation that counts.


@frozen(eq=False)
class Estimate:
    """Shapes: (batch, probes, entries, signals + moving + memory), and (batch, probes) for `decay`."""

    reach: Array  # From the reference, over all parameters.
    radius: Array  # Within one cell.
    decay: Array  # What the timeline's laps leave of the slowest error.


def estimate_of(structure: Structure, probes: Probes, timeline: Timeline, gain: Array, first: Array) -> Estimate:
    """`gain` and `first` are from `gains_of`."""
    plant, linear = structure.plant, probes.linear
    closed, rows, noise, direct, weights = _closed_loop(structure, probes, gain[:, None])
    size, parameters, readings = noise.shape[-2], linear.parameter.shape[-1], len(structure.error)
    powers = [closed]
    for _ in range(int(timeline.lengths.max()).bit_length()):
        powers.append(np.clip(powers[-1] @ powers[-1], -HUGE, HUGE))
    # The response at the delays 0, 1, 3, 6, 12, ... stands for 1, 1, 2, 4, 8, ... steps.
    own = [power[..., :size, :size] for power in powers]
    samples = [noise, own[0] @ noise, *(own[i] @ (own[i - 1] @ noise) for i in range(1, len(own) - 1))]
    spans = np.maximum(2.0 ** (np.arange(len(samples)) - 1), 1)

    shape = closed.shape[:2]
    constants = np.broadcast_to(
        np.eye(size + parameters + 1)[:, size:], (*shape, size + parameters + 1, parameters + 1)
    )
    generators = np.broadcast_to(
        _initial(structure, linear[0, 0], first)[:, None], (*shape, size, plant.moving + readings)
    )
    is_whole = (np.arange(shape[1]) == 0)[:, None]
    winds = len(plant.system.interface.disturbances)
    misread = structure.reading(np.eye(plant.signals), np.zeros((plant.states, plant.signals))).T
    errors = np.zeros((*shape, len(plant.curved)))
    reach, radius, wildest = [], [], max(SETTINGS.farthest, 4 * structure.start.max())
    maps, errors_of = [], _Errors(plant)
    for point, length in zip(timeline.points.tolist(), timeline.lengths.tolist(), strict=True):
        factors = [each[:, :, point] for bit, each in enumerate(powers) if length >> bit & 1]
        power = reduce(np.matmul, factors) if length else np.eye(closed.shape[-1])
        here, level = rows[:, :, point], min(round(math.log2(length or 1)), len(samples) - 1)
        maps.append(power[..., :size, :size])
        constants = power @ constants
        generators = power[..., :size, :size] @ generators
        image = here[..., :size] @ generators
        carried, fixed = np.einsum("...j->...", np.abs(image, out=image)), np.abs(here @ constants)
        within = carried + (fixed[..., :-1] @ probes.cell[..., None])[..., 0]
        by_source = direct[:, :, point]
        if length:
            responses = [*(each[:, :, point] for each in samples[: level + 1])]
            shares = np.repeat([*spans[:level], length - spans[:level].sum()], noise.shape[-1])
            image = np.abs(here[..., :size] @ np.concatenate(responses, -1))
            by_source = by_source + (image * shares).reshape(*by_source.shape[:-1], level + 1, -1).sum(-2)
        at_once = np.abs(linear.of_push[:, point, :, winds:])
        for _ in range(3 if plant.curved else 1):
            pushes = np.concatenate([np.ones((*shape, winds)), errors], -1)[..., None]
            stray = (at_once @ errors[..., None])[..., 0]
            sizes = np.concatenate([structure.error + stray @ misread, (weights[:, point] @ pushes)[..., 0]], -1)
            added = (by_source @ sizes[..., None])[..., 0]
            added[..., : plant.signals] += stray + np.abs(linear.of_push[:, point, :, :winds]).sum(-1)
            # A tube that has run away is taken to widen its errors only slowly, so that it still has a gradient.
            total = within + added
            wild = np.maximum(
                total[..., plant.signals : plant.signals + plant.states].max(-1, keepdims=True) / wildest, 1
            )
            radii = total[..., : plant.signals] * (1 + np.log(wild) / 4) / wild
            errors = (
                SETTINGS.pessimism * probes.severity * errors_of(linear.signals[:, point], radii, probes.moved[point])
            )
        radius.append(within + added)
        reach.append(carried + added + fixed[..., -1] + is_whole * fixed[..., :-1].sum(-1))
        # Seen from later on, two samples do for the whole stretch.
        late = [samples[each][:, :, point] for each in ((level, max(level - 2, 0)) if level else range(length))]
        generators = np.concatenate(
            [generators, *(each * (sizes * length / len(late))[..., None, :] for each in late)], -1
        )
    whole, own_cell = (np.nan_to_num(np.stack(each, 2), nan=HUGE**2, posinf=HUGE**2) for each in (reach, radius))
    return Estimate(whole, own_cell, _decay(structure, timeline, maps))


def _closed_loop(structure: Structure, probes: Probes, gain: Array) -> tuple[Array, Array, Array, Array, Array]:
    """The loop in (states, past commands, z, parameters, 1), and its sources: the sensors, then groups of pushes.

    Returns its matrix, the rows of the signals and of the moving blocks, what a source adds to the next coordinates
    and to those rows, and each push's weight in each group.
    """
    plant, linear, memory = structure.plant, probes.linear, structure.memory
    n, m, moving, readings = plant.states, plant.inputs, plant.moving, len(structure.error)
    size, parameters = moving + memory, linear.parameter.shape[-1]
    eye = np.eye(size + parameters + 1)

    def placed(state: Array, parameter: Array, constant: Array) -> Array:
        return np.concatenate([state, np.zeros((*state.shape[:-1], memory)), parameter, constant[..., None]], -1)

    signals = placed(linear.of_state, linear.of_parameter, probes.offset)
    results = gain[..., :readings] @ structure.reading(signals, eye) + gain[..., readings:] @ eye[n:size]
    shape, sensed = results.shape[:-2], np.broadcast_to(gain[..., :readings], (*results.shape[:-1], readings))
    moved = placed(linear.state, linear.parameter, linear.drift) + linear.command @ results[..., :m, :]
    closed = np.concatenate(
        [moved, results[..., m:, :], np.broadcast_to(eye[size:], (*shape, parameters + 1, len(eye)))], -2
    )
    rows = np.concatenate(
        [signals + linear.of_command @ results[..., :m, :], np.broadcast_to(eye[:size], (*shape, size, len(eye)))], -2
    )
    directions, weights = _grouped(linear.push)
    noise, direct = (
        np.zeros((*shape, count, readings + directions.shape[-1])) for count in (size, plant.signals + size)
    )
    noise[..., :moving, :readings], noise[..., moving:, :readings] = (
        linear.command @ sensed[..., :m, :],
        sensed[..., m:, :],
    )
    noise[..., :moving, readings:] = directions
    direct[..., : plant.signals, :readings] = np.abs(linear.of_command @ sensed[..., :m, :])
    return closed, rows, noise, direct, weights


def _grouped(pushes: Array) -> tuple[Array, Array]:
    """Unit directions, (..., moving, groups), and the length of each push along its own, (..., groups, pushes)."""
    lengths = np.linalg.norm(pushes, axis=-2, keepdims=True)
    units = pushes / np.maximum(lengths, 1e-300)
    alike = ((np.abs(units.mT @ units) > 0.999) | (lengths == 0)).all((0, 1))
    leaders: list[int] = []
    member = np.zeros((pushes.shape[-1],) * 2)
    for push in np.flatnonzero(lengths.any((0, 1, 2))).tolist():
        leader = next((each for each in leaders if alike[each, push]), push)
        leaders += [push] * (leader == push)
        member[leader, push] = 1
    return units[..., leaders], member[leaders] * lengths


def _initial(structure: Structure, linear: Linear, first: Array) -> Array:
    """The generators at time 0, with z as the first readings set it."""
    plant, readings = structure.plant, len(structure.error)
    box = np.diag(structure.start)
    read = np.hstack([structure.reading(linear.of_state, np.eye(plant.moving)) @ box, np.diag(structure.error)])
    plain = np.broadcast_to(np.pad(box, ((0, 0), (0, readings))), (len(first), plant.moving, read.shape[1]))
    return np.concatenate([plain, first[:, plant.inputs :, :readings] @ read], 1)


class _Errors:
    """How far each nonlinear node may be from its line, given how far the signals are from their values."""

    def __init__(self, plant: Plant) -> None:
        places = np.array(
            [[plant.system.quantities[node.operands[side]] for node in plant.curved] for side in (0, -1)], np.intp
        )
        self.first, self.last = places
        self.operands = slice(plant.first_quantity, plant.first_quantity + len(plant.system.operands))
        self.functions: dict[tuple[str, Number], tuple[Expr, list[int]]] = {}
        for i, node in enumerate(plant.curved):
            if node.op != "product":
                self.functions.setdefault((node.op, node.constant), (node, []))[1].append(i)

    def __call__(self, values: Array, radii: Array, moved: Array) -> Array:
        values, radii = values[..., self.operands], np.fmin(radii[..., self.operands], HUGE) + moved
        errors: Array = radii[..., self.first] * radii[..., self.last]
        for node, own in self.functions.values():
            value, radius = values[..., self.first[own]], radii[..., self.first[own]]
            # Beyond a part of the way to where a function ends or turns, its error is taken to grow as a parabola's.
            most = 0.5 * np.abs(value) if node.is_partial else np.inf if node.op in ("power", "ramp") else 1.0
            near = np.minimum(radius, most) + 1e-150
            low, middle, high = (Floating({}).function(node, each) for each in (value - near, value, value + near))
            bend = np.abs(low + high - 2 * middle) / 4
            if node.op in ("sin", "cos", "tanh", "atan", "tan"):  # Near an inflection, the cubic term is all.
                bend = np.maximum(bend, near * near * near / 16)
            errors[..., own] = bend * (radius / near) ** 2
        return np.fmin(errors, HUGE)


def _decay(structure: Structure, timeline: Timeline, maps: list[Array]) -> Array:
    if not len(timeline.lap):
        return np.zeros(maps[-1].shape[:2])
    free = np.flatnonzero(
        np.pad(
            ~structure.plant.system.is_constant[1 : 1 + structure.plant.moving],
            (0, structure.memory),
            constant_values=True,
        )
    )
    lap = np.eye(maps[-1].shape[-1])
    for entry in timeline.lap:
        lap = np.clip(maps[entry] @ lap, -HUGE, HUGE)
    return np.asarray(np.abs(np.linalg.eigvals(np.nan_to_num(lap[..., free, :][..., free]))).max(-1) ** timeline.laps)
