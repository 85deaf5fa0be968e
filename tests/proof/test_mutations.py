"""Each check of the checker, and each term of its bounds, is disabled in turn, and some other test must then fail.

A mutant lives only in memory: the functions of one module are given the code of a changed copy of its text. A forgery
catches it only by being accepted, or rejected for another reason. Any other exception fails the test.
"""

import ast
import contextlib
import gc
import re
import runpy
import traceback
from collections import defaultdict
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

import pytest

import velc.proof
from proof.mutants import BY_CONTAINMENT, BY_FORGERY
from support.forgeries import FORGERIES
from velc.proof import Rejected

PROOF = Path(velc.proof.__file__).parent
CHECKS = ("require", "_at_every_step")

# Checks that only give a reason where the next lines would raise this. `velc check` rejects on any exception.
ONLY_WORDING = {
    "a `next` plant has no sub-steps": ValueError,
    "the hints do not fit the task's operations": KeyError,
    "the segments of an edge do not cut a period alike": ValueError,
    "a frame does not have the proof's coordinates": ValueError,
    "a stored set does not have the proof's coordinates": IndexError,
    "the set that an edge hands on cannot be bounded": (ValueError, OverflowError),
}


def checks():
    """Every call that can reject: its file, its text and its line."""
    for path in sorted(PROOF.glob("*.py")):
        text = path.read_text()
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in CHECKS:
                yield path.name, ast.get_source_segment(text, node), node.lineno


def codes_in(code):
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from codes_in(inner)


@cache
def functions_by_file():
    functions = defaultdict(list)
    for each in gc.get_objects():
        if type(each) is FunctionType and "<" not in each.__qualname__:
            functions[each.__code__.co_filename].append(each)
    return functions


@contextlib.contextmanager
def mutated(file, old, new):
    path = (PROOF / file).resolve()
    text, functions = path.read_text(), functions_by_file()[str(path)]
    assert text.count(old) == 1
    assert functions
    codes = {code.co_qualname: code for code in codes_in(compile(text.replace(old, new), path, "exec"))}
    with pytest.MonkeyPatch.context() as patch:
        for function in functions:
            patch.setattr(function, "__code__", codes[function.__qualname__])
        yield


@cache
def names_of(module):
    return runpy.run_path(str(Path(__file__).with_name(f"test_{module}.py")))


@cache
def forged(name):
    """The forgery, under both kinds of sweep. It is made by the true checker."""
    claim = FORGERIES[name][0](True)
    return claim, claim.with_hints(tight=False)


def is_fooled(claim, reason):
    try:
        claim.verify()
    except Rejected as error:
        return not re.search(reason, str(error))
    return True


def catches(name, *mutant):
    claims, reason = forged(name), FORGERIES[name][1]
    with mutated(*mutant):
        return any(is_fooled(claim, reason) for claim in claims)


@pytest.fixture(scope="module")
def rejected_at():
    """For each file and line, the forgeries that are rejected there."""
    names = defaultdict(list)
    for name in FORGERIES:
        with pytest.raises(Rejected) as caught:
            forged(name)[0].verify()
        for frame in traceback.extract_tb(caught.tb):
            names[Path(frame.filename).name, frame.lineno].append(name)
    return names


def label(mutant):
    return " ".join(f"{Path(mutant[0]).name}: {mutant[1][:50]} -> {str(mutant[2])[:30]}".split())


def test_a_change_of_nothing_is_not_caught():
    assert catches("a_hint_that_is_too_low", "bounds.py", "(above & below)", "above")
    assert not catches("a_hint_that_is_too_low", "bounds.py", "(above & below)", "(below & above)")


def test_a_crash_is_no_catch():
    with pytest.raises(AttributeError):
        catches("a_hint_that_is_too_low", "bounds.py", "(above & below)", "above.missing")


@pytest.mark.parametrize("check", list(checks()), ids=lambda check: label((*check[:2], "pass")))
def test_a_forgery_needs_the_check(check, rejected_at):
    file, text, line = check
    names, crash = rejected_at[file, line], [kind for reason, kind in ONLY_WORDING.items() if reason in text]
    assert names
    if crash:
        with pytest.raises(*crash):
            catches(names[0], file, text, "pass")
    else:
        assert any(catches(name, file, text, "pass") for name in names)


@pytest.mark.parametrize("mutant", BY_FORGERY, ids=label)
def test_a_forgery_catches_the_mutant(mutant):
    assert catches(mutant[3], *mutant[:3])


@pytest.mark.parametrize("mutant", BY_CONTAINMENT, ids=label)
def test_a_containment_test_catches_the_mutant(mutant):
    module, words = mutant[3].split(".")
    [test] = [test for name, test in names_of(module).items() if name.startswith("test_") and words in name]
    with mutated(*mutant[:3]), pytest.raises(AssertionError) as caught:
        test(*mutant[4:])
    assert caught.traceback[-1].path.parent == Path(__file__).parent
