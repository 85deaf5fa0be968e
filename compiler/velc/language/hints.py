"""Advice that goes under an error. Nothing here decides what is accepted."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice

from velc.language.source import Branch, Source

DECIMAL_COMMA = "write `0.5`, not `0,5`"
ANGLE_RULE = (
    "an angle may appear before `in`, inside `sin`, `cos` or `tan` times a whole number, and as `next a = a + ...`\n"
    "one that never makes a whole turn can be a `state` instead"
)

NOT_YET = {
    **dict.fromkeys(("assume", "assuming", "assumption"), "assumptions on states"),
    **dict.fromkeys(("if", "then", "else", "when", "switch", "mode", "sign", "sgn"), "switching dynamics"),
    **dict.fromkeys(("bool", "boolean", "binary"), "on/off inputs"),
    **dict.fromkeys(("vector", "matrix", "norm", "dot"), "vectors"),
    **dict.fromkeys(("setpoint", "runtime"), "goals given at run time"),
}
SENSING = dict.fromkeys(
    ("unmeasured", "observe", "observer", "measure", "measurement"),
    "`hidden v` says that a state is not measured, and `output y = x + bias within 0.01` adds a measurement",
)
_ELSEWHERE = {"ln": "log", "arctan": "atan", "clamp": "clip", "sat": "clip", "fabs": "abs", "π": "pi"}
_MOST_CANDIDATES = 2_000


def a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def not_yet(feature: str) -> str:
    return f"{feature} are not in the language yet: see docs/language.md"


def similar(word: str, candidates: Iterable[str]) -> str:
    by_folded = {name.casefold(): name for name in islice(candidates, _MOST_CANDIDATES) if len(name) <= 40}
    matches = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.65)
    return f"did you mean `{by_folded[matches[0]]}`?" if matches else ""


def for_unknown_name(word: str, known: Iterable[str]) -> str:
    if word in _ELSEWHERE:
        return f"did you mean `{_ELSEWHERE[word]}`?"
    if word in NOT_YET:
        return not_yet(NOT_YET[word])
    return similar(word, known) or "a name is declared before it is used"


def both_readings(source: Source, chain: Branch, second: int) -> str:
    """The two ways to bracket a chain whose operator at index `second` is the first to differ from those before."""
    parts = chain.children
    rest = " ..." if len(parts) > second + 2 else ""
    joint = "" if parts[second] == ";" else " "
    tail = joint + source.words(parts[second], parts[second + 1])
    left = f"({source.words(parts[0], parts[second - 1])}){tail}"
    if parts[second - 2] == "ensure":
        # Only a task can stand left of an operator, so the other reading moves the condition to the end.
        right = f"({source.words(parts[0], parts[second - 3])}{tail}) {source.words(*parts[second - 2 : second])}"
    else:
        right = f"{source.words(parts[0], parts[second - 2])} ({source.words(parts[second - 1])}{tail})"
    return f"write `{left}{rest}`\n   or `{right}{rest}`"
