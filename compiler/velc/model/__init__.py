"""The core: expressions, predicates, the plant, the task's graph and the blocks of coordinates."""

from velc.model.plant import Bound, Input, Model, Output, State, Unknown

__all__ = ["Bound", "Input", "Model", "Output", "State", "Unknown"]
