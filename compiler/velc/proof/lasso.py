"""One run's way through the controller, as tables over its steps."""

import numpy as np
from attrs import frozen

from velc.controller.certificate import Certificate
from velc.controller.plan import Array
from velc.graph import Graph, Stage
from velc.proof.system import System


@frozen
class Leg:
    """The steps from `start` up to `stop` do `stage`."""

    stage: Stage
    start: int
    stop: int


@frozen(eq=False)
class Lasso:
    """After the last step comes step `loop`, or the end of the task if that is None."""

    legs: tuple[Leg, ...]
    loop: int | None
    reference: Array  # (steps + 1, seen); the last row is the one that follows the last step
    monitor: Array  # (steps + 1, seen)
    command: Array  # (steps, inputs)
    gain: Array  # (steps, inputs, seen)
    ranges: Array  # (steps, substeps + 1, operands, 2)

    def __len__(self) -> int:
        return len(self.command)

    @property
    def substeps(self) -> int:
        return int(self.ranges.shape[1]) - 1


def lasso_of(certificate: Certificate, first: int, system: System, graph: Graph) -> Lasso:
    """The lasso that begins with segment `first`."""
    segments = certificate.controller.segments
    once, for_ever = certificate.controller.lasso(first)
    running = once + for_ever if for_ever else once[:-1]
    after = segments[for_ever[0] if for_ever else once[-1]]
    legs: list[Leg] = []
    for segment in (segments[i] for i in running):
        assert segment.stage is not None
        start = legs[-1].stop if legs else 0
        legs.append(Leg(graph.stages[segment.stage], start, start + len(segment)))
    return Lasso(
        legs=tuple(legs),
        loop=legs[len(once)].start if for_ever else None,
        reference=np.concatenate([*(segments[i].reference for i in running), after.reference[:1]])[:, system.seen],
        monitor=np.concatenate([*(segments[i].monitor for i in running), after.monitor[:1]])[:, system.seen],
        command=np.concatenate([segments[i].command for i in running]),
        gain=np.concatenate([segments[i].gain for i in running])[:, :, system.seen],
        ranges=np.concatenate([certificate.hints.ranges[i] for i in running]),
    )
