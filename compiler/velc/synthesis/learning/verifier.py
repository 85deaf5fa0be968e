"""The differentiable verifier: the checker's own sweep on torch, without its rounding. It gives no verdicts.

One sweep covers the whole route, so the gradient of a late stage's violation reaches the stages before it.
"""

import numpy as np
import torch
from attrs import evolve, fields, frozen

from velc.controller import Array
from velc.proof.entry import start_set
from velc.proof.steps import Steps, steps_of
from velc.proof.sweep import Closing, sweep
from velc.proof.tube import tube_of
from velc.synthesis.feedback.approximate import APPROXIMATE
from velc.synthesis.feedback.envelope import Widths, edge_about, laps_to_forget, needs_of
from velc.synthesis.learning.draft import Draft
from velc.synthesis.learning.scoring import Scorer
from velc.synthesis.learning.traced import plain, tensor_of, traced
from velc.synthesis.nominal.limits import SIGN, all_demands
from velc.synthesis.nominal.scales import units_of

COLUMNS = 200
MOST_LOOP_STEPS = 600  # Swept before the loop is closed, unless that is under one lap.


@frozen(eq=False)
class Findings:
    """`violations` has the worst case of each constraint at each step, in units, and is negative where it is met."""

    violations: torch.Tensor  # (constraints,)
    operands: torch.Tensor  # The widths that the tube needs, as in `Widths`.
    monitor: Array  # (steps + 1, moving)


class Verifier:
    """For drafts with the steps and stages of `like`."""

    def __init__(self, like: Draft) -> None:
        plant, reference = like.plant, like.reference
        scale = like.scales.of_points(plant, reference.states)
        unit = units_of(plant, reference.points, plant.linearise(reference.points), scale).mean((0, 1))
        self.unit = unit[plant.first_quantity :]
        self.demands = all_demands(plant.system, reference)
        self.scorer = Scorer(plant, (demand.clause.predicate for demand in self.demands), self.unit)
        slews = {
            plant.inputs + i: float(each.slew.size) for i, each in enumerate(plant.system.model.inputs) if each.slew
        }
        limits = {i: ends for i, ends in enumerate(plant.limits) if ends[0] < ends[1]}
        limits |= {i: size * SIGN for i, size in slews.items()}
        self.limited, self.limits = list(limits), np.reshape(list(limits.values()), (-1, 2))

    def __call__(
        self, draft: Draft, commands: torch.Tensor, gain: torch.Tensor, operands: torch.Tensor, monitor: Array
    ) -> Findings:
        """The findings for those tables about the draft's reference, with hints of those widths."""
        plant, reference, system = draft.plant, draft.reference, draft.plant.system
        widths = Widths(traced(operands), monitor)
        nominal = plant.trace(reference.points, widths.substeps)[1]
        edge = evolve(edge_about(plant, reference, nominal, traced(gain), widths), command=traced(commands))
        steps = steps_of(system, edge, APPROXIMATE)
        start = start_set(system, draft.scales.box, reference.states[0])
        tube = tube_of(system, steps, sweep(steps, start, _closing(draft, steps), COLUMNS))
        count, parts, quantities, _ = tube.quantities.shape
        violation = self.scorer.of_bounds(plant.gauge.of_all(tube.quantities).reshape(count * parts, quantities, 2))
        clauses = dict.fromkeys(demand.clause for demand in self.demands)
        by_clause = {clause: violation(clause.predicate).reshape(count, parts) for clause in clauses}
        found = [by_clause[demand.clause][demand.steps, demand.parts].max(1) for demand in self.demands]
        spans = np.hstack([tube.commands, tube.changes])[:, self.limited]
        found.append((SIGN * (spans - self.limits) / np.diff(self.limits)).reshape(-1))
        needs = needs_of(plant, reference, nominal, tube)
        return Findings(tensor_of(np.concatenate(found)), tensor_of(needs.operands), plain(needs.monitor))


def _closing(draft: Draft, steps: Steps) -> Closing | None:
    if (loop := draft.reference.loop) is None:
        return None
    numbers = Steps(*(plain(getattr(steps, field.name)) for field in fields(Steps)))
    is_constant, most = draft.plant.system.is_constant, max(MOST_LOOP_STEPS // (len(draft.reference) - loop), 1)
    laps = laps_to_forget(numbers, loop, is_constant, exact=False)
    # A loop that does not close grows in every lap, and a few laps show that.
    return Closing(loop, min(laps, most) if laps else max(most // 8, 1), is_constant)
