"""What a tube misses, in the user's names and units."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from velc.model.predicate import Clause, Comparison
from velc.proof.demands import DURING, THROUGHOUT, Demand, bounds_for, is_met
from velc.synthesis.feedback.envelope import Envelope, lap_of
from velc.synthesis.nominal.batched import LARGE
from velc.synthesis.nominal.descent import Descent
from velc.synthesis.nominal.limits import SIGN, all_demands
from velc.synthesis.nominal.margins import score

AT_START = 1e100  # The size of a miss that no controller could have helped.


@frozen
class Miss:
    clause: Clause
    detail: str
    watched: tuple[int, int] | None = (
        None  # The steps before it and its row in `Steps`, if the width of the tube is to blame.
    )


def misses_of(descent: Descent, envelope: Envelope) -> list[Miss]:
    """The most telling first."""
    demands = all_demands(descent.plant.system, descent.reference)
    sized = sorted(filter(None, (_of_demand(d, descent, envelope) for d in demands)), key=lambda each: -each[0])
    if sized and sized[0][0] > AT_START / 2:
        return [sized[0][1]]
    worst: dict[object, Miss] = {}
    for size, miss in sized:
        if size > 1e-3 * min(sized[0][0], 1) or size == sized[0][0]:
            worst.setdefault(miss.clause.place, miss)
    return [
        *_of_loop(descent, envelope),
        *worst.values(),
        *_of_commands(descent, envelope),
        *_of_hints(descent, envelope),
    ]


def _goal_at(envelope: Envelope, step: int) -> Clause:
    return next(leg.stage.goal for leg in envelope.edge.legs if step < leg.stop)


def _of_demand(demand: Demand, descent: Descent, envelope: Envelope) -> tuple[float, Miss] | None:
    """The demand's worst miss, with a size that compares across demands."""
    plant, system, tube, is_first = descent.plant, descent.plant.system, envelope.tube, envelope.edge.is_first
    unmet = ~is_met(demand, system, tube, is_first)
    if not unmet.any():
        return None
    spans, steps = tube.quantities[demand.steps, demand.parts][unmet], demand.steps.start + np.nonzero(unmet)[0]
    unit = descent.unit[steps, 0, plant.first_quantity :]
    gauged = plant.gauge.of_all(spans)
    scored = score(demand.clause.predicate, plant, gauged[..., 0], gauged[..., 1], unit)
    from_zero = demand.steps.start == 0 and demand.parts in (DURING, THROUGHOUT)
    at_start = from_zero and bool(unmet[0, 0]) and not system.model.continuous
    worst = 0 if at_start else int(np.argmin(scored.value))

    def excess(comparison: Comparison) -> float:
        over = bounds_for(comparison, demand, system, tube, is_first)[unmet][worst] - float(comparison.limit)
        return float(over if comparison.upper else -over)

    chosen = [comparison for comparison, where in scored.chosen(np.arange(len(steps)) == worst) if where[worst]]
    if not chosen:
        return np.inf, Miss(demand.clause, "it is false whatever the state")
    comparison = max(chosen, key=lambda each: excess(each) / unit[worst, system.quantities[each.quantity]])
    quantity = comparison.quantity
    low, high = spans[worst, system.quantities[quantity]].round(30) + 0.0
    subject = f"`{quantity.name}`" if quantity.name else f"the expression at {quantity.place}"
    when = "at the start" if at_start else _when(envelope, steps[worst])
    where = f"is {low:.4g}" if f"{low:.4g}" == f"{high:.4g}" else f"may be anywhere in [{low:.4g}, {high:.4g}]"
    bound = f"{'at most' if comparison.upper else 'at least'} {float(comparison.limit):.9g}"
    detail = f"{when}, {subject} {where} and must be {bound}: it misses by {excess(comparison):.3g}"
    is_wide = high - low > excess(comparison) and not at_start
    watched = (int(steps[worst]) + 1, plant.first_quantity + system.quantities[quantity]) if is_wide else None
    return AT_START * at_start - max(float(scored.value[worst]), -LARGE), Miss(demand.clause, detail, watched)


def _when(envelope: Envelope, step: int) -> str:
    loop = envelope.edge.loop
    if loop is not None and step >= loop:
        return f"in step {step - loop + 1} of the {len(envelope.edge) - loop}-step cycle"
    return f"in step {step + 1}"


def _of_commands(descent: Descent, envelope: Envelope) -> Iterator[Miss]:
    plant = descent.plant
    spans = np.hstack([envelope.tube.commands, envelope.tube.changes])
    for i, command in enumerate(plant.system.model.inputs):
        checks = [("needs", "range", i, plant.limits[i], command.place)]
        if command.slew:
            checks.append(
                ("changes by", "`slew`", plant.inputs + i, float(command.slew.size) * SIGN, command.slew.place)
            )
        for verb, what, row, (least, most), place in checks:
            over = np.maximum(least - spans[:, row, 0], spans[:, row, 1] - most)
            step = int(np.argmax(over))
            if over[step] > 1e-6 * (most - least + abs(most)):
                low, high = spans[step, row]
                needs = f"{_when(envelope, step)}, `{command.name}` {verb} [{low:.5g}, {high:.5g}]"
                detail = f"{needs}, and its {what} is [{least:.5g}, {most:.5g}] ({place})"
                yield Miss(_goal_at(envelope, step), detail, (step, row))


def _of_loop(descent: Descent, envelope: Envelope) -> Iterator[Miss]:
    system = descent.plant.system
    if (loop := envelope.edge.loop) is None or envelope.laps is not None:
        return
    moving = ~system.is_constant
    sizes, modes = np.linalg.eig(lap_of(envelope.steps, loop)[moving][:, moving])
    weights = np.abs(modes[:, np.argmax(np.abs(sizes))]) / envelope.steps.bound[loop, moving]
    name = np.array(system.names)[moving[1:]][np.argmax(weights)]
    detail = f"the loop does not close: nothing pulls `{name}` back, so what it gains or loses in each lap adds up"
    yield Miss(envelope.edge.legs[-1].stage.goal, detail)


def _of_hints(descent: Descent, envelope: Envelope) -> Iterator[Miss]:
    lacking = envelope.lacking
    if lacking.max(initial=0) > 0.2:
        step, _, operand, _ = np.unravel_index(np.argmax(lacking), lacking.shape)
        where = f"the expression at {descent.plant.system.operands[operand].place}"
        detail = f"{_when(envelope, int(step))}, the tube is too wide for a linear bound on {where}"
        yield Miss(_goal_at(envelope, int(step)), detail)
