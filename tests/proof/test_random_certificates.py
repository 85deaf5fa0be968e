"""Seeded hand-made graphs with forks, cycles, stored sets, controller states, outputs and cells, run through velrt.

Each goal is moved to the very edge of its tubes, and each monitor is within 2 % of them.
For a longer campaign: `PYTHONPATH=tests python tests/proof/test_random_certificates.py FIRST LAST`.
"""

import sys
from collections import Counter

import numpy as np

import velrt
from support.forge import Leg, claim
from velc.controller import FLOAT_TYPES
from velc.proof import Rejected, verify
from velc.simulate import Corner, Extremes, Plant, Status, corners, simulate

BENDS = ["v", "sin(2 * x)", "x * v", "p * x", "abs(v)", "tanh(x + v)"]
TASK = "task repeat (achieve (x in [{}, {}]) or achieve (v in [{}, {}]))"


def random_plant(random):
    """Two states that forget their past within a few steps, and how many readings they give."""

    def number(size):
        return f"{random.uniform(-size, size):.2f}"

    text = "period 1  state x, v  input u in [-9, 9]  disturbance w in [-0.05, 0.1]  parameter p in [-0.2, 0.3]\n"
    drives = {"x": f"u + w + 0.2 * {random.choice(BENDS)}", "v": f"{number(0.3)} * x + p + {number(1)} * w"}
    is_continuous, is_hidden, has_output = random.random(3) < [0.3, 0.4, 0.5]
    for name, drive in drives.items():
        text += (
            f"der {name} = {drive} - 1.5 * {name}\n"
            if is_continuous
            else f"next {name} = {drive} + {number(0.4)} * {name}\n"
        )
    text += "init x in [-0.4, 0.3] and v in [0, 0.2]  sensor x within 0.02\n" + "hidden v\n" * int(is_hidden)
    text += f"output y = v + 0.3 * {random.choice(BENDS)} + p within 0.03\n" * int(has_output)
    return text, 2 - int(is_hidden), int(has_output)


def random_claim(seed):
    """The claim with goals that are far away, and the text of its plant."""
    random = np.random.default_rng(seed)
    text, states, outputs = random_plant(random)
    delay, memory, count = int(random.random() < 0.3), int(random.integers(3)), int(random.integers(2, 5))
    text += f"delay {delay}\n" * delay
    width, moving = states + outputs + delay + memory, 2 + delay + memory

    def fork(below, above):
        """Guards on x that overlap a little."""
        cut, rest = random.uniform(-0.3, 0.3), [0] * (states + outputs - 1)
        radius = [4.01, *[9] * (states - 1), *[np.finfo(np.float32).max] * outputs]
        return [([cut - 4, *rest], radius, below), ([cut + 4, *rest], radius, above)]

    def stored():
        if random.random() < 0.4:
            return "box"
        spread = np.vstack([np.eye(moving), random.normal(size=(random.integers(3), moving))])
        return np.vstack([np.pad(spread, ((0, 0), (0, 1))), [*0.3 * random.normal(size=moving), 1]])

    thens = [(i + 1) % count if i + 1 < count else int(random.integers(count)) for i in range(count)]
    others = [int(random.integers(count)) if random.random() < 0.6 else None for _ in thens]
    merges = {other for other in others if other is not None} | {thens[-1]}
    merges |= {
        then for i, (then, other) in enumerate(zip(thens, others, strict=True)) if other is not None and other <= i
    }
    legs = []
    for i, (then, other) in enumerate(zip(thens, others, strict=True)):
        steps = int(random.integers(1, 4))
        shapes = [(0.4, 1 + memory), (0.12, 1 + memory, width), (0.2, width)]
        tables = [random.uniform(-size, size, (steps, *shape)) for size, *shape in shapes]
        frame = random.uniform(-0.1, 0.1, (steps, moving)) if random.random() < 0.3 else None
        following = then if other is None else fork(*map(int, random.permutation([then, other])))
        legs.append(Leg(int(random.integers(2)), steps, *tables, following, stored() if i in merges else None, frame))
    cut = random.uniform(-0.1, 0.2)
    cells = [[(-1, cut)], [(cut, 1)]] if random.random() < 0.5 else ()
    guards = fork(0, int(random.integers(count))) if random.random() < 0.5 else None
    options = {"guards": guards, "memory": memory, "cells": cells, "laps": 5, "columns": 12}
    return claim(text + TASK.format(-99, 99, -99, 99), *legs, **options), text


