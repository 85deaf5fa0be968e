"""The paper's Algorithm 2 along one way: for each stage, a teacher, a horizon, a linear policy and its refinement."""

import logging
from collections.abc import Iterator
from itertools import islice
from typing import Protocol

import numpy as np
from attrs import frozen

from velc.controller import MAX_SUBSTEPS
from velc.proof.entry import initial_box
from velc.proof.system import system_of
from velc.synthesis.clock import Clock
from velc.synthesis.feedback.envelope import Envelope
from velc.synthesis.learning.draft import Draft
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.refining import Refinement, Target
from velc.synthesis.learning.rollouts import Rollouts, roll_out
from velc.synthesis.learning.settings import Methods
from velc.synthesis.learning.surrogate import Surrogate
from velc.synthesis.learning.world import Policy, Region, World
from velc.synthesis.nominal.reference import Reference, Route, wrapped
from velc.synthesis.nominal.scales import plant_for, scales_of
from velc.synthesis.routes import Way, route_of
from velc.wording import counted

log = logging.getLogger(__name__)

ATTEMPTS = 3  # Refinements of one stage.
ROUNDS = 400
PATIENCE = 12  # Policies after which a teacher that only comes near is left to the refinement.
FOLLOWED = 1000  # The fewest steps for which a fixed teacher is run.
POLISH = 8  # Further proofs among which the nearest to a fixed teacher is sought.
NEAR = 0.5  # In sizes.


class Teacher(Protocol):
    is_fixed: bool  # Whether it is the user's, and so to be kept to as nearly as possible.

    def policies(self, lesson: Lesson, clock: Clock) -> Iterator[Policy]: ...


@frozen(eq=False)
class Progress:
    """The first stages of a route, proved."""

    draft: Draft
    target: Target
    envelope: Envelope
    end: Region  # The verified set from which the next stage starts.


@frozen(eq=False)
class Studio:
    """What all the courses of a build share."""

    world: World
    teacher: Teacher
    surrogate: Surrogate | None
    methods: Methods
    clock: Clock
    random: np.random.Generator


