"""From a teacher to a certificate."""

import contextlib
from itertools import pairwise
from typing import cast

import numpy as np
from attrs import frozen

from velc.controller import Certificate, Malformed, Precision
from velc.model import Model
from velc.synthesis.clock import Clock
from velc.synthesis.failure.message import MOST_MISSES, NoProof, explain, named
from velc.synthesis.failure.misses import misses_of
from velc.synthesis.learning.course import Course, Progress, Studio, Teacher
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.network import Network
from velc.synthesis.learning.repeatable import repeatable
from velc.synthesis.learning.settings import Methods, Tally
from velc.synthesis.learning.skeleton import Skeleton
from velc.synthesis.learning.surrogate import Surrogate
from velc.synthesis.learning.world import World
from velc.synthesis.nominal.descent import Descent
from velc.synthesis.package import Piece, certificate_of
from velc.synthesis.routes import Arc

RUNS = 64


@frozen
class Taught:
    """For a user's network, `distances` has each command's root mean square and greatest difference from it."""

    certificate: Certificate
    distances: dict[str, tuple[float, float]]


def learn(
    model: Model,
    precision: Precision,
    time_limit: float,
    network: bytes | None,
    methods: Methods,
    seed: int,
    tally: Tally,
) -> Taught:
    """A certificate from an ONNX `network`, or else from SAC. Raises `NoProof`, or `Unusable` for the network."""
    clock, random = Clock.allowing(time_limit), np.random.default_rng(seed)
    with repeatable(seed), np.errstate(all="ignore"):
        world, surrogate = World(model, precision), None
        if network is None:
            from velc.synthesis.learning.sac import SacTeacher  # Stable-Baselines3 takes a while to load.

            surrogate = Surrogate(world, tally, random) if methods.surrogate else None
        teacher: Teacher = SacTeacher(methods, surrogate, tally, random) if network is None else Network(network, world)
        skeleton = Skeleton(Studio(world, teacher, surrogate, methods, clock, random))
        skeleton.run()
        if (best := skeleton.best) is None:
            raise _explain(skeleton, time_limit)
        certificate = certificate_of([Piece.of(best.draft.plant.system, best.draft.reference.route, best.envelope)])
        return Taught(certificate, {} if network is None else _distances(skeleton.studio, best))


def _distances(studio: Studio, proof: Progress) -> dict[str, tuple[float, float]]:
    """Over random runs of the controller, through its prefix and one lap."""
    world, random, draft = studio.world, studio.random, proof.draft
    reference, moving, apart = draft.reference, draft.plant.system.places, []
    states, parameters = world.initial.draw(RUNS, random), world.parameters.draw(RUNS, random)
    for leg, edge in zip(reference.legs, pairwise([None, *reference.route.indices]), strict=True):
        policy = next(studio.teacher.policies(Lesson(world, cast(Arc, edge), world.initial), studio.clock))
        for t in range(leg.start, leg.stop):
            measured = world.measured(states, random.uniform(-1, 1, states.shape))
            commands = draft.commands_at(measured[:, None, moving], slice(t, t + 1))[:, 0]
            apart.append(commands - np.clip(policy(measured), *world.plant.limits.T))
            states = world.step(states, commands, world.disturbances.draw(RUNS, random), parameters).states
    columns = zip(world.model.inputs, np.abs(np.concatenate(apart)).T, strict=True)
    return {each.name: (float(np.sqrt(np.mean(gaps**2))), float(gaps.max())) for each, gaps in columns}


def _explain(skeleton: Skeleton, time_limit: float) -> NoProof:
    """The message about the course that got furthest."""
    if not skeleton.courses:
        return explain(skeleton.studio.world.graph, [], None, None)
    course = max(skeleton.courses.values(), key=lambda each: each.position / len(each.route.stages))
    stages, nearest = course.route.stages, None
    lines = [f"error: no proof found for {named(stages[course.position].goal)}"]
    lines.append(f"  {course.position} of the {len(stages)} stages on the way were proved before it")
    if course.miss > 0:
        in_time = "" if stages[course.position].within is None else " in time"
        lines.append(f"  the teacher's own runs do not get there safely{in_time}")
    with contextlib.suppress(np.linalg.LinAlgError, Malformed):
        nearest = _nearest_miss(course, lines)
    if skeleton.timed_out:
        lines.append(f"  the search stopped at its limit of {time_limit:g} s; try a longer `--time-limit`")
    lines.append("  without `--teacher`, the optimiser may find a controller")
    return NoProof("\n".join(lines), nearest)


def _nearest_miss(course: Course, lines: list[str]) -> Certificate | None:
    """Adds what it misses to `lines`."""
    if (refinement := course.refinement) is None:
        return None
    refinement.clock, draft = Clock.allowing(np.inf), refinement.nearest
    envelope, plant = refinement.envelope(draft), draft.plant
    descent = Descent(plant, draft.scales, draft.reference, 0, 0, refinement.clock)
    lines += [f"  for {named(miss.clause)}: {miss.detail}" for miss in misses_of(descent, envelope)[:MOST_MISSES]]
    return certificate_of([Piece.of(plant.system, draft.reference.route, envelope)])
