"""The weights of the LQG controller, and the size of the cells, for which the estimated tube takes the least room."""

import itertools
import logging
from functools import cached_property

import numpy as np
from attrs import evolve, frozen
from scipy.optimize import OptimizeResult, minimize

from velc.controller import Array
from velc.synthesis.clock import Clock
from velc.synthesis.robust.course import Course
from velc.synthesis.robust.estimate import Estimate, Probes, estimate_of
from velc.synthesis.robust.lqg import Structure, gains_of
from velc.synthesis.robust.settings import SETTINGS

log = logging.getLogger(__name__)

DIFFERENCE = 1e-3
MOST_CORNERS = 32


@frozen(eq=False, slots=False)
class Tuning:
    """A controller for a course. `cell` has the radii of a cell, and `watched` the corners that tuning judges."""

    course: Course
    structure: Structure
    weights: Array
    cell: Array
    watched: Array
    trust: Array | float = 1.0  # For each entry of the timeline and each signal, the true tube over the estimated one.
    severity: float = 1.0

    def estimate(self, weights: Array, probes: Probes) -> Estimate:
        gains = gains_of(self.structure, self.course.linear, self.course.schedule, weights)
        return estimate_of(self.structure, probes, self.course.timeline, *gains)

    def utilisations(self, estimate: Estimate) -> Array:
        """The share of each allowance that the tube takes, (batch, probes, many)."""
        course, plant = self.course, self.structure.plant
        signals = course.gauged(estimate.reach[..., : plant.signals]) * self.trust / course.allowance
        states = estimate.reach[..., plant.signals : plant.signals + plant.states] / (2 * course.farthest)
        shares = np.concatenate([signals, states], -1).reshape(*signals.shape[:2], -1)
        return np.concatenate([shares, _slowness(estimate)[..., None]], -1)

    def costs(self, weights: Array) -> Array:
        """For a batch of weights."""
        return _smoothed(self.utilisations(self.estimate(weights, self._probes)))

    @cached_property
    def _watched(self) -> Array:
        return np.nan_to_num(self.utilisations(self.estimate(self.weights[None], self._probes)), nan=np.inf)

    @property
    def watched_utilisation(self) -> float:
        return float(self._watched.max())

    @property
    def watched_cost(self) -> float:
        return float(_smoothed(self._watched)[0])

    @cached_property
    def _probes(self) -> Probes:
        return self.course.probes(self.watched, self.cell, self.severity)

    @cached_property
    def corners(self) -> Array:
        count = len(self.cell)
        if 2**count > MOST_CORNERS:
            return np.random.default_rng(0).choice([-1.0, 1.0], (MOST_CORNERS, count))
        return np.array(list(itertools.product([-1.0, 1.0], repeat=count)))[: 2**count * bool(count)]

    @cached_property
    def everywhere(self) -> Estimate:
        """At the middle and at all corners."""
        return self.estimate(self.weights[None], self.course.probes(self.corners, self.cell, self.severity))

    @cached_property
    def by_probe(self) -> Array:
        return np.asarray(self.utilisations(self.everywhere)[0].max(-1))

    @property
    def by_signal(self) -> Array:
        """For the log: the utilisations of the signals that have limits, then of the states, then of the decay."""
        shares = self.utilisations(self.everywhere)[0].max(0)
        most = shares[:-1].reshape(len(self.course.allowance), -1).max(0)
        return np.append(most[most > 0], shares[-1])

    @property
    def utilisation(self) -> float:
        return float(np.nan_to_num(self.by_probe.max(), nan=np.inf))

    @property
    def slowness(self) -> float:
        return float(_slowness(self.everywhere).max())

    @property
    def reach(self) -> Array:
        """Of the estimated tube over all parameters, (entries, signals)."""
        return np.asarray(self.course.gauged(self.everywhere.reach[0, ..., : self.structure.plant.signals]).max(0))

    @property
    def room(self) -> Array:
        """The estimated tube, in the slots of `limits`. Near the start it is left to the proof."""
        course, plant = self.course, self.structure.plant
        reach = self.reach * self.trust
        steps, order = np.arange(len(course.reference)), np.argsort(course.timeline.steps, kind="stable")
        room = np.column_stack([np.interp(steps, course.timeline.steps[order], each[order]) for each in reach.T])
        room = np.maximum(room, reach[course.nearest] * (steps == steps[-1])[:, None])
        room *= np.clip(steps / course.stride - 0.2, 0, 1)[:, None]
        return np.broadcast_to(room[:, None, :, None], (len(room), 3, plant.signals, 2))

    @property
    def shortfall(self) -> tuple[float, float]:
        """Less for a tuning that is nearer to a proof."""
        return -self.severity, self.utilisation

    @property
    def cells(self) -> int:
        return round(float(np.prod(1 / self.cell)))


