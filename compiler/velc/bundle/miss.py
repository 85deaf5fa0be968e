"""The page of a failed build. It lies beside the bundle's folder, and replaces only an earlier such page."""

import contextlib
import os
from pathlib import Path

from velc.bundle.folder import read_start
from velc.bundle.output import Occupied, claim_file, replace_file
from velc.controller import Certificate
from velc.language import Program, read_sources
from velc.proof import Rejected
from velc.report import MISS_MARK, miss_page, scene_of


def write_miss(folder: Path, name: str, program: Program, nearest: Certificate | None, message: str) -> Path | None:
    """Where the page is. None if there is nothing to draw or nowhere to put it: the message stands without it."""
    forget_miss(folder)
    if nearest is None:
        return None
    path = _beside(folder)
    try:
        target = claim_file(path, replace=False)
        scene = scene_of(read_sources(program.files, program.entry), nearest)
        replace_file(target, miss_page(name, program, scene, message))
    except (Occupied, OSError, Rejected):
        return None
    return path


def forget_miss(folder: Path) -> None:
    path = _beside(folder)
    with contextlib.suppress(OSError):
        if path.is_file() and read_start(path, len(MISS_MARK)) == MISS_MARK:
            path.unlink()


def _beside(folder: Path) -> Path:
    return Path(os.path.normpath(folder) + ".miss.html")
