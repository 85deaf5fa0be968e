"""The verdict on a bundle. It rests on the content of the files alone, and runs none of them."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from attrs import frozen

from velc.bundle.folder import CERTIFICATE, SOURCE, Files, Unfit, check_sizes, read_files
from velc.bundle.migration import completed
from velc.bundle.results import Certified, Failed, Invalid, Result
from velc.controller import Document, Malformed, read_document
from velc.emit import REVISION, code_files
from velc.emit.names import bundle_name
from velc.language import Model, Program, TaskError, read_sources, read_task
from velc.language.program import differing_library
from velc.proof import Proof, Rejected, verify
from velc.proof.checker import Enclosed

# A compiler or a loader could pick up a file of one of these kinds in place of the proved one.
_CODE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".gch", ".pch", ".onnx")
_APPLE_DOUBLE = b"\x00\x05\x16\x07"  # begins the `._NAME` in which macOS keeps NAME's attributes on other file systems

Value = TypeVar("Value")


@frozen
class Accepted:
    """What the checker read from the files, and what it proved of them. `library_differs` is as for `Certified`."""

    document: Document
    model: Model
    proof: Proof
    library_differs: tuple[str, ...] = ()

    def at(self, folder: Path) -> Certified:
        proof, name = self.proof, self.document.name
        copies = (
            f"the names from {path!r} mean what the bundle's own copy says, and the installed library differs"
            for path in self.library_differs
        )
        steps, assumed = (proof.prefix_steps, proof.cycle_steps), (*copies, *proof.assumed)
        return Certified(folder, name, *steps, proof.proved, assumed, library_differs=self.library_differs)


def check(bundle: str | os.PathLike[str], *, against: str | os.PathLike[str] | None = None) -> Result:
    """Checks the bundle in this folder. With `against`, it must also prove that task file."""
    folder = Path(bundle)
    try:
        program = None if against is None else read_task(Path(against))
    except TaskError as error:
        return Invalid(str(error), error.place)
    return verdict(f"{folder} is rejected", lambda: accept(read_files(folder), program).at(folder))


def accept(files: Files, against: Program | None = None, tubes: list[Enclosed] | None = None) -> Accepted:
    """The whole check. It returns only if every pass does. `tubes` is as for `verify`."""
    check_sizes({path: len(content) for path, content in files.items()})
    accepted = prove(files, tubes)
    document = accepted.document
    if document.emitter != REVISION:
        reason = "its certificate proves the task, but another release of velc wrote its code, which is not checked"
        raise Unfit(f"{reason}\n`velc emit` brings the bundle up to date, with no search and the same controller")
    compare_code(files, code_files(document.name, document.certificate.controller))
    if against is not None and (against.entry, dict(against.files)) != (document.entry, _sources(files, document)):
        return Accepted(document, against.model, _prove_another(against, document))
    return accepted


def verdict(heading: str, passes: Callable[[], Value]) -> Value | Failed:
    """Any exception is a rejection."""
    try:
        return passes()
    except (Rejected, Unfit) as error:
        reason = str(error)
    except Malformed as error:
        reason = f"{CERTIFICATE} is malformed: {error}"
    except TaskError as error:
        reason = f"its source is not a valid task:\n{error}"
    except OSError as error:
        reason = f"{error.filename}: {error.strerror}"
    except Exception as error:
        reason = f"the checker stopped on {error!r}"
    return Failed(f"error: {heading}\n  " + reason.replace("\n", "\n  "))


def _document(files: Files) -> Document:
    if CERTIFICATE not in files:
        raise Unfit(f"it has no {CERTIFICATE}")
    document = read_document(files[CERTIFICATE])
    if len(document.name) > 255 or bundle_name(document.name) != document.name:
        raise Malformed(f"{document.name[:40]!r} is not a name that velc gives")
    return document


def _sources(files: Files, document: Document) -> Files:
    for path in document.sources:
        if SOURCE + path not in files:
            raise Unfit(f"{SOURCE + path!r} is missing")
    return {path: files[SOURCE + path] for path in document.sources}


def prove(files: Files, tubes: list[Enclosed] | None = None) -> Accepted:
    """The check of the certificate alone, without the code."""
    document = _document(files)
    sources = _sources(files, document)
    model = read_sources(sources, document.entry)
    if not document.emitter:
        document = replace(document, certificate=completed(document.certificate, model))
    return Accepted(document, model, verify(model, document.certificate, tubes), differing_library(sources))


def _prove_another(program: Program, document: Document) -> Proof:
    try:
        return verify(program.model, document.certificate)
    except (Rejected, TaskError) as error:
        raise Unfit(f"it proves its own source, but not the given {program.entry}:\n{error}") from None


def compare_code(files: Files, code: Files) -> None:
    for path, content in code.items():
        if path not in files:
            raise Unfit(f"{path} is missing; `velc emit` writes it again")
        if files[path] != content:
            reason = f"{path} is not what the certificate gives; `velc emit` writes it again"
            if files[path].replace(b"\r\n", b"\n") == content:
                reason += "\nonly its line endings differ: they are CRLF, which git may give a file as it checks it out"
                reason += "\nto prevent that, put a .gitattributes with the line `* -text` in the bundle"
            raise Unfit(reason)
    for path, content in files.items():
        if path not in code and is_code(path, content):
            raise Unfit(f"{path!r} is code that the proof does not cover; move it out of the bundle")


def is_code(path: str, content: bytes) -> bool:
    holds_attributes = path.rpartition("/")[2].startswith("._") and content[:4] in (_APPLE_DOUBLE, b"")
    return path.lower().endswith(_CODE_SUFFIXES) and not holds_attributes
