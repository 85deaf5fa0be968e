"""Well-formed controllers with random tables. They prove nothing: they exercise the format and the emitted code."""

import numpy as np

from velc.controller import (
    FLOAT_TYPES,
    Assumed,
    Branch,
    Certificate,
    Commanded,
    Controller,
    Document,
    Guard,
    Hints,
    Interface,
    Measured,
    Segment,
    write_document,
)
from velc.emit import code_files

KINDS = {
    "plain": {},
    "finite": {"endless": False, "states": ("x",), "inputs": ("u",)},
    "slewed": {"history": 1, "angles": (0,), "precision": "double"},
    "full": {"history": 3, "delay": 3, "angles": (0, 2), "guarded": True},
    "full_double": {"history": 2, "delay": 2, "angles": (1,), "guarded": True, "endless": False, "precision": "double"},
}


def made_controller(
    *,
    precision="single",
    states=("x", "y", "z"),
    inputs=("u", "v"),
    angles=(),
    delay=0,
    history=0,
    guarded=False,
    endless=True,
    rows=3,
):
    """Segments 0 and 1, and 2 where it is guarded, lead to the last one. That loops through 1, or ends."""
    random = np.random.default_rng(1)

    def table(low, high, *shape):
        return random.uniform(low, high, shape).astype(FLOAT_TYPES[precision]).astype(float)

    interface = Interface(
        precision,
        tuple(Measured(name, index in angles, 0.01 * index, (-0.1, 0.3)) for index, name in enumerate(states)),
        tuple(Commanded(name, (-1.0, 1.5), 0.25 * (index % 3)) for index, name in enumerate(inputs)),
        (Assumed("wind", (-0.2, 0.2)),),
        (Assumed("mass", (0.9, 1.1)),),
        0.05 if history else None,
        delay,
        history,
    )

    def segment(stage, length, successor):
        width = interface.width
        monitor = table(2, 3, length, width)
        monitor[:, : len(states)] = table(1, 1.5, length, len(states))
        tables = table(-0.5, 0.5, length, width), monitor, table(-1, 1, length, len(inputs))
        successors = () if successor is None else (Branch(None, successor),)
        return Segment(stage, *tables, table(-1, 1, length, len(inputs), width), successors)

    last = 3 if guarded else 2
    segments = [segment(0, rows, 1), segment(1, rows + 1, last), *[segment(0, 1, last)] * guarded]
    segments.append(segment(2, 2, 1) if endless else segment(None, 1, None))
    start = (Branch(None, 0),)
    if guarded:
        guards = (Guard(table(-0.3, 0.3, len(states)), table(0.4, 0.9, len(states))) for _ in range(3))
        start = tuple(Branch(guard, target) for guard, target in zip(guards, (2, 0, 1), strict=True))
    return Controller(interface, start, tuple(segments))


def made_certificate(controller, operands=2):
    steps = (len(segment) if segment.successors else 0 for segment in controller.segments)
    ranges = tuple(np.tile([-0.1, 1 / 3], (count, 3, operands, 1)) for count in steps)
    return Certificate(controller, Hints(substeps=2, laps=1, columns=20, ranges=ranges))


def made_bytes(controller, name="made"):
    return write_document(Document(name, "made.vel", ("made.vel",), made_certificate(controller)))


def made_bundle(folder, controller, name="made"):
    """The files that the drivers read. There is no source."""
    folder.mkdir(exist_ok=True)
    for path, content in {"certificate.json": made_bytes(controller, name), **code_files(name, controller)}.items():
        (folder / path).write_bytes(content)
    return folder
