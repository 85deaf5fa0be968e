import json
import shlex

import pytest

import velc
from support import programs
from velc.starters import plants, start


def test_every_plant_of_the_library_has_a_starter():
    assert {*plants(), "shapes"} == {path.stem for path in (programs.ROOT / "stdlib").glob("*.vel")}


@pytest.mark.parametrize("plant", plants())
def test_a_starter_builds_as_it_stands(tmp_path, plant):
    task = start(tmp_path / "first", plant).task
    assert f"use std.{plant}" in task.read_text(encoding="utf-8")
    result = velc.build(task, tmp_path / "out")
    assert result, result.message


def test_a_file_is_replaced_only_when_asked(tmp_path):
    (tmp_path / "mine.vel").write_text("mine")
    refused = programs.velc("new", "mine", "--json", cwd=tmp_path)
    assert (refused.returncode, json.loads(refused.stdout)["status"]) == (2, "invalid")
    assert (tmp_path / "mine.vel").read_text() == "mine"
    assert programs.velc("new", "mine.vel", "--force", cwd=tmp_path).returncode == 0
    assert "use std.unicycle" in (tmp_path / "mine.vel").read_text()


def test_an_unknown_plant_gets_the_nearest_name(tmp_path):
    assert "did you mean `cart_pole`?" in start(tmp_path / "first", "cartpole").message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a b; $(c) 'd'", "-o", "v1.2", "sub/θ"])
def test_the_next_command_names_the_new_file(tmp_path, name):
    command = programs.velc("new", "--", name, cwd=tmp_path).stdout.split("next: ")[1]
    *words, task = shlex.split(command)
    assert words == ["velc", "build"] and not task.startswith("-")
    assert (tmp_path / task).samefile(tmp_path / f"{name}.vel")
