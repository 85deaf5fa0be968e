"""Proof by cases: the one controller is proved for each cell of the parameters."""

from collections.abc import Sequence
from fractions import Fraction

from attrs import evolve

from velc.controller import Cell
from velc.model import Model, Unknown
from velc.model.number import Number, Range
from velc.proof.cover import is_covered
from velc.proof.rejection import require


def confirm_cells(model: Model, cells: Sequence[Cell]) -> None:
    whole = tuple(unknown.range.outer for unknown in model.parameters)
    parts = ([[(Fraction(low), Fraction(high))] for low, high in cell.parameters] for cell in cells)
    require(is_covered(whole, parts, "the cells"), "the cells leave a gap: some value of the parameters is in none")


def within_cell(model: Model, sides: Sequence[tuple[float, float]]) -> Model:
    """The model whose parameters also lie within `sides`."""

    def narrowed(unknown: Unknown, side: tuple[float, float]) -> Unknown:
        low, high = unknown.range.outer
        low, high = max(low, Fraction(side[0])), min(high, Fraction(side[1]))
        require(low <= high, f"a cell lies outside the range of `{unknown.name}`")
        return evolve(unknown, range=Range(Number.of(low), Number.of(high)))

    return evolve(model, parameters=tuple(map(narrowed, model.parameters, sides)))
