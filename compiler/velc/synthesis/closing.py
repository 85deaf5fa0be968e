"""From a design that fits to a certificate: whole steps, the controller's own numbers, and hints that confirm."""

import copy
import logging

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from velc.controller import Array
from velc.proof import Rejected
from velc.proof.bounds import confirm_tube
from velc.proof.cover import Box
from velc.proof.edge import Edge
from velc.synthesis.clock import Clock
from velc.synthesis.design import PAD, Design
from velc.synthesis.feedback.envelope import Envelope, Widths, edge_about, envelope_of
from velc.synthesis.knots import rounded
from velc.synthesis.nominal.descent import FEASIBLE, Descent
from velc.synthesis.nominal.limits import END_OF_SLOT, SIGN
from velc.synthesis.nominal.plant import Plant
from velc.synthesis.nominal.reference import Reference
from velc.synthesis.package import Piece, as_stored
from velc.synthesis.thinning import Tables, Thinned, gains_to_try, is_worth_thinning, rows_of, thinned

log = logging.getLogger(__name__)

MOST_SWEEPS = 16


def close(design: Design, travel: NDArray[np.intp], rounds: int, may_retune: bool) -> Piece | None:
    """Fix each stage's travel, and move the reference until the tube of the stored controller meets every demand.

    Large tables get knots. If they do not close so, they stay whole.
    """
    reference = design.descent.reference
    # The reference now moves too little to fall through a wall, so it may cut corners where the task lets it.
    design.descent.reference = evolve(reference, route=evolve(reference.route, hops=True))
    design.resample(travel, fix_time=True)
    _make_room(design, PAD)
    if not is_worth_thinning(design.descent.plant.system, len(design.descent.reference)):
        return _closed(design, rounds, may_retune, None)
    for gain in gains_to_try(design.descent.plant.system, _edge_of(design), _reach_of(design)):
        trial = design.copy()
        trial.gains = evolve(trial.gains, table=rows_of(gain))
        if piece := _closed(trial, rounds, False, gain):
            return piece
    return _closed(design, rounds, may_retune, None)


def _closed(design: Design, rounds: int, may_retune: bool, gain: Tables | None) -> Piece | None:
    """With `gain`, which is the design's as knots, the other tables get knots too."""
    pad, lacked = PAD, np.inf
    for done in range(rounds):
        descent, plant = design.descent, design.descent.plant
        # What retuning leaves, such as a mode that only decays, is for the tube to absorb.
        if descent.violation < (FEASIBLE if may_retune and done else FEASIBLE / 10):
            knots = thinned(plant.system, _edge_of(design), gain, _reach_of(design)) if gain else None
            envelope = stored_envelope(
                plant, descent.scales.box, descent.reference, design.gains.table, design.widths, descent.clock, knots
            )
            if is_proof(plant, envelope):
                return Piece.of(plant.system, descent.reference.route, envelope)
            needed = envelope.room(plant)
            lacks = _lack(descent, needed)
            log.debug("not closed: %s, lacks %.3g", descent, lacks)
            # Moving the reference changes its tube, so give up on that once it no longer gains.
            if envelope.is_confirmed and lacks < min(lacked, 0.1 if may_retune else np.inf):
                design.needed, design.widths, pad, lacked = needed, envelope.next_widths(lead=0.0), 1.5 * pad, lacks
                _make_room(design, pad)
                continue
        if not may_retune:
            return None
        design.round(free_time=False, greedy=True)
        lacked = np.inf
    return None


def _edge_of(design: Design) -> Edge:
    plant = design.descent.plant
    reference = as_stored(plant, design.descent.reference)
    return edge_about(
        plant, reference, plant.trace(reference.points, design.widths.substeps)[1], design.gains.table, design.widths
    )


def _reach_of(design: Design) -> Array:
    """How far feedback may move each command."""
    return np.asarray(design.needed[:, 0, : design.descent.plant.inputs].mean(-1).clip(0))


def _make_room(design: Design, pad: float) -> None:
    """Whole steps leave some time to spare, which is best spent on more room than the tube seems to need."""
    before = copy.copy(design.descent)
    for share in (4 * pad, pad):
        design.descent = copy.copy(before)  # Straining for room that is not there disturbs the reference.
        design.grant(share, by_degrees=False)
        design.settle(free_time=False)
        if design.descent.violation < FEASIBLE / 10:
            break


def _lack(descent: Descent, needed: Array) -> float:
    """The greatest share of its room by which the tube passes a limit."""
    lacking = needed - SIGN * (descent.limits(needed) - descent.linear.signals[:, END_OF_SLOT, :, None])
    room = np.abs(needed).mean(-1, keepdims=True) + 1e-3 * descent.unit[:, END_OF_SLOT, :, None]
    return float((lacking / room)[1:].max(initial=0))


def stored_envelope(
    plant: Plant,
    box: Box,
    reference: Reference,
    gain: Array,
    widths: Widths,
    clock: Clock,
    knots: Thinned | None = None,
) -> Envelope:
    """Round the tables, and widen the hints until they hold the tube that they give, or that looks hopeless."""
    reference, gain = as_stored(plant, reference), rounded(gain, plant.system.interface.precision)
    for done in range(MOST_SWEEPS):
        clock.check()
        envelope = envelope_of(plant, box, reference, gain, widths, exact=True, thinned=knots)
        if envelope.is_confirmed or (done > 3 and envelope.shortfall > 3):
            break
        needs = envelope.next_widths(lead=0.5)
        kept = Widths(np.maximum(needs.operands, widths.operands), np.maximum(needs.monitor, widths.monitor))
        widths = kept if done > 2 else needs
    return envelope


def is_proof(plant: Plant, envelope: Envelope) -> bool:
    """Whether the hints hold and the tube meets every demand, so that the checker should accept."""
    if not envelope.is_confirmed:
        return False
    try:
        confirm_tube(plant.system, envelope.edge, envelope.tube, is_handed_on=False)
    except Rejected:
        return False
    return True
