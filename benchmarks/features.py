"""What each feature costs through each interface. Needs cc and onnxruntime.

Python calls are timed after a first one, so without imports. A step is the mean along the reference.
"""

import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from timing import Table, velc_command

import velc
import velrt
from embedded import references_of, run, write_main


def command_costs(task: Path, scratch: Path) -> dict[str, str]:
    bundle, log = scratch / "bundle", scratch / "log.csv"
    commands = {
        "build": ["build", task, "-o", bundle, "--fresh"],
        "check": ["check", bundle],
        "emit": ["emit", bundle],
        "sim": ["sim", bundle, "--csv", log, "--force"],
        "sim --noise worst": ["sim", bundle, "--noise", "worst"],
        "replay": ["replay", task, log],
    }
    return {
        f"`velc {title}` (s)": f"{velc_command(3, *arguments).seconds:.2f}" for title, arguments in commands.items()
    }


def environment_step(task: Path) -> float:
    environment = velc.environment(task)
    action = (environment.action_space.low + environment.action_space.high) / 2

    def episode() -> bool:
        environment.reset(seed=0)
        return all(environment.step(action) for _ in range(20))

    return warm_seconds(episode) / 20


def warm_seconds(call: Callable[[], object]) -> float:
    assert call()
    timer = timeit.Timer(call)
    number = timer.autorange()[0]
    return float(np.median(timer.repeat(3, number))) / number


def step_costs(bundle: Path, scratch: Path) -> dict[str, str]:
    name = write_main("step.c.jinja", bundle, scratch).name
    run("cc", "-O2", "-I", bundle, "main.c", bundle / f"{name}.c", "-o", "steps", cwd=scratch)
    controller, options = velrt.load(bundle), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(bundle / f"{name}.onnx", options)
    rows = references_of(bundle).astype(controller.dtype)

    def in_velrt() -> bool:
        controller.reset()
        for row in rows:
            status = controller.step(row)[1]
        return status <= velrt.Status.DONE

    def in_onnx() -> bool:
        memory = np.zeros(session.get_inputs()[1].shape, controller.dtype)
        for row in rows:
            _, status, memory = session.run(None, {"x": row, "memory": memory})
        return status <= velrt.Status.DONE

    return {
        "States": str(rows.shape[1]),
        "A step in C (ns)": f"{float(run(scratch / 'steps', cwd=scratch)):.0f}",
        "A step in velrt (µs)": f"{1e6 * warm_seconds(in_velrt) / len(rows):.1f}",
        "A step in onnxruntime (µs)": f"{1e6 * warm_seconds(in_onnx) / len(rows):.0f}",
    }


def costs_of(task: Path) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        scratch, bundle = Path(folder), Path(folder, "bundle")
        costs = command_costs(task, scratch)
        costs["`velc.build` (s)"] = f"{warm_seconds(lambda: velc.build(task, bundle, fresh=True)):.2f}"
        costs["`velc.check` (s)"] = f"{warm_seconds(lambda: velc.check(bundle)):.2f}"
        costs["A step of `velc.environment` (µs)"] = f"{1e6 * environment_step(task):.0f}"
        return costs | step_costs(bundle, scratch)


def features(tasks: list[Path]) -> Table:
    columns = [costs_of(task) for task in tasks]
    yield ["", *(task.stem for task in tasks)]
    yield from ([title, *(column[title] for column in columns)] for title in columns[0])
