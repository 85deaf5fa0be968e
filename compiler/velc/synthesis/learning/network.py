"""A user's ONNX network as the teacher."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from velc.controller import Array
from velc.synthesis.clock import Clock
from velc.synthesis.learning.lesson import Lesson
from velc.synthesis.learning.world import Policy, World
from velc.wording import counted

MOST_BYTES = 256 * 2**20
TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}


class Unusable(Exception):
    """`str()` says what is wrong with the network, and what to try."""


def read_network(path: Path) -> bytes:
    """The model in one piece, with any weights that it keeps in files beside it."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise Unusable(f"it is over the limit of {MOST_BYTES // 2**20} MB")
        return bytes(onnx.load(path, "protobuf").SerializeToString())
    except OSError as error:
        raise Unusable(f"{error.strerror}; a teacher is `sac` or an ONNX file") from None
    except Unusable:
        raise
    except Exception as error:  # onnx and protobuf share no class of errors.
        raise Unusable(f"it cannot be read as ONNX: {error}") from None


class Network:
    """Its one input is the states, or the whole of `World.observed`. Its first output is the command."""

    is_fixed = True

    def __init__(self, content: bytes, world: World) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            self.session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:  # Nor do onnxruntime's.
            raise Unusable(f"onnxruntime cannot load it: {error}") from None
        self.world, given = world, self.session.get_inputs()
        if len(given) != 1:
            names = ", ".join(f"`{each.name}`" for each in given)
            raise Unusable(f"it has {counted(len(given), 'input')} ({names}), and must have one, for the state")
        self.input, widths = given[0], sorted({world.plant.states, world.observation_width})
        if self.input.type not in TYPES:
            raise Unusable(f"its input is a {self.input.type}, and must hold floats")
        self.batch: list[int | str | None] = self.input.shape[:-1]
        width = self.input.shape[-1] if self.input.shape else 0
        self.width = width if isinstance(width, int) else world.observation_width
        if self.width not in widths or len(self.batch) > 1 or any(isinstance(n, int) and n != 1 for n in self.batch):
            states = ", ".join(state.name for state in world.model.states)
            other = f"\n  or [batch, {widths[-1]}], as `velc.environment` observes" * (len(widths) > 1)
            raise Unusable(
                f"its input has shape {self.input.shape}, and must be [batch, {widths[0]}], for {states}{other}"
            )
        self._commands(world.observed(np.tile(world.initial.centre, (2, 1)), world.aims_after(None)))

    def policies(self, lesson: Lesson, clock: Clock) -> Iterator[Policy]:
        aims = self.world.aims_after(lesson.edge[0])
        yield lambda measurements: self._commands(self.world.observed(measurements, aims))

    def _commands(self, observations: Array) -> Array:
        rows = np.clip(observations[:, : self.width], -1e30, 1e30).astype(TYPES[self.input.type])
        batches = list(rows) if not self.batch else list(rows[:, None]) if self.batch == [1] else [rows]
        try:
            answers = [np.asarray(self.session.run(None, {self.input.name: each})[0], float) for each in batches]
        except Exception as error:
            raise Unusable(f"it fails to run: {error}") from None
        inputs = [command.name for command in self.world.model.inputs]
        if answers[0].size * len(answers) != len(rows) * len(inputs):
            shape = self.session.get_outputs()[0].shape
            raise Unusable(
                f"its first output has shape {shape}, and must be [batch, {len(inputs)}], for {', '.join(inputs)}"
            )
        commands = np.reshape(answers, (len(rows), len(inputs)))
        is_tame = (np.abs(rows[:, : len(self.world.size)]) < 1e3 * self.world.size[: self.width]).all(1)
        if np.isnan(commands[is_tame]).any():
            raise Unusable("it gives a command that is not a number")
        return np.nan_to_num(commands)
