"""Reads a bundle's folder as data: plain files only, bounded in number and size, and nothing outside it."""

import os
from collections.abc import Mapping
from pathlib import Path

from velc.controller import MAX_BYTES

Files = Mapping[str, bytes]  # by POSIX path, relative to the bundle

CERTIFICATE = "certificate.json"
REPORT = "report.html"
SOURCE = "source/"

MAX_ENTRIES = 2000
MAX_TOTAL_BYTES = 4 * MAX_BYTES


class Unfit(ValueError):
    """The files are not those of a bundle. `str()` is the reason."""


def list_files(folder: Path) -> dict[str, int]:
    """The size of every file in the folder, at any depth, by its relative path."""
    sizes: dict[str, int] = {}
    pending, entries = [""], 0
    while pending:
        parent = pending.pop()
        with os.scandir(folder / parent) as children:
            for child in children:
                path = parent + child.name
                entries += 1
                if entries > MAX_ENTRIES:
                    raise Unfit(f"it holds more than {MAX_ENTRIES} files and folders")
                if child.is_dir(follow_symlinks=False):
                    pending.append(path + "/")
                elif child.is_file(follow_symlinks=False):
                    sizes[path] = child.stat().st_size
                elif not (child.is_symlink() and child.name.startswith(".#") and not Path(child).exists()):
                    # That exception is Emacs's lock on a file that is open: a link that leads nowhere.
                    raise Unfit(f"{path!r} is a link or a special file")
    return dict(sorted(sizes.items()))


def read_files(folder: Path) -> Files:
    """Every file but the report, read once, so that all passes see the same bytes."""
    sizes = {path: size for path, size in list_files(folder).items() if path != REPORT}
    check_sizes(sizes)
    return {path: read_start(folder / path, size) for path, size in sizes.items()}


def check_sizes(sizes: Mapping[str, int]) -> None:
    if sizes.get(CERTIFICATE, 0) > MAX_BYTES:
        raise Unfit(f"{CERTIFICATE} is larger than {MAX_BYTES} bytes")
    if sum(sizes.values()) > MAX_TOTAL_BYTES:
        raise Unfit(f"its files hold more than {MAX_TOTAL_BYTES} bytes")


def read_start(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)
