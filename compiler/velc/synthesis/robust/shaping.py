"""Slow, smooth references, with their steps fixed, that keep away from their limits."""

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.nominal.descent import FEASIBLE, Descent
from velc.synthesis.nominal.limits import capacity_of
from velc.synthesis.nominal.reference import Reference
from velc.synthesis.robust.course import Course, give_of
from velc.synthesis.robust.settings import SETTINGS

MOST_STEPS = 12


@frozen(eq=False)
class Shape:
    """A reference whose goals are held for `settling` steps longer than its task asks."""

    sketch: Descent
    reference: Reference
    settling: NDArray[np.intp]

    @property
    def true(self) -> Reference:
        """The same, on the task's own stages."""
        route = evolve(self.sketch.reference.route, hops=True)
        return evolve(self.reference, route=route, travel=self.reference.travel + self.settling)

    @property
    def slowness(self) -> float:
        """The most times that a leg is as long as the quickest, where deadlines have cut it short."""
        return float((self.true.travel / np.maximum(self.sketch.reference.duration, SETTINGS.fewest_steps)).max())

    @property
    def is_bang_bang(self) -> bool:
        """Whether some command still reaches both of its limits, which leaves feedback nothing."""
        limits, commands = self.sketch.plant.limits, self.reference.commands
        return bool((np.ptp(commands, axis=0) > 0.98 * np.diff(limits)[:, 0]).any())

    def course(self, substeps: int) -> Course:
        descent = self._descent(self.true)
        limits = descent.limits(np.zeros(descent.prices.shape))
        return Course.of(
            descent.plant,
            descent.scales,
            descent.reference,
            descent.scale,
            descent.linear.signals,
            limits,
            descent.unit,
            substeps,
        )

    def smoothed(self, room: Array | None = None) -> "Shape | None":
        """The smoothest motion through the middle of each goal, with that `room` on the task's own stages besides."""
        descent = self._descent(self.reference)
        scale, count = descent.scale[descent.plant.moving : -1], len(self.reference)
        for _ in range(MOST_STEPS):
            # With this weight the present roughness costs about 1, so the plant's equations still count for far more.
            roughness = float(((np.diff(descent.reference.commands, axis=0) / scale) ** 2).sum())
            descent.smoothness = 1 / max(roughness, 1e-3 / count)
            changes = np.diff(descent.reference.states, axis=0) / descent.scale[: descent.plant.moving]
            descent.calm = 1 / max(float((changes**2).sum()), 1e-3 / count)
            if descent.plant.planes:  # A vehicle can undo a sideways error only as it moves, so it keeps an even speed.
                descent.effort = (
                    descent.smoothness * self.reference.merit / (SETTINGS.ramp * self.reference.travel.max()) ** 2
                )
            limits = descent.limits(np.zeros(descent.prices.shape) if room is None else room)
            descent.step(
                limits,
                np.maximum(_centring(descent, limits), 0 if room is None else room),
                descent.longest,
                SETTINGS.firmness,
            )
            if descent.dynamics_defect < 0.05 and np.abs(descent.change).max() < 0.1:
                break
        return evolve(self, reference=descent.reference).with_room(np.zeros(descent.prices.shape))

    def with_room(self, room: Array) -> "Shape | None":
        """The nearest motion that leaves `room`, or as much of it as it can. None if it finds no motion."""
        descent = self._descent(self.true)
        for slack in (100.0, 1e-5):
            for _ in range(MOST_STEPS // 3):
                descent.step(descent.limits(room), room, None, slack=slack)
                if descent.dynamics_defect < FEASIBLE / 5:
                    moved = descent.reference
                    return evolve(self, reference=evolve(self.reference, states=moved.states, commands=moved.commands))
        return None

    def _descent(self, reference: Reference) -> Descent:
        descent = Descent(self.sketch.plant, self.sketch.scales, reference, SETTINGS.effort, 0.0, self.sketch.clock)
        descent.shortest = descent.longest = np.maximum(reference.travel, 1.0)
        return descent


def _centring(descent: Descent, limits: Array) -> Array:
    """Most of each interval that is far narrower than its signal's usual one: a goal, or a passage.

    A vehicle also keeps clear of every limit, since its quickest path grazes them all.
    """
    capacity = capacity_of(descent.plant, limits)
    is_narrow = capacity < 0.6 * capacity.min(1).max(0)
    is_narrow[..., : descent.plant.first_quantity] = False
    leaving = np.minimum(np.arange(1, len(limits) + 1) / (0.2 * descent.reference.travel[0] + 1), 1)[:, None, None]
    room = np.where(is_narrow, SETTINGS.centring * capacity, 0)
    if descent.plant.planes:
        room = np.maximum(room, np.minimum(give_of(descent.plant, descent.unit), 0.5 * capacity))
    return np.asarray((leaving * room)[..., None] * np.ones(2))


def slowed(sketch: Descent, factor: float) -> Shape:
    """The quick motion, stretched in time as far as its deadlines allow. It need not obey the plant yet."""
    quick, route = sketch.reference, sketch.reference.route
    travel = np.minimum(np.ceil(factor * np.maximum(quick.duration, SETTINGS.fewest_steps)), route.most_travel).astype(
        np.intp
    )
    rests = np.array([stage.hold > 0 for stage in route.stages])
    if route.stirs or (route.rests and quick.travel[-1] == 1):
        travel[route.loop :] = quick.travel[route.loop :]
        rests[-2] |= not route.stirs
    spare = np.maximum(travel - np.ceil(1.5 * quick.duration), 0)
    settling = (rests * np.minimum(SETTINGS.settling * travel, spare)).astype(np.intp)
    longer = quick.resampled(travel - settling)
    stages = tuple(
        evolve(stage, hold=stage.hold + int(more)) for stage, more in zip(route.stages, settling, strict=True)
    )
    ends = [leg.start + steps for leg, steps in zip(longer.legs, longer.travel, strict=True)]
    rows = np.sort(np.concatenate([np.arange(len(longer) + 1), np.repeat(ends, settling)]))
    commands = longer.commands[np.minimum(rows[:-1], len(longer) - 1)]
    return Shape(
        sketch,
        Reference(evolve(route, stages=stages), longer.travel, np.ones(len(travel)), longer.states[rows], commands),
        settling,
    )