def tightest_goals(made):
    """For each stage, the least and the greatest that the tubes allow at its end."""
    edges, goals = [], [[np.inf, -np.inf], [np.inf, -np.inf]]
    verify(made.model, made.certificate, edges)
    for each in edges:
        for leg in each.edge.legs:
            number = leg.stage.number
            column = next(i for node, i in each.system.quantities.items() if node.name == "xv"[number])
            low, high = each.tube.quantities[leg.stop - 1, -1, column]
            goals[number] = min(goals[number][0], low - 1e-12), max(goals[number][1], high + 1e-12)
    return np.where(np.isfinite(goals), goals, [-99, 99])


class Watched:
    """A controller of velrt that notes each step at which a stage ends, with that stage."""

    def __init__(self, controller):
        self.inner = velrt.Controller(controller)

    def reset(self):
        self.inner.reset()
        self.steps, self.ended = 0, []

    def step(self, x):
        stage, finished = self.inner.stage, self.inner.finished
        answer = self.inner.step(x)
        self.ended += [(self.steps, stage)] * (self.inner.finished - finished)
        self.steps += 1
        return answer


def survival(seed, runs=8, steps=30):
    """The claim and the greatest share of a goal that a run used, or None if it is not certified."""
    made, text = random_claim(seed)
    try:
        goals = tightest_goals(made)
        made = made.about(text + TASK.format(*goals.ravel().tolist()))
        made.verify()
    except Rejected:
        return None
    controller = made.certificate.controller
    plant, watched, closest = Plant(made.model, pieces=2), Watched(controller), 0
    for i, start in enumerate(corners(made.model) * (runs // 4)):
        noise = Corner(seed + i) if i % 2 == i // 4 % 2 else Extremes(seed + i)
        run = simulate(plant, watched, start, steps, noise, FLOAT_TYPES[controller.interface.precision])
        assert (run.statuses == Status.RUNNING).all(), (seed, i)
        assert len(watched.ended) >= steps // 3
        for step, stage in watched.ended:
            (low, high), value = goals[stage], run.states[step, stage]
            assert low - 1e-8 <= value <= high + 1e-8, (seed, i, step)  # The integrator is that accurate.
            closest = max(closest, abs(2 * value - low - high) / (high - low))
    return made, closest


def features(made):
    controller, cells = made.certificate.controller, made.certificate.hints.cells
    stored = [each.stored for each in cells[0].segments if each.stored]
    present = {
        "fork": any(segment.forks for segment in controller.segments),
        "two stored sets": len(stored) > 1,
        "directions": any(each.sizes.size for each in stored),
        "cycle with a way out": any(
            segment.forks and i in [branch.segment for branch in segment.successors]
            for i, segment in enumerate(controller.segments)
        ),
        "z": controller.interface.memory,
        "cells": len(cells) > 1,
        "output": made.model.outputs,
        "hidden": made.model.states[1].is_hidden,
        "der": made.model.continuous,
    }
    return {name: bool(value) for name, value in present.items()}


def test_what_is_certified_survives():
    survivors = [each for each in map(survival, range(16)) if each]
    assert len(survivors) >= 12
    counts = sum((Counter(features(made)) for made, _ in survivors), Counter())
    assert all(counts[name] >= 2 for name in features(survivors[0][0])), counts
    assert max(closest for _, closest in survivors) > 0.9


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        outcome = survival(seed, runs=24, steps=60)
        print(seed, f"survives, and uses {outcome[1]:.3f} of a goal" if outcome else "no proof", flush=True)
