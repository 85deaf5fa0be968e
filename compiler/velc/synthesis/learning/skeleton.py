"""The paper's Algorithm 1: which ways through the graph get a course, the likeliest first."""

import contextlib
import logging
from itertools import product

import numpy as np

from velc.synthesis.clock import OutOfTime
from velc.synthesis.learning.course import Course, Progress, Studio
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.routes import BLOCKED, Arc, Way, arcs_of, cheapest_way

log = logging.getLogger(__name__)

MOST_WAYS = 6
MOST_CAUTION = 2


class Skeleton:
    def __init__(self, studio: Studio) -> None:
        self.studio = studio
        self.courses: dict[Way, Course] = {}
        self.best: Progress | None = None
        self.timed_out = True

    def run(self) -> None:
        with contextlib.suppress(OutOfTime):
            self._try_cheapest_ways()
            nearest_first = sorted(self.courses.values(), key=lambda course: course.miss)
            for caution, course in product(range(1, MOST_CAUTION + 1), nearest_first):
                self.best = self.best or course.run(caution)
            self.timed_out = False

    def _try_cheapest_ways(self) -> None:
        studio, known = self.studio, _guesses(self.studio)
        while len(self.courses) < MOST_WAYS and (found := cheapest_way(studio.world.graph, known, self.courses)):
            if self.best and found[0] >= self.best.draft.reference.cost():
                return
            course = self.courses[found[1]] = Course(studio, found[1])
            if (done := course.run(caution=0)) is None:
                known[course.edge] = BLOCKED
                continue
            reference = done.draft.reference
            known |= {
                edge: leg.stop - leg.start for edge, leg in zip(arcs_of(course.route), reference.legs, strict=True)
            }
            if not self.best or reference.cost() < self.best.draft.reference.cost():
                self.best = done


def _guesses(studio: Studio) -> dict[Arc, float]:
    """The steps of each edge, from how far the surrogate puts its goal. Without one, an edge counts as instant."""
    world, surrogate, graph = studio.world, studio.surrogate, studio.world.graph
    if not surrogate:
        return {}
    guesses: dict[Arc, float] = {}
    for source, targets in [(None, graph.first), *enumerate(graph.follow)]:
        start = world.initial.centre if source is None else Lesson(world, (None, source), world.initial).origin
        violations = surrogate(start[None], world.middle[None])[0, :, 0]
        for target in targets:
            stage = graph.stages[target]
            distance = (
                np.maximum(violations[target], 0) * world.scales.size * world.terrain.mentioned([stage.goal.predicate])
            )
            guesses[source, target] = stage.hold + world.scales.steps_for(distance)
    return guesses
