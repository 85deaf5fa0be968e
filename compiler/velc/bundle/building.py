"""From a task file to a bundle on disk: `begin`, a search, then `finish`. Only the search may run elsewhere."""

import contextlib
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from attrs import asdict, evolve, frozen

from velc.bundle.checking import accept, verdict
from velc.bundle.folder import CERTIFICATE, REPORT, SOURCE, Files, Unfit, read_files
from velc.bundle.options import Options, options_of
from velc.bundle.output import Occupied, claim, replace_folder
from velc.bundle.results import Certified, Distilled, Failed, Invalid, Result
from velc.bundle.searching import Found, Learned, Missed, search, usable_cores
from velc.controller.certificate import Certificate
from velc.controller.document import Document, read_document, write_document
from velc.controller.plan import Precision
from velc.controller.wellformed import Malformed
from velc.emit import code_files, code_names
from velc.emit.names import bundle_name
from velc.language import Program, TaskError, read_task
from velc.proof import interface_of
from velc.proof.tube import Tube

log = logging.getLogger(__name__)

DEFAULT_PARENT = Path("build")

Value = TypeVar("Value")


@frozen
class Job:
    """A valid task, the folder for its bundle, and the unchecked files there from which its search may start."""

    task: Path
    name: str
    folder: Path
    program: Program
    last: Files | None = None

    def claim(self) -> Path:
        paths = {CERTIFICATE, *code_names(self.name), *(SOURCE + path for path in self.program.files)}
        return claim(self.folder, self.task, paths)


def build(
    task: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    precision: Precision = "single",
    time_limit: float | None = None,
    fresh: bool = False,
    teacher: str | os.PathLike[str] | None = None,
    seed: int = 0,
    guided: bool = False,
) -> Result:
    """Builds the task into the folder `out`, by default build/NAME. No bundle is written unless it is certified.

    `time_limit` is the search's budget, in seconds. Unless `fresh`, a bundle of the very same files is only checked,
    and after a small edit the search starts from it.
    `teacher` is "sac" or an ONNX file, to learn from in place of the optimiser. `seed` and `guided` are for "sac".
    """
    options = options_of(precision, time_limit, fresh, teacher, seed, guided)
    if isinstance(options, Invalid):
        return options
    folder = DEFAULT_PARENT / bundle_name(Path(task).stem) if out is None else Path(out)
    job = begin(Path(task), folder, options)
    if not isinstance(job, Job):
        return job
    return finish(job, search(job.program.model, options, job.last, usable_cores()))


def begin(task: Path, folder: Path, options: Options) -> Job | Result:
    """The job, or the result if that needs no search."""

    def passes() -> Job | Result:
        job = Job(task, bundle_name(task.stem), folder, read_task(task))
        interface_of(job.program.model, options.precision)  # refuses a task that the precision cannot express
        job.claim()
        if (refusal := options.refusal_of(job.program.model)) is not None:
            return refusal
        if options.fresh or (last := _last_bundle(job.folder, options.precision)) is None:
            return job
        files, certificate = last
        if any(files.get(SOURCE + path) != content for path, content in job.program.files.items()):
            return evolve(job, last=files)
        with contextlib.suppress(Malformed):
            if files == pack(job.name, job.program, certificate) and (result := _write(job, files)):
                log.info("%s has not changed, so its bundle was only checked; --fresh searches again", task)
                return result
        return job

    return _or_error(folder, passes)


def finish(job: Job, found: Found) -> Result:
    if isinstance(found, Invalid):
        return found
    if isinstance(found, Missed):
        from velc.bundle.miss import write_miss

        return Failed(found.message, write_miss(job.folder, job.name, job.program, found.nearest, found.message))
    certificate = found.certificate if isinstance(found, Learned) else found
    result = _or_error(job.folder, lambda: _write(job, pack(job.name, job.program, certificate)))
    if isinstance(result, Certified) and isinstance(found, Learned) and found.distances:
        return Distilled(**asdict(result, filter=lambda field, _: field.init, recurse=False), distances=found.distances)
    return result


def pack(name: str, program: Program, certificate: Certificate) -> Files:
    """The files of the bundle, not yet checked."""
    document = Document(name, program.entry, tuple(sorted(program.files)), certificate)
    return {
        CERTIFICATE: write_document(document),
        **code_files(name, certificate.controller),
        **{SOURCE + path: content for path, content in program.files.items()},
    }


def _last_bundle(folder: Path, precision: Precision) -> tuple[Files, Certificate] | None:
    """The unchecked files in the folder, with their certificate, if it is of that precision."""
    with contextlib.suppress(OSError, Unfit, Malformed, KeyError):
        files = read_files(folder)
        certificate = read_document(files[CERTIFICATE]).certificate
        if certificate.controller.interface.precision == precision:
            return files, certificate
    return None


def _write(job: Job, files: Files) -> Result:
    # Only a build pays for loading the report.
    from velc.bundle.miss import forget_miss
    from velc.report import proof_page, scene_of

    tubes: list[Tube] = []
    accepted = verdict("the checker rejected the controller that was found", lambda: accept(files, tubes=tubes))
    if isinstance(accepted, Failed):
        return accepted
    scene = scene_of(accepted.model, accepted.document.certificate, tubes)
    report = proof_page(job.name, job.program, scene, accepted.proof)
    replace_folder(job.claim(), {**files, REPORT: report})  # the folder may have changed meanwhile
    forget_miss(job.folder)
    return accepted.at(job.folder)


def _or_error(folder: Path, passes: Callable[[], Value]) -> Value | Failed | Invalid:
    try:
        return passes()
    except TaskError as error:
        return Invalid(str(error), error.place)
    except Occupied as error:
        return Invalid(f"error: will not write the bundle to {folder}\n  {error}\n  choose another folder with -o")
    except OSError as error:
        return Failed(f"error: cannot write the bundle to {folder}\n  {error}")
