"""Calls a bundle's C from Python, for the examples that drive it against a simulator."""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

import velc
from velrt import Status

_ONE_INSTANCE = """
#include "{name}.h"
static {name}_t controller;
const int sizes[] = {{{upper}_READINGS, {upper}_INPUTS}};
void run_reset(void) {{ {name}_init(&controller); }}
int run_step(const float *x, float *u) {{ return {name}_step(&controller, x, u); }}
"""


class Compiled:
    """The single-precision controller in `bundle`, compiled with the system's `cc`."""

    def __init__(self, bundle: Path) -> None:
        (source,) = bundle.glob("*.c")
        with tempfile.TemporaryDirectory() as scratch:
            caller, library = Path(scratch, "caller.c"), Path(scratch, "controller.so")
            caller.write_text(_ONE_INSTANCE.format(name=source.stem, upper=source.stem.upper()))
            flags = ["-std=c99", "-O2", "-Werror", "-shared", "-fPIC"]
            subprocess.run(["cc", *flags, "-I", bundle, source, caller, "-o", library], check=True)
            self._library = ctypes.CDLL(str(library))
        self._readings, self._inputs = (ctypes.c_int * 2).in_dll(self._library, "sizes")
        self._library.run_step.argtypes = [np.ctypeslib.ndpointer(np.float32, flags="C")] * 2
        self.reset()

    def reset(self) -> None:
        self._library.run_reset()

    def step(self, x: ArrayLike) -> tuple[NDArray[np.float32], Status]:
        u = np.empty(self._inputs, np.float32)
        return u, Status(self._library.run_step(np.array(x, np.float32).reshape(self._readings), u))


def build(task: Path) -> Compiled:
    """Builds `task` into build/NAME and compiles it, or exits with velc's message."""
    result = velc.build(task)
    if not isinstance(result, velc.Certified):
        sys.exit(result.message)
    return Compiled(result.bundle)
