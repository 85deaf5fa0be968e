"""Writes a bundle's code again from its certificate."""

import os
from dataclasses import replace
from pathlib import Path

from attrs import evolve

from velc.bundle.checking import compare_code, prove, verdict
from velc.bundle.checksums import CHECKSUMS, checksum, checksums_of, read_checksums, write_checksums
from velc.bundle.folder import CERTIFICATE, Files, read_files
from velc.bundle.keeping import keep
from velc.bundle.output import replace_file
from velc.bundle.results import Certified, Result
from velc.controller.writing import write_document
from velc.emit import REVISION, code_files


def emit(bundle: str | os.PathLike[str]) -> Result:
    """Writes the C, the header and the ONNX again, if the bundle then checks. An older certificate is migrated."""
    folder = Path(bundle)

    def passes() -> Certified:
        files = read_files(folder)
        accepted = prove(files)
        code = code_files(accepted.document.name, accepted.document.certificate.controller)
        compare_code({**files, **code}, code)
        if accepted.document.emitter != REVISION:
            # The certificate goes last, so a run that is cut short can be repeated.
            code = {**code, CERTIFICATE: write_document(replace(accepted.document, emitter=REVISION))}
        return evolve(accepted.at(folder), kept=_rewrite(folder, files, code))

    return verdict(f"cannot emit {folder}", passes)


def _rewrite(folder: Path, old: Files, new: Files) -> Path | None:
    """Writes the `new` files and records them. Returns the archive of those replaced that may have been edited."""
    written, fresh = read_checksums(old), checksums_of(new)
    edited = [path for path in new if path in old and checksum(old[path]) not in (written.get(path), fresh[path])]
    kept = keep(folder, {path: old[path] for path in edited})
    record = {CHECKSUMS: write_checksums({**written, **fresh})} if written else {}
    for path, content in {**new, **record}.items():
        replace_file(folder / path, content)
    return kept
