"""From a design that fits to a certificate: whole steps, the controller's own numbers, and hints that confirm."""

import logging

import numpy as np
from numpy.typing import NDArray

from velc.proof.demands import demands_of, is_met
from velc.synthesis.design import PAD, Design
from velc.synthesis.feedback.envelope import Envelope, Widths, envelope_of
from velc.synthesis.nominal.descent import FEASIBLE
from velc.synthesis.package import Piece, as_stored, rounded

log = logging.getLogger(__name__)

MOST_SWEEPS = 16


def close(design: Design, travel: NDArray[np.intp], rounds: int, may_retune: bool) -> Piece | None:
    """Fix each stage's travel, and move the reference until the tube of the stored controller meets every demand."""
    descent = design.descent
    design.resample(travel, fix_time=True)
    design.settle(free_time=False)
    for done in range(rounds):
        if descent.violation > FEASIBLE / 10 or (may_retune and done % 4 == 3):
            if not may_retune:
                return None
            design.round(free_time=False)
            continue
        envelope = _stored_envelope(design)
        if envelope.is_confirmed and _meets_demands(design, envelope):
            return Piece(descent.plant, descent.reference.route, envelope)
        log.debug("not closed: %s, shortfall %.3g", descent, envelope.shortfall)
        if envelope.shortfall > 1.5:
            design.widths = design.widths.emptied()
            if not may_retune:
                return None
            design.round(free_time=False, greedy=True)
        else:
            design.needed, design.widths = envelope.room(descent.plant), envelope.next_widths(lead=0.0)
            design.grant(PAD * 1.7**done, by_degrees=False)
            design.settle(free_time=False)
    return None


def _stored_envelope(design: Design) -> Envelope:
    """Widen the hints until they hold the tube that they give, with slack, or until that looks hopeless."""
    descent, widths = design.descent, design.widths
    plant, reference = descent.plant, as_stored(descent.plant, descent.reference)
    gain = rounded(design.gains.table, plant.system.interface.precision)
    for done in range(MOST_SWEEPS):
        descent.clock.check()
        envelope = envelope_of(plant, descent.scales.box, reference, gain, widths, exact=True)
        if envelope.is_confirmed or (done > 3 and envelope.shortfall > 3):
            break
        needs = envelope.next_widths(lead=0.5)
        kept = Widths(np.maximum(needs.operands, widths.operands), np.maximum(needs.monitor, widths.monitor))
        widths = kept if done > 2 else needs
    return envelope


def _meets_demands(design: Design, envelope: Envelope) -> bool:
    plant, lasso, tube = design.descent.plant, envelope.lasso, envelope.tube
    slews = np.array([float(each.slew.size) if each.slew else np.inf for each in plant.system.model.inputs])
    commands = np.where(np.any(lasso.gain, -1, keepdims=True), tube.commands, lasso.command[..., None])
    return bool(
        ((plant.limits[:, :1] <= commands) & (commands <= plant.limits[:, 1:])).all()
        and (np.abs(tube.changes) <= slews[: tube.changes.shape[1], None]).all()
        and all(
            is_met(d, plant.system, tube, lasso.loop).all() for d in demands_of(plant.system, lasso.legs, lasso.loop)
        )
    )
