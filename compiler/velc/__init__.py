"""Compiles a plant and a task into a controller with a proof. Importing this package loads nothing heavy."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from velc.bundle import Certified, Failed, Invalid, Result, build, check

__all__ = ["Certified", "Failed", "Invalid", "Result", "build", "check"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'velc' has no attribute {name!r}")
    return getattr(import_module("velc.bundle"), name)