class Course:
    def __init__(self, studio: Studio, way: Way) -> None:
        self.studio, world, (path, loop) = studio, studio.world, way
        stages = [world.graph.stages[i] for i in sorted(path)]
        system = system_of(world.model, world.interface, stages, endless=loop is not None)
        # With two stages of the loop unrolled, the prefix and the cycle end by the same edge, and so nearly meet.
        self.route = route_of(world.graph, way, 2 if loop is not None and len(path) - loop > 1 else None)
        self.plant = plant_for(system, initial_box(system))[0]
        self.scales = scales_of(self.plant, self.route, initial_box(system))
        self.position = 0  # Of the stage in hand.
        self.miss = np.inf  # The least by which the teacher's runs have missed that stage.
        self.refinement: Refinement | None = None  # The last that was tried for it.

    def run(self, caution: int) -> Progress | None:
        """The whole route, proved. More `caution` gives each stage more steps, and each period more sub-steps."""
        done: Progress | None = None
        for position in range(len(self.route.stages)):
            self.position, self.miss, self.refinement = position, np.inf, None
            tries = (self._extended(done, rollouts, caution) for rollouts in self._offers(self._lesson(done)))
            if (done := next(filter(None, islice(tries, ATTEMPTS)), None)) is None:
                break
        return done

    @property
    def edge(self) -> tuple[int | None, int]:
        return self.route.indices[self.position - 1] if self.position else None, self.route.indices[self.position]

    @property
    def _rests(self) -> bool:
        return self.route.rests and self.position == self.route.loop

    def _say(self, text: str) -> None:
        stages = self.route.stages
        log.info("stage %d of %d, `%s`: %s", self.position + 1, len(stages), stages[self.position].goal.text, text)

    def _lesson(self, done: Progress | None) -> Lesson:
        stays = self.route.rests and self.position >= len(self.route.stages) - 2
        return Lesson(self.studio.world, self.edge, done.end if done else self.studio.world.initial, stays)

    def _offers(self, lesson: Lesson) -> Iterator[Rollouts]:
        """The runs of each policy that is worth distilling, and at the end the best since then."""
        studio, waited = self.studio, 0
        best: Rollouts | None = None
        for count, policy in enumerate(studio.teacher.policies(lesson, studio.clock), 1):
            runs = roll_out(lesson, policy, max(2 * lesson.steps, FOLLOWED * studio.teacher.is_fixed), studio.random)
            result = f"arrives in {counted(runs.arrival, 'step')}" if runs.miss < 0 else f"misses by {runs.miss:.2g}"
            self._say(f"policy {count} {result}")
            is_gaining = runs.miss < 0 and (best is None or best.miss >= 0 or runs.arrival < 0.9 * best.arrival)
            best = min(best or runs, runs, key=lambda each: (max(each.miss, 0), each.arrival))
            self.miss, waited = min(self.miss, best.miss), waited + 1
            has_converged = best.miss < 0 and (count == 1 or not is_gaining)
            if has_converged or (waited >= PATIENCE and best.miss < NEAR) or (self._rests and count == 1):
                yield best
                best, waited = None, 0
        if best:
            yield best

    def _extended(self, done: Progress | None, rollouts: Rollouts, caution: int) -> Progress | None:
        studio, stage, moving = self.studio, rollouts.lesson.stage, self.plant.system.places
        if studio.teacher.is_fixed and not caution and rollouts.miss >= 0 and not self._rests:
            return None  # It may do the task by another way, and that comes before any repair.
        if self._rests:  # At the equilibrium to which the teacher settles.
            rows = slice(len(rollouts.commands) - max(stage.hold, 1), len(rollouts.commands))
        elif np.isfinite(rollouts.miss):
            rows = slice(0, rollouts.horizon(caution, studio.surrogate))
        else:
            return None
        self._say(f"refining a linear policy of {counted(rows.stop - rows.start, 'step')}")
        draft, target = self._distilled(done, rollouts, rows)
        substeps = min(self.plant.stages * 3**caution, MAX_SUBSTEPS) if studio.world.model.continuous else 1
        refinement = self.refinement = Refinement(draft, target, studio.methods, studio.clock, substeps)
        polish = POLISH * (studio.teacher.is_fixed and self.position + 1 == len(self.route.stages))
        if (proof := refinement.nearest_proof(ROUNDS, polish)) is None:
            return None
        draft, envelope = proof
        centre, radius = rollouts.states[rows.stop, 0].copy(), np.zeros(len(studio.world.size))
        centre[moving], radius[moving] = draft.reference.states[-1], envelope.tube.extent[-1, 1 : 1 + len(moving)]
        return Progress(draft, target, envelope, Region(centre, radius))

    def _distilled(self, done: Progress | None, rollouts: Rollouts, rows: slice) -> tuple[Draft, Target]:
        """What is done, followed by the teacher's `rows`."""
        whole, system, count = self.route, self.plant.system, self.position + 1
        route = whole if count == len(whole.stages) else Route(whole.indices[:count], whole.stages[:count], None)
        gain, samples, asked = rollouts.distilled(rows, self.studio.random)
        gain, samples = gain[..., system.places], samples[..., system.places]
        states, commands = rollouts.states[rows.start : rows.stop + 1, 0][:, system.places], rollouts.commands[rows, 0]
        travel = np.array([len(commands) - route.stages[-1].hold])
        if done:
            old = done.draft.reference
            travel, states = np.append(old.travel, travel), np.vstack([old.states[:-1], states])
            commands, gain = np.vstack([old.commands, commands]), np.vstack([done.draft.gain, gain])
            samples, asked = np.hstack([done.target.states, samples]), np.hstack([done.target.commands, asked])
        reference = Reference(route, travel, np.ones(count), states, commands)
        if reference.loop is not None:
            states[-1] -= wrapped(states[-1] - states[reference.loop], system.is_angle)
        return Draft(self.plant, self.scales, reference, gain), Target(samples, asked)
