"""Loads a velc bundle and steps its controller. Loading does not check the proof: `velc check` does."""

import os
import re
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
    low, high, idle = np.array([(*command.limits, command.idle) for command in interface.inputs]).T
    tables = {"reference": rows.reference, "monitor": rows.monitor, "command": rows.command, "gain": rows.gain}
    tables |= {"centre": forks.centre, "radius": forks.radius, "low": low, "high": high, "idle": idle}
    real = np.dtype(FLOAT_TYPES[interface.precision]).newbyteorder("<")
    for path in (path for path in bundle.iterdir() if path.name == f"{document.name}.onnx"):
        copy = _content(path)
        if _tensors("next_row", copy):  # A migration that was cut short may have left newer code, which has none.
            tables["next_row"] = np.where(rows.is_done, -1.0, rows.after)
        for name, table in tables.items():
            is_there = any(copy.startswith(table.astype(real).tobytes(), start) for start in _tensors(name, copy))
            demand(is_there, f"its numbers are not those of {path.name}")


def _tensors(name: str, onnx: bytes) -> list[int]:
    """Where the data of each constant NAME_n begins: after its name, the tag of `raw_data`, and a length."""
    return [found.end() for found in re.finditer(name.encode() + rb"_\d+\x4a[\x80-\xff]*[\x00-\x7f]", onnx)]
