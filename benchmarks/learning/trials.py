"""One method on one task with one seed."""

import contextlib
import tempfile
import time
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from attrs import asdict, evolve
from baselines import Controller, dirl, tltl

import velrt
from velc.bundle.building import Job, finish
from velc.language import read_task
from velc.simulate.uncertainty import scalable, scaled
from velc.synthesis import NoProof, synthesise
from velc.synthesis.learning.repeatable import repeatable
from velc.synthesis.learning.settings import Methods, Tally
from velc.synthesis.learning.taught import learn
from velc.synthesis.learning.tracker import Tracker
from velc.synthesis.learning.world import World

PAPER = Path(__file__).resolve().parents[2] / "examples" / "paper"
GAMMA, RUNS, STEPS = 0.95, 8, 10_000
BASELINES = {"TLTL": tltl, "DiRL": dirl}
GUIDED = Methods(surrogate=True, recalibration=True, shield=True, multipliers=True, barrier=True)
ABLATIONS = {"guided": GUIDED} | {f"no {part}": evolve(GUIDED, **{part: False}) for part in asdict(GUIDED)}
VARIANTS = {"SAC": Methods()} | ABLATIONS
RESCUES = {
    "no descent": None,
    "multipliers and barrier": Methods(multipliers=True, barrier=True),
    "multipliers alone": Methods(multipliers=True, barrier=False),
    "barrier alone": Methods(multipliers=False, barrier=True),
    "neither": Methods(multipliers=False, barrier=False),
}


class Trial(NamedTuple):
    """`task` is a name in examples/paper, quad_ring:N for the first N stops, or for a rescue a factor."""

    task: str
    method: str
    seed: int
    time_limit: float


def run(trial: Trial) -> dict[str, Any]:
    if trial.method in RESCUES:
        return _rescue(trial)
    with tempfile.TemporaryDirectory() as scratch, np.errstate(all="ignore"):
        path = _task_file(trial.task, Path(scratch))
        program, tally, start, figures = read_task(path), Tally(), time.process_time(), {"certified": False}
        world, controller = World(program.model), None
        if trial.method in BASELINES:
            with repeatable(trial.seed):
                controller = BASELINES[trial.method](world, tally, np.random.default_rng(trial.seed))
        else:
            try:
                if trial.method == "default":
                    certificate = synthesise(program.model, "single", trial.time_limit)
                else:
                    settings = VARIANTS[trial.method], trial.seed, tally
                    certificate = learn(program.model, "single", trial.time_limit, None, *settings).certificate
            except NoProof as error:
                figures["message"] = str(error)
            else:
                if result := finish(Job(path, "task", Path(scratch, "bundle"), program), certificate):
                    figures = {"certified": True, "prefix": result.prefix_steps, "cycle": result.cycle_steps}
                    controller = _bundled(result.bundle, world)
        figures["seconds"] = time.process_time() - start
        return figures | asdict(tally) | {"return": eventual_return(world, controller) if controller else 0.0}


def _rescue(trial: Trial) -> dict[str, Any]:
    """The default build of the parking example, with all its uncertainty that many times as wide."""
    model, methods = read_task(PAPER.parent / "stable_baselines/park.vel").model, RESCUES[trial.method]
    with (
        mock.patch("velc.synthesis.learning.has_extra", lambda: methods is not None),
        mock.patch("velc.synthesis.learning.rescue.Methods", lambda: methods),
    ):
        start, certified = time.process_time(), False
        with contextlib.suppress(NoProof):
            certified = bool(
                synthesise(scaled(model, scalable(model), Fraction(trial.task)), "single", trial.time_limit)
            )
    return {"certified": certified, "seconds": time.process_time() - start}


def eventual_return(world: World, controller: Controller) -> float:
    """The mean over random runs of 1 for the first lap, GAMMA for the second and so on, until the task is broken."""
    random = np.random.default_rng(0)
    states, parameters = world.initial.draw(RUNS, random), world.parameters.draw(RUNS, random)
    tracker, laps = Tracker(world, states), np.zeros(RUNS)
    for _ in range(STEPS):
        commands = controller(world.measured(states, random.uniform(-1, 1, states.shape)), tracker)
        moved = world.step(states, commands, world.disturbances.draw(RUNS, random), parameters)
        tracker.advance(moved.violation)
        states, laps = moved.states, laps + tracker.lapped
        if tracker.broken.all():
            break
    return float(np.mean((1 - GAMMA**laps) / (1 - GAMMA)))


def _bundled(bundle: Path, world: World) -> Controller:
    copies = [velrt.load(bundle) for _ in range(RUNS)]
    return lambda rows, _: np.array([c.step(row[: world.plant.states])[0] for c, row in zip(copies, rows, strict=True)])


def _task_file(task: str, scratch: Path) -> Path:
    name, _, stops = task.partition(":")
    if not stops:
        return PAPER / f"{name}.vel"
    (scratch / "plant.vel").write_bytes((PAPER.parent / "plants/planar_quadrotor.vel").read_bytes())
    head = (PAPER / f"{name}.vel").read_text().replace("../plants/planar_quadrotor", "plant").split("\ntask ")[0]
    goals = "; ".join(f"achieve stop({i})" for i in range(int(stops)))
    (scratch / "ring.vel").write_text(f"{head}\ntask repeat ({goals})\n")
    return scratch / "ring.vel"
