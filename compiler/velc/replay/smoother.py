"""A first guess at the hidden states along a log, by an extended Kalman smoother. No verdict rests on it."""

import math
from collections.abc import Iterator

import numpy as np

from velc.replay.log import Log
from velc.replay.recording import Array, runs
from velc.simulate import Plant
from velc.simulate.noise import Spread

_OPENING = 60  # Instants from which the start of a chain is found.
_PASSES = 4  # Over those, each from the start that the last one found.
_RANDOM_STARTS = 6  # A nonlinear plant can hold the filter at a wrong start.
_SURPRISE = 2.0  # Squared innovations are below this many variances, on average, once the filter has locked on.
_FLOOR = 1e-4  # Of a state's size: the noise that is assumed where none is stated.


class Smoother:
    """Estimates the states and the parameters, and takes each stated bound for a standard deviation.

    `commands` has the plant's inputs along each link of `log`, and `doubts` how far off they may be.
    """

    def __init__(self, plant: Plant, log: Log, commands: Array, doubts: Array) -> None:
        model = plant.model
        self._plant, self._log, self._commands, self._doubts = plant, log, commands, doubts
        self._link = np.cumsum(np.isfinite(log.durations)) - 1
        self._pushes, parameters = Spread.of(model.disturbances * plant.pieces), Spread.of(model.parameters)
        low, high = np.array([state.initial.outer for state in model.states], float).T
        self._n, self._angles = len(low), np.flatnonzero([state.is_angle for state in model.states])
        self._sizes = np.maximum(np.maximum(-low, high), 1)
        self._usual = np.append((low + high) / 2, parameters.middle)
        narrow = np.where([state.is_hidden for state in model.states], high - low + _FLOOR * self._sizes, self._sizes)
        self._narrow, self._wide = (np.diag(np.append(each, parameters.radius) ** 2) for each in (narrow, self._sizes))
        self._wrapped = np.flatnonzero(np.isin(plant.sensors.measured, self._angles))

    def states(self) -> Array:
        """(instants, states). Each chain is sought near the end of the one before, and the first near `init`."""
        estimates, last = np.tile(self._usual, (len(self._log.times), 1)), self._usual
        with np.errstate(all="ignore"):
            for first, end in runs(np.isfinite(self._log.durations)):
                start, prior = self._start(range(first, min(first + _OPENING, end + 1)), last)
                estimates[first : end + 1] = self._pass(range(first, end + 1), start, prior)[0]
                last = estimates[end]
        return estimates[:, : self._n]

    def _start(self, instants: range, near: Array) -> tuple[Array, Array]:
        """The start from which the filter is least surprised, and the covariance to give it."""
        tried = []
        for start, prior in self._guesses(near):
            for _ in range(_PASSES):
                estimates, surprise = self._pass(instants, start, prior)
                start = estimates[0]
            tried.append((surprise, start, prior))
            if surprise <= _SURPRISE:
                break
        return min(tried, key=lambda each: each[0])[1:]

    def _guesses(self, near: Array) -> Iterator[tuple[Array, Array]]:
        """A narrow prior comes first, since a wide one lets early estimates stray to where the slopes mislead."""
        yield near, self._narrow
        yield near, self._wide
        random = np.random.default_rng(0)
        for _ in range(_RANDOM_STARTS):
            start = near.copy()
            start[: self._n] += self._sizes * random.uniform(-1, 1, self._n)
            start[self._angles] = random.uniform(-math.pi, math.pi, len(self._angles))
            yield start, self._wide

    def _pass(self, instants: range, start: Array, prior: Array) -> tuple[Array, float]:
        """Filters forward, and smooths back by Bryson and Frazier's recursion. Also gives the mean surprise.

        Where the plant or an output is undefined at the estimate, the filter begins again from `start`.
        """
        start = np.append(start[: self._n], self._usual[self._n :])
        mean, spread, one = start, prior, np.eye(len(start))
        history, surprises = [], []
        for instant in instants:
            missed, slopes, noise = self._innovation(instant, mean)
            weights = _solved(slopes @ spread @ slopes.T + np.diag(noise**2), np.column_stack([missed, slopes]))
            pull, gain = slopes.T @ weights[:, 0], spread @ weights[:, 1:].T
            kept, flow = one - gain @ slopes, one
            after, remaining = mean + spread @ pull, kept @ spread @ kept.T + (gain * noise**2) @ gain.T
            if instant < instants[-1]:
                after, flow, pushed = self._prediction(self._link[instant], after)
                remaining = flow @ remaining @ flow.T + pushed
            if np.isfinite(after.sum() + remaining.sum()):
                surprises.append(float(missed @ weights[:, 0]) / max(len(missed), 1))
                history.append((mean, spread, pull, flow @ kept))
                mean, spread = after, remaining
            else:
                surprises.append(math.inf)
                history.append((start, prior, np.zeros_like(start), np.zeros_like(one)))
                mean, spread = start, prior
        adjoint, estimates = np.zeros(len(start)), []
        for mean, spread, pull, carried in reversed(history):
            adjoint = pull + carried.T @ adjoint
            estimates.append(np.where(np.isfinite(smoothed := mean + spread @ adjoint), smoothed, start))
        return np.array(estimates[::-1]), abs(float(np.mean(surprises)))

    def _innovation(self, instant: int, mean: Array) -> tuple[Array, Array, Array]:
        """For the readings that the instant has: how far they are from `mean`, their slopes, and their noise."""
        sensors, (values, rounding) = self._plant.sensors, self._log.readings[instant].T
        outputs, in_outputs = sensors.linearised(mean[None, : self._n], mean[self._n :])
        missed = values - np.append(mean[sensors.measured], outputs[0])
        missed[self._wrapped] = (missed[self._wrapped] + math.pi) % math.tau - math.pi
        slopes = np.vstack([np.eye(len(mean))[sensors.measured], in_outputs[0]])
        stated = sensors.errors + rounding
        noise = np.where(stated > 0, stated, _FLOOR * (1 + np.abs(values)))
        known = np.isfinite(values)
        return missed[known], slopes[known], noise[known]

    def _prediction(self, link: int, mean: Array) -> tuple[Array, Array, Array]:
        """The mean after a link, its slopes, and the covariance that the link adds."""
        n, flow, pushed = self._n, np.eye(len(mean)), np.zeros_like(self._wide)
        parts = [mean[:n], self._pushes.middle, self._commands[link], mean[n:]]
        end, slopes = self._plant.linearised_roughly(np.concatenate(parts))
        in_state, in_push, in_command, in_parameter = np.split(slopes, np.cumsum([*map(len, parts[:-1])]), 1)
        flow[:n] = np.hstack([in_state, in_parameter])
        held = in_push * self._pushes.radius * math.sqrt(self._plant.pieces)  # As if it kept one end throughout.
        sources = np.hstack([held, in_command * self._doubts[link], np.diag(_FLOOR * np.abs(end - mean[:n]))])
        pushed[:n, :n] = sources @ sources.T
        return np.append(end, mean[n:]), flow, pushed


def _solved(matrix: Array, right: Array) -> Array:
    try:
        return np.asarray(np.linalg.solve(matrix, right), float)
    except np.linalg.LinAlgError:
        return np.full_like(right, math.nan)
