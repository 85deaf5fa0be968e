"""Loads a velc bundle and steps its controller. Loading does not check the proof: `velc check` does."""

import os
import stat
from pathlib import Path

import numpy as np

from velrt._controller import Controller, Status
from velrt._json import MAX_BYTES
from velrt.document import Document, read_document
from velrt.plan import FLOAT_TYPES
from velrt.rows import forks_of, rows_of
from velrt.wellformed import Malformed, demand

__all__ = ["BundleError", "Controller", "Status", "load"]


class BundleError(ValueError):
    """The bundle is missing or damaged."""


def load(bundle: str | os.PathLike[str]) -> Controller:
    """The controller of the bundle in this folder, ready for its first step. Raises `BundleError`."""
    path = Path(bundle, "certificate.json")
    try:
        document = read_document(_content(path))
        if not document.emitter:
            _compare_with_onnx(document, Path(bundle))
    except OSError as error:
        raise BundleError(f"cannot read {error.filename}: {error.strerror}") from None
    except Malformed as error:
        raise BundleError(f"{path} is damaged: {error}") from None
    return Controller(document.certificate.controller)


def _content(path: Path) -> bytes:
    status = path.lstat()
    demand(stat.S_ISREG(status.st_mode), f"{path.name} is not a plain file")
    demand(status.st_size <= MAX_BYTES, f"{path.name} is larger than {MAX_BYTES} bytes")
    return path.read_bytes()


def _compare_with_onnx(document: Document, bundle: Path) -> None:
    """Format 1 has no digest, but its ONNX file, where that was kept, holds a second copy of every number."""
    controller = document.certificate.controller
    rows, forks, interface = rows_of(controller), forks_of(controller), controller.interface
    commands = np.array([(*command.limits, command.idle) for command in interface.inputs]).T
    real = np.dtype(FLOAT_TYPES[interface.precision]).newbyteorder("<")
    for path in (path for path in bundle.iterdir() if path.name == f"{document.name}.onnx"):
        copy = _content(path)
        for table in (rows.reference, rows.monitor, rows.command, rows.gain, forks.centre, forks.radius, *commands):
            demand(table.astype(real).tobytes() in copy, f"its numbers are not those of {path.name}")
