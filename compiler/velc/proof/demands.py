"""Which clause must hold at which times, and whether a tube shows that it does."""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from velc.controller import Array
from velc.model.number import float_above, float_below
from velc.model.predicate import Clause, Comparison, holds
from velc.proof.edge import Leg
from velc.proof.natural import settles
from velc.proof.system import System
from velc.proof.tube import Tube

DURING, AT_THE_END, THROUGHOUT = slice(0, -1), slice(-1, None), slice(None)


@frozen(eq=False)
class Demand:
    """`clause` holds in those `parts` of those `steps`. The parts of a step are its sub-steps, then its end."""

    clause: Clause
    steps: slice
    parts: slice


def demands_of(system: System, legs: tuple[Leg, ...], ends: bool) -> list[Demand]:
    count = legs[-1].stop
    demands = []
    for leg in legs:
        stage = leg.stage
        demands += [Demand(clause, slice(leg.start, leg.stop), THROUGHOUT) for clause in stage.ensure]
        last = slice(leg.stop - max(stage.hold, 1), leg.stop)
        demands.append(Demand(stage.goal, last, THROUGHOUT if stage.hold else AT_THE_END))
    for clause in system.model.always:
        # A step's end is the next one's start. At the end of the task, the last command counts as acting.
        demands.append(Demand(clause, slice(0, count), DURING))
        if ends:
            demands.append(Demand(clause, slice(count - 1, count), AT_THE_END))
    return demands


def is_met(demand: Demand, system: System, tube: Tube, is_first: bool) -> NDArray[np.bool_]:
    """Whether the tube meets the demand, for each of its steps and parts."""

    def test(comparison: Comparison) -> NDArray[np.bool_]:
        bounds = bounds_for(comparison, demand, system, tube, is_first)
        if settles(comparison, system.spans[comparison.quantity]):
            return np.ones(bounds.shape, bool)
        if comparison.upper:
            return (np.less if comparison.strict else np.less_equal)(bounds, float_below(comparison.limit.low))
        return (np.greater if comparison.strict else np.greater_equal)(bounds, float_above(comparison.limit.high))

    true = np.ones(tube.quantities[demand.steps, demand.parts].shape[:2], bool)
    return holds(demand.clause.predicate, test, true)


def bounds_for(comparison: Comparison, demand: Demand, system: System, tube: Tube, is_first: bool) -> Array:
    """The bounds that `comparison` must accept, for each of the demand's steps and parts."""
    column, side = system.quantities[comparison.quantity], int(comparison.upper)
    bounds = tube.quantities[demand.steps, demand.parts, column, side].copy()
    from_time_zero = demand.steps.start == 0 and demand.parts != AT_THE_END and is_first
    if from_time_zero and settles(comparison, system.spans_at_start[comparison.quantity]):
        affine = not any(node.is_nonlinear for node in (comparison.quantity, *comparison.quantity.operands))
        if affine or not system.model.continuous:
            bounds[0, 0] = tube.departure[column, side]
    return bounds
