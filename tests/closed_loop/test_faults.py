"""Faults planted in real bundles, or in the world around them, which the task monitor must report."""

import shutil
from dataclasses import replace

import pytest
from attrs import define, evolve, frozen

from closed_loop.loops import EXAMPLES, Loop, document_of, task_file
from support.drivers import compiled_c
from support.tasks import edit
from velc.controller import Table
from velc.emit import code_files
from velc.language import read_task
from velc.simulate import Corner, Fault, Plant, Status


@define
class Tampered:
    """`change(step, u)` replaces each command. The controller's own alarm is hidden, so the monitor must see it all."""

    controller: object
    change: object = lambda step, u: u
    steps: int = 0

    def reset(self):
        self.controller.reset()
        self.steps = 0

    def step(self, x):
        u, _ = self.controller.step(x)
        self.steps += 1
        return self.change(self.steps - 1, u), Status.RUNNING


@frozen
class Beyond:
    """A corner of the disturbances, `factor` times as far out as the task allows."""

    factor: float

    def begin(self, plant):
        adversary = Corner().begin(plant)
        error, push = adversary.choose(0, None, None)
        return evolve(adversary, choose=lambda *_: (error, self.factor * push))


@pytest.fixture
def sound(built):
    """`sound(task)` is its loop and its compiled C, which pass until a test breaks them."""

    def load(task):
        bundle = built(task_file(task))
        loop, controller = Loop.of(task, bundle), compiled_c(bundle)
        assert loop.judge(loop.run(controller, noise=Beyond(1)))
        return loop, controller

    return load


@pytest.mark.parametrize("task", ["paper/quad_hover", "robots/cartpole"])
@pytest.mark.parametrize("factor", [0, -1])
def test_a_wrong_gain_in_the_c(built, sound, tmp_path, task, factor):
    loop, _ = sound(task)
    document = document_of(built(task_file(task)))
    right = document.certificate.controller
    segments = (replace(part, gain=Table(factor * part.gain.values, part.gain.knots)) for part in right.segments)
    wrong = replace(right, segments=tuple(segments))
    for name, content in code_files(document.name, wrong).items():
        (tmp_path / name).write_bytes(content)
    controller = compiled_c(tmp_path)
    verdict = loop.judge(loop.run(controller))
    assert (verdict.fault, verdict.subject) == (Fault.STATUS, "OUTSIDE")
    assert loop.judge(loop.run(Tampered(controller))).fault in (Fault.ALWAYS, Fault.GOAL)


def test_a_stuck_command_leaves_the_floor(sound):
    loop, controller = sound("paper/rooms9")
    verdict = loop.judge(loop.run(Tampered(controller, lambda _, u: [u[0], -1])))
    assert verdict.fault is Fault.ALWAYS and verdict.subject.startswith("state y")


@pytest.mark.parametrize("task", ["paper/rooms9", "paper/flat_patrol", "robots/warehouse"])
def test_a_robot_that_stalls_after_one_lap(sound, task):
    loop, controller = sound(task)
    stall = loop.prefix_steps + loop.cycle_steps
    run = loop.run(Tampered(controller, lambda step, u: u * (step < stall)))
    assert loop.judge(run).fault is Fault.GOAL


def test_a_pendulum_that_is_dropped_after_it_is_up(sound):
    loop, controller = sound("robots/pendulum")
    drop = loop.prefix_steps + 10
    run = loop.run(Tampered(controller, lambda step, u: u * (step < drop)), noise=Corner())
    assert loop.judge(run).fault is Fault.GOAL


def test_an_obstacle_that_is_larger_than_stated(sound, tmp_path):
    loop, controller = sound("paper/flat_patrol")
    for folder in ("paper", "plants"):
        shutil.copytree(EXAMPLES / folder, tmp_path / folder)
    edit(tmp_path / "plants/flat_world.vel", b"disc(0, 0, 0.8)", b"disc(0, 0, 1.2)")
    actual = evolve(loop, plant=Plant(read_task(tmp_path / "paper/flat_patrol.vel").model))
    verdict = actual.judge(actual.run(controller))
    assert verdict.fault is Fault.ENSURE and "blue" in verdict.subject


def test_a_command_beyond_its_range(sound):
    loop, controller = sound("paper/flat_stay")
    verdict = loop.judge(loop.run(Tampered(controller, lambda step, u: [u[0], 1.001] if step == 0 else u)))
    assert (verdict.fault, verdict.subject, verdict.step) == (Fault.RANGE, "uy", 0)


def test_a_command_that_jumps(sound):
    loop, controller = sound("library/left_turn")
    verdict = loop.judge(loop.run(Tampered(controller, lambda step, u: [u[0], 0.11] if step == 0 else u)))
    assert (verdict.fault, verdict.subject, verdict.step) == (Fault.SLEW, "steer", 0)


@pytest.mark.parametrize("task", ["paper/rooms9", "robots/pendulum", "robots/docking"])
def test_a_disturbance_beyond_its_bound(sound, task):
    loop, controller = sound(task)
    assert loop.judge(loop.run(controller, noise=Beyond(50))).fault in (Fault.STATUS, Fault.ALWAYS, Fault.ENSURE)


def test_a_delay_that_the_task_does_not_state(sound):
    loop, controller = sound("paper/flat_patrol")
    late = evolve(loop, plant=Plant(evolve(loop.model, delay=1)))
    assert late.judge(late.run(controller)).fault is Fault.STATUS


def test_a_task_that_is_never_reported_done(sound):
    loop, controller = sound("robots/docking")
    assert loop.judge(loop.run(Tampered(controller))).fault is Fault.UNFINISHED
