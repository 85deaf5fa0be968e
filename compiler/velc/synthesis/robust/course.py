"""A reference as tuning sees it: a few points that stand for its stretches, and the room that it leaves at each."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.nominal.limits import END_OF_SLOT, SIGN, capacity_of
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import Reference
from velc.synthesis.nominal.scales import Scales
from velc.synthesis.robust.estimate import Probes, Timeline
from velc.synthesis.robust.linear import Linear, linear_of
from velc.synthesis.robust.lqg import Schedule, Structure, loads_for
from velc.synthesis.robust.settings import SETTINGS

SAMPLES = 3  # Of a stretch, whose mean is its point.


def give_of(plant: Plant, unit: Array) -> Array:
    """How far a reference can be expected to move away from each limit."""
    return np.asarray(SETTINGS.give * (1 + (np.arange(plant.signals) < plant.first_quantity)) * unit[:, END_OF_SLOT])


@frozen(eq=False, slots=False)
class Course:
    """`spare`, (steps, signals), is how far each signal may be from the reference in each step, if that moves a little.

    `clearance` is the same for the reference as it is.
    """

    plant: Plant
    scales: Scales
    reference: Reference
    scale: Array
    spare: Array
    clearance: Array
    capacity: Array  # The same wherever the reference is: infinite beside a wall or an obstacle.
    substeps: int

    @classmethod
    def of(
        cls,
        plant: Plant,
        scales: Scales,
        reference: Reference,
        scale: Array,
        signals: Array,
        limits: Array,
        unit: Array,
        substeps: int,
    ) -> "Course":
        clearance = (SIGN * (limits - signals[:, END_OF_SLOT, :, None])).min(-1)
        capacity = capacity_of(plant, limits)
        spare = np.minimum(np.maximum(clearance, give_of(plant, unit)), capacity)
        return cls(
            plant,
            scales,
            reference,
            scale,
            np.maximum(spare.min(1), 1e-9 * unit[:, 0]),
            clearance.min(1),
            capacity.min(1),
            substeps,
        )

    def crosses(self, room: Array) -> bool:
        """Whether moving the reference could give a tube of that size room that it lacks."""
        most = np.where(np.isfinite(self.capacity), self.spare, np.inf)
        return bool((np.minimum(room[:, 0, :, 0], 0.8 * most) > self.clearance).any())

    def gauged(self, radii: Array) -> Array:
        """Radii of the signals, (..., entries, signals), as the limits see them.

        A goal's sum of squares needs room in every direction, and an obstacle's only toward its centre.
        """
        plant, values = self.plant, self.linear.signals[self.timeline.points]
        around = np.sqrt(radii**2 @ plant.gauge.mix.T)
        for quantity in plant.gauge.softening:
            if not any(
                each.upper and plant.system.quantities[each.quantity] == quantity for each in plant.system.comparisons
            ):
                i = plant.first_quantity + quantity
                toward = (radii[..., i] + around[..., i] ** 2 / 2) / (2 * plant.gauge.of(values[:, i], quantity))
                around[..., i] = np.minimum(around[..., i], toward)
        return np.asarray(around)

    def cells_within(self, work: int) -> int:
        return max(work // (len(self.reference) + SETTINGS.overhead), 1)

    @cached_property
    def stride(self) -> float:
        """About the steps in a stretch."""
        return max(len(self.reference) / (SETTINGS.points * (1.5 if self.plant.planes else 1)), 1.0)

    @cached_property
    def cuts(self) -> tuple[NDArray[np.intp], int]:
        """Where each stretch begins, and then the end; and how many come before the cycle.

        One ends wherever a goal begins to be demanded, and wherever a leg ends.
        """
        reference, count = self.reference, len(self.reference)
        events = {0, *(leg.stop for leg in reference.legs), *(leg.stop - leg.stage.hold for leg in reference.legs)}
        parts = (np.linspace(a, b, max(round((b - a) / self.stride), 1) + 1) for a, b in pairwise(sorted(events)))
        cuts = np.unique(np.concatenate(list(parts)).round().astype(np.intp))
        return cuts, int(np.searchsorted(cuts, count if reference.loop is None else reference.loop))

    @cached_property
    def schedule(self) -> Schedule:
        cuts, once = self.cuts
        cycle = list(range(once, len(cuts) - 1))
        horizon = max(math.ceil(math.log2(len(self.reference))), 3)
        return Schedule(round(math.log2(self.stride)), [*range(once), *cycle * (1 if len(cycle) == 1 else 2)], horizon)

    @cached_property
    def timeline(self) -> Timeline:
        """The first stretch is cut finer, since the start's errors are at their greatest there."""
        cuts, once = self.cuts
        lengths, cycle = np.diff(cuts), range(once, len(cuts) - 1)
        early = np.unique([0, min(2, cuts[1]), cuts[1] // 4, cuts[1] // 2, cuts[1]])
        entries = [(0, end - start, end) for start, end in pairwise([0, *early])]
        entries += [(point, lengths[point], cuts[point + 1]) for point in range(1, once)]
        before, stride = len(entries), 2**self.schedule.level
        if len(cycle) == 1:
            dwells = [stride, 4 * stride, max(16 * stride, SETTINGS.least_dwell)]
            entries += [(once, each, cuts[-1]) for each in dwells]
            lap, laps = [before], sum(dwells) / stride
        else:
            lap, laps = (
                list(range(before, before + len(cycle))),
                max(2.0, SETTINGS.least_dwell / max(cuts[-1] - cuts[once], 1)),
            )
            entries += [(point, lengths[point], cuts[point + 1]) for point in cycle]
            entries += entries[before : before + (len(cycle) + 1) // 2]
        points, spans, steps = np.array(entries, np.intp).T
        return Timeline(points, spans, steps, np.array(lap, np.intp), laps)

    @cached_property
    def nearest(self) -> NDArray[np.intp]:
        """For each step, the entry of the timeline that ends nearest to it; in a cycle, the latest of those."""
        gaps = np.abs(np.arange(len(self.reference))[:, None] + 0.4 - self.timeline.steps)
        nearest: NDArray[np.intp] = gaps.shape[1] - 1 - gaps[:, ::-1].argmin(1)
        if len(self.timeline.lap) == 1:
            nearest[self.reference.loop :] = gaps.shape[1] - 1
        return nearest

    @cached_property
    def allowance(self) -> Array:
        """The least of `spare` about the end of each entry of the timeline, (entries, signals)."""
        steps = self.timeline.steps
        windows = (steps[self.nearest] == step for step in steps)
        return np.array([self.spare[window].min(0, initial=np.inf) for window in windows])

    @cached_property
    def farthest(self) -> Array:
        """A scaled error of each state that is too great, even where no limit says so."""
        return np.asarray(np.maximum(SETTINGS.farthest, 4 * self.start[: self.plant.states]))

    @cached_property
    def start(self) -> Array:
        radii = np.diff(np.array(self.scales.box, float))[:, 0] / 2
        return np.pad(radii, (0, self.plant.moving - len(radii))) / self.scale[: self.plant.moving]

    @cached_property
    def _samples(self) -> NDArray[np.intp]:
        cuts, shares = self.cuts[0], (np.arange(SAMPLES) + 0.5) / SAMPLES
        return np.asarray(cuts[:-1, None] + np.diff(cuts)[:, None] * shares, np.intp)

    @cached_property
    def linear(self) -> Linear:
        """At the middle of the parameters."""
        return self._at(np.zeros((1, self.plant.system.blocks.parameters)))[0]

    def probes(self, places: Array, cell: Array, severity: float = 1.0) -> Probes:
        key = len(places), places.tobytes()
        if key not in self._known:
            self._known[key] = self._at(np.vstack([np.zeros(places.shape[1]), places]))
        linear = self._known[key]
        return Probes(
            linear,
            linear.signals - linear.signals[0],
            self._moved,
            np.broadcast_to(cell, (len(places) + 1, len(cell))),
            severity,
        )

    @cached_property
    def _known(self) -> dict[tuple[int, bytes], Linear]:
        return {}

    def _at(self, places: Array) -> Linear:
        """The dynamics are those in the middle of each stretch, and what the parameters add is its mean."""
        every = linear_of(self.plant, self.reference.points[self._samples.ravel()], self.scale, places)
        parameter, drift = (
            each.reshape(len(places), len(self._samples), SAMPLES, *each.shape[2:]).mean(2)
            for each in (every.parameter, every.drift)
        )
        return evolve(every[:, SAMPLES // 2 :: SAMPLES], parameter=parameter, drift=drift)

    @cached_property
    def _moved(self) -> Array:
        plant = self.plant
        signals = plant.trace(self.reference.points[self._samples[:, SAMPLES // 2]], 1)[1]
        moves = np.abs(signals[:, 1] - signals[:, 0])[:, plant.first_quantity :][:, : len(plant.system.operands)]
        return np.asarray(moves * plant.system.model.continuous / (2 * self.substeps))

    def structure(self) -> Structure:
        """By Bryson's rule, a state's allowance is the deviation at which it alone would use up a signal's."""
        plant, system, linear, scale = self.plant, self.plant.system, self.linear, self.scale
        n, m = plant.states, plant.inputs
        mixed = np.sqrt(plant.gauge.mix @ linear.of_state**2)[:, plant.first_quantity :, :n].max(0)
        typical = self.allowance[2:].clip(max=1e100).min(0, initial=1e100)
        states = np.minimum((typical[plant.first_quantity :, None] / (mixed + 1e-150)).min(0, initial=np.inf), 0.3)
        commands = np.maximum(np.median(self.spare[:, :m], 0) / scale[plant.moving : -1], 1e-6)
        slews = [float(each.slew.size) if each.slew else np.inf for each in system.model.inputs]
        measured = np.flatnonzero(system.is_read[:n])
        error = np.concatenate([system.sensor_error[measured] / scale[measured], system.sensor_error[plant.moving :]])
        allowance = np.concatenate([np.maximum(states, 1e-6), np.tile(commands, system.interface.history + 1)])
        slew = np.minimum(slews / scale[plant.moving : -1], commands).clip(1e-9)
        bare = Structure(plant, measured, error, self.start, allowance, slew, np.zeros((n + len(error), 0)))
        return evolve(bare, loads=loads_for(bare, linear))
