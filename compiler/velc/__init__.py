"""Compiles a plant and a task into a controller with a proof. Importing this package loads nothing heavy."""

import os

TYPE_CHECKING = False  # Not typing's: the command cannot answer Ctrl-C until this file has loaded.
if TYPE_CHECKING:
    from typing import Any

    import gymnasium

    from velc.bundle import Certified, Distilled, Failed, Invalid, Result, build, check

__all__ = ["Certified", "Distilled", "Failed", "Invalid", "Result", "build", "check", "environment"]


def environment(task: str | os.PathLike[str], max_episode_steps: int | None = 1000) -> "gymnasium.Env[Any, Any]":
    """The task as a Gymnasium environment. Raises an exception that locates any mistake in the file."""
    from importlib.util import find_spec

    from velc.synthesis.learning import INSTALL

    if not find_spec("gymnasium"):
        raise ImportError(f"velc.environment needs Gymnasium; {INSTALL}")
    from velc.synthesis.learning.environment import make

    return make(task, max_episode_steps)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'velc' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("velc.bundle"), name)