def _slowness(estimate: Estimate) -> Array:
    """Above 1 where a cycle's slowest error dies out too slowly."""
    folds = -np.log(estimate.decay + 1e-300)
    return np.asarray(SETTINGS.folds / np.maximum(folds, 1e-3) * (1 + np.maximum(1e-3 - folds, 0)))


def _smoothed(utilisations: Array) -> Array:
    """About the logarithm of the greatest, for each of a batch."""
    logs = np.nan_to_num(np.log(utilisations + 1e-30).reshape(len(utilisations), -1), nan=100, posinf=100)
    top = logs.max(1)
    return np.asarray(top + np.log(np.exp(SETTINGS.sharpness * (logs - top[:, None])).sum(1)) / SETTINGS.sharpness)


def first_tuning(course: Course, structure: Structure, clock: Clock) -> Tuning:
    """The best of a grid over the cost of commands, the process noise and the loads' noise, tuned for small cells.

    Where the errors of linearisation make every tube run away, they are shrunk until one does not, and grown back.
    """
    groups, count = structure.groups, structure.plant.system.blocks.parameters
    grid = itertools.product([-2, 1, 4], [-4, 0, 4], [-4, 0, 3] if structure.loads.size else [0])
    weights = np.array([[0, command, command, process, load, -2] for command, process, load in grid], float)[:, groups]
    tuning = Tuning(course, structure, weights[0], np.full(count, 1 / SETTINGS.finest), np.zeros((0, count)))
    for severity in (1.0, *(0.5**times for times in range(1, 6) if structure.plant.curved)):
        costs = evolve(tuning, severity=severity).costs(weights)
        if costs.min() < np.log(SETTINGS.tame):
            break
    return hardened(evolve(tuning, weights=weights[np.argmin(costs)], severity=severity), clock)


def hardened(tuning: Tuning, clock: Clock) -> Tuning:
    """Tuned at ever greater severities, up to 1 or until that fails."""
    while True:
        tuning = tuned(tuning, SETTINGS.comfortable * min(1, tuning.severity**0.2), clock)
        if tuning.severity == 1 or tuning.utilisation > SETTINGS.hopeful:
            return tuning
        tuning = _harder(tuning)


def _harder(tuning: Tuning) -> Tuning:
    """With the greatest severity at which the tube does not yet run away."""
    tuning = evolve(tuning, severity=min(1.25 * tuning.severity, 1.0))
    while tuning.severity < 1:
        trial = evolve(tuning, severity=min(1.25 * tuning.severity, 1.0))
        if not trial.watched_utilisation < SETTINGS.tame:
            break
        tuning = trial
    return tuning


def tuned(tuning: Tuning, aim: float, clock: Clock) -> Tuning:
    """L-BFGS on the weights until the utilisation is below `aim`, again whenever another corner becomes the worst."""
    best = tuning = _watching(tuning)
    for _ in range(SETTINGS.corners):
        if tuning.utilisation <= aim:
            break
        tuning = _descended(tuning, aim, clock)
        log.debug(
            "tuned: %.3g with %d cells at %.2f, %s",
            tuning.utilisation,
            tuning.cells,
            tuning.severity,
            tuning.by_signal.round(2),
        )
        best = min(best, tuning, key=lambda each: each.utilisation)
        if tuning.utilisation < 1.05 * tuning.watched_utilisation or tuning.watched_utilisation > 2 * SETTINGS.hopeful:
            break
        tuning = _watching(tuning)
    return evolve(best, watched=tuning.watched)


