"""A controller as C and as ONNX. The output depends on the arguments alone, so `check` can make it again."""

from velc.controller import Controller
from velc.emit.c import c_header, c_source
from velc.emit.onnx_step import onnx_model

# The revision of the templates and of the ONNX graph. Any change to their output needs the next number.
REVISION = 1


def code_names(name: str) -> tuple[str, str, str]:
    """The files that hold the controller called `name`."""
    return f"{name}.c", f"{name}.h", f"{name}.onnx"


def code_files(name: str, controller: Controller) -> dict[str, bytes]:
    """The content of each of those files."""
    contents = c_source(name, controller), c_header(name, controller), onnx_model(name, controller)
    return dict(zip(code_names(name), contents, strict=True))
