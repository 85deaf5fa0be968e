"""What is tried on one way through the graph, from one box: seeds and tempers, the cheapest first."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial

import numpy as np
from attrs import evolve

from velc.controller.plan import Array
from velc.graph import Graph, Stage
from velc.language.expression import names_in
from velc.language.predicate import AllOf
from velc.proof.start import Box
from velc.proof.system import System
from velc.synthesis.clock import Clock
from velc.synthesis.design import Design
from velc.synthesis.nominal.descent import Descent
from velc.synthesis.nominal.limits import has_choice
from velc.synthesis.nominal.motion import find_motion, repaced
from velc.synthesis.nominal.reference import Reference, Route
from velc.synthesis.nominal.scales import plant_for, scales_of
from velc.synthesis.package import Piece
from velc.synthesis.routes import Way, route_of
from velc.synthesis.seeds.geometric import Style, geometric_seed, is_obstructed, is_walled_in
from velc.synthesis.seeds.orbit import orbiting
from velc.synthesis.seeds.swing import dynamic_seed
from velc.synthesis.seeds.terrain import Terrain
from velc.synthesis.shorten import pieces_of, revised_pieces

log = logging.getLogger(__name__)

BRISK, CALM, CAUTIOUS = 0.02, 0.7, 6.0  # Weights of the commands' effort against the duration.
RESERVE = 0.15  # The share of each command's range that a motion leaves for feedback.
CELLS = {1: 200, 2: 40, 3: 14, 4: 8}  # To a state's size, by the number of states.


class Attempts:
    def __init__(self, system: System, graph: Graph, way: Way, box: Box, clock: Clock, substeps: int = 1) -> None:
        self.system, self.graph, self.way = system, graph, way
        self.box, self.clock, self.substeps = box, clock, substeps
        self.route = route_of(graph, way)
        plant, self.stiffness = plant_for(system, box)
        self.terrain = Terrain(plant, scales_of(plant, self.route, box))
        self.reserve = RESERVE
        self.sketched: Descent | None = None
        self.stuck: Descent | None = None  # The nearest thing to a motion, where none was found.
        self.nearest: Design | None = None  # The nearest thing to a proof.

    @cached_property
    def starts_badly(self) -> bool:
        """Whether some state of the box already breaks what must hold from the start. Then nothing will help."""
        ends, random = np.array(self.box[: len(self.system.states)], float), np.random.default_rng(0)
        corners, inside = random.integers(0, 2, (64, len(ends))), random.random((64, len(ends)))
        shares = np.vstack([corners, inside, np.full(len(ends), 0.5)])
        states = ends[:, 0] + shares * np.diff(ends)[:, 0]
        return bool((self.terrain.margin_at(self.terrain.safe(self.route.stages[0]), states) < -1e-9).any())

    def stages_without_a_goal(self) -> list[int]:
        """Those of the graph's stages on this way for which no state is found that is safe and meets the goal."""
        terrain, random = self.terrain, np.random.default_rng(0)
        start = terrain.scales.start[: len(self.system.states)]

        def has_goal(stage: Stage) -> bool:
            wanted = AllOf((stage.goal.predicate, terrain.safe(stage)))
            return bool(terrain.margin_at(wanted, terrain.places(wanted, start, random)).max() > -1e-3)

        return [i for i in self.way[0] if not has_goal(self.graph.stages[i])]

    def sketch(self, reserve: float = RESERVE, hasty: bool = False) -> Reference | None:
        """A quick motion of the undisturbed plant, from the first seed that gives one.

        If `hasty`, a seed is dropped once it has grown far longer than it was, and is still no motion.
        """
        self.reserve = reserve
        states, nonlinear = len(self.system.states), _bends_with_state(self.system)
        geometric = cache(partial(geometric_seed, self.terrain, self.route, Style()))
        searched = partial(self._dynamic, self.route)
        seeds: list[Callable[[], Reference | None]] = [geometric]
        if self._has_obstacles() and not self.system.model.continuous:
            seeds.append(lambda: _rerouted(geometric(), hops=True))
        if self.route.loop:
            seeds.append(lambda: _rerouted(geometric(), leaps=True))
        if self.route.rests:
            seeds.append(lambda: orbiting(self.terrain, geometric()))
        if nonlinear:
            # Where a search over the plant's own motions is cheap, it finds swings and reversals that a descent cannot.
            is_cheap = states <= 2 or (
                states == 3 and (is_walled_in(self.terrain, self.route) or is_obstructed(self.terrain, geometric()))
            )
            seeds.insert(0 if is_cheap else len(seeds), searched)
        motion = next(filter(None, (self._motion(seed(), BRISK, hasty) for seed in seeds)), None)
        self.sketched = motion and (self._better_entry(motion, geometric()) if motion.reference.route.loop else motion)
        return self.sketched.reference if self.sketched else None

    def _has_obstacles(self) -> bool:
        clauses = [*self.system.model.always, *(c for stage in self.route.stages for c in (stage.goal, *stage.ensure))]
        return any(has_choice(clause.predicate) for clause in clauses)

    def _better_entry(self, motion: Descent, geometric: Reference) -> Descent:
        """The motion, or one that joins its cycle in a way that does much better."""
        reference, (cycle, prefix) = motion.reference, motion.reference.cost()
        route = reference.route
        assert route.loop
        # A very short way in lets the start hold the cycle back.
        if not route.rests and reference.duration[route.loop - 1] < 0.5 * reference.duration[-1]:
            later = evolve(route_of(self.graph, self.way, 2), hops=route.hops)
            other = self._motion(geometric_seed(self.terrain, later, Style()), BRISK)
            return other if other and other.reference.cost()[0] < 0.99 * cycle else motion
        # A state that only decays toward the cycle takes very long to get there, unless it may leap the rest.
        if not route.leaps and prefix > 4 * geometric.cost()[1]:
            other = self._motion(_rerouted(geometric, hops=route.hops, leaps=True), BRISK)
            return other if other and other.reference.cost()[1] < 0.6 * prefix else motion
        return motion

    def first_pieces(self, patient: bool = True) -> Iterator[Piece]:
        """What comes of the sketch."""
        if self.sketched and not self.starts_badly:
            yield from self._pieces(self.sketched, easings=6 if patient else 3)

    def resumed_pieces(self, reference: Reference, gain: Array) -> Iterator[Piece]:
        """What comes of an earlier controller."""
        descent = Descent(self.terrain.plant, self.terrain.scales, reference, BRISK, RESERVE, self.clock)
        descent.violation = 0.0
        with contextlib.suppress(np.linalg.LinAlgError):
            design = Design(descent, self.substeps)
            design.gains = evolve(design.gains, table=gain, may_reweigh=False)
            yield from revised_pieces(design)

    def further_pieces(self) -> Iterator[Iterator[Piece]]:
        """What comes of other seeds and tempers, one attempt at a time."""
        log.info("trying other motions")
        path, loop = self.way
        later = self.route if loop is None else route_of(self.graph, self.way, len(path) - loop + 1)
        yield self._pieces(self._motion(geometric_seed(self.terrain, later, Style(clearance=0.3, slowness=3)), CALM))
        yield self._pieces(self._motion(self._dynamic(evolve(later, hops=True), 1.5, 0.2), CALM))
        for variety in range(1, 5):
            route, style = (later, self.route)[variety % 2], Style(0.1 * variety, variety, 1.5 * variety)
            yield self._pieces(self._motion(geometric_seed(self.terrain, route, style), (CAUTIOUS, CALM)[variety % 2]))

    def _dynamic(self, route: Route, fineness: float = 1.0, caution: float = 0.0) -> Reference | None:
        cells = round(fineness * CELLS.get(len(self.system.states), 4))
        return dynamic_seed(self.terrain, route, cells, 1 - self.reserve - caution, self.clock)

    def _motion(self, seed: Reference | None, effort: float, hasty: bool = False) -> Descent | None:
        if seed is None:
            return None
        log.debug("seed %s, effort %g", seed.travel, effort)
        descent = Descent(self.terrain.plant, self.terrain.scales, seed, effort, self.reserve, self.clock)
        with contextlib.suppress(np.linalg.LinAlgError):
            if find_motion(descent, self.reserve == RESERVE, 2 * len(seed) + 200 if hasty else np.inf):
                return repaced(descent) if self._has_obstacles() else descent
        if self.stuck is None or descent.violation < 0.7 * self.stuck.violation:
            self.stuck = descent
        return None

    def _pieces(self, motion: Descent | None, easings: int = 6) -> Iterator[Piece]:
        if motion is None:
            return
        with contextlib.suppress(np.linalg.LinAlgError):
            design = Design(motion, self.substeps)
            try:
                yield from pieces_of(design, easings)
            finally:
                if self.nearest is None or design.nearest.excess < 0.9 * self.nearest.excess:
                    self.nearest = design.nearest


def _bends_with_state(system: System) -> bool:
    return bool(names_in(system.errors) & {state.name for state in system.states})


def _rerouted(seed: Reference, hops: bool = False, leaps: bool = False) -> Reference:
    return evolve(seed, route=evolve(seed.route, hops=hops, leaps=leaps))
