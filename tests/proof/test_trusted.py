"""docs/soundness.md lists all the trusted files. Run this file to bring their sizes up to date."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/soundness.md"
FOLDERS = [f"compiler/velc/{name}" for name in ("proof", "graph", "controller", "language", "emit", "bundle")]
FOLDERS += ["runtime/velrt"]
CHECKING = {"checking.py", "folder.py", "output.py", "results.py"}  # The part of `bundle` that gives a verdict.
TABLE = re.compile(r"^\| Folder \| Code.*?\n\n", re.M | re.S)


def trusted(folder):
    files = (path for path in sorted((ROOT / folder).rglob("*")) if path.suffix in (".py", ".lark", ".jinja"))
    return [path for path in files if (path.name in CHECKING if "bundle" in folder else path.name != "floating.py")]


def size(path):
    """The lines that are not blank, a Python comment or a docstring; and all lines."""
    lines = path.read_text().splitlines()
    code = {number for number, line in enumerate(lines, 1) if line.strip()}
    if path.suffix == ".py":
        code -= {number for number in code if lines[number - 1].lstrip().startswith("#")}
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and node.value.value is not ...:
                code -= set(range(node.lineno, node.end_lineno + 1))
    return len(code), len(lines)


def table():
    rows, everything = ["| Folder | Code | All | Files, with their lines of code |", "|---|--:|--:|---|"], []
    for folder in FOLDERS:
        sizes = {path.name: size(path) for path in trusted(folder)}
        code, lines = map(sum, zip(*sizes.values(), strict=True))
        everything.append((code, lines))
        files = ", ".join(f"`{name}` {each[0]}" for name, each in sizes.items())
        rows.append(f"| `{folder}` | {code} | {lines} | {files} |")
    code, lines = map(sum, zip(*everything, strict=True))
    return "\n".join([*rows, f"| Total | {code} | {lines} | |"]) + "\n\n"


def test_the_page_lists_every_trusted_file_and_about_the_true_total():
    listed, true = TABLE.search(PAGE.read_text())[0], table()
    assert re.findall("`.*?`", listed) == re.findall("`.*?`", true), f"run `python {__file__}`"
    totals = (map(int, re.findall(r"\d+", text.split("Total")[1])) for text in (listed, true))
    assert all(abs(stated - counted) <= counted / 50 for stated, counted in zip(*totals, strict=True))


def test_trusted_files_import_only_trusted_files():
    files = {path for folder in FOLDERS for path in trusted(folder)}
    imported = set()
    for path in (path for path in files if path.suffix == ".py"):
        imported |= set(re.findall(r"^\s*(?:from|import) (vel(?:c|rt)\b[\w.]*)", path.read_text(), re.M))
    assert "velc.proof.sweep" in imported
    for name in imported:
        module = ROOT.joinpath("runtime" if name.startswith("velrt") else "compiler", *name.split("."))
        assert {module.with_suffix(".py"), module / "__init__.py"} & files, name


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(table(), PAGE.read_text()))
