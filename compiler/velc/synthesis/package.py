"""From tables over lassos to a certificate: rounding to the controller's precision, and cutting into segments."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from velc.controller.certificate import Certificate, Hints
from velc.controller.plan import FLOAT_TYPES, Array, Branch, Controller, Guard, Precision, Segment
from velc.proof.floats import Floats
from velc.synthesis.feedback.envelope import Envelope, columns_for
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import Reference, Route, wrapped


@frozen(eq=False)
class Piece:
    """The controller for the runs that start in one box, and the guard that selects it."""

    plant: Plant
    route: Route
    envelope: Envelope
    guard: Guard | None = None


def rounded(table: Array, precision: Precision) -> Array:
    """The nearest normal numbers of the precision, or zeros."""
    floats = Floats.of(precision)
    near = np.clip(np.nan_to_num(table), -floats.largest, floats.largest).astype(FLOAT_TYPES[precision]).astype(float)
    return np.where(np.abs(near) < floats.flushed, 0.0, near)


def as_stored(plant: Plant, reference: Reference) -> Reference:
    """The reference as the controller holds it: rounded, and with angles within a half turn of 0."""
    precision = plant.system.interface.precision
    states = wrapped(reference.states, plant.system.is_angle)
    if reference.loop is not None:
        states[-1] = states[reference.loop]
    return evolve(reference, states=rounded(states, precision), commands=rounded(reference.commands, precision))


def certificate_of(pieces: Sequence[Piece], tail: Piece | None = None, cut: int = 0) -> Certificate:
    """The pieces share a system and a number of sub-steps. With a `tail`, each goes on to it after `cut` stages."""
    start: list[Branch] = []
    parts = _segments_of(tail, 0) if tail else []
    for piece in pieces:
        start.append(Branch(piece.guard, len(parts)))
        own = _segments_of(piece, len(parts))
        if tail:
            last, ranges = own[cut - 1]
            own = [*own[: cut - 1], (evolve(last, successors=(Branch(None, 0),)), ranges)]
        parts += own
    plant, laps = pieces[0].plant, max(piece.envelope.laps or 1 for piece in ([tail] if tail else pieces))
    hints = Hints(pieces[0].envelope.lasso.substeps, laps, columns_for(plant), tuple(ranges for _, ranges in parts))
    return Certificate(Controller(plant.system.interface, tuple(start), tuple(segment for segment, _ in parts)), hints)


def _segments_of(piece: Piece, first: int) -> list[tuple[Segment, Array]]:
    """Each segment with its ranges, numbered from `first`."""
    system, lasso, route = piece.plant.system, piece.envelope.lasso, piece.route
    interface, floats = system.interface, Floats.of(system.interface.precision)

    def widen(table: Array, odometers: float) -> Array:
        wide = np.full((*table.shape[:-1], interface.width), odometers)
        wide[..., system.seen] = rounded(table, interface.precision)
        return wide

    reference, gain = widen(lasso.reference, 0.0), widen(np.concatenate([lasso.gain, 0 * lasso.gain[:1]]), 0.0)
    monitor = widen(np.maximum(lasso.monitor, floats.flushed), floats.largest)
    command = np.vstack([lasso.command, [each.idle for each in interface.inputs]])

    def segment(stage: int | None, rows: slice, following: int | None) -> tuple[Segment, Array]:
        successors = () if following is None else (Branch(None, first + following),)
        return Segment(stage, reference[rows], monitor[rows], command[rows], gain[rows], successors), lasso.ranges[rows]

    count = len(lasso.legs)
    following = [*range(1, count), count if route.loop is None else route.loop]
    segments = list(map(segment, route.indices, (slice(leg.start, leg.stop) for leg in lasso.legs), following))
    return [*segments, segment(None, slice(len(lasso), None), None)] if route.loop is None else segments
