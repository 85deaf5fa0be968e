"""Descent to the policy that is nearest to a teacher among those that the checker accepts.

The Lagrangian is augmented: with g a violation, a constraint pulls with max(0, multiplier + g), and dual ascent moves
the multiplier by g. A constraint that is met also has a log barrier.

The hints are a fixed point of the sweep. Each round takes one step toward it, and one toward its adjoint, so the
gradient comes to count what a wider tube costs in linearisation error.
"""

import contextlib
import logging
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from attrs import evolve, frozen

from velc.controller.plan import Array
from velc.synthesis.clock import Clock
from velc.synthesis.closing import is_proof, stored_envelope
from velc.synthesis.feedback.envelope import SLACK, Envelope, Widths
from velc.synthesis.learning.draft import Draft
from velc.synthesis.learning.settings import Methods
from velc.synthesis.learning.traced import tensor_of, traced
from velc.synthesis.learning.verifier import Findings, Verifier

log = logging.getLogger(__name__)

STRIDE = 0.02  # Adam's first step, as a share of a command's half-range.
LONGEST = (8.0, 1.0)  # The longest steps of the commands and of the gains, in strides.
GRAIN = 0.02  # A violation of this many units pulls with a force of 1.
AIM = 0.05  # In grains: how far inside each constraint the multipliers aim.
ASCENT = 0.1
BARRIER = 0.02
PATIENCE = 30  # Rounds without gain after which the stride shrinks.
MOST_STALLS = 6
GROWTH = 1.3
THINNEST = 1e-5  # In units: the slope of a shorter chord has a noisy gradient.


@frozen(eq=False)
class Target:
    """A teacher's commands at states that it meets, each (samples, steps, ...)."""

    states: Array
    commands: Array

    def distance(self, draft: Draft) -> float:
        """The root mean square difference, as a share of each command's half-range."""
        apart = (draft.commands_at(self.states) - self.commands) / np.maximum(draft.half_range, 1e-300)
        return float(np.sqrt(np.mean(apart**2)))


