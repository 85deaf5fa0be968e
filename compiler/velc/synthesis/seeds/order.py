"""Which seeds are tried for a route, and in what order."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from attrs import evolve

from velc.model.expression import names_in
from velc.synthesis.clock import Clock
from velc.synthesis.nominal.limits import has_choice
from velc.synthesis.nominal.reference import Reference, Route
from velc.synthesis.seeds.geometric import Style, geometric_seed, is_obstructed, is_walled_in
from velc.synthesis.seeds.heading import aimed
from velc.synthesis.seeds.orbit import orbiting
from velc.synthesis.seeds.shuffle import shuffling
from velc.synthesis.seeds.swing import dynamic_seed
from velc.synthesis.seeds.terrain import Terrain
from velc.synthesis.seeds.vehicle import Vehicle, is_helpless_at_rest, vehicle_of

CELLS = {1: 200, 2: 40, 3: 14, 4: 8}  # To a state's size, by the number of states.


class Seeds:
    def __init__(self, terrain: Terrain, route: Route, clock: Clock) -> None:
        self.terrain, self.route, self.clock = terrain, route, clock
        self.system, self.vehicle = terrain.plant.system, vehicle_of(terrain)

    def in_order(self, authority: float) -> Iterator[Reference | None]:
        """Each is made only when it is asked for. `authority` is the share of each command's range that may be used."""
        route, states = self.route, len(self.system.states)
        if self.vehicle and route.loop and self.must_stir:
            yield from self._stirring(self.vehicle)
        bends = bool(names_in(self.system.errors) & {state.name for state in self.system.states})
        # Where a search over the plant's own motions is cheap, it finds swings and reversals that a descent cannot.
        searches_first = bends and (states <= 2 or (states == 3 and self._is_winding()))
        if searches_first:
            yield self.searched(route, authority)
        yield self.plain
        if self.vehicle:
            yield self._geometric
        if self.has_obstacles and not self.system.model.continuous:
            yield rerouted(self._geometric, hops=True)
        if route.loop:
            yield rerouted(self._geometric, leaps=True)
        if route.rests:
            yield orbiting(self.terrain, self._geometric)
        if bends and not searches_first:
            yield self.searched(route, authority)

    @cached_property
    def plain(self) -> Reference:
        return self._aimed(self._geometric)

    def straight(self, route: Route, style: Style) -> Reference:
        """Like `plain`, for another route or style."""
        return self._aimed(geometric_seed(self.terrain, route, style))

    def searched(self, route: Route, authority: float, fineness: float = 1.0) -> Reference | None:
        cells = round(fineness * CELLS.get(len(self.system.states), 4))
        return dynamic_seed(self.terrain, route, cells, authority, self.clock)

    @cached_property
    def must_stir(self) -> bool:
        """Whether a cycle in which the plant stands still cannot be proved."""
        return self.vehicle is not None and is_helpless_at_rest(self.terrain, self.vehicle)

    @cached_property
    def has_obstacles(self) -> bool:
        clauses = [*self.system.model.always, *(c for stage in self.route.stages for c in (stage.goal, *stage.ensure))]
        return any(has_choice(clause.predicate) for clause in clauses)

    def _stirring(self, vehicle: Vehicle) -> Iterator[Reference | None]:
        """For a cycle whose goals are so near each other that the quickest motion would all but stand still."""
        yield shuffling(self.terrain, vehicle, self.plain)
        spans = np.ptp(self.plain.states[self.plain.loop :], axis=0)
        if self.route.rests:
            if orbit := orbiting(self.terrain, self.plain):
                yield rerouted(orbit, stirs=True)
        elif spans[vehicle.plane].max() < 2 * vehicle.stride and spans[vehicle.heading] < 2 * vehicle.turns.max():
            yield rerouted(self.straight(self.route, Style(variety=1)), stirs=True)

    @cached_property
    def _geometric(self) -> Reference:
        return geometric_seed(self.terrain, self.route, Style())

    def _aimed(self, seed: Reference) -> Reference:
        return aimed(self.terrain, self.vehicle, seed) if self.vehicle else seed

    def _is_winding(self) -> bool:
        return is_walled_in(self.terrain, self.route) or is_obstructed(self.terrain, self._geometric)


def rerouted(seed: Reference, hops: bool = False, leaps: bool = False, stirs: bool = False) -> Reference:
    return evolve(seed, route=evolve(seed.route, hops=hops, leaps=leaps, stirs=stirs))
