"""Well-formed controllers with random tables. They prove nothing: they exercise the format and the emitted code."""

import math

import numpy as np

from velc.controller import (
    FLOAT_TYPES,
    Assumed,
    Branch,
    Cell,
    Certificate,
    Commanded,
    Controller,
    Document,
    Guard,
    Hints,
    Interface,
    Label,
    Reading,
    Segment,
    SegmentHints,
    Stated,
    Table,
)
from velc.controller.writing import write_document
from velc.emit import REVISION, code_files

EXTRAS = (
    Reading("output", "range", 0.02),
    Reading("output", "bearing", 0.01, is_angle=True),
    Reading("given", "goal"),
    Reading("signal", "go"),
    Reading("signal", "left"),
    Reading("wish", "u"),
)
_EVERYTHING = {"knots": True, "forks": True, "guarded": True, "memory": 2, "extras": EXTRAS, "hidden": (1,)}
KINDS = {
    "plain": {},
    "finite": {"endless": False, "states": ("x",), "inputs": ("u",)},
    "slewed": {"history": 1, "angles": (0,), "precision": "double"},
    "full": {"history": 3, "delay": 3, "angles": (0, 2), "guarded": True},
    "full_double": {"history": 2, "delay": 2, "angles": (1,), "guarded": True, "endless": False, "precision": "double"},
    "knotted": {"knots": True, "rows": 12, "history": 1, "delay": 1, "angles": (2,)},
    "forked": {"forks": True, "rows": 1},
    "observer": {"hidden": (0, 1, 2), "extras": EXTRAS[:1], "memory": 3, "endless": False},
    "everything": _EVERYTHING | {"rows": 8, "history": 2, "delay": 2, "angles": (2,)},
    "everything_double": _EVERYTHING | {"rows": 8, "history": 1, "endless": False, "precision": "double"},
}


def made_controller(
    *,
    precision="single",
    states=("x", "y", "z"),
    inputs=("u", "v"),
    angles=(),
    hidden=(),
    extras=(),
    delay=0,
    history=0,
    memory=0,
    guarded=False,
    forks=False,
    knots=False,
    endless=True,
    rows=3,
):
    """Segments 0 and 1, and 2 where it is guarded, lead to the last one. That loops through 1, or ends.

    With `forks`, guards may also repeat segment 0, skip segment 1, or pass nothing.
    """
    random = np.random.default_rng(1)

    def numbers(low, high, *shape):
        return random.uniform(low, high, shape).astype(FLOAT_TYPES[precision]).astype(float)

    interface = Interface(
        precision,
        tuple(Stated(name, i in angles, 0.01 * i, (-0.1, 0.3), i in hidden) for i, name in enumerate(states)),
        tuple(Commanded(name, (-1.0, 1.5), 0.25 * (index % 3)) for index, name in enumerate(inputs)),
        (Assumed("wind", (-0.2, 0.2)),),
        (Assumed("mass", (0.9, 1.1)),),
        0.05 if history else None,
        delay,
        history,
        extras,
        memory,
    )
    readings, width, results = len(interface.readings), interface.width, len(inputs) + memory
    is_signal = np.array([reading.kind == "signal" for reading in interface.readings])

    def guard(low, high):
        return Guard(numbers(-0.3, 0.3, readings), numbers(low, high, readings))

    def segment(stage, length, *successors):
        monitor = numbers(2, 3, length, width)
        monitor[:, :readings] = np.where(is_signal, 2, numbers(1, 1.5, length, readings))
        reference, command = numbers(-0.5, 0.5, length, width), numbers(-1, 1, length, results)
        gain = numbers(-1, 1, length, results, width)
        gain[:, len(inputs) :] /= 8  # So that z stays inside its monitor.
        tables = [Table(each) for each in (reference, monitor, command, gain)]
        if knots:
            shared = _knots(length, random)
            own = shared, shared, _knots(length, random), _knots(length, random)
            tables = [_thinned(table, each, precision) for table, each in zip(tables, own, strict=True)]
        label = None if stage is None else Label(2 * stage + 1, ends=stage < 2, waits=forks and stage == 0)
        return Segment(stage, *tables, successors, label)

    def wide(guard):
        """Only the first signal decides, and any other passes."""
        return Guard(guard.centre, np.where(is_signal & (is_signal.cumsum() > 1), 2, guard.radius))

    last, reach = 3 if guarded else 2, 0.25 * bool(extras)
    first, second = [Branch(None, 1)], [Branch(None, last)]
    if forks:
        first = [Branch(wide(guard(0.4 + reach, 0.9)), 0), Branch(wide(guard(0.4 + reach, 0.9)), last), *first]
        second = [Branch(guard(0.7 + 2 * reach, 1.2), last)]
    segments = [segment(0, rows, *first), segment(1, rows + 1, *second), *[segment(0, 1, Branch(None, last))] * guarded]
    segments.append(segment(2, 2, Branch(None, 1)) if endless else segment(None, 1))
    start = (Branch(None, 0),)
    if guarded:
        start = tuple(Branch(wide(guard(0.4 + reach, 0.9 + reach)), target) for target in (2, 0, 1))
    return Controller(interface, start, tuple(segments))


def _knots(length, random):
    knots = [0]
    while knots[-1] < length - 1:
        spans = [span for span in (1, 2, 4, 4, 8) if knots[-1] + span < length]
        knots.append(knots[-1] + int(random.choice(spans[-3:])))
    return tuple(knots)


def _thinned(table, knots, precision):
    """With all the digits that spans of up to 8 rows allow to numbers below 4."""
    grid = 2.0 ** (5 - np.finfo(FLOAT_TYPES[precision]).nmant)
    return Table(np.round(table.values[list(knots)] / grid) * grid + 0.0, knots)


def readings_for(interface, random, steps):
    """One run's. They are mostly inside the monitors, with angles some turns away, and now and then anything."""
    angles = np.array([reading.is_angle for reading in interface.readings])
    for _ in range(steps):
        x = random.uniform(-0.65, 0.65, len(angles)) + math.tau * angles * random.integers(-3, 4, len(angles))
        if random.random() < 0.8 / steps:
            x[random.integers(len(x))] = random.choice([math.nan, math.inf, -math.inf, 3e38, -3e38, 2, 26, 1e-42])
        yield x


def made_certificate(controller, operands=2):
    steps = (len(segment) if segment.successors else 0 for segment in controller.segments)
    keys = tuple(f"operand {index}" for index in range(operands))
    hints = tuple(SegmentHints(np.tile([-0.1, 1 / 3], (count, 3, operands, 1)), keys) for count in steps)
    cell = Cell(tuple(parameter.range for parameter in controller.interface.parameters), hints)
    return Certificate(controller, Hints(columns=20, cells=(cell,)))


def made_bytes(controller, name="made"):
    return write_document(Document(name, "made.vel", ("made.vel",), REVISION, made_certificate(controller)))


def made_bundle(folder, controller, name="made"):
    """The files that the drivers read. There is no source."""
    folder.mkdir(exist_ok=True)
    for path, content in {"certificate.json": made_bytes(controller, name), **code_files(name, controller)}.items():
        (folder / path).write_bytes(content)
    return folder
