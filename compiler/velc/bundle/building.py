"""From a task file to a bundle on disk: `begin`, a search, then `finish`. Only the search may run elsewhere."""

import contextlib
import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from attrs import asdict, evolve, frozen

from velc.bundle import origin
from velc.bundle.checking import accept, verdict
from velc.bundle.checksums import CHECKSUMS, checksums_of, write_checksums
from velc.bundle.claiming import Claim, Precious, claim
from velc.bundle.folder import CERTIFICATE, REPORT, SOURCE, Files, Unfit, read_files
from velc.bundle.keeping import keep
from velc.bundle.migration import completed
from velc.bundle.options import Options, options_of
from velc.bundle.output import Occupied, replace_folder
from velc.bundle.results import Certified, Distilled, Failed, Invalid, Result
from velc.bundle.searching import Found, Learned, Missed, search, usable_cores
from velc.controller import Certificate, Document, Malformed, Precision, read_document
from velc.controller.writing import write_document
from velc.emit import REVISION, code_files
from velc.emit.names import bundle_name
from velc.language import Program, TaskError, read_task
from velc.proof import Rejected, interface_of
from velc.proof.checker import Enclosed

log = logging.getLogger(__name__)

DEFAULT_PARENT = Path("build")

Value = TypeVar("Value")
Failure = TypeVar("Failure", Failed, Invalid)


@frozen
class Job:
    """A valid task, the folder for its bundle, and the unchecked files there from which its search may start."""

    task: Path
    name: str
    folder: Path
    program: Program
    last: Files | None = None
    force: bool = False

    def claim(self) -> Claim:
        return claim(self.folder, self.task, self.name, _sources(self.program), self.force)


def build(
    task: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    precision: Precision = "single",
    time_limit: float | None = None,
    fresh: bool = False,
    force: bool = False,
    teacher: str | os.PathLike[str] | None = None,
    seed: int = 0,
    guided: bool = False,
) -> Result:
    """Builds the task into the folder `out`, by default build/NAME. No bundle is written unless it is certified.

    `time_limit` is the search's budget, in seconds. Unless `fresh`, a bundle of the very same files is only checked,
    and after a small edit the search starts from it. `force` replaces a bundle that was edited, or is another task's.
    `teacher` is "sac" or an ONNX file, to learn from in place of the optimiser. `seed` and `guided` are for "sac".
    """
    options = options_of(precision, time_limit, fresh, teacher, seed, guided, force)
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
        job = Job(task, bundle_name(task.stem), folder, read_task(task), force=options.force)
        interface_of(job.program.model, options.precision)  # refuses a task that the precision cannot express
        job.claim()
        if (refusal := options.refusal_of(job.program.model)) is not None:
            return refusal
        if options.fresh or (last := _last_bundle(job.folder, options.precision)) is None:
            return job
        files, document = last
        is_edited = any(files.get(SOURCE + path) != content for path, content in job.program.files.items())
        if is_edited:
            return evolve(job, last=files)
        with contextlib.suppress(Malformed, Rejected):
            certificate = document.certificate
            packed = pack(
                job.name, job.program, certificate if document.emitter else completed(certificate, job.program.model)
            )
            is_current = document.emitter == REVISION
            if (not is_current or packed.items() <= files.items()) and (result := _write(job, packed)):
                done = "only checked" if is_current else "brought up to date with the same controller"
                log.info("%s has not changed, so its bundle was %s; --fresh searches again", task, done)
                return result
        return job

    return _or_error(folder, passes)


def finish(job: Job, found: Found) -> Result:
    if isinstance(found, Invalid):
        return unreplaced(job.folder, found)
    if isinstance(found, Missed):
        from velc.bundle.miss import write_miss

        message = unreplaced(job.folder, Failed(found.message)).message
        return Failed(message, write_miss(job.folder, job.name, job.program, found.nearest, message))
    certificate = found.certificate if isinstance(found, Learned) else found
    result = _or_error(job.folder, lambda: _write(job, pack(job.name, job.program, certificate)))
    if isinstance(result, Certified) and isinstance(found, Learned) and found.distances:
        return Distilled(**asdict(result, filter=lambda field, _: field.init, recurse=False), distances=found.distances)
    return result


def unreplaced(folder: Path, failure: Failure) -> Failure:
    """The failure, with a warning if the folder holds a bundle that could be taken for this build's."""
    if not os.path.isfile(folder / CERTIFICATE):  # noqa: PTH113 - `Path.is_file` raises in a folder that cannot be read
        return failure
    warning = f"the old bundle is still in {folder}: it is for the task in its own source/, and is not from this build"
    return evolve(failure, message=f"{failure.message}\n  {warning}")


def pack(name: str, program: Program, certificate: Certificate) -> Files:
    """The files of the bundle, not yet checked."""
    document = Document(name, program.entry, tuple(sorted(program.files)), REVISION, certificate)
    return {
        CERTIFICATE: write_document(document),
        **code_files(name, certificate.controller),
        **_sources(program),
    }


def _sources(program: Program) -> Files:
    return {SOURCE + path: content for path, content in program.files.items()}


def _last_bundle(folder: Path, precision: Precision) -> tuple[Files, Document] | None:
    """The unchecked files in the folder, with their document, if it is of that precision."""
    with contextlib.suppress(OSError, Unfit, Malformed, KeyError):
        files = read_files(folder)
        document = read_document(files[CERTIFICATE])
        if document.certificate.controller.interface.precision == precision:
            return files, document
    return None


def _write(job: Job, files: Files) -> Result:
    # Only a build pays for loading the report.
    from velc.bundle.miss import forget_miss
    from velc.report import proof_page, scene_of

    tubes: list[Enclosed] = []
    accepted = verdict("the checker rejected the controller that was found", lambda: accept(files, tubes=tubes))
    if isinstance(accepted, Failed):
        return unreplaced(job.folder, accepted)
    scene = scene_of(accepted.model, accepted.document.certificate, tubes)
    files = {**files, REPORT: proof_page(job.name, job.program, scene, accepted.proof)}
    place = job.claim()  # the folder may have changed meanwhile
    kept = keep(job.folder, {path: content for path, content in place.doubtful.items() if files.get(path) != content})
    replace_folder(place.target, {**files, CHECKSUMS: write_checksums(checksums_of(files))}, place.carried)
    origin.note(place.target, job.task)
    forget_miss(job.folder)
    return evolve(accepted.at(job.folder), kept=kept)


def _or_error(folder: Path, passes: Callable[[], Value]) -> Value | Failed | Invalid:
    try:
        return passes()
    except TaskError as error:
        return unreplaced(folder, Invalid(str(error), error.place))
    except Occupied as error:
        advice = "choose another folder with -o" + ", or pass --force to replace it" * isinstance(error, Precious)
        return Invalid(f"error: will not write the bundle to {folder}\n  {error}\n  {advice}")
    except OSError as error:
        return unreplaced(folder, Failed(f"error: cannot write the bundle to {folder}\n  {error}"))
