"""The sensor errors, disturbances and parameters that best explain a log, by a sequence of linear programs."""

from collections.abc import Container, Sequence

import numpy as np
import piqp
from attrs import frozen
from numpy.typing import NDArray
from scipy import sparse

from velc.controller.plan import Array
from velc.replay.defects import Defects, Explanation
from velc.simulate.uncertainty import Kind, Uncertainty

TOLERANCE = 0.01  # Of what the stated bounds allow a state in one step.
_MOST_ROUNDS = 8
_GROWTH_PRICE = 1e-3  # Against 1 for leaving as much unexplained.


@frozen(eq=False)
class Fit:
    """`excess` is what stays unexplained, (steps, states), and `used` the span of each uncertainty's values.

    `allowed` is how far the stated bounds can move each state in each step.
    """

    excess: Array
    allowed: Array
    used: Array


def fit(explanation: Explanation, stated: Sequence[Uncertainty], free: Container[Kind] = ()) -> Fit:
    """Leaves as little unexplained as it can. The ranges of the `free` kinds grow, as little as they can, to help."""
    owners, (low, high) = explanation.owners, np.array([(each.low, each.high) for each in stated]).T
    middle, radius, may_grow = (low + high) / 2, (high - low) / 2, np.array([each.kind in free for each in stated])
    guess = middle[owners]
    defects = explanation.defects(guess)
    allowed = (abs(defects.slopes) @ radius[owners]).reshape(defects.values.shape)
    slack = TOLERANCE / 2 * allowed + defects.rounding + 1e-12 * np.abs(defects.values).max() + 1e-100
    program = _Program(
        defects, owners, radius, may_grow, np.maximum(allowed + slack, np.median(abs(defects.values), 0))
    )
    for _ in range(_MOST_ROUNDS):
        if not np.isfinite(defects.values).all() or (np.abs(defects.values) <= 2 * slack).all():
            break
        step = middle[owners] + program.solve(defects, guess - middle[owners], slack) - guess
        expected = defects.values + (defects.slopes @ step).reshape(slack.shape)
        moved = explanation.defects(guess + step)
        if not np.isfinite(moved.values).all():
            break
        guess, defects = guess + step, moved
        if (np.abs(defects.values - expected) <= slack + 0.01 * np.abs(expected)).all():
            break
    used = np.array([(guess[owners == i].min(), guess[owners == i].max()) for i in range(len(stated))])
    return Fit(np.where(np.abs(defects.values) <= 2 * slack, 0, defects.values), allowed + slack, used)


class _Program:
    """Minimises sum(over + under) + price * sum(below + above), all of them at least 0, in scaled units, subject to

    |defect + slopes (z - guess) - over + under| <= slack   and   -radius - below <= z <= radius + above.
    """

    def __init__(
        self, defects: Defects, owners: NDArray[np.intp], radius: Array, may_grow: NDArray[np.bool_], units: Array
    ) -> None:
        self.rows = sparse.diags(1 / np.tile(units.mean(0), len(units)))
        self.moving = np.flatnonzero(((radius > 0) | may_grow)[owners])
        # A range of no width is measured by how much of it moves some state by that state's unit.
        effects = np.zeros(len(radius))
        np.maximum.at(effects, owners, abs(self.rows @ defects.slopes).max(0).toarray().ravel())
        owners = owners[self.moving]
        self.sizes = np.where(radius > 0, radius, 1 / np.where(effects > 0, effects, 1))[owners]
        self.reach, self.grows = (radius > 0)[owners].astype(float), may_grow[owners]
        self.picked = sparse.eye(len(owners), format="csr")[self.grows]
        self.owned = sparse.eye(len(radius), format="csr")[owners[self.grows]]

    def solve(self, defects: Defects, guess: Array, slack: Array) -> Array:
        """`guess` and the answer are measured from the middles of the ranges."""
        slopes = (self.rows @ defects.slopes).tocsc()[:, self.moving] @ sparse.diags(self.sizes)
        offset, slack = self.rows @ (defects.values.ravel() - defects.slopes @ guess), self.rows @ slack.ravel()
        one, (count, ranges), reach = sparse.eye(len(slack)), self.owned.shape, self.reach[self.grows]
        blocks = [
            [slopes, -one, one, None, None],
            [self.picked, None, None, self.owned, None],
            [self.picked, None, None, None, -self.owned],
        ]
        prices = np.repeat([0, 1, _GROWTH_PRICE], [len(self.moving), 2 * len(slack), 2 * ranges])
        box, rest, none = (
            np.where(self.grows, np.inf, self.reach),
            len(prices) - len(self.moving),
            np.full(count, np.inf),
        )
        solver = piqp.SparseSolver()
        solver.settings.max_iter = 100
        solver.setup(
            sparse.csc_matrix((len(prices), len(prices))),
            prices,
            None,
            None,
            sparse.bmat(blocks, "csc"),
            np.concatenate([-offset - slack, -reach, -none]),
            np.concatenate([-offset + slack, none, reach]),
            np.append(-box, np.zeros(rest)),
            np.append(box, np.full(rest, np.inf)),
        )
        solver.solve()
        answer = np.zeros(len(guess))
        answer[self.moving] = self.sizes * np.clip(solver.result.x[: len(self.moving)], -box, box)
        return answer
