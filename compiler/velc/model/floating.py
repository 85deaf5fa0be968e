"""Expressions on ordinary numbers or symbols. Nothing here is rigorous, and no proof uses it."""

import math
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np
from attrs import frozen

from velc.model.expression import Expr


@frozen
class Floating:
    """Operations on the values of `library`: numpy, or a module with the same function names such as CasADi."""

    variables: Mapping[str, Any]
    library: ModuleType = np

    def variable(self, node: Expr) -> Any:
        return self.variables[node.name]

    def sum(self, node: Expr, terms: Sequence[Any]) -> Any:
        scaled = (float(weight) * term for weight, term in zip(node.weights, terms, strict=True))
        return sum(scaled, float(node.constant))

    def product(self, node: Expr, left: Any, right: Any) -> Any:
        return left * right

    def function(self, node: Expr, operand: Any) -> Any:
        if node.op == "power":
            return self.library.power(operand, float(node.constant))
        if node.op == "ramp":
            return self.library.fmax(operand, 0.0)
        if node.op == "wrap":
            return operand - math.tau * self.library.floor(operand / math.tau + 0.5)
        return getattr(self.library, node.op)(operand)
