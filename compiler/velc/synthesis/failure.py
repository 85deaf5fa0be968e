"""Why no proof was found: the clauses that the nearest miss misses, in the user's names and units."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import frozen

from velc.language.predicate import Clause, Comparison
from velc.proof.demands import Demand, bounds_for, is_met
from velc.synthesis.attempts import Attempts
from velc.synthesis.clock import Clock
from velc.synthesis.design import Design
from velc.synthesis.envelope import Envelope, lap_of
from velc.synthesis.limits import all_demands, score
from velc.synthesis.descent import FEASIBLE

MOST_MISSES = 3


class NoProof(Exception):
    """The text names what could not be met. It does not say that the task is impossible."""


@frozen
class Miss:
    clause: Clause
    detail: str
    size: float  # In units that compare across clauses.


def explain(tried: Sequence[Attempts], time_limit: float | None) -> str:
    """The message for a search that tried those ways, and was cut short if `time_limit` is given."""
    designs = [attempts.nearest for attempts in tried if attempts.nearest]
    stuck = [(attempts.stuck, attempts.box) for attempts in tried if attempts.stuck]
    misses: list[Miss] = []
    if designs or stuck:
        design = min(designs, key=lambda each: each.excess, default=None)
        design = design or Design(*min(stuck, key=lambda each: each[0].violation), Clock.allowing(0))
        try:
            misses = _misses(design)
        except np.linalg.LinAlgError:
            misses = []
    first = misses[0].clause if misses else tried[0].route.stages[-1].goal
    lines = [f"error: no proof found for {_named(first)}"]
    lines += [
        f"  {miss.detail}" if miss.clause is first else f"  and for {_named(miss.clause)}: {miss.detail}"
        for miss in misses
    ]
    if len(tried) > 1:
        lines.append(f"  that is the nearest miss of {len(tried)} ways to do the task")
    if time_limit is not None:
        lines.append(f"  the search stopped at its limit of {time_limit:g} s; try a longer `--time-limit`")
    return "\n".join(lines)


def _named(clause: Clause) -> str:
    return f"{clause.text} ({clause.place})" if clause.text.startswith("the ") else f"`{clause.text}` ({clause.place})"


def _misses(design: Design) -> list[Miss]:
    descent, tuning = design.descent, design.tuning
    design.resample(descent.whole_steps(), fix_time=True)
    if descent.violation > FEASIBLE or not tuning.has_tube:
        for _ in range(6):  # Obey the plant, and let the limits give.
            descent.step(descent.limits(design.granted), design.granted, free_time=False, slack=1e-4)
    if not tuning.has_tube:
        tuning.start(descent.limits(design.granted))
    for _ in range(3):
        tuning.sweep()
    demands = all_demands(descent.plant.system, descent.reference)
    clauses = sorted(filter(None, (_of_demand(demand, design) for demand in demands)), key=lambda miss: -miss.size)
    misses = [*_of_loop(design), *clauses, *_of_commands(design), *_of_hints(design)]
    distinct = {(miss.clause, miss.size == np.inf): miss for miss in reversed(misses)}
    return [miss for miss in misses if miss in distinct.values()][:MOST_MISSES]


def _goal_at(envelope: Envelope, step: int) -> Clause:
    return next(leg.stage.goal for leg in envelope.lasso.legs if step < leg.stop)


def _of_demand(demand: Demand, design: Design) -> Miss | None:
    plant, envelope = design.descent.plant, design.tuning.envelope
    system, tube, loop = plant.system, envelope.tube, envelope.lasso.loop
    unmet = ~is_met(demand, system, tube, loop)
    if not unmet.any():
        return None
    spans = tube.quantities[demand.steps, demand.parts][unmet]
    steps = demand.steps.start + np.nonzero(unmet)[0]
    unit = design.descent.unit[steps, 0, plant.first_quantity :]
    scored = score(demand.clause.predicate, plant, *np.moveaxis(plant.gauged(spans), -1, 0), unit)
    at_start = steps[0] == 0 and demand.parts.start != -1 and not system.model.continuous
    worst = 0 if at_start else int(np.argmin(scored.margin))

    def shortfall(comparison: Comparison) -> float:
        over = bounds_for(comparison, demand, system, tube, loop)[unmet][worst] - float(comparison.limit)
        return float((over if comparison.upper else -over) / unit[worst, system.quantities[comparison.quantity]])

    chosen = [comparison for comparison, where in scored.chosen(np.arange(len(steps)) == worst) if where[worst]]
    if not chosen:
        return Miss(demand.clause, "it is false whatever the state", 1e9)
    comparison = max(chosen, key=shortfall)
    low, high = spans[worst, system.quantities[comparison.quantity]]
    name, limit = comparison.quantity.name, float(comparison.limit)
    subject = f"`{name}`" if name else f"the expression at {comparison.quantity.place}"
    when = "at the start" if at_start else f"in step {steps[worst] + 1} of {len(envelope.lasso)}"
    bound = f"{'at most' if comparison.upper else 'at least'} {limit:.9g}"
    missed = abs((high if comparison.upper else low) - limit)
    detail = (
        f"{when}, {subject} may be anywhere in [{low:.4g}, {high:.4g}] and must be {bound}: it misses by {missed:.3g}"
    )
    return Miss(demand.clause, detail, 1e6 * at_start + shortfall(comparison))


def _of_commands(design: Design) -> Iterator[Miss]:
    system, envelope = design.descent.plant.system, design.tuning.envelope
    for i, command in enumerate(system.model.inputs):
        checks = [("its range is", envelope.tube.commands[:, i], design.descent.plant.limits[i], command.place)]
        if command.slew:
            size = float(command.slew.size)
            checks.append(("its `slew` is", envelope.tube.changes[:, i], np.array([-size, size]), command.slew.place))
        for what, spans, (least, most), place in checks:
            over = np.maximum(least - spans[:, 0], spans[:, 1] - most)
            step = int(np.argmax(over))
            if over[step] > 1e-6 * (most - least):
                needs = f"in step {step + 1}, `{command.name}` needs [{spans[step, 0]:.5g}, {spans[step, 1]:.5g}]"
                yield Miss(_goal_at(envelope, step), f"{needs} and {what} [{least:.5g}, {most:.5g}] ({place})", np.inf)


def _of_loop(design: Design) -> Iterator[Miss]:
    system, envelope = design.descent.plant.system, design.tuning.envelope
    if (loop := envelope.lasso.loop) is None or envelope.laps is not None:
        return
    moving = ~system.is_constant
    sizes, modes = np.linalg.eig(lap_of(envelope.steps, loop)[moving][:, moving])
    weights = np.abs(modes[:, np.argmax(np.abs(sizes))]) / envelope.steps.bound[loop, moving]
    name = np.array(system.names)[moving[1:]][np.argmax(weights)]
    detail = f"the loop does not close: nothing pulls `{name}` back, so what it gains or loses in each lap adds up"
    yield Miss(envelope.lasso.legs[-1].stage.goal, detail, np.inf)


def _of_hints(design: Design) -> Iterator[Miss]:
    system, envelope = design.descent.plant.system, design.tuning.envelope
    lacking = envelope.lacking
    if lacking.max(initial=0) > 0.2:
        step, _, operand, _ = np.unravel_index(np.argmax(lacking), lacking.shape)
        where = f"the expression at {system.operands[operand].place}"
        yield Miss(
            _goal_at(envelope, int(step)),
            f"by step {step + 1} the tube is too wide for a linear bound on {where}",
            np.inf,
        )
