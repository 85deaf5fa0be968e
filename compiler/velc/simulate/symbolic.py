"""Expressions as CasADi symbols that hide no overflow and no operand outside its domain."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import casadi
import numpy as np

from velc.model.expression import Expr, evaluate, in_order
from velc.model.floating import Floating
from velc.simulate.run import Array


def symbolic(roots: Sequence[Expr], variables: Mapping[str, Any]) -> tuple[Any, Any]:
    """A column of the values of `roots`; and the same, but NaN if anything on the way to them is not finite.

    `max` drops a NaN, and so does a weight of zero. `tanh`, `atan`, `exp` and a division make an overflow finite again.
    """
    values = evaluate(in_order(roots), Floating(variables, casadi))
    column = casadi.SX(casadi.vertcat(*(values[root] for root in roots)))
    functions = [node for node in values if node.is_nonlinear and node.op != "product"]
    fallible = [*(node.operands[0] for node in functions), *(node for node in functions if node.is_partial)]
    size = sum(casadi.fabs(values[node]) for node in dict.fromkeys(fallible))
    return column, casadi.if_else(size < math.inf, column, math.nan)


def for_rows(linearised: Any, rows: Array) -> tuple[Array, Array]:
    """The values and the Jacobian at each row, from a CasADi function that gives both in one dense matrix."""
    function = linearised.map(len(rows)) if len(rows) > 1 else linearised
    both = np.reshape(function(rows.T).nonzeros(), (len(rows), 1 + rows.shape[1], -1)).swapaxes(1, 2)
    return both[..., 0], both[..., 1:]
