"""From a seed to a quick motion of the undisturbed plant."""

import copy
import logging

import numpy as np
from numpy.typing import NDArray

from velc.controller import Array
from velc.synthesis.nominal.batched import LARGE
from velc.synthesis.nominal.descent import FEASIBLE, Descent

log = logging.getLogger(__name__)

MOST_ROUNDS = 60
MOST_EXTENSIONS = 6
MOST_PACINGS = 4


def reserve_for(descent: Descent, share: float) -> Array:
    plant = descent.plant
    room = np.zeros((len(descent.reference), 3, plant.signals, 2))
    # A command that starts from an idle value at its limit needs time to get clear of it.
    slews = [float(command.slew.size) if command.slew else LARGE for command in plant.system.model.inputs]
    reachable = 0.5 * np.outer(np.arange(1, len(room) + 1), slews)[..., None]
    room[:, 0, : plant.inputs] = np.minimum(share * np.diff(plant.limits) / 2, reachable)
    return room


def find_motion(descent: Descent, may_spend_reserve: bool = True, most_steps: float = np.inf) -> bool:
    """Improve the reference until it obeys the plant, does the task and gets no quicker. Returns whether it does.

    It gives up on a reference that grows past `most_steps` and is still no motion.
    """
    reserve, extensions, violations, cost = descent.reserve, 0, [np.inf] * 3, np.inf
    stalls, floor, ceiling = [], descent.shortest, 4 * descent.reference.duration + 20
    for _ in range(MOST_ROUNDS):
        room = reserve_for(descent, reserve)
        descent.step(descent.limits(room), room, ceiling)
        log.debug("motion: %s", descent)
        before, cost = cost, descent.reference.merit
        violations.append(descent.violation)
        if descent.violation > 30 * FEASIBLE and descent.reference.duration.sum() > most_steps:
            return False
        if descent.violation < (FEASIBLE if extensions else 30 * FEASIBLE):
            descent.shortest = floor
        elif len(violations) > 4:  # Haste is the usual way into a local minimum.
            descent.shortest = np.maximum(descent.shortest, 0.9 * descent.reference.duration)
        if descent.is_stretched(0.06):
            descent.resample(descent.whole_steps())
        elif descent.violation < FEASIBLE and descent.defect < 0.3 and abs(cost - before) < 0.01 * cost:
            return True
        if descent.violation > 0.8 * violations[-3] and min(violations[-3:]) > FEASIBLE:
            # More time that has thrice brought nothing will not help.
            stalls.append(descent.violation)
            if min(violations) < FEASIBLE:  # It was a motion, and then hurried too much.
                slower = np.clip(1.2 * descent.reference.duration, 1, descent.longest)
                floor = np.where(_strained(descent), slower, floor)
            useless = len(stalls) > 3 and stalls[-1] > 0.9 * stalls[-4]
            if useless or extensions == MOST_EXTENSIONS or not (_extend(descent) or reserve):
                return False
            ceiling = np.maximum(ceiling, 1.5 * descent.reference.duration)
            reserve = reserve if extensions == 0 or not may_spend_reserve else 0.0
            extensions, violations = extensions + 1, [np.inf] * 3
    return descent.violation < FEASIBLE


def repaced(descent: Descent) -> Descent:
    """A quicker motion, if one comes of sharing each stage's steps anew among the faces of the obstacles.

    A step keeps to its face as the reference moves, so the number of steps along each face hardly changes otherwise.
    """
    trial = copy.copy(descent)
    for _ in range(MOST_PACINGS):
        before, room = trial.reference.merit, reserve_for(trial, trial.reserve)
        trial.trust = 0.25
        trial.step(trial.limits(room), room, trial.longest, paced=True)
        if trial.is_stretched(0.06):
            trial.resample(trial.whole_steps())
        if trial.reference.merit > 0.99 * before:
            break
    if trial.reference.merit > 0.98 * descent.reference.merit or not find_motion(trial):
        return descent
    return trial if trial.reference.merit < descent.reference.merit else descent


def _strained(descent: Descent) -> NDArray[np.bool_]:
    """The stages that need the hardest pushes."""
    pushes = descent.strain()
    return np.asarray(pushes >= 0.2 * pushes.max())


def _extend(descent: Descent) -> bool:
    """Give more steps to the strained stages. A loop at an equilibrium stays one step long."""
    reference, route = descent.reference, descent.reference.route
    wanting = _strained(descent)
    if route.rests and reference.travel[-1] <= 1:
        wanting[-2], wanting[-1] = wanting[-2:].any(), False
    travel = np.where(wanting, np.minimum(np.ceil(1.8 * reference.duration + 1), route.most_travel), reference.travel)
    if (travel <= reference.travel).all():
        return False
    descent.resample(travel.astype(np.intp), fix_time=True)
    descent.shortest, descent.longest = np.maximum(travel, 1.0), np.maximum(descent.longest, travel)
    return True
