"""The sensor errors, disturbances and parameters that best explain a log, by a sequence of linear programs."""

from collections.abc import Container, Sequence

import numpy as np
import piqp
from attrs import frozen
from scipy import sparse

from velc.replay.defects import Defects, Explanation
from velc.replay.recording import Array, Mask
from velc.simulate.uncertainty import Kind, Uncertainty

TOLERANCE = 0.01  # Of what the stated bounds allow a state in one step.
_MOST_ROUNDING = 0.05  # Of the same, for arithmetic in floats, which far from the origin could hide anything.
_MOST_ROUNDS = 8
_GROWTH_PRICE = 1e-3  # Against 1 for leaving as much unexplained.
_CURVATURE = 1e-3  # Keeps a missing command near its first guess, and so the plant near its linearisation.


@frozen(eq=False)
class Fit:
    """`excess` is what stays unexplained, shaped as `Defects.values`, and `used` the span of each uncertainty's values.

    `allowed` is how far the stated bounds can move each of those.
    """

    excess: Array
    allowed: Array
    used: Array


def fit(explanation: Explanation, stated: Sequence[Uncertainty], free: Container[Kind] = ()) -> Fit:
    """Leaves as little unexplained as it can. The ranges of the `free` kinds grow, as little as they can, to help."""
    owners, (low, high) = explanation.owners, np.array([*((each.low, each.high) for each in stated), (0, 0)]).T
    middle, radius = (low + high) / 2, (high - low) / 2
    may_grow = np.array([*(each.kind in free for each in stated), False])
    guess = middle[owners]
    defects = explanation.defects(guess)
    allowed, slack = _tolerances(explanation, defects, radius)
    defined = np.isfinite(defects.values)
    program = _Program(defects, explanation, radius, may_grow, _units(explanation, defects, allowed + slack))
    for _ in range(_MOST_ROUNDS):
        if (np.abs(defects.values) <= 2 * slack)[defined].all():
            break
        step = middle[owners] + program.solve(defects, guess - middle[owners], slack) - guess
        expected = defects.values + (defects.slopes @ step).reshape(slack.shape)
        moved = explanation.defects(guess + step)
        if not np.isfinite(moved.values)[defined].all():
            break
        guess, defects = guess + step, moved
        if (np.abs(defects.values - expected) <= slack + 0.01 * np.abs(expected))[defined].all():
            break
    # What rounding or a missing value accounts for asks nothing of the range.
    away = guess - middle[owners]
    needed = middle[owners] + away - np.clip(away, -explanation.leeway[:, 0], explanation.leeway[:, 1])
    used = np.array([(needed[owners == i].min(), needed[owners == i].max()) for i in range(len(stated))])
    return Fit(np.where(np.abs(defects.values) <= 2 * slack, 0, defects.values), allowed + slack, used)


def _tolerances(explanation: Explanation, defects: Defects, radius: Array) -> tuple[Array, Array]:
    """What the stated bounds allow in each link, and half of what is forgiven there.

    The latter shrinks with the link, so that a log with more rows in a period is forgiven no more in all.
    """
    allowed = (abs(defects.slopes) @ radius[explanation.owners]).reshape(defects.values.shape)
    share = np.clip(explanation.durations, 0.01, 1)[:, None]
    rounding = np.where(allowed > 0, np.minimum(defects.rounding, _MOST_ROUNDING * allowed), defects.rounding)
    noise = 1e-12 * np.abs(defects.values[np.isfinite(defects.values)]).max(initial=0) + 1e-100
    return allowed, share * (TOLERANCE / 2 * allowed + rounding) + 1e-7 * defects.rounding + noise


def _units(explanation: Explanation, defects: Defects, allowed: Array) -> Array:
    """The size of each state's defects. One that nothing disturbs still has a large one where a value is missing."""
    sizes = np.where(np.isfinite(defects.values), np.abs(defects.values), 0)
    missing = explanation.unknown | np.isinf(explanation.leeway[:, 0])
    guessed = (abs(defects.slopes) @ missing).reshape(sizes.shape) > 0
    return np.asarray(np.max([np.median(allowed, 0), np.median(sizes, 0), (sizes * guessed).max(0) / 100], 0))


class _Program:
    """Minimises sum(over + under) + price * sum(below + above), all of them at least 0, in scaled units, subject to

    |defect + slopes (z - guess) - over + under| <= slack   and   -reach - below <= z <= reach + above,

    where the reach is a range's radius and the entry's own leeway. A missing command adds a slight quadratic cost.
    """

    def __init__(self, defects: Defects, explanation: Explanation, radius: Array, may_grow: Mask, units: Array) -> None:
        owners, reach = explanation.owners, radius[explanation.owners, None] + explanation.leeway
        self.rows = sparse.diags(1 / np.tile(units, len(defects.values)))
        effect = abs(self.rows @ defects.slopes).max(0).toarray().ravel()
        self.moving = np.flatnonzero(((reach.sum(1) > 0) | may_grow[owners]) & (effect > 0))
        # A range of no width is measured by how much of it moves some state by that state's unit.
        effects = np.zeros(len(radius))
        np.maximum.at(effects, owners, effect)
        owners, reach, effect = owners[self.moving], reach[self.moving], effect[self.moving]
        is_open = np.isinf(reach[:, 0])
        self.grows = may_grow[owners] & ~is_open
        shared = np.where(radius > 0, radius, 1 / np.where(effects > 0, effects, 1))[owners]
        self.sizes = np.where(self.grows, shared, np.where(is_open, 1 / effect, reach.max(1)))
        self.reach = reach / self.sizes[:, None]
        self.curvatures = _CURVATURE * np.minimum(effect * self.sizes, 1) * explanation.unknown[self.moving]
        self.picked = sparse.eye(len(owners), format="csr")[self.grows]
        self.owned = sparse.eye(len(radius), format="csr")[owners[self.grows]]

    def solve(self, defects: Defects, guess: Array, slack: Array) -> Array:
        """`guess` and the answer are measured from the middles of the ranges."""
        defined = np.isfinite(defects.values.ravel())
        rows = self.rows.tocsr()[defined]
        slopes = (rows @ defects.slopes).tocsc()[:, self.moving] @ sparse.diags(self.sizes)
        offset, slack = rows @ (defects.values.ravel() - defects.slopes @ guess), rows @ slack.ravel()
        one, (count, ranges), reach = sparse.eye(len(slack)), self.owned.shape, self.reach[self.grows]
        blocks = [
            [slopes, -one, one, None, None],
            [self.picked, None, None, self.owned, None],
            [self.picked, None, None, None, -self.owned],
        ]
        prices = np.repeat([0, 1, _GROWTH_PRICE], [len(self.moving), 2 * len(slack), 2 * ranges])
        below, above = np.where(self.grows, np.inf, self.reach.T)
        rest, none = len(prices) - len(self.moving), np.full(count, np.inf)
        solver = piqp.SparseSolver()
        solver.settings.max_iter = 100
        solver.setup(
            sparse.diags(np.append(self.curvatures, np.zeros(rest)), format="csc"),
            prices,
            None,
            None,
            sparse.bmat(blocks, "csc"),
            np.concatenate([-offset - slack, -reach[:, 0], -none]),
            np.concatenate([-offset + slack, none, reach[:, 1]]),
            np.append(-below, np.zeros(rest)),
            np.append(above, np.full(rest, np.inf)),
        )
        solver.solve()
        answer = np.zeros(len(guess))
        answer[self.moving] = self.sizes * np.clip(solver.result.x[: len(self.moving)], -below, above)
        return answer
