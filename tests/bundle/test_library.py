"""A bundle whose copy of the library is not the installed one."""

import json
import shutil

import pytest

import velc
from support.damage import rewrite
from support.programs import velc as command
from support.tasks import edit

TASK = """\
use std.shapes
state x, y input u, v in [-0.5, 0.5] next x = x + u next y = y + v init x, y = 0
always not disc(x, y, 1, 5, 0.3)
task achieve (x >= 2)
"""


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "round.vel"
    path.write_text(TASK)
    return path


@pytest.fixture
def bundle(built, task, tmp_path):
    return shutil.copytree(built(task), tmp_path / "bundle")


def alter(bundle):
    edit(bundle / "source/std/shapes.vel", b"(y - centre_y)^2 <= radius^2", b"(y - centre_y)^2 <= radius^3")


def test_the_installed_library_draws_no_remark_whatever_its_line_endings(bundle):
    shapes = bundle / "source/std/shapes.vel"
    shapes.write_bytes(shapes.read_bytes().replace(b"\n", b"\r\n"))
    assert velc.check(bundle).library_differs == ()
    assert all("library" not in command(each, ".", cwd=bundle).stdout for each in ("check", "sim"))


def test_another_library_still_checks_and_every_form_of_the_answer_says_so(bundle):
    alter(bundle)
    result = velc.check(bundle)
    assert result.library_differs == ("std/shapes.vel",) and "std/shapes.vel" in result.assumed[0]
    assert json.loads(command("check", bundle, "--json").stdout)["library_differs"] == ["std/shapes.vel"]
    lines = command("check", bundle).stdout.splitlines()
    assert "'std/shapes.vel' differs from the installed library" in lines[1]
    assert "proved:" not in lines and "proved, with the bundle's own library and not the installed one:" in lines
    assert "differs from the installed library" in command("emit", bundle).stdout
    assert "'std/shapes.vel' differs from the installed library" in command("sim", bundle, "--runs", "1").stdout
    assert json.loads(command("sim", bundle, "--runs", "1", "--json").stdout)["library_differs"] == ["std/shapes.vel"]


def test_a_file_that_the_library_lacks_differs_too(bundle):
    (bundle / "source/std/shapes.vel").rename(bundle / "source/std/forms.vel")
    edit(bundle / "source/round.vel", b"std.shapes", b"std.forms")
    rewrite(bundle, sources=("round.vel", "std/forms.vel"))
    assert velc.check(bundle).library_differs == ("std/forms.vel",)


def test_against_speaks_of_the_installed_library(bundle, task):
    alter(bundle)
    assert velc.check(bundle, against=task).library_differs == ()
    edit(bundle / "source/round.vel", b"1, 5, 0.3", b"1, 0, 0.3")
    edit(bundle / "source/std/shapes.vel", b"(y - centre_y)^2", b"(y - centre_y - 5)^2")
    assert velc.check(bundle).library_differs
    assert "but not the given" in velc.check(bundle, against=bundle / "source/round.vel").message
