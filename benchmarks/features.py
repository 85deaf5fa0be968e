"""Prints what each feature costs through each interface: `python benchmarks/features.py [TASK.vel]...`

Commands are whole fresh processes. Python calls are timed after a first one, so without imports. A step is the mean
along the reference. Needs cc and onnxruntime.
"""

import os
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the command does

import numpy as np
import onnxruntime
from tasks import timed

import velc
import velrt
from embedded import EXAMPLES, references_of, run, write_main

TASKS = ["paper/rooms9", "paper/quad_triangle", "hard/platoon"]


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
    costs = {}
    for title, arguments in commands.items():
        taken = timed(3, "-m", "velc", *arguments, "--json")
        assert '"certified"' in taken.output or '"ok"' in taken.output, taken.output
        costs[f"`velc {title}` (s)"] = f"{taken.seconds:.2f}"
    return costs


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
        return costs | step_costs(bundle, scratch)


def main() -> None:
    tasks = [Path(argument) for argument in sys.argv[1:]] or [EXAMPLES / f"{name}.vel" for name in TASKS]
    columns = [costs_of(task) for task in tasks]
    print(f"| | {' | '.join(task.stem for task in tasks)} |\n{'|---' * (len(tasks) + 1)}|")
    for title in columns[0]:
        print(f"| {title} | {' | '.join(column[title] for column in columns)} |")


if __name__ == "__main__":
    main()
