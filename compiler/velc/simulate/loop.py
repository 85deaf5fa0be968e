"""The closed loop: plant, sensors, controller and the commands in flight."""

import math
from collections import deque
from fractions import Fraction
from itertools import product
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from velc.model import Input, Model
from velc.simulate.noise import Noise, Spread
from velc.simulate.plant import Plant
from velc.simulate.run import Array, Run, Status


class Controller(Protocol):
    def reset(self) -> None: ...

    def step(self, x: Array, /) -> tuple[ArrayLike, int]: ...


def simulate(
    plant: Model | Plant,
    controller: Controller,
    start: ArrayLike,
    steps: int,
    noise: Noise,
    precision: type[np.floating[Any]] = np.float32,
) -> Run:
    """Run from `start` for `steps` steps, or until the status is not RUNNING or a state is not a number.

    `precision` is the controller's, and fixes the idle command. Pass a `Plant` to reuse it over many runs, or to
    choose how many pieces a period has.
    """
    plant = plant if isinstance(plant, Plant) else Plant(plant)
    model, adversary = plant.model, noise.begin(plant)
    spread, parameters = Spread.of(model.disturbances), Spread.of(model.parameters)(adversary.parameters)
    idle = np.array([_idle(command, precision) for command in model.inputs])
    in_flight = deque([idle] * model.delay)
    state, applied = np.array(start, dtype=float).reshape(len(model.states)), idle
    states, between, measurements, commands, statuses, acting, disturbances = [], [], [], [], [], [], []
    controller.reset()
    for step in range(steps + 1):
        error, push = adversary.choose(step, state, applied)
        measurement = plant.sensors.read(state, parameters, error)
        answer, status = controller.step(measurement.copy())
        command = np.array(answer, dtype=float).reshape(len(idle))
        if status == Status.RUNNING:
            in_flight.append(command)
            applied = in_flight.popleft()
        states.append(state)
        measurements.append(measurement)
        commands.append(command)
        statuses.append(status)
        acting.append(applied)
        if status != Status.RUNNING or step == steps or not np.isfinite(state).all():
            break
        disturbances.append(spread(push))
        ends = plant.advance(state, disturbances[-1], applied, parameters)
        between.append(ends[:-1])
        state = ends[-1]
    return Run(
        states=np.array(states),
        between=np.reshape(between, (len(between), plant.pieces - 1, len(state))),
        measurements=np.array(measurements),
        commands=np.array(commands),
        statuses=np.array(statuses, dtype=np.int64),
        acting=np.array(acting),
        disturbances=np.reshape(disturbances, (len(disturbances), plant.pieces, len(model.disturbances))),
        parameters=parameters,
        idle=idle,
    )


def corners(model: Model, most: int = 16, seed: int = 0) -> list[Array]:
    """The corners of `init`, or `most` different ones drawn from `seed` if it has more."""
    sides = [sorted({float(state.initial.low), float(state.initial.high)}) for state in model.states]
    if math.prod(map(len, sides)) <= most:
        return [np.array(corner) for corner in product(*sides)]
    random = np.random.default_rng(seed)
    drawn: set[tuple[float, ...]] = set()
    while len(drawn) < most:
        drawn.add(tuple(random.choice(side) for side in sides))
    return [np.array(corner) for corner in sorted(drawn)]


def _idle(command: Input, precision: type[np.floating[Any]]) -> float:
    """The float of that precision, within the input's range, that is nearest to its idle value."""
    low, high = command.range.inner
    nearest = precision(float(min(max(command.idle.low, low), high)))
    if Fraction(float(nearest)) < low:
        return float(np.nextafter(nearest, precision(math.inf)))
    if Fraction(float(nearest)) > high:
        return float(np.nextafter(nearest, precision(-math.inf)))
    return float(nearest)
