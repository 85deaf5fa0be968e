"""Each check of the checker, and each term of its bounds, is disabled in turn, and some other test must then fail.

A mutant lives only in memory: the functions of one module are given the code of a changed copy of its text.
"""

import ast
import contextlib
import gc
import runpy
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

import pytest

import velc.proof
from support.forgeries import FORGERIES
from velc.proof import Rejected

PROOF = Path(velc.proof.__file__).parent

# file, text, replacement, and the test that notices, unless that is a forgery's
MUTANTS = [
    ("../graph/reachability.py", "steps >= max(1, self.hold)", "True"),
    ("../graph/reachability.py", "steps - self.hold <= self.within", "True"),
    ("../graph/reachability.py", "(*ensure, goal)", "ensure"),
    ("bounds.py", "(above & below)", "above"),
    ("bounds.py", "(above & below)", "below"),
    ("bounds.py", " + system.sensor_error", ""),
    ("bounds.py", " + misread)", ")"),
    ("bounds.py", "(least <= low) & ", ""),
    ("bounds.py", " & (high <= greatest)", ""),
    ("bounds.py", "~lasso.gain[:, i].any(-1)", "True"),
    ("bounds.py", "np.abs(tube.changes[:, i])", "tube.changes[:, i]"),
    ("checker.py", "in controller.start:", "in controller.start[:1]:"),
    ("checker.py", "None if lasso.loop is None else", "None if True else"),
    ("demands.py", "for clause in stage.ensure]", "for clause in ()]"),
    ("demands.py", "leg.stop), THROUGHOUT)", "leg.stop), DURING)"),
    ("demands.py", "leg.stop), THROUGHOUT)", "leg.stop), AT_THE_END)"),
    ("demands.py", "max(stage.hold, 1)", "1"),
    ("demands.py", "THROUGHOUT if stage.hold else AT_THE_END", "AT_THE_END"),
    ("demands.py", "if loop is None:", "if False:"),
    ("demands.py", "slice(0, count), DURING", "slice(0, count), AT_THE_END"),
    ("demands.py", "demand.steps.start == 0 and ", ""),
    ("demands.py", " and demand.parts != AT_THE_END", ""),
    ("demands.py", " and loop != 0", ""),
    ("demands.py", "if affine or", "if True or"),
    ("demands.py", " and settles(comparison, system.spans_at_start[comparison.quantity])", ""),
    ("elementary.py", '"log":\n        return low > 0', '"log":\n        return low >= 0'),
    ("elementary.py", "(low > 0) | (high < 0) |", "True |"),
    ("elementary.py", "low >= 0 if node.constant.low > 0 else low > 0", "low >= 0"),
    ("elementary.py", "(high - low < INSIDE_A_HALF_TURN) & ", ""),
    ("elementary.py", " & ((ends.low > 0).all(0) | (ends.high < 0).all(0))", ""),
    ("forms.py", "not system.model.continuous and lasso.loop != 0", "lasso.loop != 0"),
    ("forms.py", " and lasso.loop != 0", ""),
    ("forms.py", "a.radius * b.radius + ", ""),
    ("forms.py", "up(linear.slack + error)", "linear.slack"),
    ("forms.py", "0: size.middle, ", ""),
    ("start.py", "radius + error + sensor", "radius + error"),
    ("start.py", "radius + error + sensor", "radius + sensor"),
    ("start.py", "(low - error, high + error)", "(low, high)"),
    ("start.py", "else radius - error", "else radius"),
    ("start.py", "WIDEST_ANGLE_ERROR)) - error", "WIDEST_ANGLE_ERROR))"),
    ("start.py", "len(met) == 1", "True"),
    ("start.py", "is_angle and radius >= WHOLE_CIRCLE", "is_angle"),
    ("steps.py", "difference[:, self.size : -m] = sensed", "pass"),
    ("steps.py", "times(np.abs(lasso.gain), misread) + ", ""),
    ("steps.py", " + floats.command_error(lasso.command, lasso.gain, lasso.monitor[:-1])", ""),
    ("steps.py", "past[:, :m] if system.model.delay else command", "command"),
    ("steps.py", "command - past[:, -m:]", "command - past[:, :m]"),
    ("steps.py", "missed[:, : len(system.states)] += self.box[:, self.states]", "pass"),
    ("steps.py", "up(box + flow.leftover(speed))", "box"),
    ("steps.py", "up(box + flow.leftover(speed))", "flow.leftover(speed)"),
    ("steps.py", "up(watched.slack + pushed)", "watched.slack"),
    ("steps.py", " + times(size[..., :known], self.box)", ""),
    ("steps.py", "np.abs(noise).sum(-1) + ", ""),
    ("steps.py", " + missed + slack", " + slack"),
    ("structure.py", "(centre[..., ignored] == 0) & ", ""),
    ("structure.py", " & (radius[..., ignored] == largest)", ""),
    ("structure.py", " + [(g.centre, g.radius) for g in guards]", ""),
    ("sweep.py", "if closing and closes:", "if False:"),
    ("sweep.py", "2 * steps.bound[closing.start]", "0"),
    ("sweep.py", "later.max(0, initial=-np.inf)", "-np.inf"),
    ("sweep.py", " + np.abs(steps.noise).sum(2)", ""),
    ("sweep.py", "extent[0] = np.abs(zonotope).sum(1)", "pass"),
    ("system.py", "return own == (ZERO if model.continuous else ONE)", "return True"),
    ("system.py", "names_in([*compared, *nonlinear])", "names_in(compared)"),
    ("system.py", "update.name == state.name", "True"),
    ("system.py", " and update.constant == ZERO", ""),
    ("tube.py", "steps.bow[..., None] * [-1, 1]", "0"),
    ("tube.py", "_hull(starts, later)", "later"),
    ("tube.py", "later[0, 0]", "ends[0, 0]"),
    ("ball.py", "EPSILON * np.abs(value) + TINY", "0", "ball.directed_roundings"),
    ("ball.py", "np.add(value, EPSILON * np.abs(value) + TINY)", "np.nextafter(value, np.inf)", "ball.overflows"),
    ("ball.py", "1 + 2.0**-30", "1", "ball.directed_roundings"),
    ("ball.py", "2.0**-30) + TINY", "2.0**-30)", "ball.directed_roundings"),
    ("ball.py", " + EPSILON * np.abs(middle)", "", "ball.sums_and_products"),
    ("ball.py", "terms * EPSILON * size", "EPSILON * size", "ball.loses_every_term"),
    ("ball.py", "times(size + self.radius,", "times(size,", "ball.sums_and_products"),
    ("zonotope.py", "residue + ", "", "ball.poor_the_inverse"),
    ("zonotope.py", "np.abs(weights).sum(1)", "np.abs(weights.sum(1))", "ball.any_scale"),
    ("arithmetic.py", "up(radius + EPSILON * np.abs(middle))", "0", "elementary.arb_holds"),
    ("elementary.py", "- 4 * sag", "- 2 * sag", "elementary.holds_its_function", "2"),
    ("elementary.py", "gap.low.min(0) - sag", "gap.low.min(0)", "elementary.holds_its_function", "sin"),
    ("elementary.py", "concavity == 0", "True", "elementary.holds_its_function", "cos"),
    ("elementary.py", "values.high[2], none", "values.high[0], none", "elementary.holds_its_function", "exp"),
    ("elementary.py", "1 / low / low", "1 / high / high", "elementary.holds_its_function", "log"),
    ("elementary.py", "2 * top * (1 + top * top)", "2 * top", "elementary.holds_its_function", "tan"),
    ("elementary.py", "np.clip(2 * high, 0, 0.77)", "none", "elementary.holds_its_function", "tanh"),
    ("elementary.py", "exponent.low % 2 == 1", "False", "elementary.holds_its_function", "3"),
    ("elementary.py", "exponent.low >= 2", "True", "elementary.holds_its_function", "1.5"),
    ("elementary.py", "shift.radius, np.inf", "shift.radius, 0", "elementary.holds_its_function", "wrap"),
    ("natural.py", "if low < 0 < high", "if False", "elementary.span_holds"),
    ("natural.py", "None if True in signs else ", "", "elementary.span_holds"),
    ("natural.py", "margin > 0 if", "margin >= 0 if", "elementary.span_settles"),
    ("floats.py", "96,", "8,", "floats.difference_of_angles", "single"),
    ("floats.py", " + 3 * bound", "", "floats.a_difference_is", "single"),
    ("floats.py", " + 4 * self.flushed", "", "floats.a_difference_is", "single"),
    ("floats.py", "relative = terms *", "relative = 2 *", "floats.any_order", "single"),
    ("floats.py", " + 4 * terms * self.flushed", "", "floats.any_order", "single"),
    ("flow.py", " + self.stirred / 4", "", "enclosures.linear_flow"),
    ("flow.py", " + times(self.higher, self.sources))", ")", "enclosures.linear_flow"),
    ("flow.py", " + times(self.higher, speed)", "", "enclosures.linear_flow"),
    ("flow.py", " + self.stirred / 2", "", "enclosures.linear_flow"),
    ("flow.py", " + times(self.higher, self.sources) / 3", "", "enclosures.linear_flow"),
    ("flow.py", "times(self.tail, speed + self.sources) + ", "", "enclosures.tail"),
    ("flow.py", "np.where(confirmed, guess, np.inf)", "ratio", "enclosures.tail"),
]


