"""The controller's step as an ONNX graph.

`memory` is (status, 1 + the next row or fork, past commands, z, whether a stage ends at the next step, stage, finished,
waiting), so zeros begin a run. A memory whose status or row is not one of the controller's gives OUTSIDE.
Every branch is computed, and `Where` picks among them.
"""

import numpy as np
from numpy.typing import ArrayLike

from velc.controller import FLOAT_TYPES, TURN, TURN_THRESHOLDS, Controller
from velc.emit.onnx_file import Graph
from velrt.rows import DONE, INVALID, OUTSIDE, RUNNING, START, forks_of, rows_of

MOST_FINISHED = 2**24  # `finished` wraps here, up to which a float counts exactly.


def onnx_model(name: str, controller: Controller) -> bytes:
    return _Step(name, controller).model()


class _Step(Graph):
    def __init__(self, name: str, controller: Controller) -> None:
        super().__init__(name)
        self.interface = controller.interface
        self.tables, self.forks = rows_of(controller), forks_of(controller)
        self.dtype = FLOAT_TYPES[self.interface.precision]

    def model(self) -> bytes:
        interface, tables, apply = self.interface, self.tables, self.apply
        readings, inputs, kept = len(interface.readings), len(interface.inputs), interface.kept
        idle = [command.idle for command in interface.inputs]
        given = self.input("x", self.dtype, readings)
        memory = self.input("memory", self.dtype, 6 + kept)

        x, position = self.with_signals(given), self.take(memory, 1)
        row = apply("Sub", position, self.real("one", 1))
        row = apply("Where", apply("Less", row, self.real("zero", 0)), self.chosen_row(x, row), row)
        known = self.is_index(row, len(tables.after))
        row = self.cast(apply("Where", known, row, self.real("zero", 0)), np.int64)

        y = x
        if kept:
            fresh = self.real("fresh", idle * interface.history + [0] * interface.memory)
            y = apply(
                "Concat",
                x,
                apply("Where", self.equals(position, 0), fresh, self.take(memory, range(2, 2 + kept))),
                axis=0,
            )
        d = self.difference(y, self.look_up("reference", tables.reference, row), interface.width)
        inside = apply("And", known, self.within(d, self.look_up("monitor", tables.monitor, row)))
        marks = self.look_up(
            "marks", np.column_stack([tables.after + 1, tables.ends, tables.stage, tables.waits, tables.is_done]), row
        )

        before = self.take(memory, 0)
        status = self.status(given, inside, self.equals(self.take(marks, 4), 1), before)
        results, running = self.results(row, d), self.equals(status, RUNNING)
        u = apply("Where", running, self.clamped(self.take(results, range(inputs))), self.real("idle", idle))
        parts = [apply("Unsqueeze", status, self.axes(0)), self.take(marks, range(1))]
        if interface.history:
            parts += [self.take(y, range(readings + inputs, readings + kept - interface.memory)), u]
        if interface.memory:
            parts.append(self.take(results, range(inputs, inputs + interface.memory)))
        passed = apply("And", self.equals(before, RUNNING), apply("Less", status, self.real("outside", OUTSIDE)))
        parts += self.progress(self.take(memory, range(2 + kept, 6 + kept)), marks, running, passed)

        self.output("u", u, self.dtype, inputs)
        self.output("status", self.cast(status, np.int32), np.int32)
        self.output("next_memory", apply("Concat", *parts, axis=0), self.dtype, 6 + kept)
        return self.serialise()

    def with_signals(self, x: str) -> str:
        """The readings, with each signal as 0 or 1."""
        signals = [reading.kind == "signal" for reading in self.interface.readings]
        if not any(signals):
            return x
        truths = self.cast(self.apply("Greater", x, self.real("half", 0.5)), self.dtype)
        return self.apply("Where", self.constant("signals", signals, np.bool_), truths, x)

    def chosen_row(self, x: str, fork: str) -> str:
        """The row of the first branch of that fork whose guard passes, or else a number that is no row."""
        forks = self.forks
        d = self.difference(x, self.real("centre", forks.centre), len(self.interface.readings))
        is_here = self.apply("Equal", fork, self.real("fork", forks.fork))
        passes = self.cast(self.apply("And", is_here, self.within(d, self.real("radius", forks.radius))), np.int32)
        with_last_resort = self.apply("Concat", passes, self.constant("one", [1], np.int32), axis=0)
        chosen = self.apply("ArgMax", with_last_resort, axis=0, keepdims=0, select_last_index=0)
        return self.look_up("first_row", [*self.tables.first[forks.segment], START], chosen)

    def progress(self, old: str, marks: str, running: str, passed: str) -> list[str]:
        """The last four entries of `memory`. The monitor has `passed` at a step that is RUNNING or the first DONE."""
        apply, zero = self.apply, self.real("zero", [0])
        count = apply("Add", self.take(old, range(2, 3)), apply("Where", passed, self.take(old, range(1)), zero))
        finished = apply("Where", apply("Less", count, self.real("most", MOST_FINISHED)), count, zero)
        stage = apply("Where", running, self.take(marks, range(1, 3)), self.take(old, range(2)))
        return [stage, finished, apply("Where", running, self.take(marks, range(3, 4)), zero)]

    def difference(self, y: str, centre: str, width: int) -> str:
        d = self.apply("Sub", y, centre)
        angles = [reading.is_angle for reading in self.interface.readings]
        if not any(angles):
            return d
        turns = self.real("zero", 0)
        for threshold in TURN_THRESHOLDS:
            above = self.cast(self.apply("Greater", d, self.real("threshold", threshold)), self.dtype)
            below = self.cast(self.apply("Less", d, self.real("threshold", -threshold)), self.dtype)
            turns = self.apply("Add", turns, self.apply("Sub", above, below))
        turn = TURN * np.pad(angles, (0, width - len(angles)))
        return self.apply("Sub", d, self.apply("Mul", turns, self.real("turn", turn)))

    def status(self, x: str, inside: str, ends: str, before: str) -> str:
        """Each line overrules those above it."""
        running, done, outside, invalid = (self.real("status", code) for code in (RUNNING, DONE, OUTSIDE, INVALID))
        status = self.apply("Where", ends, done, running)
        status = self.apply("Where", inside, status, outside)
        status = self.apply("Where", self.within(x, self.real("largest", np.finfo(self.dtype).max)), status, invalid)
        status = self.apply("Where", self.equals(before, RUNNING), status, before)
        return self.apply("Where", self.is_index(before, INVALID + 1), status, outside)

    def results(self, row: str, d: str) -> str:
        """Mul and ReduceSum, since a runtime may do MatMul in a lower precision."""
        terms = self.apply("Mul", self.look_up("gain", self.tables.gain, row), d)
        return self.apply("Add", self.total(terms), self.look_up("command", self.tables.command, row))

    def clamped(self, u: str) -> str:
        low = self.real("low", [command.limits[0] for command in self.interface.inputs])
        high = self.real("high", [command.limits[1] for command in self.interface.inputs])
        u = self.apply("Where", self.apply("GreaterOrEqual", u, low), u, low)
        return self.apply("Where", self.apply("LessOrEqual", u, high), u, high)

    def within(self, d: str, radius: str) -> str:
        """Whether |d| <= radius all along the last axis. False for NaN."""
        misses = self.apply("Not", self.apply("LessOrEqual", self.apply("Abs", d), radius))
        return self.equals(self.total(self.cast(misses, self.dtype)), 0)

    def is_index(self, value: str, count: int) -> str:
        """Whether `value` is one of 0, 1, ..., count - 1. False for NaN."""
        not_below = self.apply("GreaterOrEqual", value, self.real("zero", 0))
        in_range = self.apply("And", not_below, self.apply("Less", value, self.real("count", count)))
        return self.apply("And", in_range, self.apply("Equal", value, self.apply("Floor", value)))

    def equals(self, value: str, number: int) -> str:
        return self.apply("Equal", value, self.real("number", number))

    def total(self, terms: str) -> str:
        return self.apply("ReduceSum", terms, self.axes(-1), keepdims=0)

    def take(self, vector: str, indices: int | range) -> str:
        return self.apply("Gather", vector, self.constant("indices", indices, np.int64))

    def look_up(self, label: str, table: ArrayLike, row: str) -> str:
        return self.apply("Gather", self.real(label, table), row)

    def real(self, label: str, values: ArrayLike) -> str:
        return self.constant(label, values, self.dtype)

    def axes(self, axis: int) -> str:
        return self.constant("axes", [axis], np.int64)
