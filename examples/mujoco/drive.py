"""The emitted C swings up a pendulum, balances a cart-pole and holds a payload in MuJoCo.

Run `python -m examples.mujoco.drive`. Each NAME.vel has a NAME.xml beside it, whose sensors are the task's states in
order. The controller is given those that are not hidden. Where the XML has a numeric `counts`, they are rounded to
whole counts of those sizes, as by encoders. All the physics is MuJoCo's: the task file gives only the period, the start
box and the sizes of the errors to inject.
"""

import math
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np
from examples.compiled import Compiled, build
from numpy.typing import ArrayLike, NDArray

from velc.language import read_task
from velc.simulate import corners
from velrt import Status

SWING_UP, BALANCE, ENCODERS, PAYLOAD = EXAMPLES = tuple(
    Path(__file__).with_name(f"{name}.vel") for name in ("swing_up", "balance", "encoders", "payload")
)


class Trace(NamedTuple):
    times: NDArray[np.float64]  # (ticks,), every step of MuJoCo's own
    states: NDArray[np.float64]  # (ticks, states)
    status: Status  # the controller's last


def drive(task: Path, controller: Compiled, start: ArrayLike, seconds: float = 15, seed: int = 0) -> Trace:
    """Runs from `start`, with the push on the driven joint, and each sensor error but an encoder's, at an extreme."""
    model = read_task(task).model
    read = [not state.is_hidden for state in model.states]
    errors = np.array([float(state.sensor.size) for state in model.states if not state.is_hidden])
    (push,) = (float(disturbance.range.high) for disturbance in model.disturbances)
    angles = [state.is_angle for state in model.states if not state.is_hidden]

    world = mujoco.MjModel.from_xml_path(str(task.with_suffix(".xml")))
    counts = world.numeric("counts").data if world.nnumeric else None
    data = mujoco.MjData(world)
    data.qpos, data.qvel = np.reshape(start, (-1, 2)).T
    mujoco.mj_forward(world, data)
    random = np.random.default_rng(seed)
    times, states = [data.time], [data.sensordata.copy()]
    controller.reset()
    status = Status.RUNNING
    while data.time < seconds and status is Status.RUNNING:
        if counts is None:
            measured = data.sensordata[read] + errors * random.choice([-1, 1], len(errors))
        else:
            measured = np.round(data.sensordata[read] / counts) * counts
        data.ctrl, status = controller.step(np.where(angles, measured % math.tau, measured))
        data.qfrc_applied[0] = push * random.choice([-1, 1])
        for _ in range(round(float(model.period) / world.opt.timestep)):
            mujoco.mj_step(world, data)
            mujoco.mj_forward(world, data)  # a step leaves the sensors at the state before it
            times.append(data.time)
            states.append(data.sensordata.copy())
    return Trace(np.array(times), np.array(states), status)


def from_corners(task: Path, controller: Compiled) -> list[Trace]:
    return [drive(task, controller, start, seed=seed) for seed, start in enumerate(corners(read_task(task).model))]


def summary(task: Path, traces: list[Trace]) -> str:
    running = sum(trace.status is Status.RUNNING for trace in traces)
    ends = np.array([trace.states[-1] for trace in traces])
    ranges = zip(read_task(task).model.states, ends.min(axis=0), ends.max(axis=0), strict=True)
    where = ", ".join(f"{state.name} in [{low:.3f}, {high:.3f}]" for state, low, high in ranges)
    return f"{task.stem}: {running} of {len(traces)} runs are RUNNING at the end, with {where}"


if __name__ == "__main__":
    for example in EXAMPLES:
        print(summary(example, from_corners(example, build(example))))
