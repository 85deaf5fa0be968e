"""The example tasks, and runs of them that are long enough to show a stall."""

import functools

from attrs import frozen

from support.programs import ROOT
from velc.controller import read_document
from velc.language import Model, read_task
from velc.simulate import Calm, Plant, corners, judge, simulate
from velc.simulate.campaign import hard_runs

EXAMPLES = ROOT / "examples"
TASKS = [
    path.relative_to(EXAMPLES).with_suffix("").as_posix()
    for folder in ("paper", "robots", "library")
    for path in sorted((EXAMPLES / folder).glob("*.vel"))
]
RUNS = 8
FEWEST_LAPS = 3
FEWEST_LOOP_STEPS = 100


def task_file(task):
    return EXAMPLES / f"{task}.vel"


def document_of(bundle):
    return read_document((bundle / "certificate.json").read_bytes())


@functools.cache
def plant_of(task):
    return Plant(read_task(task_file(task)).model)


@frozen
class Loop:
    """A task's plant, with the step counts that its bundle promises. A run must keep that pace."""

    plant: Plant
    prefix_steps: int
    cycle_steps: int

    @classmethod
    def of(cls, task, bundle):
        return cls(plant_of(task), *document_of(bundle).certificate.controller.steps())

    @property
    def model(self) -> Model:
        return self.plant.model

    @property
    def laps(self):
        return max(FEWEST_LAPS, FEWEST_LOOP_STEPS // self.cycle_steps) if self.cycle_steps else 0

    @property
    def steps(self):
        return self.prefix_steps + self.laps * self.cycle_steps

    def run(self, controller, start=None, noise=None):
        start = corners(self.model)[0] if start is None else start
        return simulate(self.plant, controller, start, self.steps, noise or Calm())

    def judge(self, run):
        return judge(self.model, run, laps=self.laps, settled=self.laps * self.cycle_steps)

    def hard_runs(self, controller, seed):
        return hard_runs(self.model, functools.partial(self.run, controller), RUNS, seed)
