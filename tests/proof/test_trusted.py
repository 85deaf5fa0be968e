"""docs/soundness.md lists all the trusted files. Run this file to bring their sizes up to date."""

import ast
import re
from itertools import takewhile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/soundness.md"
FOLDERS = [f"compiler/velc/{name}" for name in ("proof", "graph", "controller", "language", "emit", "bundle")]
FOLDERS += ["runtime/velrt"]
CHECKING = {"checking.py", "folder.py", "results.py"}  # The part of `bundle` that gives a verdict.
WORDING = {"diagnosis", "excerpt", "hints"}  # The modules of `language` that only word errors.
UNTRUSTED = {"floating", *WORDING}
TABLE = re.compile(r"^\| Folder \| Code.*?\n\n", re.M | re.S)


def trusted(folder):
    files = (path for path in sorted((ROOT / folder).rglob("*")) if path.suffix in (".py", ".lark", ".jinja"))
    return [path for path in files if (path.name in CHECKING if "bundle" in folder else path.stem not in UNTRUSTED)]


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


def trusted_code():
    return {path: ast.parse(path.read_text()) for folder in FOLDERS for path in trusted(folder) if path.suffix == ".py"}


def file_of(module):
    stem = ROOT.joinpath("runtime" if module.startswith("velrt") else "compiler", *module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.exists()), None)


def imports(tree):
    """Each name that is imported from this project, with the file that it is, or is in."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            name = alias.name if isinstance(node, ast.Import) else f"{node.module}.{alias.name}"
            if re.match(r"vel(c|rt)\b", name):
                yield alias.asname or alias.name, file_of(name) or file_of(name.rpartition(".")[0])


def is_wording(path):
    return path.parent.name == "language" and path.stem in WORDING


def test_trusted_files_import_only_trusted_files_and_wording():
    code = trusted_code()
    imported = {path for tree in code.values() for _, path in imports(tree)}
    assert ROOT / "compiler/velc/proof/sweep.py" in imported
    assert {path for path in imported if not is_wording(path)} <= code.keys()


def refusing(tree):
    """The code that can end in nothing but an exception, and the code that prints one."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == "__str__":
            yield node
        for block in (getattr(node, part, None) for part in ("body", "orelse")):
            if isinstance(block, list) and block and isinstance(block[-1], ast.Raise):
                yield block[-1]
                yield from takewhile(lambda statement: isinstance(statement, ast.Assign), reversed(block[:-1]))


def test_wording_is_used_only_once_a_refusal_is_certain():
    checked = 0
    for path, tree in trusted_code().items():
        names = {name for name, origin in imports(tree) if is_wording(origin)}
        uses = {node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in names}
        excused = {node for statement in refusing(tree) for node in ast.walk(statement)}
        assert [f"{path.name}:{node.lineno}" for node in uses - excused] == []
        checked += len(uses)
    assert checked


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(table(), PAGE.read_text()))
