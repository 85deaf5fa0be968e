"""The controller's step as an ONNX graph.

`memory` is (status, 1 + the row of the next step, past commands), so zeros begin a run. A memory whose status or row
is not one of the controller's gives OUTSIDE. Every branch is computed, and `Where` picks among them.
"""

import numpy as np
from numpy.typing import ArrayLike

from velc.controller.plan import FLOAT_TYPES, TURN, TURN_THRESHOLDS, Controller
from velc.emit.onnx_file import Graph
from velc.emit.tables import DONE, INVALID, NO_ROW, OUTSIDE, RUNNING, lay_out


def onnx_model(name: str, controller: Controller) -> bytes:
    return _Step(name, controller).model()


class _Step(Graph):
    def __init__(self, name: str, controller: Controller) -> None:
        super().__init__(name)
        self.interface = controller.interface
        self.tables = lay_out(controller)
        self.dtype = FLOAT_TYPES[self.interface.precision]

    def model(self) -> bytes:
        interface, tables, apply = self.interface, self.tables, self.apply
        states, inputs = len(interface.states), len(interface.inputs)
        kept = interface.history * inputs
        idle = [command.idle for command in interface.inputs]
        x = self.input("x", self.dtype, states)
        memory = self.input("memory", self.dtype, 2 + kept)

        position = self.take(memory, 1)
        first = self.equals(position, 0)
        row = apply("Where", first, self.start_row(x), apply("Sub", position, self.real("one", 1)))
        known = self.is_index(row, len(tables.next_row))
        row = self.cast(apply("Where", known, row, self.real("zero", 0)), np.int64)

        y = x
        if kept:
            past = self.take(memory, range(2, 2 + kept))
            y = apply("Concat", x, apply("Where", first, self.real("idle", idle * interface.history), past), axis=0)
        d = self.difference(y, self.look_up("reference", tables.reference, row), interface.width)
        inside = apply("And", known, self.within(d, self.look_up("monitor", tables.monitor, row)))
        next_row = self.look_up("next_row", tables.next_row, row)

        status = self.status(x, inside, self.equals(next_row, NO_ROW), self.take(memory, 0))
        u = apply("Where", self.equals(status, RUNNING), self.command(row, d), self.real("idle", idle))
        next_position = apply("Add", next_row, self.real("one", 1))
        parts = [apply("Unsqueeze", scalar, self.axes(0)) for scalar in (status, next_position)]
        if kept:
            width = interface.width
            parts.append(self.take(apply("Concat", y, u, axis=0), range(states + inputs, width + inputs)))

        self.output("u", u, self.dtype, inputs)
        self.output("status", self.cast(status, np.int32), np.int32)
        self.output("next_memory", apply("Concat", *parts, axis=0), self.dtype, 2 + kept)
        return self.serialise()

    def start_row(self, x: str) -> str:
        """The row of the first start whose guard passes, or NO_ROW."""
        tables = self.tables
        d = self.difference(x, self.real("centre", tables.centre), len(self.interface.states))
        passes = self.cast(self.within(d, self.real("radius", tables.radius)), np.int32)
        with_last_resort = self.apply("Concat", passes, self.constant("one", [1], np.int32), axis=0)
        chosen = self.apply("ArgMax", with_last_resort, axis=0, keepdims=0, select_last_index=0)
        return self.look_up("start_row", [*tables.start_row, NO_ROW], chosen)

    def difference(self, y: str, centre: str, width: int) -> str:
        d = self.apply("Sub", y, centre)
        angles = [state.is_angle for state in self.interface.states]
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

    def command(self, row: str, d: str) -> str:
        """Mul and ReduceSum, since a runtime may do MatMul in a lower precision."""
        terms = self.apply("Mul", self.look_up("gain", self.tables.gain, row), d)
        u = self.apply("Add", self.total(terms), self.look_up("command", self.tables.command, row))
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
