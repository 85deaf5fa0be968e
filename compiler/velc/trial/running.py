"""From a bundle to judged runs."""

import contextlib
import logging
from collections.abc import Iterator, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Literal

from attrs import frozen

import velrt
from velc.bundle.checking import Accepted, accept, prove, verdict
from velc.bundle.folder import CERTIFICATE, read_files
from velc.bundle.output import Occupied, claim_file, replace_file
from velc.bundle.results import Failed, Invalid, unless_positive
from velc.controller import FLOAT_TYPES, read_document
from velc.emit import REVISION
from velc.language import Model, TaskError
from velc.proof.checker import Enclosed
from velc.report import Scene, Trace, runs_figure, scene_of
from velc.simulate import Fault, Noise, Plant, Run, Verdict, judge, simulate
from velc.simulate.campaign import hard_runs, random_runs
from velc.simulate.run import Array, recorded_names
from velc.simulate.uncertainty import scalable, scaled
from velc.trial.table import as_csv
from velc.wording import counted

log = logging.getLogger(__name__)

Output = Literal["csv", "plot", "animate"]

FEWEST_LAPS = 2
FEWEST_LOOP_STEPS = 50
MOST_DRAWN = 40


@frozen
class Settings:
    """`scale` multiplies the width of every disturbance, sensor error and parameter range, or of `only` those."""

    runs: int = 20
    noise: Literal["random", "worst"] = "random"
    scale: float = 1.0
    only: tuple[str, ...] = ()
    laps: int | None = None
    seed: int = 0


@frozen
class Mishap:
    """What went wrong first in one run. Runs count from 1."""

    run: int
    step: int | None
    text: str


@frozen
class Simulated:
    """`shown` is the run that the CSV holds: the longest that failed, or else the first.

    `library_differs` is as for `Certified`.
    """

    status: Literal["ok", "failed"]
    bundle: Path
    runs: int
    noise: str
    scale: float
    only: tuple[str, ...]
    steps: int
    faults: tuple[Mishap, ...]
    shown: int
    wrote: tuple[Path, ...]
    library_differs: tuple[str, ...] = ()


def try_out(
    folder: Path, settings: Settings, outputs: Mapping[Output, Path], force: bool = False
) -> Simulated | Failed | Invalid:
    """Checks the bundle, then runs it. A file that exists is replaced only with `force`."""
    if (refusal := unless_positive("the scale", settings.scale)) is not None:
        return refusal
    targets: dict[Output, Path] = {}
    for kind, path in outputs.items():
        try:
            targets[kind] = _claim(kind, path, force, targets)
        except Occupied as error:
            return Invalid(f"error: will not write {path}\n  {error}")
    tubes: list[Enclosed] = []
    accepted = verdict(f"{folder} is rejected", lambda: _checked(folder, tubes))
    if isinstance(accepted, Failed):
        return accepted
    try:
        runs, verdicts = zip(*_judged_runs(accepted, settings), strict=True)
    except TaskError as error:
        return Invalid(str(error))
    faults = tuple(_mishap(number, each) for number, each in enumerate(verdicts, 1) if not each)
    shown = max((fault.run for fault in faults), key=lambda number: runs[number - 1].steps, default=1)
    for kind, target in targets.items():
        if kind == "csv":
            content = as_csv(accepted.model, runs[shown - 1])
        else:
            scene = scene_of(accepted.model, accepted.document.certificate, tubes)
            content = _figure(accepted.document.name, scene, settings, runs, verdicts, moving=kind == "animate")
        try:
            replace_file(target, content)
        except OSError as error:
            return Failed(f"error: cannot write {outputs[kind]}\n  {error.strerror}")
    steps = max(run.steps for run in runs)
    status: Literal["ok", "failed"] = "failed" if faults else "ok"
    return Simulated(
        status,
        folder,
        len(runs),
        settings.noise,
        settings.scale,
        settings.only,
        steps,
        faults,
        shown,
        (*outputs.values(),),
        accepted.library_differs,
    )


def _checked(folder: Path, tubes: list[Enclosed]) -> Accepted:
    """The runs use the certificate alone, so the code that another release wrote need not stop them."""
    files = read_files(folder)
    with contextlib.suppress(KeyError):
        if read_document(files[CERTIFICATE]).emitter != REVISION:
            return prove(files, tubes)
    return accept(files, tubes=tubes)


def _claim(kind: Output, path: Path, force: bool, taken: Mapping[Output, Path]) -> Path:
    if kind != "csv" and path.suffix.lower() != ".svg":
        raise Occupied(f"--{kind} writes SVG, which any browser shows; end the name in .svg")
    target = claim_file(path, force)
    if target in taken.values():
        raise Occupied("two options name that file")
    return target


def _judged_runs(accepted: Accepted, settings: Settings) -> Iterator[tuple[Run, Verdict]]:
    """A run lasts as long as the proof promises that the task takes, so one that is late fails."""
    model, prefix, cycle = accepted.model, accepted.proof.prefix_steps, accepted.proof.cycle_steps
    laps = cycle and (settings.laps or max(FEWEST_LAPS, FEWEST_LOOP_STEPS // cycle))
    plant = Plant(scaled(model, scalable(model, settings.only), Fraction(str(settings.scale))))
    controller = velrt.Controller(accepted.document.certificate.controller)
    real = FLOAT_TYPES[accepted.document.certificate.controller.interface.precision]

    def run(start: Array, noise: Noise) -> Run:
        return simulate(plant, controller, start, prefix + laps * cycle, noise, real)

    log.info("simulating %s of %s", counted(settings.runs, "run"), counted(prefix + laps * cycle, "step"))
    campaign = hard_runs if settings.noise == "worst" else random_runs
    for each in campaign(model, run, settings.runs, settings.seed):
        yield each, judge(model, each, laps=laps, settled=laps * cycle)


def _mishap(number: int, found: Verdict) -> Mishap:
    stopped = f"the controller stopped with {found.subject} at step {found.step}"
    return Mishap(number, found.step, stopped if found.fault is Fault.STATUS else str(found))


def _figure(
    name: str, scene: Scene, settings: Settings, runs: tuple[Run, ...], verdicts: tuple[Verdict, ...], moving: bool
) -> bytes:
    """Failed runs are drawn last, so on top."""
    traces = [_trace(scene.model, run, not found) for run, found in zip(runs, verdicts, strict=True)]
    failed, widened = sum(trace.faulty for trace in traces), ", ".join(settings.only) or "all noise"
    heading = f"{name}: the proved tube (blue) and {counted(len(runs), 'simulated run')}"
    heading += f" with {widened} at {settings.scale:g} times the stated width" * (settings.scale != 1)
    heading += f"; {failed} failed (red)" * bool(failed)
    return runs_figure(scene, sorted(traces, key=lambda trace: trace.faulty)[-MOST_DRAWN:], heading, moving)


def _trace(model: Model, run: Run, faulty: bool) -> Trace:
    return Trace(dict(zip(recorded_names(model), [*run.states.T, *run.commands[:-1].T], strict=True)), faulty)
