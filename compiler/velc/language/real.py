"""Arithmetic on constants: exact while that is possible, and otherwise enclosed by Arb.

Two different reals can share an enclosure, so an enclosure alone must never make two expressions equal. A constant
that is not rational therefore carries the digest of the formula that made it: equal `Real`s are equal numbers.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from hashlib import sha256

from attrs import field, frozen
from flint import arb, ctx, fmpq, fmpz

from velc.language import limits
from velc.language.error import TaskError
from velc.model.number import Number

_PRECISION = 200
_EXACT_BITS = 3_300
"""A rational with a longer numerator or denominator is enclosed. 2^3300 is just under the limit on size."""
_NOTHING = Fraction(0)


@frozen
class Atom:
    """The value of a formula that is not known to be rational."""

    digest: str
    enclosure: Number = field(eq=False, repr=False)


@frozen(cache_hash=True)
class Real:
    """rational + multiple * atom. Keeping the atom apart makes `(pi + 0.1) - pi` and `180 * deg / pi` exact."""

    rational: Fraction
    multiple: Fraction = _NOTHING
    atom: Atom | None = None

    @property
    def number(self) -> Number:
        exact = Number(self.rational, self.rational)
        return exact + Number.of(self.multiple) * self.atom.enclosure if self.atom else exact

    @property
    def is_zero(self) -> bool:
        return not self.atom and not self.rational

    @property
    def is_whole(self) -> bool:
        return not self.atom and self.rational.denominator == 1

    @property
    def sign(self) -> int | None:
        """-1, 0 or 1; None if the enclosure cannot tell."""
        number = self.number
        return 1 if number.low > 0 else -1 if number.high < 0 else 0 if self.is_zero else None

    def __neg__(self) -> "Real":
        return Real(-self.rational, -self.multiple, self.atom) if self.atom else Real(-self.rational)

    def __add__(self, other: "Real") -> "Real":
        if not self.atom and not other.atom:
            return _bounded(Real(self.rational + other.rational))
        if self.atom and other.atom and self.atom != other.atom:
            return _enclosed("+", operator.add, *sorted((self, other), key=repr))
        multiple = self.multiple + other.multiple
        return _bounded(Real(self.rational + other.rational, multiple, (self.atom or other.atom) if multiple else None))

    def __sub__(self, other: "Real") -> "Real":
        return self + -other

    def __mul__(self, other: "Real") -> "Real":
        if self.atom and other.atom:
            return _enclosed("*", operator.mul, *sorted((self, other), key=repr))
        value, factor = (other, self.rational) if other.atom else (self, other.rational)
        if value.atom and factor:
            return _bounded(Real(value.rational * factor, value.multiple * factor, value.atom))
        return _bounded(Real(value.rational * factor))

    def __truediv__(self, other: "Real") -> "Real":
        if not other.sign:
            raise _domain_fault("division by zero", other)
        if not other.atom:
            return self * Real(1 / other.rational)
        if self.atom == other.atom and not self.rational and not other.rational:
            return _bounded(Real(self.multiple / other.multiple))
        return self * _enclosed("1/", lambda ball: 1 / ball, other)


def real(value: Fraction | int) -> Real:
    return Real(Fraction(value))


def literal(text: str) -> Real:
    digits, _, exponent = text.lower().partition("e")
    return real(Fraction(digits)) * power(real(10), real(int(exponent))) if exponent else real(Fraction(digits))


def settled(value: Real) -> Number:
    """`value` as a number of the model."""
    number = value.number
    if not (number.low > -_MODEL_SIZE and number.high < _MODEL_SIZE):
        raise TaskError(f"this number is too large: the limit is 1e{limits.MODEL_DIGITS}")
    return number


def check_exponent(exponent: Real) -> None:
    """A power's domain depends on whether its exponent is whole, so that must be known."""
    if exponent.atom and exponent.number.high // 1 >= exponent.number.low:
        raise TaskError("cannot tell whether this exponent is a whole number", hint="write it as a decimal or a ratio")


