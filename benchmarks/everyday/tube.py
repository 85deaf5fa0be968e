"""The worst case of the linearised closed loop. Its rows are the states, the commands, then the commands' changes."""

import numpy as np
from attrs import frozen

from everyday.dynamics import Array, Dynamics, Linear
from everyday.lqg import Law


@frozen(eq=False)
class Loop:
    """At each of a batch of points, (next plant state and memory, rows) = `own` @ those now + the sources' parts."""

    own: Array
    noise: Array
    parameters: Array

    @property
    def size(self) -> int:
        return int(self.own.shape[-1])


def closed(plant: Dynamics, linear: Linear, law: Law) -> Loop:
    n, m, count = plant.n, plant.m, len(linear.a)
    sizes = [n, len(law.gains) - m, linear.g.shape[-1], len(plant.errors), linear.e.shape[-1]]
    x, z, w, v, p = np.split(np.tile(np.eye(sum(sizes)), (count, 1, 1)), np.cumsum(sizes)[:-1], 1)
    readings = linear.c @ x + plant.errors[:, None] * v + linear.f @ p
    command, memory = np.split(law.gains @ np.concatenate([readings, z], 1), [m], 1)
    acting, last = memory[:, n : n + m], z[:, n + m * plant.model.delay :][:, :m]
    following = linear.a @ x + linear.b @ acting + linear.g @ w + linear.e @ p
    whole = np.concatenate([following, memory, x, command, command - last], 1)
    return Loop(*np.split(whole, [sum(sizes[:2]), sum(sizes[:4])], 2))


def slowest(loop: Loop) -> float:
    """The largest spectral radius in the batch."""
    return float(np.abs(np.linalg.eigvals(loop.own[:, : loop.size])).max())


def stationary(loop: Loop, index: int, steps: int) -> Array:
    """The radii under disturbances and sensor errors, with the loop frozen at one point: an l1 norm."""
    power, rows = np.split(loop.own[index], [loop.size])
    responses, direct = np.split(loop.noise[index], [loop.size])
    for _ in range(steps.bit_length()):
        responses, power = np.hstack([responses, power @ responses]), power @ power
    return np.asarray(np.abs(rows @ responses).sum(1) + np.abs(direct).sum(1))


def at_rest(loop: Loop, index: int) -> Array:
    """The offsets that the parameters leave for ever at that point."""
    own, rows = np.split(loop.own[index], [loop.size])
    push, direct = np.split(loop.parameters[index], [loop.size])
    return np.asarray(np.abs(rows @ np.linalg.solve(np.eye(loop.size) - own, push) + direct).sum(1))


def transient(loop: Loop, start: Array, stride: int) -> Array:
    """Each step's radii from the start's box and, to first order, the parameters. A point lasts `stride` steps."""
    size, parameters = loop.size, loop.parameters.shape[-1]
    columns = np.hstack([np.zeros((size, parameters)), np.eye(size)[:, : len(start)] * start])
    rows = []
    for own, push in zip(loop.own, loop.parameters, strict=True):
        for _ in range(stride):
            both = own @ columns
            both[:, :parameters] += push
            columns = both[:size]
            rows.append(both[size:])
    return np.asarray(np.abs(rows).sum(2))
