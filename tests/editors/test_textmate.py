import json
import re

from lark import Lark

from support.programs import ROOT
from velc.language.functions import ARGUMENTS
from velc.language.syntax import UNRESERVED

FOLDER = ROOT / "editors/vel"
MANIFEST = json.loads((FOLDER / "package.json").read_text())["contributes"]
GRAMMAR = json.loads((FOLDER / MANIFEST["grammars"][0]["path"]).read_text())
LARK = Lark((ROOT / "compiler/velc/language/grammar.lark").read_text(encoding="utf-8"), parser="lalr")


def words(*scopes):
    lists = (rule["match"] for rule in GRAMMAR["patterns"] if rule["name"].startswith(scopes))
    return {word for pattern in lists for word in re.findall(r"[a-z]+", re.sub(r"\\[bs]", "", pattern))}


def tokens(text):
    """As an editor reads flat rules: the earliest match wins, and then the earliest rule."""
    rules = GRAMMAR["patterns"]
    pattern = "|".join(f"(?P<rule{index}>{rule['match']})" for index, rule in enumerate(rules))
    return [(found[0], rules[int(found.lastgroup[4:])]["name"].split(".")[0]) for found in re.finditer(pattern, text)]


def test_the_keywords_and_functions_are_the_compilers():
    keywords = {each.pattern.value for each in LARK.terminals if each.pattern.value.isalpha()}
    assert words("keyword", "storage") == keywords | UNRESERVED
    assert words("support.function") == set(ARGUMENTS)
    assert MANIFEST["grammars"][0]["scopeName"] == GRAMMAR["scopeName"]


def test_an_unreserved_word_is_a_keyword_only_at_the_start_of_a_statement():
    assert tokens("output cost = hidden")[::3] == [("output", "keyword"), ("hidden", "variable")]
    assert [tokens(line)[0][1] for line in ("cost (u)", "cost * 2", "costs u")] == ["keyword", "variable", "variable"]


def test_a_line_is_coloured():
    assert tokens('use "a#b" task stay near(x1, sinθ) for 2.5e-1 s # or not') == [
        ("use", "keyword"),
        ('"a#b"', "string"),
        ("task", "keyword"),
        ("stay", "keyword"),
        ("near", "entity"),
        ("x1", "variable"),
        ("sinθ", "variable"),
        ("for", "keyword"),
        ("2.5e-1 s", "constant"),
        ("# or not", "comment"),
    ]
