"""What is tried on one way through the graph: seeds and tempers, the cheapest first."""

import logging
from collections.abc import Iterator

import numpy as np
from attrs import define, field

from velc.controller.certificate import MAX_SUBSTEPS, Certificate
from velc.graph import Graph
from velc.proof.start import Box
from velc.proof.system import System
from velc.synthesis.clock import Clock
from velc.synthesis.descent import Descent
from velc.synthesis.design import Design, quickest
from velc.synthesis.motion import find_motion
from velc.synthesis.plant import Plant
from velc.synthesis.reference import Reference, Route
from velc.synthesis.roadmap import Style, geometric_seed
from velc.synthesis.routes import Way, route_of
from velc.synthesis.scales import scales_of, stiffness
from velc.synthesis.swing import dynamic_seed
from velc.synthesis.terrain import Terrain

log = logging.getLogger(__name__)

BRISK, GENTLE, CAUTIOUS = 0.02, 0.7, 6.0  # Weights of the commands' effort against the duration.
CELLS = {1: 200, 2: 40, 3: 20, 4: 8}  # To a state's size, by the number of states.


@define
class Attempts:
    system: System
    graph: Graph
    way: Way
    box: Box
    clock: Clock
    motions: list[Descent] = field(factory=list)  # Found and not yet designed, the quickest first.
    stuck: Descent | None = None  # The nearest thing to a motion, where none was found.
    nearest: Design | None = None  # The nearest thing to a proof.
    terrain: Terrain = field(init=False)
    route: Route = field(init=False)

    def __attrs_post_init__(self) -> None:
        self.route, plant = route_of(self.graph, self.way), Plant(self.system)
        scales = scales_of(plant, self.route, self.box)
        if self.system.model.continuous:
            rate = stiffness(plant, np.concatenate([scales.start, plant.limits.mean(1), [1.0]])[None])
            if rate > 1:
                plant = Plant(self.system, int(min(2 ** np.ceil(np.log2(rate)), MAX_SUBSTEPS)))
                scales = scales_of(plant, self.route, self.box)
        self.terrain = Terrain(plant, scales)

    def sketch(self) -> Reference | None:
        """The quickest motion that the first seeds give."""
        small = bool(self.system.errors) and len(self.system.states) <= 2
        found = [self._motion(self._dynamic(self.route, 1), BRISK)] if small else []
        if not any(found):
            found.append(self._motion(geometric_seed(self.terrain, self.route, Style()), BRISK))
        if not any(found) and not small and self.system.errors:
            found.append(self._motion(self._dynamic(self.route, 1), BRISK))
        self.motions = [motion for motion in found if motion]
        return self.motions[0].reference if self.motions else None

    def prove(self) -> Certificate | None:
        """Design the sketched motion, and a gentler one if its tube does not fit."""
        if not self.motions:
            return None
        first = self.motions.pop()
        seed = first.reference
        return self._design(first) or self._design(self._motion(seed, GENTLE))

    def persist(self) -> Iterator[Certificate | None]:
        """Further attempts, one at a time."""
        path, loop = self.way
        later = self.route if loop is None else route_of(self.graph, self.way, len(path) - loop + 1)
        yield self._design(self._motion(geometric_seed(self.terrain, later, Style(clearance=0.3, slowness=3)), GENTLE))
        yield self._design(self._motion(self._dynamic(later, 1.5, 0.65), GENTLE))
        for variety in range(1, 5):
            route, style = (self.route, later)[variety % 2], Style(0.1 * variety, variety, 1.5 * variety)
            yield self._design(
                self._motion(geometric_seed(self.terrain, route, style), (GENTLE, CAUTIOUS)[variety % 2])
            )

    def _dynamic(self, route: Route, fineness: float, authority: float = 0.85) -> Reference | None:
        return dynamic_seed(self.terrain, route, round(fineness * CELLS.get(len(self.system.states), 4)), authority)

    def _motion(self, seed: Reference | None, effort: float) -> Descent | None:
        if seed is None:
            return None
        log.debug("seed %s, effort %g", seed.travel, effort)
        descent = Descent(self.terrain.plant, self.terrain.scales, seed, effort)
        if find_motion(descent, self.clock):
            return descent
        if self.stuck is None or descent.violation < 0.7 * self.stuck.violation:
            self.stuck = descent
        return None

    def _design(self, motion: Descent | None) -> Certificate | None:
        if motion is None:
            return None
        design = Design(motion, self.box, self.clock)
        try:
            return quickest(design)
        except np.linalg.LinAlgError:
            return None
        finally:
            if design.tuning.has_tube and (self.nearest is None or design.excess < self.nearest.excess):
                self.nearest = design