class Refinement:
    def __init__(self, draft: Draft, target: Target, methods: Methods, clock: Clock, substeps: int = 1) -> None:
        self.draft, self.target, self.methods, self.clock = draft.centred(), target, methods, clock
        self.verifier = Verifier(draft)
        plant, count = draft.plant, len(draft.reference)
        self.unit = self.verifier.unit[: len(plant.system.operands), None]
        self.operands = np.zeros((count, max(substeps, plant.stages) + 1, len(self.unit), 2))
        self.monitor = np.tile(1e-3 * draft.scale, (count + 1, 1))
        self.adjoint = torch.zeros(self.operands.shape, dtype=torch.float64)
        self.share = 0.25  # Of the widths that the tube needs, those that the hints get. Errors come in by degrees.
        self.multipliers: torch.Tensor | float = 0.0
        self.moves = [torch.zeros(each.shape, dtype=torch.float64) for each in (draft.reference.commands, draft.gain)]
        groups = [{"params": [move.requires_grad_()]} for move in self.moves]
        self.adam = torch.optim.Adam(groups, STRIDE, (0.8, 0.97), 1e-12)
        self.pace = 1.0  # Of the stride.
        self.worst = self.least = np.inf  # The greatest violation now, and the least that it has been in earnest.
        self.nearest = self.draft

    def nearest_proof(self, rounds: int, polish: int = 0) -> tuple[Draft, Envelope] | None:
        """Of the first proof and `polish` more, the nearest to the teacher."""
        found = []
        with contextlib.suppress(np.linalg.LinAlgError):
            for proof in islice(self._proofs(rounds), 1 + polish):
                found.append(proof)
        return min(found, key=lambda proof: self.target.distance(proof[0]), default=None)

    def _proofs(self, rounds: int) -> Iterator[tuple[Draft, Envelope]]:
        """Each draft on the way that the checker should accept, with its envelope."""
        best, waited, stalls, next_try, wait = np.inf, 0, 0, 0, 1
        for done in range(rounds):
            draft, share = self.draft, self.share
            total = self._round()
            log.debug("round %d: worst %.4g, total %.4g, share %.2f", done, self.worst, total, share)
            if done % 20 == 19:
                log.info("refining: the worst violation is %.2g after %d rounds", self.worst, done + 1)
            if share == 1 and self.worst < self.least:
                self.least, self.nearest = self.worst, draft
            if share == 1 and self.worst <= 1e-6 and done >= next_try:
                if is_proof(draft.plant, envelope := self.envelope(draft)):
                    yield draft, envelope
                next_try, wait = done + wait, min(2 * wait, 10)
            gained = total < 0.95 * best or self.share > share
            best, waited = (total, 0) if gained else (best, waited + 1)
            if waited == PATIENCE:
                best, waited, stalls = min(total, 2 * best), 0, stalls + 1
                self.pace *= 0.6
                if stalls == MOST_STALLS:
                    return

    def envelope(self, draft: Draft) -> Envelope:
        widths = Widths(self.operands, self.monitor)
        return stored_envelope(draft.plant, draft.scales.box, draft.reference, draft.gain, widths, self.clock)

    def _round(self) -> float:
        """One step of the tables, the multipliers and the hints. Returns the sum of the violations, each tamed."""
        self.clock.check()
        draft, operands = self.draft, tensor_of(self.operands + THINNEST * self.unit).requires_grad_()
        units = [tensor_of(unit) for unit in self._units()]
        commands = tensor_of(draft.reference.commands) + units[0] * self.moves[0]
        gain = tensor_of(draft.gain) + units[1] * self.moves[1]
        found = self.verifier(draft, commands, gain, operands, self.monitor)
        violations = found.violations.detach().nan_to_num(1e30, 1e30)
        self.worst = float(violations.max())
        tamed = torch.asinh(found.violations / GRAIN)
        cost = self._distance(commands, gain) + self._pulls(torch.asinh(violations / GRAIN)) @ tamed
        self.adam.zero_grad()
        (cost + self.share * (self.adjoint * found.operands).sum()).backward()  # type: ignore[no-untyped-call]
        for move, group, most in zip(self.moves, self.adam.param_groups, LONGEST, strict=True):
            assert move.grad is not None
            move.grad.nan_to_num_(0, 0, 0)
            move.grad /= move.grad.norm().clamp(1e-2)
            # The stride grows while the gradient keeps its direction, and shrinks when it turns back.
            trend = self.adam.state[move].get("exp_avg", 0 * move.grad)
            agreement = float(torch.cosine_similarity(trend.ravel(), move.grad.ravel(), 0))
            group["lr"] = self.pace * np.clip(
                group["lr"] / self.pace * np.exp(0.2 * agreement), 0.1 * STRIDE, most * STRIDE
            )
        self.adam.step()
        self._follow(found, operands.grad)
        moved, turned = ((unit * move.detach()).numpy() for unit, move in zip(units, self.moves, strict=True))
        reference = evolve(draft.reference, commands=draft.reference.commands + moved)
        self.draft = evolve(draft, reference=reference, gain=draft.gain + turned).centred()
        for move in self.moves:
            move.detach().zero_()
        return float(torch.asinh(violations / GRAIN).clamp(0).sum())

    def _units(self) -> tuple[Array, Array]:
        """Changes of the commands and gains that use up a command's range, or move the tube by a few of its widths."""
        draft, seen = self.draft, self.draft.plant.seen
        width = np.clip(self.monitor[:-1] + np.median(self.monitor, 0), 0.01 * draft.scale, 0.3 * draft.scale)
        drive = draft.plant.linearise(draft.reference.points).motion[..., seen:-1] / width[..., None]
        command = np.minimum(draft.half_range, 4 / (np.abs(drive).max(1) + 1e-300))
        return command, command[..., None] / width[:, None]

    def _distance(self, commands: torch.Tensor, gain: torch.Tensor) -> torch.Tensor:
        draft = self.draft
        traced_draft = evolve(draft, reference=evolve(draft.reference, commands=traced(commands)), gain=traced(gain))
        apart = (traced_draft.commands_at(self.target.states) - self.target.commands) / np.maximum(
            draft.half_range, 1e-300
        )
        return tensor_of(apart).square().mean()

    def _pulls(self, grains: torch.Tensor) -> torch.Tensor:
        """The slope of the cost in each violation."""
        if self.methods.multipliers:
            self.multipliers = (self.multipliers + ASCENT * (grains + AIM)).clamp(0)
        pulls = (self.multipliers + grains + AIM).clamp(0)
        if self.methods.barrier:  # -log(AIM - g), less its tangent at g = -1, where it ends.
            pulls += (grains < 0) * BARRIER * (1 / (AIM - grains.clamp(-1, 0)) - 1 / (AIM + 1))
        return pulls

    def _follow(self, found: Findings, slope: torch.Tensor | None) -> None:
        """Take the hints toward their share of what the tube needs. That share grows while the tube fits."""
        needs = found.operands.detach().numpy()
        self.monitor = np.fmin(found.monitor * (1 + 2 * SLACK), 3 * self.draft.scale)
        wanted = self.share * (needs + 2 * SLACK * needs.mean(-1, keepdims=True))
        # Wide hints widen the tube again, so they grow slowly enough for the gains to answer.
        most = GROWTH * self.operands + 0.01 * self.unit
        self.operands = np.fmin(np.fmin(wanted, most), 100 * self.unit)
        if slope is not None:
            self.adjoint = (self.adjoint + slope.nan_to_num(0, 0, 0)) / 2
            self.adjoint *= torch.from_numpy(wanted <= self.operands)
        is_settled = bool((wanted <= self.operands).all())
        if not self.draft.plant.system.errors:
            self.share = 1.0
        elif self.worst < GRAIN and is_settled:
            self.share = min(1.25 * self.share, 1.0)
        elif not self.worst < 10 * GRAIN and not is_settled:
            self.share = max(0.85 * self.share, 0.05)
