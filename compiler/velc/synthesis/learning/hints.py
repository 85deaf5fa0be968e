"""The hints during a descent. They are a fixed point of the sweep, and each round takes one step toward it.

Each round also takes one step toward its adjoint, so the gradient comes to count what a wider tube costs in
linearisation error. That error comes in by degrees, since hints that are too wide sustain themselves.
"""

import numpy as np
import torch

from velc.controller import Array
from velc.synthesis.feedback.envelope import SLACK, Widths
from velc.synthesis.learning.draft import Draft
from velc.synthesis.learning.traced import tensor_of
from velc.synthesis.learning.verifier import Findings

GROWTH = 1.3  # In a round: slow enough for the gains to answer.
THINNEST = 1e-5  # In units: the slope of a shorter chord has a noisy gradient.
FITS, FAILS = 0.02, 0.2  # Violations, in units.


class Hints:
    def __init__(self, draft: Draft, unit: Array, substeps: int) -> None:
        """`unit` is that of each quantity."""
        count, self.unit = len(draft.reference), unit[: len(draft.plant.system.operands), None]
        operands = np.zeros((count, max(substeps, draft.plant.stages) + 1, len(self.unit), 2))
        self.widths = Widths(operands, np.tile(1e-3 * draft.scale, (count + 1, 1)))
        self.adjoint = tensor_of(operands)
        self.share = 0.25  # Of the widths that the tube needs, those that the hints get.

    def operands(self) -> torch.Tensor:
        return tensor_of(self.widths.operands + THINNEST * self.unit).requires_grad_()

    def cost(self, found: Findings) -> torch.Tensor:
        """What the widths that the tube needs will cost in the next round."""
        return self.share * (self.adjoint * found.operands).sum()

    def follow(self, draft: Draft, found: Findings, slope: torch.Tensor | None, worst: float) -> None:
        """`slope` is the gradient in `operands`, and `worst` the greatest violation."""
        needs = found.operands.detach().numpy()
        wanted = self.share * (needs + 2 * SLACK * needs.mean(-1, keepdims=True))
        operands = np.fmin(np.fmin(wanted, GROWTH * self.widths.operands + 0.01 * self.unit), 100 * self.unit)
        self.widths = Widths(operands, np.fmin(found.monitor * (1 + 2 * SLACK), 3 * draft.scale))
        is_settled = wanted <= operands
        if slope is not None:
            self.adjoint = (self.adjoint + slope.nan_to_num(0, 0, 0)) / 2 * torch.from_numpy(is_settled)
        if not draft.plant.system.errors:
            self.share = 1.0
        elif worst < FITS and is_settled.all():
            self.share = min(1.25 * self.share, 1.0)
        elif not worst < FAILS and not is_settled.all():
            self.share = max(0.85 * self.share, 0.05)
