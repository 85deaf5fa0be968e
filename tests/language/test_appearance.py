"""What an editor shows is what is read, or else the file is refused."""

import sys
import unicodedata

import pytest

from language.texts import PLANT, TASK, read, refusal, structure
from velc.language import TaskError, read_sources

CHARACTERS = list(map(chr, range(sys.maxunicode + 1)))
LINE_ENDS = [each for each in CHARACTERS if len(f"a{each}b".splitlines()) > 1 and each != "\n"]
CONTROLS = [each for each in CHARACTERS[:256] if unicodedata.category(each) == "Cc" and each not in "\t\n"]
REORDERING = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
DIRECTIONS = [each for each in CHARACTERS if unicodedata.bidirectional(each) in REORDERING] + ["\u200f", "\u061c"]


def assert_refused_at(marked, words):
    error = refusal(f"{PLANT}{marked.replace('§', '')}\n{TASK}")
    assert (error.place.line, error.place.column) == (PLANT.count("\n") + 1, marked.index("§") + 1)
    assert words in str(error)
    assert str(error).replace("\n", "").isprintable()


@pytest.mark.parametrize("character", sorted({*LINE_ENDS, *CONTROLS, *DIRECTIONS}), ids=ascii)
def test_a_comment_cannot_pass_for_a_statement(character):
    assert_refused_at(f"# keep off the wall§{character}always x <= 1", f"U+{ord(character):04X}")


def test_a_statement_cannot_pass_for_a_comment():
    assert_refused_at("always x <= 1  # strictly,§\r or true", "carriage return")


def test_a_used_file_is_held_to_the_same_rule():
    files = {"t.vel": f'use "p.vel" {TASK}'.encode(), "p.vel": f"{PLANT}# wall\u2028always x <= 1".encode()}
    with pytest.raises(TaskError, match=r"p\.vel:11:7"):
        read_sources(files, "t.vel")


@pytest.mark.parametrize("character", "\u034f\u115f\u180b\u200b\u200d\u2060\u3164\ufe0f\uffa0\U000e0100", ids=ascii)
def test_a_name_holds_nothing_unseen(character):
    assert_refused_at(f"let f(x§{character}) = x", f"U+{ord(character):04X}")


def test_the_space_that_is_drawn_as_a_minus_is_refused():
    assert_refused_at("always x <= §\u16801", "ogham")


@pytest.mark.parametrize(
    ("marked", "letter"),
    [
        ("let f(§\u0445) = x", "cyrillic small letter ha"),
        ("const T = 1 const §\u03a4 = 2", "greek capital letter tau"),
        ("const \u03bc = 1 let f(§\u00b5) = \u03bc", "micro sign"),
        ("const \u00eb = 1 const §\u0451 = 2", "cyrillic small letter ie"),
        ("always not x > 0 region §n\u043et(c) = c > 0", "cyrillic small letter o"),
    ],
)
def test_two_names_cannot_look_the_same(marked, letter):
    assert_refused_at(marked, letter)


@pytest.mark.parametrize(
    "text",
    [
        "#\tGröße, скорость, 速度, गति, ความเร็ว, ᚁ\u1680ᚂ",
        "# 👩\u200d🔬 ⚠\ufe0f 1\ufe0f\u20e3 🏴\U000e0067\U000e0062\U000e007f",
        "# מהירות\u200f (m/s)\u200e",
        "# می\u200cرود\u061c 2",
        "# soft\u00adhyphen, zero\u200bwidth and no\u00a0break",
        "\f",
        "# the end of a page\f \r\r",
        "const α = 1 const ν = 2 const v = 3 const ρ = 4 const p = 5 const скорость = 6 const 速度 = 7 const גובה = 8",
    ],
    ids=ascii,
)
def test_ordinary_text_is_read(text):
    assert structure(read(f"{PLANT}{text}\nalways x <= 1\n{TASK}")) == structure(read(f"{PLANT}always x <= 1\n{TASK}"))
