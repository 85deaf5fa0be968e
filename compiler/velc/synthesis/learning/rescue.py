"""The optimiser's last resort: gradient descent from its nearest miss."""

import contextlib

import numpy as np

from velc.synthesis.clock import Clock
from velc.synthesis.design import Design
from velc.synthesis.learning.draft import Draft
from velc.synthesis.learning.refining import Refinement, Target
from velc.synthesis.learning.repeatable import repeatable
from velc.synthesis.learning.settings import Methods
from velc.synthesis.package import Piece

ROUNDS = 300


def rescued(stalled: Design, clock: Clock) -> Piece | None:
    """The stalled design is the teacher."""
    design = stalled.copy()
    descent = design.descent
    descent.clock = clock
    design.resample(descent.whole_steps(), fix_time=True)
    with contextlib.suppress(np.linalg.LinAlgError):
        for _ in range(3):
            design.settle(free_time=False)
    draft = Draft(descent.plant, descent.scales, descent.reference, design.gains.table)
    states = draft.reference.states[:-1] + 0.02 * draft.scale * np.random.default_rng(0).standard_normal(
        (16, 1, len(draft.scale))
    )
    with repeatable(0):
        refinement = Refinement(
            draft, Target(states, draft.commands_at(states)), Methods(), clock, design.widths.substeps
        )
        proof = refinement.nearest_proof(ROUNDS)
    return proof and Piece.of(draft.plant.system, draft.reference.route, proof[1])
