"""From tables over a lasso to a certificate: rounding to the controller's precision, and cutting into segments."""

import logging

import numpy as np
from attrs import evolve

from velc.controller.certificate import Certificate, Hints
from velc.controller.plan import FLOAT_TYPES, Array, Branch, Controller, Precision, Segment
from velc.proof.floats import Floats
from velc.proof import Rejected, verify
from velc.synthesis.descent import Descent
from velc.synthesis.tuning import Tuning
from velc.synthesis.envelope import SLACK, Envelope, Widths, columns_for, envelope_of
from velc.synthesis.plant import Plant
from velc.synthesis.reference import Reference, Route


log = logging.getLogger(__name__)

MOST_SWEEPS = 20


def certify(descent: Descent, tuning: Tuning) -> Certificate | None:
    """The certificate for the present reference and gains, if the checker accepts it."""
    plant, widths = descent.plant, tuning.widths
    reference, gain = as_stored(plant, descent.reference), rounded(tuning.gain, plant.system.interface.precision)
    for _ in range(MOST_SWEEPS):
        envelope = envelope_of(plant, tuning.box, reference, gain, widths, exact=True)
        if envelope.shortfall < 1 - SLACK / 50 or envelope.shortfall > 1e3:
            break
        needs = envelope.next_widths(1.0)
        widths = Widths(np.maximum(needs.operands, widths.operands), np.maximum(needs.monitor, widths.monitor))
    tuning.widths = widths
    try:
        certificate = certificate_of(plant, reference.route, envelope)
        verify(plant.system.model, certificate)
    except (Rejected, ValueError) as reason:
        log.debug("rejected: %s", reason)
        return None
    return certificate


def rounded(table: Array, precision: Precision) -> Array:
    """The nearest normal numbers of the precision, or zeros."""
    floats = Floats.of(precision)
    near = np.clip(np.nan_to_num(table), -floats.largest, floats.largest).astype(FLOAT_TYPES[precision]).astype(float)
    return np.where(np.abs(near) < floats.flushed, 0.0, near)


def as_stored(plant: Plant, reference: Reference) -> Reference:
    """The reference as the controller holds it: rounded, and with angles within a half turn of 0."""
    precision = plant.system.interface.precision
    states = reference.states - plant.system.is_angle * 2 * np.pi * np.round(reference.states / (2 * np.pi))
    if reference.loop is not None:
        states[-1] = states[reference.loop]
    return evolve(reference, states=rounded(states, precision), commands=rounded(reference.commands, precision))


def certificate_of(plant: Plant, route: Route, envelope: Envelope) -> Certificate:
    system, lasso = plant.system, envelope.lasso
    interface, floats = system.interface, Floats.of(system.interface.precision)

    def widen(table: Array, odometers: float) -> Array:
        wide = np.full((*table.shape[:-1], interface.width), odometers)
        wide[..., system.seen] = rounded(table, interface.precision)
        return wide

    reference, gain = widen(lasso.reference, 0.0), widen(lasso.gain, 0.0)
    monitor = widen(np.maximum(lasso.monitor, floats.flushed), floats.largest)
    command = np.vstack([lasso.command, [each.idle for each in interface.inputs]])
    gain = np.concatenate([gain, np.zeros_like(gain[:1])])
    rows = [slice(leg.start, leg.stop) for leg in lasso.legs]
    stages: list[int | None] = list(route.indices)
    following: list[int | None] = [*range(1, len(rows)), route.loop]
    if route.loop is None:
        rows, stages, following = [*rows, slice(len(lasso), None)], [*stages, None], [*range(1, len(rows) + 1), None]
    segments = tuple(
        Segment(stage, reference[own], monitor[own], command[own], gain[own], () if to is None else (Branch(None, to),))
        for stage, own, to in zip(stages, rows, following, strict=True)
    )
    hints = Hints(lasso.substeps, envelope.laps or 1, columns_for(plant), tuple(lasso.ranges[own] for own in rows))
    return Certificate(Controller(interface, (Branch(None, 0),), segments), hints)
