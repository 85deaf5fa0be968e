"""The examples of the README and of docs/, run as a reader would run them."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import velc
from support.programs import ROOT, attempt, need, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)
SHELL = os.environ | {"CLONE": str(ROOT), "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(page, *kinds):
    return [block for block in BLOCK.findall(page.read_text(encoding="utf-8")) if block[0] in kinds]


def without_numbers(text):
    return [re.sub(r"-?\d+(\.\d+)?( steps?)?", "0", line) for line in text.splitlines()]


def run_console(info, text, folder):
    options = dict(word.split("=") for word in info.split())
    need(*filter(None, options.get("needs", "").split(",")))
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        done = attempt("bash", "-c", command, cwd=folder, env=SHELL)
        assert done.returncode == int(options.get("exit", 0)), f"{command}\n{done.stdout}{done.stderr}"
        assert set(without_numbers(shown)) <= set(without_numbers(done.stdout + done.stderr)), done.stdout + done.stderr


@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if blocks(page, "vel", "python", "console")], ids=lambda page: page.name
)
def test_the_examples_run(page, built, tmp_path):
    if blocks(page, "python"):
        (tmp_path / "examples").symlink_to(ROOT / "examples")
        shutil.copytree(built(ROOT / "examples/paper/rooms9.vel"), tmp_path / "build/rooms9")
    for kind, info, text in blocks(page, "vel", "c", "python", "console"):
        if kind == "console":
            run_console(info, text, tmp_path)
        elif info:
            (tmp_path / info).write_text(text, encoding="utf-8")
        elif kind == "python":
            run(sys.executable, "-c", text, cwd=tmp_path)
        elif kind == "vel":
            (tmp_path / "example.vel").write_text(text, encoding="utf-8")
            result = velc.build(tmp_path / "example.vel", tmp_path / "example")
            assert result, result.message


def test_the_readmes_task_is_the_example_that_ci_builds_with_the_readmes_commands():
    (_, _, task), (_, _, commands) = blocks(ROOT / "README.md", "vel", "sh")[:2]
    example = re.search(r"velc build (\S+)", commands)[1]
    assert task == (ROOT / example).read_text(encoding="utf-8")
    assert set(commands.splitlines()) <= set((ROOT / ".ci/run").read_text().splitlines())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"(?:\]\(|src=\")(?!https?:)([\w./-]*)#?([\w-]*)[)\"]", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
