"""Text to Model."""

from velc.language.error import TaskError
from velc.language.model import Model
from velc.language.program import Program, read_sources, read_task

__all__ = ["Model", "Program", "TaskError", "read_sources", "read_task"]
