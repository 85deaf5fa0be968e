"""The loop with which the embedding page opens, compiled as it stands and run against the example cart."""

import ctypes

import numpy as np
from attrs import evolve

from closed_loop.loops import Loop, task_file
from docs.test_pages import blocks
from support.drivers import compiled_c
from support.programs import ROOT, STRICT, run
from velc.simulate import Fault, Plant

HARDWARE = """
float position, speed, drive;
float read_position(void) { return position; }
float read_speed(void) { return speed; }
void set_drive(float value) { drive = value; }
"""


class Firmware:
    def __init__(self, library):
        self.reset, self.tick = library.start, library.tick
        self.position, self.speed, self.drive = (
            ctypes.c_float.in_dll(library, name) for name in ("position", "speed", "drive")
        )

    def step(self, x):
        self.position.value, self.speed.value = x
        status = self.tick()
        return np.array([self.drive.value], np.float32), status


def test_the_first_loop_does_the_carts_task_on_hardware_that_adds_no_delay(built, tmp_path):
    bundle = built(task_file("embedded/cart"))
    (tmp_path / "loop.c").write_text(blocks(ROOT / "docs/embedding.md", "c")[0][2] + HARDWARE)
    run(
        "gcc",
        "-std=c99",
        *STRICT,
        "-shared",
        "-fPIC",
        "-I",
        bundle,
        "loop.c",
        bundle / "cart.c",
        "-o",
        "loop.so",
        cwd=tmp_path,
    )
    loop = Loop.of("embedded/cart", bundle)
    prompt = evolve(loop, plant=Plant(evolve(loop.model, delay=0)))
    for each in prompt.hard_runs(Firmware(ctypes.CDLL(str(tmp_path / "loop.so"))), seed=0):
        assert prompt.judge(each), prompt.judge(each)
    assert prompt.judge(prompt.run(compiled_c(bundle))).fault is Fault.STATUS  # without holding the command back
