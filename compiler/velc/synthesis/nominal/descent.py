"""Repeated improvement of a reference, with a trust region, and with steps added or removed as its duration changes."""

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.expression import terms_of
from velc.synthesis.clock import Clock
from velc.synthesis.nominal.improve import Aim, Improvement, improve
from velc.synthesis.nominal.limits import END_OF_SLOT, SIGN, by_end, limits_of
from velc.synthesis.nominal.plant import Linearisation, Plant
from velc.synthesis.nominal.reference import Reference
from velc.synthesis.nominal.scales import Scales, units_of

PENALTY = 2e3  # For each step.
FEASIBLE = 1.5e-3  # A violation below this is what finite penalties leave.
MOST_TRUST = 0.5
FULLEST = 0.995  # The share of an interval that is ever set aside for the tube.


class Descent:
    def __init__(
        self, plant: Plant, scales: Scales, reference: Reference, effort: float, reserve: float, clock: Clock
    ) -> None:
        self.plant, self.scales, self.effort, self.clock = plant, scales, effort, clock
        self.reserve = reserve  # The share of each command's range kept for feedback, until a tube says what it needs.
        self.smoothness = self.calm = 0.0
        self.trust, self.violation, self.defect = MOST_TRUST, np.inf, np.inf
        self.prices = np.zeros((len(reference), 3, plant.signals, 2))
        self.costates = np.zeros((len(reference), plant.moving))
        self.change = np.zeros_like(reference.states)
        self.inertia, self.longest = 0.0, np.maximum(reference.route.most_travel, 1.0)
        if reference.route.rests:  # An equilibrium is sought first, and a longer loop only if there is none.
            self.longest[-1] = min(self.longest[-1], 2 * reference.travel[-1] if reference.travel[-1] > 3 else 1)
        self.shortest = np.ones(len(reference.travel))
        if reference.route.stirs:
            self.shortest[reference.route.loop :] = reference.travel[reference.route.loop :]
        self._take(reference)

    def __str__(self) -> str:
        return f"{self.reference.duration.round(1)}, violation {self.violation:.2g}, defect {self.defect:.2g}"

    def _take(self, reference: Reference) -> None:
        self.reference = reference
        self.scale = self.scales.of_points(self.plant, reference.states)
        self.linear: Linearisation = self.plant.linearise(reference.points)
        self.unit = units_of(self.plant, reference.points, self.linear, self.scale)
        defects = (self.linear.following - reference.states[1:]) / self.scale[: self.plant.moving]
        self.defect = self.dynamics_defect = float(np.abs(defects * reference.strictness).sum(0).max())

    def limits(self, room: Array) -> Array:
        return limits_of(self.plant, self.reference, self.linear.signals, self.unit, self._bounded(room))

    def _bounded(self, room: Array) -> Array:
        unit = self.unit[:, END_OF_SLOT, :, None]
        return np.clip(room, -unit, 2 * unit)

    def step(
        self, limits: Array, room: Array, ceiling: Array | None, slack: float = 100.0, paced: bool = False
    ) -> None:
        """Improve the reference once, keeping `room` from the `limits` as far as they allow.

        Durations may change, up to `ceiling`, unless that is None.
        """
        self.clock.check()
        free_time = ceiling is not None
        room, width = self._bounded(room), np.maximum(np.diff(limits), 0)
        room = room * np.minimum(1, FULLEST * width / np.maximum(room.sum(-1, keepdims=True), 1e-300))
        pulls = by_end((self.prices * SIGN).sum(-1))
        curvature = self.plant.curvature(self.reference.points, self.costates, pulls) + self._kinks(pulls)
        aim = Aim(
            self.scale,
            self.unit,
            self.trust,
            None if ceiling is None else np.stack([self.shortest, np.clip(ceiling, self.shortest, self.longest)]),
            paced,
            self.effort * free_time,
            self.smoothness * free_time,
            self.calm * free_time,
            self.inertia if free_time else 100.0,
            PENALTY * max(len(self.reference), 50) * (1 if free_time else 100),
            slack,
        )
        better = improve(self.plant, self.reference, self.linear, limits - SIGN * room, curvature, aim)
        if better is None:
            self.trust, self.costates, self.prices = self.trust / 2, 0 * self.costates, 0 * self.prices
            return
        self._adapt_trust(better)
        self.prices, self.costates, self.violation = better.prices, better.costates, better.violation
        self._take(better.reference)
        overshoot = SIGN * (self.linear.signals[:, END_OF_SLOT, :, None] - limits) + room
        self.defect = max(self.defect, float((overshoot / self.unit[:, END_OF_SLOT, :, None])[1:].max(initial=0)))

    def _kinks(self, pulls: Array) -> Array | float:
        """The curvature of parabolas that touch each compared ramp and its mirror image, so no step leaps a kink."""
        first, quantities, linear = self.plant.first_quantity, self.plant.system.quantities, self.linear
        curvature: Array | float = 0.0
        for node, i in quantities.items():
            for weight, term in terms_of(node):
                if term.op == "ramp":
                    j = first + quantities[term.operands[0]]
                    size = np.abs(pulls[..., first + i] * float(weight)) / (
                        np.abs(linear.signals[..., j]) + 0.01 * self.unit[..., j]
                    )
                    curvature = curvature + np.einsum(
                        "te,tei,tej->tij", size / 2, linear.slopes[:, :, j], linear.slopes[:, :, j]
                    )
        return curvature

    def _adapt_trust(self, better: Improvement) -> None:
        """Halve the region when a step undoes the last one, and widen it when they agree."""
        old, new = self.change.ravel(), better.change.ravel()
        agreement = old @ new / (np.linalg.norm(old) * np.linalg.norm(new) + 1e-30)
        if agreement < -0.3 and np.abs(new).max() > self.trust / 4:
            self.trust = max(self.trust / 2, 0.01)
        elif agreement > 0.3 or np.abs(new).max() < self.trust / 2:
            self.trust = min(1.5 * self.trust, MOST_TRUST)
        self.change = better.change

    def strain(self) -> Array:
        """How hard the last step had to push each stage, or bend its limits."""
        pushes = np.abs(self.costates * self.scale[: self.plant.moving]).sum(1)
        bends = (self.prices.sum(-1) * self.unit[:, END_OF_SLOT])[..., self.plant.inputs :].sum((1, 2))
        return np.array([(pushes + bends)[leg.start : leg.stop].max() for leg in self.reference.legs])

    def whole_steps(self) -> NDArray[np.intp]:
        """The travel of each stage, rounded up."""
        route = self.reference.route
        return np.clip(np.ceil(self.reference.duration - 0.02).astype(np.intp), route.least_travel, route.most_travel)

    def is_stretched(self, share: float) -> bool:
        """Whether some stage is off its steps by more than that share, and by enough to change their number."""
        reference = self.reference
        off = np.abs(reference.stretch - 1) > np.maximum(share, np.minimum(0.06, 1 / np.maximum(reference.travel, 1)))
        return bool((off & (self.whole_steps() != reference.travel)).any())

    def resample(self, travel: NDArray[np.intp], fix_time: bool = False) -> NDArray[np.intp]:
        """Give the stages that travel. Returns the old step that each new one comes from."""
        steps, reference = self.reference.source_steps(travel), self.reference.resampled(travel)
        self.prices, self.costates, self.change = self.prices[steps], self.costates[steps], self.change[[*steps, -1]]
        self._take(evolve(reference, stretch=np.ones(len(travel))) if fix_time else reference)
        return steps
