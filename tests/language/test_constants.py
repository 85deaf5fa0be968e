"""Constants are exact where they are rational, and enclosed elsewhere."""

import operator
import random
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from language.texts import constant, nodes
from velc.language import TaskError
from velc.model.number import Number


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("0.1", "1/10"),
        (".5 + 2. + 1E-3", "2501/1000"),
        ("25 - 10 + 10", 25),
        ("8 / 4 / 2", 1),
        ("1e400 / 1e399", 10),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-2", "1/4"),
        ("(-2)^3", -8),
        ("0^0", 1),
        ("sqrt(0.25)", "1/2"),
        ("sqrt(0)", 0),
        ("(8/27)^(-2/3)", "9/4"),
        ("hypot(3, 4)", 5),
        ("abs(-0.1) + min(1, 2, 3) + max(1, 2) + clip(5, 0, 1)", "41/10"),
        ("sin(0) + cos(0) + exp(0) + log(1) + tan(0) + atan(0) + tanh(0)", 2),
        ("cos(pi) + sin(30 * deg)", "-1/2"),
        ("180 * deg / pi", 1),
        ("(pi + 0.1) - pi", "1/10"),
        ("0 * sqrt(2)", 0),
    ],
)
def test_a_rational_constant_is_exact(text, exact):
    assert constant(text) == Number.of(Fraction(exact))


def _random_constant(draw, depth):
    """The text of a constant, and its value at the working precision."""
    if depth == 0:
        top = draw.randint(-3000, 3000)
        return ("pi", arb.pi()) if top % 7 == 0 else (f"({top / 1000})", arb(fmpq(top, 1000)))
    text, ball = _random_constant(draw, depth - 1)
    other, other_ball = _random_constant(draw, draw.randrange(depth))
    sign, arithmetic = draw.choice(list({"+": operator.add, "-": operator.sub, "*": operator.mul}.items()))
    name = draw.choice(["sin", "cos", "tan", "atan", "tanh", "exp", "log", "sqrt"])
    top, bottom = draw.randint(-5, 5), draw.randint(1, 3)
    return draw.choice(
        [
            (f"({text} {sign} {other})", arithmetic(ball, other_ball)),
            (f"({text} / {other})", ball / other_ball),
            (f"{name}({text})", getattr(ball, name)()),
            (f"abs({text})", abs(ball)),
            (f"max({text}, {other})", ball.max(other_ball)),
            (f"({text}^({top}/{bottom}))", ball ** arb(fmpq(top, bottom))),
        ]
    )


def test_an_enclosure_holds_the_value_and_is_narrow():
    draw, accepted = random.Random(1), 0
    for _ in range(300):
        with ctx.workprec(2000):
            text, ball = _random_constant(draw, 3)
            try:
                number = constant(text)
            except TaskError:
                continue
            low, high = (arb(fmpq(*end.as_integer_ratio())) for end in (number.low, number.high))
            assert ball.is_finite() and not ball < low and not ball > high, text
        assert number.high - number.low <= (1 + abs(number.low)) / 10**40, text
        accepted += 1
    assert accepted > 150


@pytest.mark.parametrize("text", ["exp(-1e500)", "0.5^1e9", "1e-99999999", "0.999^100000", "(sqrt(2)^2 - 2)^2"])
def test_a_tiny_constant_is_enclosed_by_ends_of_bounded_size(text):
    number = constant(text)
    assert number.low < number.high and 0 < number.high < 1e-40
    assert max(number.low.denominator, number.high.denominator).bit_length() < 4000


def test_different_constants_with_one_enclosure_do_not_cancel():
    different, same = nodes("sin(x + exp(0.1)) - sin(x + exp(0.1 + 1e-200))", "sin(x + exp(0.1)) - sin(exp(0.1) + x)")
    assert len(different.operands) == 2
    assert different.operands[0].operands[0].constant == different.operands[1].operands[0].constant
    assert same.operands == ()
