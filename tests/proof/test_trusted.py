"""docs/soundness.md lists all the trusted files, in tiers. Run this file to bring their sizes up to date."""

import ast
import re
from itertools import takewhile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/soundness.md"
WORDING = {"diagnosis", "excerpt", "hints"}  # The modules of `language` that only word errors.
RUNNING = {"__init__", "_controller", "rows"}  # The modules of velrt that are not its reader.
MIGRATION = ROOT / "compiler/velc/bundle/migration.py"
TABLE = re.compile(r"^\| Tier \| Folder.*?\n\n", re.M | re.S)


def files_in(folder, only=None, but=()):
    paths = (path for path in sorted((ROOT / folder).rglob("*")) if path.suffix in (".py", ".lark", ".jinja"))
    return folder, [path for path in paths if path.stem not in but and (only is None or path.stem in only)]


TIERS = {
    "Checker": [
        files_in("compiler/velc/proof"),
        files_in("compiler/velc/model", but={"floating", "margins"}),
        files_in("compiler/velc/controller", but={"writing"}),
        files_in("runtime/velrt", but=RUNNING),
        files_in("compiler/velc/bundle", only={"checking", "folder", "results"}),
    ],
    "Emitters and runtime": [files_in("compiler/velc/emit"), files_in("runtime/velrt", only=RUNNING)],
    "Front end": [files_in("compiler/velc/language", but=WORDING)],
}


def trusted(*tiers):
    return [path for tier in tiers or TIERS for _, paths in TIERS[tier] for path in paths]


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


def total(paths):
    return tuple(map(sum, zip(*map(size, paths), strict=True)))


def table():
    rows = ["| Tier | Folder | Code | All | Files, with their lines of code |", "|---|---|--:|--:|---|"]
    for tier, folders in TIERS.items():
        rows.append("| **{}** | | **{}** | **{}** | |".format(tier, *total(trusted(tier))))
        for folder, paths in folders:
            files = ", ".join(f"`{path.name}` {size(path)[0]}" for path in paths)
            rows.append("| | `{}` | {} | {} | {} |".format(folder, *total(paths), files))
    return "\n".join(rows) + "\n\n"


def test_the_page_lists_every_trusted_file_and_about_the_true_totals():
    listed, true = TABLE.search(PAGE.read_text())[0], table()
    assert re.findall("`.*?`", listed) == re.findall("`.*?`", true), f"run `python {__file__}`"
    stated, counted = (np.array(re.findall(r"\*\*(\d+)", text), int).reshape(-1, 2) for text in (listed, true))
    assert (np.abs(stated - counted).sum(0) <= counted.sum(0) / 50).all(), f"run `python {__file__}`"


def trusted_code():
    return {path: ast.parse(path.read_text()) for path in trusted() if path.suffix == ".py"}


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


def test_trusted_files_import_only_trusted_files_wording_and_the_migration():
    """What the migration returns is a certificate, which is then checked."""
    code = trusted_code()
    imported = {path for tree in code.values() for _, path in imports(tree)}
    assert ROOT / "compiler/velc/proof/sweep.py" in imported
    assert {path for path in imported if not is_wording(path)} - code.keys() == {MIGRATION}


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
