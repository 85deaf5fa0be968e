"""The generated tasks are fair: the generator's own LQG law does each of them on the nonlinear plant."""

import sys

import numpy as np
import pytest

from closed_loop.loops import Loop, document_of
from support.drivers import compiled_c
from support.programs import ROOT
from velc.language import read_sources, read_task
from velc.model.task import Achieve
from velc.simulate import Plant, Status, judge, simulate
from velc.simulate.campaign import hard_runs

sys.path.insert(0, str(ROOT / "benchmarks"))

from everyday import task
from everyday.generator import KINDS, everyday


class Lqg:
    """Follows the reference, and says DONE at the step `end`."""

    def __init__(self, design, end):
        plant, motion = design.plant, design.reference.motion
        self.expected, self.commands = plant.readings(plant.points(motion)), motion[plant.model.delay :, plant.n :]
        self.gains, self.end, self.idle = design.law.gains, end, motion[0, plant.n :]

    def reset(self):
        self.row, self.memory = 0, np.zeros(len(self.gains) - len(self.idle))

    def step(self, x):
        if self.row == self.end:
            return self.idle, Status.DONE
        change, self.memory = np.split(
            self.gains @ np.append(x - self.expected[self.row], self.memory), [len(self.idle)]
        )
        self.row += 1
        return self.commands[min(self.row, len(self.commands)) - 1] + change, Status.RUNNING


def verdicts(seed, runs):
    drawn = everyday(seed)
    model, reference = read_sources({"t.vel": drawn.text.encode()}, "t.vel"), drawn.design.reference
    end = reference.arrivals[0].start + model.task.hold if isinstance(model.task, Achieve) else None
    steps = end or len(reference.motion) - model.delay - 1
    plant, law = Plant(model, pieces=2), Lqg(drawn.design, end)
    for run in hard_runs(model, lambda start, noise: simulate(plant, law, start, steps, noise, np.float64), runs, 0):
        yield judge(model, run, settled=steps - reference.arrivals[0].start)


@pytest.mark.parametrize("seed", range(len(KINDS)), ids=[kind.__name__ for kind in KINDS])
def test_the_design_does_its_task_under_extreme_noise(seed):
    assert [str(verdict) for verdict in verdicts(seed, runs=2) if not verdict] == []


def test_a_seed_fixes_the_text():
    assert task(3) == task(3) != task(3 + len(KINDS))


def test_the_tasks_cover_the_language():
    texts = [task(seed) for seed in range(2 * len(KINDS))]
    for words in (
        "\nhidden ",
        "\noutput ",
        "\nslew ",
        "\ndelay ",
        "\nangle ",
        "repeat",
        " s for ",
        "task stay settled\n",
    ):
        assert 0 < sum(words in text for text in texts) < len(texts), words
    assert {text.count("\nparameter ") for text in texts} == {2, 3, 4}


@pytest.mark.parametrize("seed", [2, 12, 17, 18, 28])
def test_what_velc_builds_for_a_task_survives(built, tmp_path, seed):
    (tmp_path / "task.vel").write_text(task(seed), encoding="utf-8")
    bundle = built(tmp_path / "task.vel")
    loop = Loop(Plant(read_task(tmp_path / "task.vel").model), *document_of(bundle).certificate.controller.steps())
    for run in loop.hard_runs(compiled_c(bundle), seed):
        assert (verdict := loop.judge(run)), verdict
