"""Descent to the policy that is nearest to a teacher among those that the checker accepts.

The Lagrangian is augmented: with g a violation, a constraint pulls with max(0, multiplier + g), and dual ascent moves
the multiplier by g. A constraint that is met also has a log barrier.
"""

import contextlib
import logging
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch
from attrs import evolve, frozen

from velc.controller import Array
from velc.synthesis.clock import Clock, OutOfTime
from velc.synthesis.closing import is_proof, stored_envelope
from velc.synthesis.feedback.envelope import Envelope
from velc.synthesis.learning.draft import Draft
from velc.synthesis.learning.hints import Hints
from velc.synthesis.learning.settings import Methods
from velc.synthesis.learning.traced import tensor_of, traced
from velc.synthesis.learning.verifier import Verifier

log = logging.getLogger(__name__)

STRIDE = 0.02  # Adam's first step, as a share of a command's half-range.
LONGEST = (8.0, 1.0)  # The longest steps of the commands and of the gains, in strides.
GRAIN = 0.02  # A violation of this many units pulls with a force of 1.
AIM = 0.05  # In grains: how far inside each constraint the multipliers aim.
ASCENT = 0.1
BARRIER = 0.02
PATIENCE = 30  # Rounds without gain after which the stride shrinks.
MOST_STALLS = 6


@frozen(eq=False)
class Target:
    """A teacher's commands at states that it meets, each (samples, steps, ...)."""

    states: Array
    commands: Array

    def distance(self, draft: Draft) -> torch.Tensor:
        """The mean squared difference, in each command's half-range. The draft's tables may be traced."""
        apart = (draft.commands_at(self.states) - self.commands) / np.maximum(draft.half_range, 1e-300)
        return tensor_of(apart).square().mean()


class Refinement:
    def __init__(self, draft: Draft, target: Target, methods: Methods, clock: Clock, substeps: int = 1) -> None:
        self.draft, self.target, self.methods, self.clock = draft.centred(), target, methods, clock
        self.verifier = Verifier(draft)
        self.hints = Hints(draft, self.verifier.unit, substeps)
        self.multipliers: torch.Tensor | float = 0.0
        self.moves = [torch.zeros(each.shape, dtype=torch.float64) for each in (draft.reference.commands, draft.gain)]
        groups = [{"params": [move.requires_grad_()]} for move in self.moves]
        self.adam = torch.optim.Adam(groups, STRIDE, (0.8, 0.97), 1e-12)
        self.pace = 1.0  # Of the stride.
        self.worst = self.least = np.inf  # The greatest violation now, and the least that it has been in earnest.
        self.nearest = self.draft

    def nearest_proof(self, rounds: int, polish: int = 0) -> tuple[Draft, Envelope] | None:
        """Of the first proof and `polish` more, the nearest to the teacher."""
        proofs = self._proofs(rounds)
        with contextlib.suppress(np.linalg.LinAlgError):
            found = [*islice(proofs, 1)]
            with contextlib.suppress(np.linalg.LinAlgError, OutOfTime):
                found.extend(islice(proofs, polish))
            return min(found, key=lambda proof: float(self.target.distance(proof[0])), default=None)
        return None

    def _proofs(self, rounds: int) -> Iterator[tuple[Draft, Envelope]]:
        """Each draft on the way that the checker should accept, with its envelope."""
        best, waited, stalls, next_try, wait = np.inf, 0, 0, 0, 1
        for done in range(rounds):
            draft, share = self.draft, self.hints.share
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
            gained = total < 0.95 * best or self.hints.share > share
            best, waited = (total, 0) if gained else (best, waited + 1)
            if waited == PATIENCE:
                best, waited, stalls = min(total, 2 * best), 0, stalls + 1
                self.pace *= 0.6
                if stalls == MOST_STALLS:
                    return

    def envelope(self, draft: Draft) -> Envelope:
        return stored_envelope(
            draft.plant, draft.scales.box, draft.reference, draft.gain, self.hints.widths, self.clock
        )

    def _round(self) -> float:
        """One step of the tables, the multipliers and the hints. Returns the sum of the violations, each tamed."""
        self.clock.check()
        draft, hints, operands = self.draft, self.hints, self.hints.operands()
        units = [tensor_of(unit) for unit in self._units()]
        commands = tensor_of(draft.reference.commands) + units[0] * self.moves[0]
        gain = tensor_of(draft.gain) + units[1] * self.moves[1]
        found = self.verifier(draft, commands, gain, operands, hints.widths.monitor)
        violations = found.violations.detach().nan_to_num(1e30, 1e30)
        self.worst = float(violations.max())
        tamed = torch.asinh(found.violations / GRAIN)
        moving = evolve(draft, reference=evolve(draft.reference, commands=traced(commands)), gain=traced(gain))
        cost = self.target.distance(moving) + self._pulls(torch.asinh(violations / GRAIN)) @ tamed
        self.adam.zero_grad()
        (cost + hints.cost(found)).backward()  # type: ignore[no-untyped-call]
        self._adapt_strides()
        self.adam.step()
        hints.follow(draft, found, operands.grad, self.worst)
        moved, turned = ((unit * move.detach()).numpy() for unit, move in zip(units, self.moves, strict=True))
        reference = evolve(draft.reference, commands=draft.reference.commands + moved)
        self.draft = evolve(draft, reference=reference, gain=draft.gain + turned).centred()
        for move in self.moves:
            move.detach().zero_()
        return float(torch.asinh(violations / GRAIN).clamp(0).sum())

    def _adapt_strides(self) -> None:
        """A stride grows while its gradient keeps its direction, and shrinks when that turns back."""
        for move, group, most in zip(self.moves, self.adam.param_groups, LONGEST, strict=True):
            assert move.grad is not None
            move.grad.nan_to_num_(0, 0, 0)
            move.grad /= move.grad.norm().clamp(1e-2)
            trend = self.adam.state[move].get("exp_avg", 0 * move.grad)
            agreement = float(torch.cosine_similarity(trend.ravel(), move.grad.ravel(), 0))
            stride = group["lr"] / self.pace * np.exp(0.2 * agreement)
            group["lr"] = self.pace * np.clip(stride, 0.1 * STRIDE, most * STRIDE)

    def _units(self) -> tuple[Array, Array]:
        """Changes of the commands and gains that use up a command's range, or move the tube by a few of its widths."""
        draft, moving, monitor = self.draft, self.draft.plant.moving, self.hints.widths.monitor
        width = np.clip(monitor[:-1] + np.median(monitor, 0), 0.01 * draft.scale, 0.3 * draft.scale)
        drive = draft.plant.linearise(draft.reference.points).motion[..., moving:-1] / width[..., None]
        command = np.minimum(draft.half_range, 4 / (np.abs(drive).max(1) + 1e-300))
        return command, command[..., None] / width[:, None]

    def _pulls(self, grains: torch.Tensor) -> torch.Tensor:
        """The slope of the cost in each violation."""
        if self.methods.multipliers:
            self.multipliers = (self.multipliers + ASCENT * (grains + AIM)).clamp(0)
        pulls = (self.multipliers + grains + AIM).clamp(0)
        if self.methods.barrier:  # -log(AIM - g), less its tangent at g = -1, where it ends.
            pulls += (grains < 0) * BARRIER * (1 / (AIM - grains.clamp(-1, 0)) - 1 / (AIM + 1))
        return pulls
