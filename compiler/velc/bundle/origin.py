"""Which task file a folder was last built from.

The note lies beside the folder, so a bundle's bytes do not depend on where its task is. It holds a relative path, so it
stays true when the project is moved or cloned.
"""

import contextlib
import os
from pathlib import Path

from velc.bundle.folder import read_start
from velc.bundle.output import replace_file

_MARK = b"velc built the folder of this name from: "
_MOST_BYTES = 10_000


def note(target: Path, task: Path) -> None:
    """A bundle is whole without its note, so one that cannot be written is no failure."""
    path = _beside(target)
    with contextlib.suppress(OSError, ValueError):  # ValueError: on Windows, no relative path leads to another drive
        if not os.path.lexists(path) or _noted(target):
            way = Path(os.path.relpath(task.parent.resolve() / task.name, target.parent))
            replace_file(path, _MARK + os.fsencode(way.as_posix()) + b"\n")


def other_task(target: Path, task: Path) -> Path | None:
    """The task file that the folder was built from, if that still exists and is not `task`."""
    with contextlib.suppress(OSError, ValueError):
        if (noted := _noted(target)) and not noted.samefile(task):
            return Path(os.path.relpath(noted))
    return None


def _noted(target: Path) -> Path | None:
    path = _beside(target)
    text = read_start(path, _MOST_BYTES) if path.is_file() else b""
    return target.parent / os.fsdecode(text.removeprefix(_MARK).rstrip(b"\r\n")) if text.startswith(_MARK) else None


def _beside(target: Path) -> Path:
    return target.with_name(f".{target.name}.origin")
