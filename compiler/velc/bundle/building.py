"""From a task file to a bundle on disk."""

import os
from pathlib import Path

from velc.bundle.checking import accept, verdict
from velc.bundle.folder import CERTIFICATE, REPORT, SOURCE, Files
from velc.bundle.output import Occupied, claim, replace_folder
from velc.bundle.results import Failed, Invalid, Result, unless_positive
from velc.controller.certificate import Certificate
from velc.controller.document import Document, write_document
from velc.controller.plan import FLOAT_TYPES, Precision
from velc.controller.wellformed import Malformed
from velc.emit import code_files, code_names
from velc.emit.names import bundle_name
from velc.language import Program, TaskError, read_task
from velc.proof import interface_of
from velc.proof.tube import Tube

TIME_LIMIT = 50.0


def build(
    task: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    *,
    precision: Precision = "single",
    time_limit: float = TIME_LIMIT,
) -> Result:
    """Builds the task into the folder `out`, by default build/NAME. No bundle is written unless it is certified.

    `time_limit` is the search's budget, in seconds.
    """
    if precision not in FLOAT_TYPES:
        return Invalid(f"error: the precision must be `single` or `double`, not {precision!r}")
    if (refusal := unless_positive("the time limit", time_limit)) is not None:
        return refusal
    name = bundle_name(Path(task).stem)
    folder = Path("build", name) if out is None else Path(out)
    try:
        return _build(Path(task), name, folder, precision, time_limit)
    except TaskError as error:
        return Invalid(str(error), error.place)
    except Occupied as error:
        return Invalid(f"error: will not write the bundle to {folder}\n  {error}\n  choose another folder with -o")
    except OSError as error:
        return Failed(f"error: cannot write the bundle to {folder}\n  {error}")


def _build(task: Path, name: str, folder: Path, precision: Precision, time_limit: float) -> Result:
    program = read_task(task)
    interface_of(program.model, precision)  # refuses a task that the precision cannot express
    paths = {CERTIFICATE, *code_names(name), *(SOURCE + path for path in program.files)}
    claim(folder, task, paths)

    # Only a build pays for loading the optimiser and the report.
    from velc.bundle.miss import forget_miss, write_miss
    from velc.report import proof_page, scene_of
    from velc.synthesis import NoProof, synthesise

    try:
        certificate = synthesise(program.model, precision, time_limit)
    except NoProof as error:
        return Failed(str(error), write_miss(folder, name, program, error.nearest, str(error)))
    except Malformed as error:
        return Failed(f"error: the controller that was found does not fit in a certificate\n  {error}")
    files = pack(name, program, certificate)
    tubes: list[Tube] = []
    accepted = verdict("the checker rejected the controller that was found", lambda: accept(files, tubes=tubes))
    if isinstance(accepted, Failed):
        return accepted
    report = proof_page(name, program, scene_of(accepted.model, certificate, tubes), accepted.proof)
    replace_folder(claim(folder, task, paths), {**files, REPORT: report})  # the folder may have changed meanwhile
    forget_miss(folder)
    return accepted.at(folder)


def pack(name: str, program: Program, certificate: Certificate) -> Files:
    """The files of the bundle, not yet checked."""
    document = Document(name, program.entry, tuple(sorted(program.files)), certificate)
    return {
        CERTIFICATE: write_document(document),
        **code_files(name, certificate.controller),
        **{SOURCE + path: content for path, content in program.files.items()},
    }
