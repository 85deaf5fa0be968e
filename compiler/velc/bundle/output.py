"""Writes a folder or a file whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from velc.bundle.folder import CERTIFICATE, SOURCE, Files


class Occupied(ValueError):
    """Nothing may be written there. `str()` is the reason."""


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


def replace_folder(target: Path, files: Files, carried: Iterable[str] = ()) -> None:
    """The new folder is made beside the old, with copies of its `carried` files, and then renamed into place."""
    with _scratch_for(target) as scratch:
        new = scratch / "new"
        for path in (*files, *carried):
            (new / path).parent.mkdir(parents=True, exist_ok=True)
            if path in files:
                (new / path).write_bytes(files[path])
            else:
                shutil.copy2(target / path, new / path)
        if target.exists():
            target.rename(scratch / "old")
        new.rename(target)


def replace_file(target: Path, content: bytes) -> None:
    with _scratch_for(target) as scratch:
        (scratch / "new").write_bytes(content)
        (scratch / "new").replace(target)


def recover(target: Path) -> None:
    """Clears up after a process that was killed outright as it wrote `target`."""
    for scratch in target.parent.glob(f"{_scratch_prefix(target)}*"):
        import psutil

        writer = scratch.name.rpartition("-")[2]
        if writer.isdecimal() and (int(writer) == os.getpid() or not psutil.pid_exists(int(writer))):
            _clear(scratch, target)


@contextmanager
def _scratch_for(target: Path) -> Iterator[Path]:
    """A hidden folder beside `target`. Any exception, and so Ctrl-C, leaves no trace of it and `target` whole."""
    recover(target)
    scratch = target.with_name(f"{_scratch_prefix(target)}{os.getpid()}")
    try:
        scratch.mkdir(parents=True)
        yield scratch
        _clear(scratch, target)  # Inside the `try`, since a signal may come halfway through this too.
    except BaseException:
        _clear(scratch, target)
        raise


def _scratch_prefix(target: Path) -> str:
    return f".velc-{sha256(os.fsencode(target.name)).hexdigest()[:8]}-"


def _clear(scratch: Path, target: Path) -> None:
    if os.path.lexists(scratch / "new") and os.path.lexists(scratch / "old") and not os.path.lexists(target):
        (scratch / "old").rename(target)
    shutil.rmtree(scratch, ignore_errors=True)