def power(base: Real, exponent: Real) -> Real:
    check_exponent(exponent)
    if exponent.is_zero or exponent == ONE:
        return ONE if exponent.is_zero else base
    if exponent.sign == -1 and not base.sign:
        raise _domain_fault("a negative power of zero", base)
    if not exponent.is_whole and base.sign not in (0, 1):
        raise _domain_fault("a root or fractional power of a negative number", base)
    if base.is_zero:
        return ZERO
    if not base.atom and not exponent.atom:
        top, bottom = exponent.rational.as_integer_ratio()
        root = base.rational if bottom == 1 else _exact_root(base.rational, bottom)
        if root is not None and (_bits(root) - 1) * abs(top) <= _EXACT_BITS:
            return _bounded(Real(root**top))
    if base.sign is None:  # The exponent is whole and positive. Arb's power of a ball around zero is NaN.
        return _enclosed("^", lambda ball, whole: arb(0, abs(ball).upper() ** whole), base, exponent)
    return _enclosed("^", operator.pow, base, exponent)


def function(name: str, operand: Real) -> Real:
    """`ramp`, or one of Arb's functions by its name."""
    if name == "ramp":
        if operand.sign is None:
            return _enclosed(name, lambda ball: (ball + abs(ball)) / 2, operand)
        return operand if operand.sign > 0 else ZERO
    if name == "tan":
        cosine = function("cos", operand)
        if not cosine.sign:
            raise _domain_fault("`tan` at a pole", cosine)
        return function("sin", operand) / cosine
    if name == "log" and operand.sign != 1:
        raise _domain_fault("`log` of a number that is not above zero", operand)
    if name in ("sin", "cos") and operand.atom == PI.atom and not operand.rational:
        half_turns = fmpq(*operand.multiple.as_integer_ratio())
        return _enclosed(name, lambda _: getattr(arb, f"{name}_pi_fmpq")(half_turns), operand)
    return _enclosed(name, getattr(arb, name), operand)


def _domain_fault(what: str, operand: Real) -> TaskError:
    return TaskError(what if operand.sign is not None else f"cannot rule out {what}")


def _exact_root(value: Fraction, degree: int) -> Fraction | None:
    if degree > _EXACT_BITS:
        return None
    root = Fraction(*(int(fmpz(part).root(degree)) for part in value.as_integer_ratio()))
    return root if root**degree == value else None


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _bounded(value: Real) -> Real:
    if _bits(value.rational) <= _EXACT_BITS and not value.atom:
        return value
    size = max(_bits(value.rational), _bits(value.multiple))
    return value if size <= _EXACT_BITS else _enclosed("=", operator.pos, value)


def _enclosed(name: str, formula: Callable[..., arb], *operands: Real) -> Real:
    """`formula` on balls around `operands`. Its ends have at most 200 bits, and exponents of bounded size."""
    with ctx.workprec(_PRECISION):
        ball = formula(*map(_ball, operands))
        if not abs(ball) < arb(10) ** limits.WORKING_DIGITS:
            raise TaskError(f"this constant is too large to compute: the limit is 1e{limits.WORKING_DIGITS}")
        tiny = arb(2) ** (_PRECISION - _EXACT_BITS)
        if ball.is_exact() and (ball.is_zero() or abs(ball) > tiny):
            return Real(_fraction(ball))
        ball += arb(0, tiny)
        enclosure = Number(_fraction(ball.lower()), _fraction(ball.upper()))
    return Real(_NOTHING, Fraction(1), Atom(sha256(repr((name, operands)).encode()).hexdigest(), enclosure))


def _ball(value: Real) -> arb:
    number = value.number
    low, high = (arb(fmpq(*end.as_integer_ratio())) for end in (number.low, number.high))
    return low.union(high) if value.atom else low


def _fraction(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


_MODEL_SIZE = 10**limits.MODEL_DIGITS
ZERO, HALF, ONE, TWO = real(0), real(Fraction(1, 2)), real(1), real(2)
PI = _enclosed("pi", arb.pi)
