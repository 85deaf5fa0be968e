"""What is tried on one way through the graph, from one box: seeds and tempers, the cheapest first."""

import contextlib
import copy
import logging
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve

from velc.controller import Array
from velc.model.graph import Graph, Stage
from velc.model.predicate import AllOf
from velc.proof.cover import Box
from velc.proof.system import System
from velc.synthesis.clock import Clock
from velc.synthesis.design import Design
from velc.synthesis.nominal.descent import Descent
from velc.synthesis.nominal.motion import find_motion, repaced
from velc.synthesis.nominal.reference import Reference
from velc.synthesis.nominal.scales import plant_for, scales_of
from velc.synthesis.package import Piece
from velc.synthesis.routes import Way, route_of
from velc.synthesis.seeds.geometric import Style, geometric_seed
from velc.synthesis.seeds.order import Seeds, rerouted
from velc.synthesis.seeds.terrain import Terrain
from velc.synthesis.shorten import pieces_of, revised_pieces

if TYPE_CHECKING:
    from velc.synthesis.robust.tuning import Tuning

log = logging.getLogger(__name__)

BRISK, CALM, CAUTIOUS = 0.02, 0.7, 6.0  # Weights of the commands' effort against the duration.
RESERVE = 0.15  # The share of each command's range that a motion leaves for feedback.


class Attempts:
    def __init__(self, system: System, graph: Graph, way: Way, box: Box, clock: Clock, substeps: int = 1) -> None:
        self.system, self.graph, self.way = system, graph, way
        self.box, self.clock, self.substeps = box, clock, substeps
        self.route = route_of(graph, way)
        plant, self.stiffness = plant_for(system, box)
        self.terrain = Terrain(plant, scales_of(plant, self.route, box))
        self.seeds, self.reserve = Seeds(self.terrain, self.route, clock), RESERVE
        self.sketched: Descent | None = None
        self.quickest: Descent | None = None  # The sketch, as it was before any design changed it.
        self.tuning: Tuning | None = None  # The robust solver's nearest thing to a proof.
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
        motions = (self._motion(seed, BRISK, hasty) for seed in self.seeds.in_order(1 - reserve))
        motion = next(filter(None, motions), None)
        self.sketched = motion and (self._better_entry(motion) if motion.reference.route.loop else motion)
        self.quickest = copy.copy(self.sketched)
        return self.sketched.reference if self.sketched else None

    def _better_entry(self, motion: Descent) -> Descent:
        """The motion, or one that joins its cycle in a way that does much better."""
        reference, (cycle, prefix) = motion.reference, motion.reference.cost()
        route = reference.route
        assert route.loop
        if route.stirs:
            return motion
        # A very short way in lets the start hold the cycle back.
        if not route.rests and reference.duration[route.loop - 1] < 0.5 * reference.duration[-1]:
            later = evolve(route_of(self.graph, self.way, 2), hops=route.hops)
            other = self._motion(self.seeds.straight(later, Style()), BRISK)
            return other if other and other.reference.cost()[0] < 0.99 * cycle else motion
        # A state that only decays toward the cycle takes very long to get there, unless it may leap the rest.
        if not route.leaps and prefix > 4 * self.seeds.plain.cost()[1]:
            other = self._motion(rerouted(self.seeds.plain, hops=route.hops, leaps=True), BRISK)
            if other and other.reference.cost()[0] < 1.02 * cycle + 0.5 and other.reference.cost()[1] < 0.6 * prefix:
                return other
        return motion

    def first_pieces(self, patient: bool = True) -> Iterator[Piece]:
        """What comes of the sketch."""
        if self.sketched and not self.starts_badly:
            yield from self._pieces(self.sketched, easings=6 if patient else 3)

    def robust_pieces(self) -> Iterator[Piece]:
        """What the robust solver makes of the sketch, each quicker than the last."""
        if not self.quickest or self.starts_badly:
            return
        from velc.synthesis.robust.solver import solve_edge  # It loads scipy's optimisers, which most tasks never need.

        log.info("tuning an LQG controller on a slower motion")
        with contextlib.suppress(np.linalg.LinAlgError):
            for found in solve_edge(self.quickest, self.clock):
                if isinstance(found, Piece):
                    yield found
                elif not self.tuning or found.shortfall < self.tuning.shortfall:
                    self.tuning = found

    def resumed_pieces(self, reference: Reference, gain: Array) -> Iterator[Piece]:
        """What comes of an earlier controller."""
        reference = rerouted(reference, hops=True, stirs=reference.route.rests and self.seeds.must_stir)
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
        yield self._pieces(self._motion(self.seeds.straight(later, Style(clearance=0.3, slowness=3)), CALM))
        yield self._pieces(self._motion(self.seeds.searched(evolve(later, hops=True), 0.8 - self.reserve, 1.5), CALM))
        for variety in range(1, 5):
            route, style = (later, self.route)[variety % 2], Style(0.1 * variety, variety, 1.5 * variety)
            yield self._pieces(self._motion(geometric_seed(self.terrain, route, style), (CAUTIOUS, CALM)[variety % 2]))

    def _motion(self, seed: Reference | None, effort: float, hasty: bool = False) -> Descent | None:
        if seed is None:
            return None
        log.debug("seed %s, effort %g", seed.travel, effort)
        descent = Descent(self.terrain.plant, self.terrain.scales, seed, effort, self.reserve, self.clock)
        with contextlib.suppress(np.linalg.LinAlgError):
            if find_motion(descent, self.reserve == RESERVE, 2 * len(seed) + 200 if hasty else np.inf):
                return repaced(descent) if self.seeds.has_obstacles and self.system.model.cost is None else descent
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