def searched(tuning: Tuning, clock: Clock) -> Tuning:
    """Tuned from a cross-entropy search about the present weights, which leaves minima that L-BFGS cannot."""
    random = np.random.default_rng(0)
    trial, spread = _watching(tuning), np.full(len(tuning.weights), SETTINGS.spread)
    middle = tuning.weights
    for generation in range(SETTINGS.generations):
        clock.check()
        weights = np.clip(middle + spread * random.standard_normal((32, len(middle))), -SETTINGS.reach, SETTINGS.reach)
        elite = weights[np.argsort(trial.costs(weights))[:7]]
        spread, middle = 0.8 * spread + 0.2 * np.sqrt(((elite - middle) ** 2).mean(0)), elite.mean(0)
        if generation % 5 == 4:
            trial = _watching(evolve(trial, weights=middle))
    return min(tuning, hardened(evolve(trial, weights=middle), clock), key=lambda each: each.shortfall)


def _watching(tuning: Tuning) -> Tuning:
    """With the two worst corners among the watched, in place of the mildest."""
    order = np.argsort(-tuning.by_probe[1:], kind="stable")
    is_watched = (tuning.corners[order, None] == tuning.watched).all(-1).any(-1) | (np.arange(len(order)) < 2)
    return evolve(tuning, watched=tuning.corners[np.sort(order[is_watched][: SETTINGS.corners + 1])])


def _descended(tuning: Tuning, aim: float, clock: Clock) -> Tuning:
    steps = DIFFERENCE * np.eye(len(tuning.weights) + 1, len(tuning.weights), -1)

    def cost(weights: Array) -> tuple[float, Array]:
        clock.check()
        costs = tuning.costs(weights + steps)
        return float(np.arcsinh(costs[0])), (costs[1:] - costs[0]) / DIFFERENCE / np.hypot(1, costs[0])

    seen: list[float] = []

    def stop(intermediate_result: OptimizeResult) -> None:
        seen.append(intermediate_result.fun)
        if np.sinh(seen[-1]) < np.log(1.15 * aim) or (len(seen) > 4 and seen[-5] - seen[-1] < 0.01):
            raise StopIteration

    options = {"maxiter": SETTINGS.iterations, "maxfun": 2 * SETTINGS.iterations, "maxls": 8}
    bounds = [(-SETTINGS.reach, SETTINGS.reach)] * len(tuning.weights)
    return evolve(
        tuning,
        weights=minimize(
            cost, tuning.weights, jac=True, method="L-BFGS-B", bounds=bounds, options=options, callback=stop
        ).x,
    )


def coarsened(tuning: Tuning, aim: float, most: int) -> Tuning:
    """The fewest cells, and at most `most`, with which the watched utilisation stays below `aim`, or hardly grows."""
    while len(axes := np.flatnonzero(tuning.cell < 1)):
        wider = (evolve(tuning, cell=tuning.cell * (1 + (np.arange(len(tuning.cell)) == axis))) for axis in axes)
        best = min(wider, key=lambda each: each.watched_cost)
        if tuning.cells <= most and best.watched_utilisation > max(aim, 1.02 * tuning.watched_utilisation):
            break
        tuning = best
    return tuning


def pruned(tuning: Tuning, aim: float) -> Tuning:
    """Without the loads, and then the filter, that do not pay."""
    aim = max(aim, 1.02 * tuning.utilisation)
    for load in reversed(range(tuning.structure.loads.shape[1])):
        groups = tuning.structure.groups
        own = [np.flatnonzero(groups == group)[load] for group in (4, 5)]
        trial = evolve(tuning, structure=tuning.structure.without(load), weights=np.delete(tuning.weights, own))
        tuning = trial if trial.utilisation <= aim else tuning
    structure, system = tuning.structure, tuning.structure.plant.system
    if structure.filters and not structure.loads.size and system.is_read.all() and not system.blocks.outputs:
        trial = evolve(tuning, structure=evolve(structure, filters=False), weights=tuning.weights[structure.groups < 3])
        tuning = trial if trial.utilisation <= aim else tuning
    return tuning
