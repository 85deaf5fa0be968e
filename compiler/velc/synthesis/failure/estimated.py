"""What the robust solver's nearest controller misses, by its estimated tube."""

from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve

from velc.model.expression import names_in
from velc.model.predicate import comparisons
from velc.proof.system import System
from velc.synthesis.failure.misses import Miss
from velc.synthesis.nominal.limits import all_demands

if TYPE_CHECKING:
    from velc.synthesis.robust.tuning import Tuning

NEAREST = "under the best LQG controller found"


def unseen_states(system: System) -> list[str]:
    """The hidden states that no reading depends on, now or later."""
    model = system.model
    seen = {state.name for state in model.states if not state.is_hidden} | names_in(o.value for o in model.outputs)
    while not (read := names_in(state.update for state in model.states if state.name in seen)) <= seen:
        seen |= read
    return [state.name for state in model.states if state.name not in seen]


def estimated_miss(tuning: "Tuning") -> Miss:
    course, plant, is_wild = tuning.course, tuning.course.plant, tuning.severity < 1
    tuning = evolve(tuning, severity=0.0) if is_wild else tuning
    goal, shares = course.reference.legs[-1].stage.goal, tuning.reach / course.allowance
    entry, signal = map(int, np.unravel_index(np.argmax(shares), shares.shape))
    if is_wild and tuning.utilisation < 1:
        return Miss(goal, f"{NEAREST}, the tube grows too wide for a linear bound on the plant's nonlinear terms")
    if shares.max() < 1 < tuning.slowness:
        return Miss(goal, f"the loop does not close: {NEAREST}, an error dies out too slowly, or not at all")
    step = min(int(course.timeline.steps[entry]), len(course.reference) - 1)
    if signal < plant.first_quantity:
        name = plant.system.model.inputs[signal % plant.inputs].name
        subject = f"`{name}`" if signal < plant.inputs else f"the change of `{name}`"
    else:
        quantity = list(plant.system.quantities)[signal - plant.first_quantity]
        subject = f"`{quantity.name}`" if quantity.name else f"the expression at {quantity.place}"
        demands = [
            demand
            for demand in all_demands(plant.system, course.reference)
            if any(each.quantity is quantity for each in comparisons(demand.clause.predicate))
        ]
        goal = min(demands, key=lambda each: _distance(each.steps, step)).clause if demands else goal
    reach, room = tuning.reach[entry, signal], course.allowance[entry, signal]
    verdict = "" if reach > room else ", which is too near for a proof"
    spread = f"{subject} may stray by an estimated {reach:.3g}, and has room for {room:.3g}{verdict}"
    return Miss(goal, f"{NEAREST}, near step {step + 1} of {len(course.reference)}, {spread}")


def _distance(steps: slice, step: int) -> tuple[int, int]:
    """Of two demands on one step, the shorter is the goal, and so the tighter."""
    return max(steps.start - step, step + 1 - steps.stop, 0), steps.stop - steps.start
