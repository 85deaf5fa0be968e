"""First gains: a backward Riccati pass, taken round the loop for ever."""

import numpy as np

from velc.controller import Array

MOST_DOUBLINGS = 16


def riccati_gains(motion: Array, costs: Array, loop: int | None) -> Array:
    """The gains of least quadratic cost. `motion` and `costs` act on (errors, commands), step by step."""
    count, moving, size = motion.shape
    gain, closed = np.empty((count, size - moving, moving)), np.eye(size, moving)
    to_go = np.zeros((moving, moving)) if loop is None else _periodic(motion[loop:], costs[loop:])
    for t in reversed(range(count)):
        both = costs[t] + motion[t].T @ to_go @ motion[t]
        closed[moving:] = gain[t] = -np.linalg.solve(both[moving:, moving:], both[moving:, :moving])
        to_go = closed.T @ both @ closed
    return gain


def _periodic(motion: Array, costs: Array) -> Array:
    """The cost to go at the start of an endless loop, by composing Riccati steps in pairs and then doubling.

    A stretch of steps takes a later cost to go P to H + A' P (I + G P)^-1 A.
    """
    moving = motion.shape[1]
    drive, cross = motion[..., moving:], costs[:, moving:, :moving]
    inverse = np.linalg.inv(costs[:, moving:, moving:])
    parts = np.stack(
        [
            motion[..., :moving] - drive @ inverse @ cross,
            drive @ inverse @ drive.mT,
            costs[:, :moving, :moving] - cross.mT @ inverse @ cross,
        ]
    )

    def then(first: Array, second: Array) -> Array:
        (a1, g1, h1), (a2, g2, h2) = first, second
        mix = np.linalg.inv(np.eye(moving) + g1 @ h2)
        return np.stack([a2 @ mix @ a1, g2 + a2 @ mix @ g1 @ a2.mT, h1 + a1.mT @ h2 @ mix @ a1])

    while parts.shape[1] > 1:
        paired = parts.shape[1] // 2 * 2
        parts = np.concatenate([then(parts[:, 0:paired:2], parts[:, 1:paired:2]), parts[:, paired:]], 1)
    for _ in range(MOST_DOUBLINGS):
        if not 1e-6 < np.abs(parts[0]).max() < 1e12:
            break
        parts = then(parts, parts)
    return np.asarray((parts[2, 0] + parts[2, 0].T) / 2)
