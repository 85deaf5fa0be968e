"""The emitted C on an emulated Cortex-M4F."""

import os
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from support.made import made_bundle, made_controller
from support.programs import ROOT, attempt, need, run

EXAMPLE = ROOT / "examples/embedded"


@pytest.fixture(autouse=True)
def _toolchain():
    need("arm-none-eabi-gcc", "qemu-system-arm")


def run_example(bundle, folder, flags=""):
    velc = Path(sys.executable).with_name("velc")
    settings = ["--toolchain", "cortex-m4f.cmake", f"-DBUNDLE={bundle}", f"-DVELC={velc}"]
    run("cmake", "-S", EXAMPLE, "-B", folder, *settings, env=os.environ | {"CFLAGS": flags})
    return attempt("cmake", "--build", folder, "--target", "run")


def test_the_example_closes_the_loop_and_does_its_task(built, tmp_path):
    done = run_example(built(EXAMPLE / "cart.vel"), tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "\nDONE\n" in done.stdout
    position, speed = np.array(re.findall(r"^position (\S+) speed (\S+)$", done.stdout, re.MULTILINE), float).T
    assert ((position >= -0.5) & (position <= 2.5) & (abs(speed) <= 1.5)).all()
    assert ((abs(position - 2) <= 0.1) & (abs(speed) <= 0.2)).any()
    assert ((abs(position) <= 0.1) & (abs(speed) <= 0.2))[-21:].all()


def test_the_example_stops_when_the_push_breaks_its_assumption(built, tmp_path):
    done = run_example(built(EXAMPLE / "cart.vel"), tmp_path, "-DPUSH=3")
    assert done.returncode != 0
    assert "\nOUTSIDE: " in done.stdout


def test_the_example_does_not_compile_an_edited_controller(built, tmp_path):
    bundle = shutil.copytree(built(EXAMPLE / "cart.vel"), tmp_path / "bundle")
    (bundle / "cart.c").write_text((bundle / "cart.c").read_text().replace("sum +=", "sum -="))
    done = run_example(bundle, tmp_path / "firmware")
    assert done.returncode != 0
    assert "cart.c is not what the certificate gives" in done.stdout + done.stderr


def test_a_step_of_six_states_takes_under_500_instructions(tmp_path):
    controller = made_controller(states=tuple("abcdef"), angles=(2,), delay=1, history=1)
    table = run(sys.executable, ROOT / "benchmarks/embedded.py", made_bundle(tmp_path, controller))
    rows, flash, ram, stack, instructions = map(int, table.splitlines()[-1].strip("|").split("|")[3:])
    assert 16 * 3 < instructions < 500  # each of the 16 gains is at least loaded, multiplied and added
    assert flash < 1200 + 136 * rows
    assert ram == 16
    assert stack <= 128
