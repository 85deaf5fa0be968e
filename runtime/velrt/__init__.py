"""Loads a velc bundle and steps its controller. Loading does not check the proof: `velc check` does."""

import os

from velrt._controller import Controller, Status
from velrt._reading import BundleError, read_plan

__all__ = ["BundleError", "Controller", "Status", "load"]


def load(bundle: str | os.PathLike[str]) -> Controller:
    """The controller of the bundle in this folder, ready for its first step. Raises `BundleError`."""
    return Controller(read_plan(bundle))
