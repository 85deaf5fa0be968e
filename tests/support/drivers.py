"""The three ways to run a bundle.

Each gives an object with `reset()`, `step(x) -> (u, status)`, and the attributes `stage`, `finished` and `waiting`.
"""

import ctypes
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

import velrt
from support.programs import run

_SIZES = """
#include "{stem}.h"
#ifndef {NAME}_READINGS /* format 1 */
#define {NAME}_READINGS {NAME}_STATES
#endif
const long sizes[] = {{sizeof({name}_t), sizeof({name}_real), {NAME}_READINGS, {NAME}_INPUTS}};
"""


def compiled_c(bundle, compiler="gcc", flags=("-O2", "-ffp-contract=off")):
    (source,) = Path(bundle).glob("*.c")
    stem = source.stem
    with tempfile.TemporaryDirectory() as scratch:
        sizes, library = Path(scratch, "sizes.c"), Path(scratch, "controller.so")
        sizes.write_text(_SIZES.format(stem=stem, name=stem.lower(), NAME=stem.upper()))
        run(compiler, "-std=c99", *flags, "-shared", "-fPIC", "-I", bundle, source, sizes, "-o", library)
        return _CompiledC(ctypes.CDLL(str(library)), stem.lower())


def onnx_runtime(bundle):
    (model,) = Path(bundle).glob("*.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return _Onnx(onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"]))


def python_runtime(bundle):
    return velrt.load(bundle)


DRIVERS = {"c": compiled_c, "onnx": onnx_runtime, "velrt": python_runtime}


class _CompiledC:
    def __init__(self, library, name):
        size, real_size, self.readings, self.inputs = (ctypes.c_long * 4).in_dll(library, "sizes")
        self.dtype = np.dtype(f"f{real_size}")
        self.memory = ctypes.create_string_buffer(size)
        self.init_function, self.step_function = library[f"{name}_init"], library[f"{name}_step"]
        self.step_function.argtypes = [ctypes.c_void_p] * 3
        self.ask = lambda what: library[f"{name}_{what}"](self.memory)
        self.reset()

    stage = property(lambda self: self.ask("stage"))
    finished = property(lambda self: self.ask("finished") % 2**32)
    waiting = property(lambda self: self.ask("waiting"))

    def reset(self):
        self.init_function(self.memory)

    def step(self, x):
        x = np.array(x, self.dtype).reshape(self.readings)
        u = np.full(self.inputs, np.nan, self.dtype)
        return u, self.step_function(self.memory, x.ctypes.data, u.ctypes.data)


class _Onnx:
    def __init__(self, session):
        self.session = session
        (memory,) = (port for port in session.get_inputs() if port.name == "memory")
        self.dtype = np.dtype({"tensor(float)": np.float32, "tensor(double)": np.float64}[memory.type])
        self.memory = np.zeros(memory.shape, self.dtype)

    stage = property(lambda self: self.memory[-3])
    finished = property(lambda self: self.memory[-2])
    waiting = property(lambda self: self.memory[-1])

    def reset(self):
        self.memory = np.zeros_like(self.memory)

    def step(self, x):
        feeds = {"x": np.array(x, self.dtype), "memory": self.memory}
        u, status, self.memory = self.session.run(["u", "status", "next_memory"], feeds)
        return u, int(status)
