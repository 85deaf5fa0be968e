"""An LQG controller with loads: z estimates the states, and a slowly varying load for each way that parameters push.

    estimate = z + L (y - C z)
    u = M_u loads - K (states and past commands - M loads)
    next z = A estimate + B acting command

M is the equilibrium that offsets a load at the least cost, so feeding a load's estimate back is integral action. A
state that never changes counts as a measured load. All that can be tuned is one vector of logarithms of weights.
"""

from collections.abc import Callable, Sequence

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.robust.linear import Linear
from velc.synthesis.robust.riccati import costs_to_go
from velc.synthesis.robust.settings import SETTINGS


@frozen(eq=False)
class Schedule:
    """The points stand for stretches of 2^level steps. Runs go through `order`, and stay 2^beyond steps at its end."""

    level: int
    order: Sequence[int]
    beyond: int


@frozen(eq=False)
class Structure:
    """What does not change with the weights. The readings y are the measured states, then the outputs."""

    plant: Plant
    measured: NDArray[np.intp]
    error: Array  # (readings,), scaled like the states, and in its own units for an output
    start: Array  # (moving,): the radii of `init`
    allowance: Array  # (moving + inputs,): a deviation of each that the task can bear
    slew: Array  # (inputs,)
    loads: Array  # (states + readings, loads): what one unit of each adds to the next states and to the readings
    filters: bool = True  # If not, z is empty and the readings are fed back as they are.

    @property
    def memory(self) -> int:
        return self.plant.states + len(self.loads.T) if self.filters else 0

    @property
    def groups(self) -> NDArray[np.intp]:
        """Of each weight: 0 a state's cost, 1 a command's, 2 its rate's, 3 process noise, 4 a load's, 5 its leak."""
        n, m, loads = self.plant.states, self.plant.inputs, self.loads.shape[1]
        return np.repeat(np.arange(6), [n, m, m * (self.plant.moving > n), n * self.filters, loads, loads])

    def without(self, load: int) -> "Structure":
        return evolve(self, loads=np.delete(self.loads, load, 1))

    def reading(self, of_signals: Array, of_states: Array) -> Array:
        """The rows of the readings, from those of the signals and of the states."""
        outputs = of_signals[..., self.plant.first_quantity + np.array(self.plant.system.of_outputs, np.intp), :]
        return np.concatenate(
            [
                np.broadcast_to(of_states[self.measured], (*outputs.shape[:-2], len(self.measured), outputs.shape[-1])),
                outputs,
            ],
            -2,
        )


def loads_for(structure: Structure, linear: Linear) -> Array:
    """The parameters' effects along the reference, the greatest first, less those that the others nearly span."""
    n = structure.plant.states
    on_readings = structure.reading(linear.of_parameter, np.zeros((n, linear.parameter.shape[-1])))
    effects = np.hstack(list(np.concatenate([linear.parameter[:, :n], on_readings], 1)))
    unit = np.concatenate([structure.allowance[:n], np.maximum(structure.error, 1e-300) * len(linear.state)])[:, None]
    rest = effects / unit
    chosen: list[np.intp] = []
    sizes = np.linalg.norm(rest, axis=0)
    while len(chosen) < len(structure.error):
        left = np.linalg.norm(rest, axis=0)
        left *= (left > SETTINGS.distinct * sizes) & (sizes > 1e-4)
        if not left.any():
            break
        chosen.append(np.argmax(left))
        direction = rest[:, chosen[-1]] / left[chosen[-1]]
        rest = rest - np.outer(direction, direction @ rest)
    return effects[:, chosen]


def gains_of(structure: Structure, linear: Linear, schedule: Schedule, weights: Array) -> tuple[Array, Array]:
    """For a batch of weights: the gain at each point, and the same at time 0, when the readings set the estimate.

    A gain takes (readings, past commands, z) to (commands, next z): (batch, points, inputs + memory, width).
    """
    plant, groups = structure.plant, structure.groups
    n, past, memory = plant.states, plant.moving - plant.states, structure.memory
    loads, readings = structure.loads.shape[1], len(structure.error)
    factors = [np.exp(weights[:, groups == group]) for group in range(6)]
    feedback = _for_distinct(
        lambda rows: _regulator(structure, linear, schedule, *(f[rows] for f in factors[:3])), weights[:, groups < 3]
    )
    if not structure.filters:
        return feedback[..., : plant.moving], feedback[:, 0, :, : plant.moving]
    batch, points = feedback.shape[:2]
    motion = np.zeros((batch, points, memory, memory))
    motion[..., :n, :n], motion[..., :n, n:] = linear.state[:, :n, :n], structure.loads[:n]
    motion[..., np.arange(n, memory), np.arange(n, memory)] = np.exp(-factors[5] * 2.0**-schedule.beyond)[:, None]
    sensing = structure.reading(linear.of_state[..., :n], np.eye(n))
    sensing = np.concatenate([sensing, np.broadcast_to(structure.loads[n:], (points, readings, loads))], -1)
    noise = np.maximum(structure.error, 1e-3 * np.abs(sensing[..., :n]).max(0) @ structure.allowance[:n] + 1e-150) ** 2
    correction = _for_distinct(
        lambda rows: _filter(
            structure, linear, schedule, motion[rows], sensing, noise, *(f[rows] for f in factors[3:5])
        ),
        weights[:, groups >= 3],
    )
    first = _kalman(np.diag(np.pad(structure.start[:n] ** 2, (0, loads))), sensing[0], noise)

    def gain(correction: Array, at: slice) -> Array:
        kept = np.eye(past, readings + past + memory, readings)
        estimate = np.concatenate(
            [correction, np.zeros((*correction.shape[:-1], past)), np.eye(memory) - correction @ sensing[at]], -1
        )
        command = (
            np.delete(feedback[:, at], np.s_[n : n + past], -1) @ estimate + feedback[:, at, :, n : n + past] @ kept
        )
        following = motion[:, at] @ estimate
        following[..., :n, :] += linear.state[at, :n, n:] @ kept + linear.command[at, :n] @ command
        return np.concatenate([command, following], -2)

    return gain(correction, slice(None)), gain(first[None], slice(1))[:, 0]


