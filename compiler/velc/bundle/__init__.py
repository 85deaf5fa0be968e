"""build, check and emit: the passes in order, and the files on disk."""

from velc.bundle.building import build
from velc.bundle.checking import check
from velc.bundle.emitting import emit
from velc.bundle.results import Certified, Distilled, Failed, Invalid, Result

__all__ = ["Certified", "Distilled", "Failed", "Invalid", "Result", "build", "check", "emit"]
