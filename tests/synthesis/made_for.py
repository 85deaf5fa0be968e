"""Building a task from its text, and driving what was built."""

from closed_loop.loops import Loop, document_of
from support.drivers import python_runtime
from velc.language import read_sources, read_task
from velc.simulate import Plant
from velc.synthesis import synthesise


def model_of(text):
    return read_sources({"task.vel": text.encode()}, "task.vel")


def controller_for(text, **options):
    return synthesise(model_of(text), **options).controller


def assert_survives(task, bundle):
    loop = Loop(Plant(read_task(task).model), *document_of(bundle).certificate.controller.steps())
    for run in loop.hard_runs(python_runtime(bundle), seed=0):
        verdict = loop.judge(run)
        assert verdict, f"from {run.states[0]}: {verdict}"