def checks():
    """Every call that can reject."""
    for path in sorted(PROOF.glob("*.py")):
        text = path.read_text()
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("require", "_at_every_step"):
                yield path.name, ast.get_source_segment(text, node), "pass"


def codes_in(code):
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from codes_in(inner)


@cache
def functions_in(path):
    functions = (each for each in gc.get_objects() if type(each) is FunctionType)
    return [each for each in functions if each.__code__.co_filename == str(path) and "<" not in each.__qualname__]


@contextlib.contextmanager
def mutated(file, old, new):
    path = (PROOF / file).resolve()
    text = path.read_text()
    assert text.count(old) == 1
    codes = {code.co_qualname: code for code in codes_in(compile(text.replace(old, new), path, "exec"))}
    with pytest.MonkeyPatch.context() as patch:
        for function in functions_in(path):
            patch.setattr(function, "__code__", codes[function.__qualname__])
        yield


@cache
def names_of(module):
    return runpy.run_path(str(Path(__file__).with_name(f"test_{module}.py")))


@pytest.fixture(scope="module")
def forged():
    return {name: (make(True), reason) for name, (make, reason) in FORGERIES.items()}


def fools_or_confuses(claim, reason):
    """Whether the forgery's own test fails."""
    try:
        with pytest.raises(Rejected, match=reason):
            claim.verify()
    except (Exception, pytest.fail.Exception):
        return True
    return False


def label(mutant):
    return " ".join(f"{mutant[0]}: {mutant[1][:50]} -> {mutant[2][:30]}".split())


def test_a_change_of_nothing_is_not_noticed(forged):
    with mutated("bounds.py", "(above & below)", "(below & above)"):
        assert not any(fools_or_confuses(*each) for each in forged.values())


@pytest.mark.parametrize("mutant", [*checks(), *(each for each in MUTANTS if len(each) == 3)], ids=label)
def test_a_forgery_notices_the_mutant(mutant, forged):
    with mutated(*mutant):
        assert any(fools_or_confuses(*each) for each in forged.values())


@pytest.mark.parametrize("mutant", [each for each in MUTANTS if len(each) > 3], ids=label)
def test_a_containment_test_notices_the_mutant(mutant):
    module, words = mutant[3].split(".")
    [test] = [test for name, test in names_of(module).items() if name.startswith("test_") and words in name]
    with mutated(*mutant[:3]), pytest.raises(AssertionError):
        test(*mutant[4:])
