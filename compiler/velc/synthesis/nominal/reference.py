"""A reference trajectory along a route, and how its steps are shared among the route's stages."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.graph import Stage
from velc.proof.edge import Leg

MOST_TRAVEL = 10_000
PREFIX_WEIGHT = 0.05  # The cost of a step before the cycle, against one in it.


@frozen
class Route:
    """A way through the graph. After the last stage comes `stages[loop]`, or the end of the task."""

    indices: tuple[int, ...]
    stages: tuple[Stage, ...]
    loop: int | None
    hops: bool = False  # Whether a `next` plant may step over an obstacle, or cut its corner between two states.
    leaps: bool = False  # Whether the reference may jump on to the cycle, and leave the gap for the tube to close.
    stirs: bool = False  # Whether the cycle keeps the motion of its seed, without which feedback would have no hold.

    @property
    def rests(self) -> bool:
        """Whether the cycle is one stage, which can then often be one step at an equilibrium."""
        return self.loop == len(self.stages) - 1

    @cached_property
    def least_travel(self) -> NDArray[np.intp]:
        return np.array([0 if stage.hold else 1 for stage in self.stages])

    @cached_property
    def most_travel(self) -> NDArray[np.intp]:
        return np.array([MOST_TRAVEL if stage.within is None else stage.within for stage in self.stages])


@frozen(eq=False)
class Reference:
    """Each stage takes `travel` steps, each `stretch` times as long as a real one, and then holds its goal.

    Angles are not wrapped, so the last state is the loop's first but for whole turns.
    """

    route: Route
    travel: NDArray[np.intp]  # (stages,)
    stretch: Array  # (stages,)
    states: Array  # (steps + 1, moving)
    commands: Array  # (steps, inputs)

    def __len__(self) -> int:
        return len(self.commands)

    @cached_property
    def legs(self) -> tuple[Leg, ...]:
        stops = np.cumsum(self.travel + [stage.hold for stage in self.route.stages]).tolist()
        return tuple(map(Leg, self.route.stages, [0, *stops], stops))

    @property
    def loop(self) -> int | None:
        """The step that follows the last."""
        return None if self.route.loop is None else self.legs[self.route.loop].start

    @cached_property
    def strictness(self) -> Array:
        """How much a gap between each step and the next state counts, (steps, 1).

        One at an equilibrium is met at every step. One where the reference may leap does not count.
        """
        strictness = np.ones((len(self), 1))
        if self.loop is not None:
            strictness[-1] = 30 if self.loop == len(self) - 1 else 1
            strictness[self.loop - 1] *= not self.route.leaps
        return strictness

    @cached_property
    def travelling(self) -> NDArray[np.intp]:
        """For each step, the stage whose travel it is part of, or -1 while a goal is held."""
        owners = np.full(len(self), -1)
        for i, leg in enumerate(self.legs):
            owners[leg.start : leg.start + self.travel[i]] = i
        return owners

    @cached_property
    def points(self) -> Array:
        return np.column_stack([self.states[:-1], self.commands, np.append(self.stretch, 1.0)[self.travelling]])

    @property
    def duration(self) -> Array:
        """The travel of each stage in real steps."""
        return self.travel * self.stretch

    def cost(self) -> tuple[float, float]:
        """The steps of the cycle and of the prefix."""
        steps = self.duration + [stage.hold for stage in self.route.stages]
        loop = len(steps) if self.route.loop is None else self.route.loop
        return float(steps[loop:].sum()), float(steps[:loop].sum())

    @cached_property
    def weights(self) -> Array:
        """The cost of a step in each stage. The prefix counts in full once the cycle cannot get shorter."""
        weights, loop = np.ones(len(self.travel)), self.route.loop
        if self.route.stirs:
            weights[loop:] = 0
        elif loop is not None and (self.travel[loop:] > 1).any():
            weights[:loop] = PREFIX_WEIGHT
        return weights

    @property
    def merit(self) -> float:
        return float(self.weights @ self.duration)

    def closing_turns(self, is_angle: NDArray[np.bool_]) -> Array:
        """What the angles gain in a lap."""
        gain = self.states[-1] - self.states[self.loop]
        return np.asarray(gain - wrapped(gain, is_angle))

    def origins(self, travel: Sequence[int] | NDArray[np.intp]) -> Array:
        """Where each state of a reference with that travel falls among the states of this one."""
        pieces = [np.zeros(1)]
        for leg, old, new in zip(self.legs, self.travel, travel, strict=True):
            pieces += [leg.start + np.linspace(0, old, new + 1)[1:], np.arange(leg.start + old, leg.stop) + 1.0]
        return np.concatenate(pieces)

    def source_steps(self, travel: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each step of a reference with that travel, the step of this one that it is most like."""
        origins = self.origins(travel)
        steps = np.minimum((origins[1:] + origins[:-1]) / 2, len(self) - 1).astype(np.intp)
        ends = np.cumsum([new + stage.hold for new, stage in zip(travel, self.route.stages, strict=True)], dtype=int)
        steps[ends - 1] = [leg.stop - 1 for leg in self.legs]
        return steps

    def resampled(self, travel: NDArray[np.intp]) -> "Reference":
        """The same motion, in other numbers of steps."""
        stretch = np.where(travel * self.travel > 0, self.duration / np.maximum(travel, 1), 1.0)
        return evolve(self._at(self.origins(travel)), travel=travel, stretch=stretch)

    def paced(self, stretches: Array) -> "Reference":
        """The motion in which each step has that stretch, with each stage's steps made equally long again."""
        origins, stretch = np.arange(len(self) + 1.0), np.ones(len(self.travel))
        for i, leg in enumerate(self.legs):
            if self.travel[i]:
                own = slice(leg.start, leg.start + self.travel[i] + 1)
                times = np.concatenate([[0], np.cumsum(stretches[own.start : own.stop - 1])])
                stretch[i] = times[-1] / self.travel[i]
                origins[own] = np.interp(np.linspace(0, times[-1], len(times)), times, origins[own])
        return evolve(self._at(origins), stretch=stretch)

    def _at(self, origins: Array) -> "Reference":
        """With states at those positions among the present ones, and the mean commands between them."""
        totals = interpolate(np.vstack([0 * self.commands[:1], self.commands.cumsum(0)]), origins)
        spans, nearest = np.diff(origins)[:, None], np.minimum(origins[:-1].astype(np.intp), len(self) - 1)
        means = np.clip(np.diff(totals, axis=0) / np.maximum(spans, 1e-9), self.commands.min(0), self.commands.max(0))
        commands = np.where(spans > 1e-6, means, self.commands[nearest])
        return evolve(self, states=interpolate(self.states, origins), commands=commands)


def wrapped(values: Array, is_angle: NDArray[np.bool_]) -> Array:
    """`values` with each angle, along the last axis, brought within a half turn of 0."""
    return np.asarray(values - is_angle * math.tau * np.round(values / math.tau))


def interpolate(rows: Array, positions: Array) -> Array:
    return np.column_stack([np.interp(positions, np.arange(len(rows)), column) for column in rows.T])
