"""Builds predicates. Each is made together with its negation, so that `not` only swaps the two."""

from collections.abc import Sequence

from attrs import evolve, frozen

from velc.language import real
from velc.language.algebra import MINUS, Algebra, Linear
from velc.language.error import TaskError
from velc.language.hints import ANGLE_RULE
from velc.language.real import HALF, ONE, PI, ZERO, Real
from velc.model.expression import Expr
from velc.model.place import Place
from velc.model.predicate import AllOf, AnyOf, Comparison, Predicate


@frozen(eq=False)
class Formula:
    """`partial` says that some quantity in it is undefined somewhere, so that it must not be folded away."""

    holds: Predicate
    fails: Predicate
    partial: bool = False

    def __invert__(self) -> "Formula":
        return Formula(self.fails, self.holds, self.partial)


TRUE = Formula(AllOf(()), AnyOf(()))
FALSE = ~TRUE


def all_of(parts: Sequence[Formula]) -> Formula:
    partial = any(part.partial for part in parts)
    if not partial and any(part.holds is FALSE.holds for part in parts):
        return FALSE
    parts = [part for part in parts if part.holds is not TRUE.holds]
    if len(parts) <= 1:
        return parts[0] if parts else TRUE
    holds = [p for part in parts for p in (part.holds.parts if isinstance(part.holds, AllOf) else [part.holds])]
    fails = [p for part in parts for p in (part.fails.parts if isinstance(part.fails, AnyOf) else [part.fails])]
    return Formula(AllOf(tuple(holds)), AnyOf(tuple(fails)), partial)


def any_of(parts: Sequence[Formula]) -> Formula:
    return ~all_of([~part for part in parts])


def compare(
    algebra: Algebra, left: Linear, order: str, right: Linear, place: Place, written: Expr | None = None
) -> Formula:
    """`left order right`, where `order` is one of < <= > >=. It may be one side of the absolute value `written`."""
    upper, strict = order[0] == "<", len(order) == 1
    for side in (left, right):
        algebra.refuse_angles(side, f"beside `{order}`")
    excess = algebra.difference(left, right)
    if not excess.terms:
        sign = excess.constant.sign
        if sign is None:
            raise TaskError("these constants are too close to compare")
        return TRUE if (not strict if sign == 0 else (sign < 0) == upper) else FALSE
    # Dividing by a lone exact weight, or by the first weight's sign, lets more comparisons share their quantity.
    _, weight = algebra.ordered(excess)[0]
    if weight is not ONE and weight.sign:
        lone = len(excess.terms) == 1 and not weight.atom
        excess = algebra.scaled(ONE / weight if lone else ONE if weight.sign > 0 else MINUS, excess)
        upper = upper == (weight.sign > 0)
    quantity, limit = algebra.node(Linear(ZERO, excess.terms), place, aged=not written), real.settled(-excess.constant)
    inner = None if written else algebra.under_absolute(excess)  # Each nested `abs` would double the comparisons.
    if inner and weight.sign and excess.constant.sign == -1:
        # abs(a) <= b is a in [-b, b], which needs no bound on a nonlinear function. abs(a) > b is its negation.
        size, order = -excess.constant / algebra.ordered(excess)[0][1], "<" if strict == upper else "<="
        above = compare(algebra, Linear(-size), order, inner, place, quantity)
        inside = all_of([above, compare(algebra, inner, order, Linear(size), place, quantity)])
        return inside if upper else ~inside
    holds = Comparison(quantity, limit, upper, strict, written)
    return Formula(holds, evolve(holds, upper=not upper, strict=not strict), algebra.is_partial(excess))


def where_defined(algebra: Algebra, formula: Formula, zero: Linear, place: Place) -> Formula:
    """`formula`, with the partial nodes of `zero` in both it and its negation. All their weights are 0."""
    if not zero.terms:
        return formula
    defined = compare(algebra, zero, "<", Linear(ONE), place)
    return Formula(all_of([formula, defined]).holds, all_of([~formula, defined]).holds, partial=True)


def check_range(low: Real, high: Real) -> None:
    """Ends that are too close to tell apart pass: nothing relies on their order."""
    if (high - low).sign == -1:
        raise TaskError("this range is reversed: its first end is above its second", hint="write `[low, high]`")


def member(algebra: Algebra, value: Linear, low: Linear, high: Linear, place: Place) -> Formula:
    """`value in [low, high]`, modulo a turn if `value` holds an angle."""
    for side in () if algebra.angles(value) else (low, high):
        algebra.refuse_angles(side, "in the range of something that is not an angle")
    if not algebra.angles(value):
        return all_of([compare(algebra, value, ">=", low, place), compare(algebra, value, "<=", high, place)])
    offset = algebra.sum([(ONE, value), (-HALF, low), (-HALF, high)])
    half_width = algebra.sum([(HALF, high), (-HALF, low)])
    algebra.refuse_angles(half_width, "in the width of a range")
    if not algebra.angles(offset):
        raise TaskError("this range moves with the angle that it bounds", hint=ANGLE_RULE)
    return _arc(algebra, offset, half_width, place)


def _arc(algebra: Algebra, offset: Linear, half_width: Linear, place: Place) -> Formula:
    """|wrap(offset)| <= half_width. Its negation is the open arc opposite: |wrap(offset - pi)| < pi - half_width.

    So each of the two is far from its own wrap's cut while it holds.
    """

    def within(angle: Linear, radius: Linear, equal: str) -> Formula:
        above = compare(algebra, angle, ">" + equal, algebra.scaled(MINUS, radius), place)
        return all_of([above, compare(algebra, angle, "<" + equal, radius, place)])

    wrapped = algebra.function("wrap", offset, place)
    gap = algebra.difference(Linear(PI), half_width)
    if not gap.terms and gap.constant.sign in (-1, 0):
        return compare(algebra, algebra.scaled(ZERO, offset), "<", Linear(ONE), place)
    opposite = algebra.function("wrap", algebra.difference(offset, Linear(PI)), place)
    inside = within(wrapped, half_width, "=")
    return Formula(inside.holds, within(opposite, gap, "").holds, inside.partial)
