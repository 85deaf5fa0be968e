"""Planted mistakes. `§` marks where the message must point."""

import pickle

import pytest

from language.texts import PLANT, TASK, read, refusal

ADDED = [
    # Slips of typing.
    ("const c = 0§,1", "decimal point"),
    ("input v in [0§,1, 2]", "decimal point"),
    ("input v in [-0§,5; 0,5]", "decimal point"),
    ("input v in [0, 1§,5]", "decimal point"),
    ("idle u = 0§,3", "decimal point"),
    ("let e = §sin(0,5)", "not `0,5`"),
    ("let e = §max(x, 0,5)", "decimal point"),
    ("let e = x§**2", "`x^2`"),
    ("always x §== 1", "`==`"),
    ("always x §= 1", "equality"),
    ("always x §!= 1", "`a < b or a > b`"),
    ("always x §=< 1", "backwards"),
    ("always x §≤ 1", "`<=`"),
    ("const c = §−1", "typographic minus"),
    ("let e = x§–y", "typographic minus"),
    ("let e = x§²", "superscript"),
    ("const c = 30§°", "30 * deg"),
    ("let e = x§\u200b", "zero width space"),
    ("let e = 2§x", "needs its `*`"),
    ("let e = §x(y + 1)", "needs its `*`"),
    ("always x > 0 §&& y > 0", "`and`"),
    ("always x §not in [0, 1]", "not (x in"),
    ("always x §in (0, 1)", "square brackets"),
    ("§// a remark", "`#`"),
    ("const c = 1§;", "no separator"),
    ("use §“plant.vel”", "typographic quote"),
    ('use §"plant.vel', "second quote"),
    ('use §"plants\\car.vel"', "backslash"),
    ("use §plant.vel", 'use "plant.vel"'),
    ("§stat z", "did you mean `state`"),
    ("§z = 3", "does not start a statement"),
    ("period 0.1 §s", "no unit"),
    ("let e = §(x + y", "never closed"),
    ("let e = x + §)", "expected an expression"),
    ("state §for", "keyword"),
    ("state p in [0, 1]§, q", "one range to a statement"),
    # What the language does not have.
    ("§assume x >= 0", "docs/language.md"),
    ("let e = §if x > 0 then 1 else 0", "docs/language.md"),
    ("let e = §sign(x)", "docs/language.md"),
    ("input v in §{0, 1}", "docs/language.md"),
    ("state §p[3]", "docs/language.md"),
    # Names.
    ("const speed = 1 let e = §sped", "did you mean `speed`"),
    ("let e = §ln(x)", "did you mean `log`"),
    ("let f(p) = p + §q", "unknown name `q`"),
    ("let f(p) = §f(p)", "unknown name `f`"),
    ("let f(p, §p) = p", "declared twice"),
    ("let f(§pi) = 1", "built in"),
    ("const §sin = 1", "built in"),
    ("const §x = 1", "first declared at t.vel:1:7"),
    ("let f(p) = p let e = §f(1, 2)", "takes 1 argument, not 2"),
    ("let f(p) = p let e = §f", "takes 1 argument, not 0"),
    ("let e = §clip(x, 1)", "takes 3 arguments"),
    ("let e = §max(x)", "two or more"),
    # Kinds.
    ("let e = §x > 1", "expected a number"),
    ("region r = §x + 1", "expected a predicate"),
    ("const c = 2 * §x", "a constant is needed"),
    ("let e = 2^§x", "exponent must be constant"),
    ("region r = x + §u > 0", "states only"),
    ("region r(p) = p > §u", "states only"),
    ("always x + §w > 0", "is a disturbance"),
    ("let e = x / m always §e > 0", "depends on the parameter `m`"),
    ("sensor §u within 1", "is for a state"),
    ("slew §x within 1", "is for an input"),
    ("idle §x = 1", "is for an input"),
    ("next §u = 1", "is for a state"),
    # Statements.
    ("input v in §[1, -1]", "reversed"),
    ("always x in §[1, 0]", "reversed"),
    ("always a in §[3, -3]", "reversed"),
    ("always x in §[y + 1, y]", "reversed"),
    ("input §v", "needs a range"),
    ("angle c §in [0, 1]", "takes no range"),
    ("state §z init z = 0", "`z` has no update"),
    ("state §z next z = z", "`init` does not bound"),
    ("next §x = 0", "given twice"),
    ("init §x = 0", "given twice"),
    ("period 1 §period 2", "given twice"),
    ("state z §der z = 0", "not both"),
    ("period §0", "above zero"),
    ("delay §1.5", "whole number"),
    ("delay §-1", "whole number"),
    ("sensor x within §-1", "negative"),
    ("idle u = §2", "outside the range"),
    # Hidden states, outputs and the cost.
    ("hidden §u", "is for a state"),
    ("hidden §z", "unknown name `z`"),
    ("hidden x, §x", "given twice"),
    ("hidden x sensor y, §x within 1", "`hidden` at t.vel:11:8"),
    ("sensor x within 1 hidden §x", "cannot have a `sensor`"),
    ("hidden x, y, a, §b", "nothing to read"),
    ("hidden x §y", "`hidden v, spin`"),
    ("§hiden x", "did you mean `hidden`"),
    ("§unmeasured x", "`hidden v`"),
    ("§ouput z = x within 1", "did you mean `output`"),
    ("output §z = x", "needs a bound on its error"),
    ("output z = (x §within 1", "unexpected `within`"),
    ("output z §within 1", "expected `=`"),
    ("output §x = y within 1", "declared twice"),
    ("output z = x within §-1", "negative"),
    ("output z = x within §m", "a constant is needed"),
    ("output z = §x > 1 within 1", "expected a number"),
    ("output z = x + §u within 1", "states and parameters only"),
    ("output z = x + §w within 1", "is a disturbance"),
    ("let e(p) = m * p + u output z = §e(x) within 1", "depends on the input `u`"),
    ("output z = §a + m within 1", "the angle `a`"),
    ("output z = §z within 1", "unknown name `z`"),
    ("output z = x within 1 always §z > 0", "is an output"),
    ("output z = x within 1 let e = §z", "is an output"),
    ("output z = x within 1 output q = §z within 1", "is an output"),
    ("output z = x within 1 state q next q = §z", "is an output"),
    ("output z = x within 1 sensor §z within 1", "`z` is an output"),
    ("cost u^2 §cost x^2", "given twice"),
    ("cost §m * u", "states and inputs only"),
    ("cost §a + u", "the angle `a`"),
    ("cost §x > 1", "expected a number"),
    ("cost c §= 3", "`const g = 9.81`"),
    ("§cosnt c = 3", "did you mean `const`"),
    ("const cost = 1 let e = 2§cost", "needs its `*`"),
    ("const cost = 1 let e = 2 §cost - x", "unexpected `cost`"),
    ("const output = 1 let e = (2 §output + x)", "unexpected `output`"),
    ("let e = §(x + y\ncost u^2", "never closed"),
    ("let e = x +\n§hidden x", "`let` is not finished"),
    # Constants.
    ("const c = 1 / §(2 - 2)", "division by zero"),
    ("let e = x / §0", "division by zero"),
    ("const c = 1 / §(sqrt(2)^2 - 2)", "cannot rule out division by zero"),
    ("const c = §sqrt(-1)", "negative number"),
    ("const c = §(-8)^(1/3)", "negative number"),
    ("const c = §0^-1", "power of zero"),
    ("const c = §log(0)", "not above zero"),
    ("const c = §tan(pi / 2)", "pole"),
    ("let e = §x^(sqrt(2)^2)", "whole number"),
    ("always §sqrt(2)^2 <= 2", "too close"),
    ("input v in [0, §1e300]", "1e300"),
    ("always §x * 1e-400 <= 1", "1e300"),
    ("let f(p) = §sqrt(p)\nconst c = f(-1)", "as used at t.vel:12:11"),
    # Angles.
    ("always §a <= 1", "the angle `a`"),
    ("always §0 <= a <= 1", "the angle `a`"),
    ("always §x in [a, a + 1]", "the angle `a`"),
    ("always §a in [0, b]", "the angle `b`"),
    ("always §a / 2 in [0, 1]", "whole number"),
    ("let e = §sin(a / 2)", "whole number"),
    ("let e = §cos(pi * a)", "whole number"),
    ("let e = sin(a * §x)", "the angle `a`"),
    ("let e = §abs(a)", "the angle `a`"),
    ("let e = §tanh(a)", "the angle `a`"),
    ("let e = §a^2", "the angle `a`"),
    ("let e = 1 / §a", "the angle `a`"),
    ("state z next z = §z + a", "the angle `a`"),
    ("angle c next c = §2 * c", "next c = c + ..."),
    ("angle c next c = §u", "next c = c + ..."),
    ("angle c next c = §c + a", "the angle `a`"),
]

