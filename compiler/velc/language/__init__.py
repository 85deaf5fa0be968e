"""Text to Model."""

from velc.language.error import TaskError
from velc.language.program import Program, read_sources, read_task
from velc.model import Model

__all__ = ["Model", "Program", "TaskError", "read_sources", "read_task"]
