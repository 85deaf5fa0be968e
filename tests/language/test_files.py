"""`use`, `with`, and the keys that files have in a bundle."""

import os
import subprocess
import sys
from pathlib import PurePosixPath

import pytest

from language.texts import PLANT, ROOT, TASK, structure
from velc.language import TaskError, read_sources, read_task

TASK_FILES = [
    path
    for folder in ("examples", "tests/impossible")
    for path in sorted((ROOT / folder).rglob("*.vel"))
    if "\ntask " in path.read_text(encoding="utf-8")
]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def read_both_ways(path):
    program = read_task(path)
    assert structure(read_sources(program.files, program.entry)) == structure(program.model)
    assert program.files[program.entry] == path.read_bytes()
    assert not any(".." in PurePosixPath(key).parts or key.startswith("/") for key in program.files)
    return program


def refusal(path):
    with pytest.raises(TaskError) as caught:
        read_task(path)
    return caught.value


@pytest.fixture
def library(tmp_path, monkeypatch):
    write(tmp_path, {"installed/cart.vel": "const k = 1 " + PLANT})
    monkeypatch.setattr("importlib.resources.files", {"velc.stdlib": tmp_path / "installed"}.get)


@pytest.mark.parametrize("path", TASK_FILES, ids=lambda path: path.stem)
def test_an_example_reads_the_same_from_its_own_sources(path):
    assert read_both_ways(path).model.states


def test_the_hash_seed_changes_nothing():
    script = (
        "from language.texts import *; from velc.language import read_task;"
        "print(structure(read_task(ROOT / 'examples/robots/warehouse.vel').model))"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=ROOT / "tests", env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_keys_do_not_name_the_folders_above(tmp_path):
    write(tmp_path, {"me/work/t.vel": 'use "../../plants/./p.vel"' + TASK, "plants/p.vel": "\ufeff" + PLANT})
    program = read_both_ways(tmp_path / "me/work/t.vel")
    assert program.entry == "task/task/t.vel"
    assert program.files["plants/p.vel"] == ("\ufeff" + PLANT).encode()


def test_made_up_folders_differ_from_the_users(tmp_path):
    write(tmp_path, {"a/t.vel": 'use "../task/t.vel"' + TASK, "task/t.vel": PLANT})
    assert set(read_both_ways(tmp_path / "a/t.vel").files) == {"task1/t.vel", "task/t.vel"}


def test_a_users_std_folder_is_not_the_library(tmp_path, library):
    write(tmp_path, {"t.vel": 'use std.cart use "std/cart.vel"' + TASK, "std/cart.vel": "delay k"})
    program = read_both_ways(tmp_path / "t.vel")
    assert set(program.files) == {"task/t.vel", "task/std/cart.vel", "std/cart.vel"}
    assert program.model.delay == 1
    assert program.model.states[0].place.file == "std/cart.vel"


def test_an_absolute_path_is_kept_inside_and_unnamed(tmp_path):
    files = {"t.vel": f'use "{tmp_path}/secret/p.vel"' + TASK, "secret/p.vel": 'use "../q.vel"', "q.vel": PLANT}
    write(tmp_path, files)
    keys = read_both_ways(tmp_path / "t.vel").files
    assert len(keys) == 3 and not any("secret" in key or tmp_path.name in key for key in keys)


def test_a_linked_folder_is_followed_and_cannot_make_keys_collide(tmp_path):
    write(tmp_path, {"far/lib/p.vel": 'use "../q.vel"', "far/q.vel": PLANT, "a/t.vel": 'use "lib/p.vel"' + TASK})
    (tmp_path / "a/lib").symlink_to(tmp_path / "far/lib")
    assert set(read_both_ways(tmp_path / "a/t.vel").files) == {"t.vel", "lib/p.vel", "q.vel"}
    write(tmp_path, {"a/t.vel": 'use "lib/p.vel" use "q.vel"' + TASK, "a/q.vel": "delay 1"})
    assert "two different files" in refusal(tmp_path / "a/t.vel").message


@pytest.mark.parametrize("target", ['"p.vel"', '"../p.vel"', '"{folder}/p.vel"', "std.cart"])
def test_sources_alone_reach_neither_the_disk_nor_the_library(tmp_path, library, monkeypatch, target):
    write(tmp_path, {"p.vel": PLANT, "a/p.vel": PLANT})
    monkeypatch.chdir(tmp_path / "a")
    with pytest.raises(TaskError, match="not among the bundle's sources"):
        read_sources({"t.vel": f"use {target.format(folder=tmp_path)} {TASK}".encode()}, "t.vel")


@pytest.mark.parametrize(
    ("text", "words", "place"),
    [
        ('use "none.vel"', "No such file", "t.vel:1:5"),
        ('use "folder"', "not a plain file", "t.vel:1:5"),
        ('use "t.vel"', "t.vel uses t.vel", "t.vel:1:5"),
        ('use "folder/back.vel"', "t.vel uses folder/back.vel uses t.vel", "folder/back.vel:2:5"),
        ("use std.carts", "did you mean `cart`", "t.vel:1:5"),
        ("use std.cart with kk = 1", "no constant `kk`", "t.vel:1:19"),
        ("use std.cart with x = 1", "no constant `x`", "t.vel:1:19"),
        ("use std.cart with k = 1, k = 2", "replaced twice", "t.vel:1:26"),
        ("use std.cart with k = k", "unknown name `k`", "t.vel:1:23"),
        ("use std.cart use std.cart", "used twice", "std/cart.vel:1:7"),
    ],
)
def test_a_wrong_use_is_located(tmp_path, library, monkeypatch, text, words, place):
    write(tmp_path, {"t.vel": text, "folder/back.vel": '\nuse "../t.vel"'})
    monkeypatch.chdir(tmp_path)
    error = refusal((tmp_path / "t.vel").relative_to(tmp_path))
    assert words in str(error) and str(error.place) == place


def test_a_missing_task_file_has_no_place(tmp_path):
    error = refusal(tmp_path / "none.vel")
    assert error.place is None and "none.vel" in error.message


@pytest.mark.parametrize(
    ("replacements", "delay"),
    [("", 22), ("with outer = mine + 1", 44), ("with inner = 5", 55), ("with deep = 1, outer = 3", 4)],
)
def test_with_reaches_later_and_deeper_constants(replacements, delay):
    files = {
        "t.vel": f'const mine = 3 use "a/p.vel" {replacements} {PLANT} {TASK}',
        "a/p.vel": 'const outer = 2 use "q.vel" with inner = outer',
        "a/q.vel": "const inner = 1 const deep = 10 * inner delay deep + inner",
    }
    assert read_sources({key: text.encode() for key, text in files.items()}, "t.vel").delay == delay