def _for_distinct(compute: Callable[[NDArray[np.intp]], Array], weights: Array) -> Array:
    """A gradient's differences leave half of the weights as they are."""
    _, rows, copies = np.unique(weights, True, True, axis=0)
    return compute(rows)[copies.ravel()]


def _regulator(
    structure: Structure, linear: Linear, schedule: Schedule, states: Array, commands: Array, rates: Array
) -> Array:
    """The commands for the states, the past commands and the loads: (batch, points, inputs, moving + loads)."""
    plant, allowance = structure.plant, structure.allowance
    n, m, moving = plant.states, plant.inputs, plant.moving
    free = np.flatnonzero(~plant.system.is_constant[1 : 1 + moving])
    costs = np.zeros((len(states), 1, moving + m, moving + m))
    diagonal = np.hstack(
        [states / allowance[:n] ** 2, np.zeros((len(states), moving - n)), commands / allowance[moving:] ** 2]
    )
    costs += diagonal[:, None, :, None] * np.eye(moving + m)
    if moving > n:
        change = np.eye(m, moving + m, moving) - np.eye(m, moving + m, moving - m)
        costs += ((change.T * (rates / structure.slew**2)[:, None]) @ change)[:, None]
    a, b = linear.state[:, free][:, :, free], linear.command[:, free]
    own, cross, inverse = (
        costs[..., free, :][..., free],
        costs[..., moving:, free],
        np.linalg.inv(costs[..., moving:, moving:]),
    )
    steps = a - b @ inverse @ cross, b @ inverse @ b.mT, own - cross.mT @ inverse @ cross
    ahead = b.mT @ costs_to_go(steps, schedule.level, schedule.order, schedule.beyond)
    gain = -np.linalg.solve(costs[..., moving:, moving:] + ahead @ b, cross + ahead @ a)
    rest, held, constants = _equilibria(structure, linear, free, states)
    feedback = np.zeros((*gain.shape[:-1], moving + structure.loads.shape[1]))
    feedback[..., free], feedback[..., constants] = gain, held - gain @ rest
    return feedback


def _equilibria(
    structure: Structure, linear: Linear, free: NDArray[np.intp], states: Array
) -> tuple[Array, Array, NDArray[np.intp]]:
    """For a unit of each constant state and load: the `free` coordinates, and the commands, that best hold the plant.

    Last comes where those constants stand.
    """
    plant, allowance, loads = structure.plant, structure.allowance, structure.loads.shape[1]
    still = np.setdiff1d(np.arange(plant.moving), free)
    pushes = np.pad(structure.loads[: plant.states], ((0, plant.moving - plant.states), (0, 0)))
    driven = np.concatenate(
        [linear.state[..., still], np.broadcast_to(pushes, (len(linear.state), *pushes.shape))], -1
    )[:, free]
    # Commands are what offsets a load, so they count for little. So does a state whose weight is less than another's.
    ease = np.sqrt(states.max(1, keepdims=True) / states).clip(max=100)
    ease = np.pad(ease, ((0, 0), (0, len(allowance) - plant.states)), constant_values=10.0)
    sizes = (ease * allowance)[:, None, None, [*free, *range(plant.moving, len(allowance))]]
    motion = (
        np.concatenate([(linear.state - np.eye(plant.moving))[:, free][..., free], linear.command[:, free]], -1) * sizes
    )
    lengths = np.linalg.norm(motion, axis=-1, keepdims=True).max(1, keepdims=True) + 1e-300
    motion = motion / lengths
    best = -motion.mT @ np.linalg.solve(motion @ motion.mT + 1e-6 * np.eye(len(free)), driven / lengths) * sizes.mT
    return (
        best[..., : len(free), :],
        best[..., len(free) :, :],
        np.concatenate([still, plant.moving + np.arange(loads)]),
    )


def _filter(
    structure: Structure,
    linear: Linear,
    schedule: Schedule,
    motion: Array,
    sensing: Array,
    noise: Array,
    states: Array,
    loads: Array,
) -> Array:
    """Kalman's gains. The filter is taken to have run for long before time 0, so that they change slowly."""
    n, horizon = structure.plant.states, 2.0**schedule.beyond
    sizes = np.hstack([states * structure.allowance[:n] ** 2 / horizon**2, loads / horizon])
    stirring = sizes[:, None, :, None] * np.eye(sizes.shape[1])
    steps = motion.mT, sensing.mT @ (sensing / noise[:, None]), stirring
    # In this order each point is first met at its latest lap.
    return _kalman(costs_to_go(steps, schedule.level, schedule.order[::-1], schedule.beyond), sensing, noise)


def _kalman(covariance: Array, sensing: Array, noise: Array) -> Array:
    seen = sensing @ covariance
    return np.asarray(np.linalg.solve(seen @ sensing.mT + np.diag(noise), seen).mT)