TASKS = [
    ("achieve true; achieve true §ensure true", "`achieve true; (achieve true ensure true)`"),
    ("achieve true; achieve true §ensure true", "`(achieve true; achieve true) ensure true`"),
    ("achieve true or achieve false§; achieve true", "`achieve true or (achieve false; achieve true)`"),
    ("achieve true ensure false§; achieve true", "`(achieve true; achieve true) ensure false`"),
    ("stay true; §achieve true", "endless"),
    ("(achieve true; stay true); §achieve true", "endless"),
    ("repeat (§stay true)", "must end"),
    ("achieve true or §stay true", "all end"),
    ("achieve x §>= 1", "parentheses"),
    ("achieve true or §false", "achieve (a or b)"),
    ("§acheive true", "did you mean `achieve`"),
    ("achieve §x", "expected a predicate"),
    ("achieve (§u > 0)", "states only"),
    ("achieve true ensure (§w > 0)", "states only"),
    ("achieve true within §1 s", "needs a `period`"),
    ("achieve true within 1 §ms", "unknown unit"),
    ("achieve true within §3", "no unit"),
    ("stay true for §3; achieve true", "no unit"),
    ("achieve true within §x steps", "constant"),
    ("achieve §later region later = true", "unknown name"),
    ("achieve true §task achieve true", "given twice"),
    ("achieve true;§", "the file ends"),
]

