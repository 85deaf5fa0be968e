"""Predicates as margins over batches of states, for the planners that make seeds."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from velc.controller import Array
from velc.model.graph import Stage
from velc.model.predicate import AllOf, Predicate, conjuncts, names_of
from velc.synthesis.nominal.limits import domain_of
from velc.synthesis.nominal.margins import score
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import wrapped
from velc.synthesis.nominal.scales import Scales

CANDIDATES = 48
PROJECTIONS = 40


@frozen(eq=False)
class Terrain:
    plant: Plant
    scales: Scales

    def safe(self, *stages: Stage) -> AllOf:
        """What must hold throughout each of `stages`, as far as it concerns states alone."""
        system = self.plant.system
        inputs = {command.name for command in system.model.inputs}
        clauses = dict.fromkeys([*system.model.always, *(clause for stage in stages for clause in stage.ensure)])
        parts = [*(clause.predicate for clause in clauses), *filter(None, map(domain_of, system.nodes))]
        return AllOf(tuple(each for part in parts for each in conjuncts(part) if not inputs & names_of(each)))

    def values(self, states: Array) -> Array:
        return self.plant.quantities(states, self._commands(states))

    def gradients(self, states: Array) -> Array:
        """In units of the states' sizes."""
        return self.plant.gradients(states, self._commands(states)) * self.scales.size

    def units(self, states: Array) -> Array:
        """A typical slope of each quantity among `states`."""
        norms = np.linalg.norm(self.gradients(states[:: len(states) // 64 + 1]), axis=-1).mean(0)
        return np.where(norms > 0, norms, 1.0)

    def margin(self, predicate: Predicate, first: Array, second: Array, unit: Array) -> Array:
        """The margin with which one side of each `or` holds at both of two batches of the quantities' values."""
        return np.asarray(
            score(predicate, self.plant, np.minimum(first, second), np.maximum(first, second), unit).value
        )

    def margin_at(self, predicate: Predicate, states: Array) -> Array:
        values = self.values(states)
        return self.margin(predicate, values, values, self.units(states))

    def places(self, predicate: Predicate, near: Array, random: np.random.Generator) -> Array:
        """States that meet `predicate`, the nearest to `near` first; or, if none is found, the best miss."""
        can_move = ~self.plant.system.is_constant[1 : 1 + self.plant.states]
        moving = self.mentioned([predicate]) * can_move
        spread = np.linspace(0, 2, CANDIDATES)[:, None] * self.scales.size * moving
        states = np.clip(near + spread * random.standard_normal(spread.shape), *self.scales.bounds.T)
        for attempt in range(PROJECTIONS):
            values, gradients = self.values(states), self.gradients(states) * can_move
            unit = np.linalg.norm(gradients, axis=-1) + 1e-12
            scored = score(predicate, self.plant, values, values, unit)
            inside = scored.value >= 0
            if inside.all() or attempt == PROJECTIONS - 1:
                break
            # Step just past the comparison that is missed by most.
            worst, direction = np.zeros(len(states)), np.zeros_like(states)
            for comparison, where in scored.chosen(~inside):
                i, limit = self.plant.gauge.limit_of(comparison)
                over = (values[:, i] - limit) / unit[:, i]
                miss = np.where(where, over if comparison.upper else -over, 0)
                worse = miss > worst
                step = -np.sign(over) * np.minimum(miss + 0.02 * 0.7**attempt, 1) / unit[:, i]
                worst[worse], direction[worse] = miss[worse], (gradients[:, i] * step[:, None])[worse]
            states = states + direction * self.scales.size
        states = self.unwound(states, near)
        if not inside.any():
            return np.asarray(states[[np.argmax(scored.value)]])
        distances = np.linalg.norm((states[inside] - near) / self.scales.size, axis=1)
        return np.asarray(states[inside][np.argsort(distances, kind="stable")])

    def unwound(self, states: Array, near: Array) -> Array:
        """`states` with each angle within a half turn of `near`."""
        return near + wrapped(states - near, self.plant.is_angle[: self.plant.states])

    def mentioned(self, predicates: Sequence[Predicate]) -> Array:
        """1 for each state that the predicates name, else 0."""
        names = names_of(AllOf(tuple(predicates)))
        return np.array([float(state.name in names) for state in self.plant.system.states])

    def _commands(self, states: Array) -> Array:
        return np.tile(self.plant.limits.mean(1), (len(states), 1))
