"""Whether a new bundle may take a folder, and what must become of the files there so that the user loses nothing."""

import os
import re
from collections.abc import Collection, Set
from pathlib import Path

from attrs import field, frozen

from velc.bundle import origin
from velc.bundle.checking import is_code
from velc.bundle.checksums import CHECKSUMS, checksum, read_checksums
from velc.bundle.folder import CERTIFICATE, REPORT, SOURCE, Files, Unfit, check_sizes, list_files, read_start
from velc.bundle.output import Occupied, recover
from velc.controller import Malformed, read_document
from velc.emit import code_names
from velc.emit.c import BANNER

# The names of what file managers, editors and version control leave in any folder.
_INCIDENTAL = re.compile(r"\..*|.*~|#.*#|.*\.(bak|orig|swp)|.*:Zone\.Identifier|Thumbs\.db|desktop\.ini|Icon\r", re.I)


class Precious(Occupied):
    """The folder holds a bundle that only `force` replaces."""


@frozen
class Claim:
    """Where the folder leads, links followed.

    carried    the user's files that go into the new bundle's folder
    doubtful   the old bundle's files that are not known to be as velc wrote them
    """

    target: Path
    carried: tuple[str, ...] = ()
    doubtful: Files = field(factory=dict)


def claim(folder: Path, task: Path, name: str, sources: Files, force: bool) -> Claim:
    """`sources` are the new bundle's, by their paths in it. Raises `Occupied`."""
    target = Path(os.path.realpath(folder))
    _check_place(target, task)
    for written_before in (target, *(target / path for path in (CERTIFICATE, CHECKSUMS, *code_names(name)))):
        recover(written_before)
    present = _files_in(target)
    paths = {CERTIFICATE, REPORT, *code_names(name), *sources}
    owned = _owned(present, paths)
    others = sorted(present.keys() - owned)
    if foreign := [path for path in others if path in paths or not _is_incidental(path, present[path])]:
        raise Occupied(f"it holds files that are not a bundle's: {_first_of(foreign)}")
    if force:
        return Claim(target, tuple(others))
    written = read_checksums(present)
    old = {path: content for path, content in present.items() if path in owned and not (path == CHECKSUMS and written)}
    replaced = {
        path: old[path] for path in old if path not in sources or checksum(old[path]) != checksum(sources[path])
    }
    if any(path.startswith(SOURCE) for path in replaced) and (other := origin.other_task(target, task)):
        raise Precious(f"it holds the bundle of another task file, {other}")
    doubtful = {path: content for path, content in replaced.items() if checksum(content) != written.get(path)}
    if edited := [path for path in doubtful if path in written and path not in (CERTIFICATE, REPORT)]:
        raise Precious(
            f"it was edited after velc wrote it: {_first_of(edited)}\n"
            f"  a build reads {task} and writes the whole bundle again, so make the change outside the bundle"
        )
    return Claim(target, tuple(others), doubtful)


def _check_place(target: Path, task: Path) -> None:
    if Path.cwd().is_relative_to(target):
        raise Occupied("a bundle replaces its whole folder, and that one holds the current directory")
    if task.resolve().is_relative_to(target):
        raise Occupied("a bundle replaces its whole folder, and that one holds the task file")
    parent = next(parent for parent in target.parents if os.path.lexists(parent))
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise Occupied(f"{parent} is not a folder that you can write to")


def _files_in(target: Path) -> Files:
    if not os.path.lexists(target):
        return {}
    if not target.is_dir():
        raise Occupied("it is not a folder")
    try:
        sizes = list_files(target)
        check_sizes(sizes)
    except Unfit as error:
        raise Occupied(str(error)) from None
    return {path: read_start(target / path, size) for path, size in sizes.items()}


def _owned(present: Files, paths: Set[str]) -> Set[str]:
    """The files of the old bundle: by its record, or else its certificate, or else the banner on its header."""
    if written := read_checksums(present):
        return {CHECKSUMS, *written}
    try:
        document = read_document(present.get(CERTIFICATE, b""))
    except Malformed:
        ours = any(present.get(path, b"").startswith(BANNER.encode()) for path in paths if path.endswith(".h"))
        return {CHECKSUMS, *paths} if ours else set()
    return {CERTIFICATE, CHECKSUMS, REPORT, *code_names(document.name), *(SOURCE + path for path in document.sources)}


def _is_incidental(path: str, content: bytes) -> bool:
    return bool(_INCIDENTAL.fullmatch(path.rpartition("/")[2])) and not is_code(path, content)


def _first_of(paths: Collection[str]) -> str:
    return repr(min(paths)) + f" and {len(paths) - 1} more" * (len(paths) > 1)
