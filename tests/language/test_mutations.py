"""A damaged task file gives a model or a located error, and nothing else."""

import random
import re

from language.texts import ROOT, read
from velc.language import TaskError

VOCABULARY = """
( ) [ ] , ; = ^ - * / . # < >= 0 1 0.5 1e400 1e-400 9^9 pi deg true false not and or in with s steps
use std const let region state angle input idle slew sensor delay period next der init always task
achieve stay repeat ensure within for sin tan log sqrt clip min x u é \u0301 − \0 " "t.vel" \ufeff
"""
WORDS = [*VOCABULARY.split(), "\n", "\r"]


def mutated(text, draw):
    words = re.findall(r"[0-9.]+e-[0-9]+|[\w.]+|[<>]=|\S", re.sub("#.*", "", text))
    for _ in range(draw.randint(1, 3)):
        at, start = draw.randrange(len(words)), draw.randrange(len(words))
        added = draw.choice([[], [draw.choice(WORDS)], [words[start]], words[start : start + draw.randint(1, 9)]])
        words[at : at + draw.choice([0, 1, 1, 1, 3])] = added
    return " ".join(words[: draw.choice([None] * 9 + [draw.randrange(len(words))])])


def outcome(text):
    try:
        return "read" if read(text).states else "empty"
    except TaskError as error:
        assert error.place and str(error).startswith("error: "), text
        return "refused"


def test_mutated_examples_are_read_or_refused():
    draw = random.Random(0)
    samples = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "examples/robots").glob("*.vel"))]
    samples += [path.read_text(encoding="utf-8") for path in sorted((ROOT / "tests/impossible").glob("*.vel"))]
    assert {outcome(mutated(draw.choice(samples), draw)) for _ in range(600)} == {"read", "refused"}
