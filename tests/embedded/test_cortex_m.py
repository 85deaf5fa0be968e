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


def cost_of(bundle):
    """Rows, flash, RAM, stack and instructions."""
    table = run(sys.executable, ROOT / "benchmarks/embedded.py", bundle)
    return [int(cell) for cell in table.splitlines()[-1].strip("|").split("|")[3:]]


def test_a_step_of_six_states_takes_under_500_instructions(tmp_path):
    controller = made_controller(states=tuple("abcdef"), angles=(2,), delay=1, history=1)
    rows, flash, ram, stack, instructions = cost_of(made_bundle(tmp_path, controller))
    assert 16 * 3 < instructions < 500  # each of the 16 gains is at least loaded, multiplied and added
    assert flash < 1200 + 136 * rows
    assert ram == 16 + 20  # five more words tell the stage
    assert stack <= 128


def test_with_knots_in_every_table_it_takes_under_600(tmp_path):
    controller = made_controller(states=tuple("abcdef"), angles=(2,), delay=1, history=1, knots=True, rows=20)
    assert 16 * 5 < cost_of(made_bundle(tmp_path, controller))[-1] < 600


def test_a_cart_at_one_kilohertz_fits_in_8_kilobytes(built):
    rows, flash, *_ = cost_of(built(EXAMPLE / "cart_1khz.vel"))
    assert rows > 4000 and flash <= 8000


def test_a_planar_drone_fits_in_12_kilobytes_and_steps_in_under_600_instructions(built):
    _, flash, _, _, instructions = cost_of(built(ROOT / "examples/robots/crazyflie_planar.vel"))
    assert flash <= 12_000 and instructions < 600