WHOLE = [
    ("§", "no state"),
    ("§state x next x = x init x = 0 task stay true", "no input"),
    ("§" + PLANT, "no `task`"),
    ("state x input u in [0, 1] §der x = u init x = 0 task stay true", "needs a `period`"),
    ("period 1 angle a input u in [0, 1] der a = §u - a", "the angle `a`"),
    (f"const n = -1 {PLANT} task stay true for §n steps", "negative"),
    (f"const n = sqrt(2)^2 {PLANT} task stay true for §n steps", "whole steps"),
]

MISTAKES = [
    *(pytest.param(f"{PLANT}{text}\n{TASK}", words, id=text) for text, words in ADDED),
    *(pytest.param(f"{PLANT}task {text}\n", words, id=text) for text, words in TASKS),
    *(pytest.param(text, words, id=words) for text, words in WHOLE),
]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize(("text", "words"), MISTAKES)
def test_a_mistake_is_named_and_located(text, words, line_end):
    before = text[: text.index("§")].split("\n")
    error = refusal(text.replace("§", "").replace("\n", line_end))
    error.others = ()
    assert words in str(error)
    assert (error.place.file, error.place.line, error.place.column) == ("t.vel", len(before), len(before[-1]) + 1)


def test_the_file_that_mistakes_are_planted_in_is_right():
    assert [state.name for state in read(PLANT + TASK).states] == ["x", "y", "a", "b"]


def test_the_full_text_has_the_line_a_caret_and_a_hint():
    assert str(refusal("const spe\u0301ed = 1\nconst\tc = spe\u0301ed + sped")).splitlines() == [
        "error: unknown name `sped` (t.vel:2:20)",
        "  const c = spe\u0301ed + sped",
        "                    ^",
        "  did you mean `sp\u00e9ed`?",
    ]


@pytest.mark.parametrize(("encoding", "place"), [("latin-1", "t.vel:2:6"), ("utf-16", "t.vel:1:1")])
def test_a_file_that_is_not_utf8_is_located(encoding, place):
    error = refusal("state x\n# café".encode(encoding))
    assert (error.message, str(error.place)) == ("the file is not UTF-8", place)


def test_control_characters_do_not_reach_the_terminal():
    assert "\x1b" not in str(refusal("state x \x1b[2J"))


def test_several_mistakes_are_reported_without_their_echoes():
    error = refusal(f"{PLANT}const c = 1 / 0\nconst d = c\nlet e = d + x\nalways nothing\ntask achieve nowhere")
    assert [each.place.line for each in (error, *error.others)] == [11, 14, 15]
    assert str(error).count("error:") == 3


def test_an_error_survives_a_trip_between_processes():
    error = refusal("state x state x")
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
