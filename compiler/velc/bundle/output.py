"""Writes a bundle or a file whole or not at all, and over nothing that the user would lose."""

import os
from collections.abc import Set
from pathlib import Path
from tempfile import TemporaryDirectory

from velc.bundle.folder import CERTIFICATE, REPORT, SOURCE, Files, Unfit, list_files, read_start
from velc.controller.document import read_document
from velc.controller.strict_json import MAX_BYTES
from velc.controller.wellformed import Malformed
from velc.emit import code_names
from velc.emit.c import BANNER


class Occupied(ValueError):
    """Nothing may be written there. `str()` is the reason."""


def claim(folder: Path, task: Path, paths: Set[str]) -> Path:
    """Where `folder` leads, links followed, if a bundle of these paths can take its place with no loss to the user."""
    target = Path(os.path.realpath(folder))
    if Path.cwd().is_relative_to(target):
        raise Occupied("a bundle replaces its whole folder, and that one holds the current directory")
    if task.resolve().is_relative_to(target):
        raise Occupied("a bundle replaces its whole folder, and that one holds the task file")
    parent = next(parent for parent in target.parents if os.path.lexists(parent))
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise Occupied(f"{parent} is not a folder that you can write to")
    if not os.path.lexists(target):
        return target
    if not target.is_dir():
        raise Occupied("it is not a folder")
    try:
        present = list_files(target).keys()
    except Unfit as error:
        raise Occupied(str(error)) from None
    foreign = sorted(present - _owned(target, present, paths))
    if foreign:
        others = f" and {len(foreign) - 1} more" if len(foreign) > 1 else ""
        raise Occupied(f"it holds files that are not a bundle's: {foreign[0]!r}{others}")
    return target


def claim_file(path: Path, replace: bool) -> Path:
    """Where `path` leads, links followed, if a file may be written there. One that exists needs `replace`."""
    target = Path(os.path.realpath(path))
    for parent in target.parents:
        if (parent / CERTIFICATE).is_file() and (parent / SOURCE).is_dir():
            raise Occupied(f"it is inside the bundle {parent}, which the next build would refuse to replace")
    if os.path.lexists(target) and not target.is_file():
        raise Occupied("it is not a plain file")
    if target.exists() and not replace:
        raise Occupied("it exists; choose another name, or pass --force to replace it")
    return target


def _owned(folder: Path, present: Set[str], paths: Set[str]) -> Set[str]:
    """The files of the old bundle. One without a readable certificate is known by the banner on its header."""
    try:
        document = read_document(read_start(folder / CERTIFICATE, MAX_BYTES + 1))
    except (Malformed, OSError):
        banner = BANNER.encode()
        headers = (path for path in present & paths if path.endswith(".h"))
        ours = any(read_start(folder / path, len(banner)) == banner for path in headers)
        return {REPORT, *paths} if ours else set()
    return {CERTIFICATE, REPORT, *code_names(document.name), *(SOURCE + path for path in document.sources)}


def replace_folder(target: Path, files: Files) -> None:
    """The new folder is made beside the old, then renamed into place. Any exception, Ctrl-C too, leaves one whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".velc-", dir=target.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        for path, content in files.items():
            (new / path).parent.mkdir(parents=True, exist_ok=True)
            (new / path).write_bytes(content)
        try:
            if target.exists():
                target.rename(old)
            new.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)


def replace_file(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".velc-", dir=target.parent) as scratch:
        new = Path(scratch, target.name)
        new.write_bytes(content)
        new.replace(target)
