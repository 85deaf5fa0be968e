"""A task file for each seed, with goals and limits at twice the tube of the generator's own LQG design."""

from collections.abc import Iterator
from textwrap import dedent, wrap

import numpy as np
from attrs import frozen

from everyday import machines, processes, vehicles
from everyday.design import ROOM, Design, design
from everyday.dynamics import Dynamics
from everyday.sketch import Draw, Sketch, digits, outward, upward
from velc.language import read_sources

KINDS = (*machines.KINDS, *processes.KINDS, *vehicles.KINDS)
_FORMS = ("stay", "deadline", "deadline", "visit", "patrol")
_DRAWS = 50


@frozen(eq=False)
class Everyday:
    """`design` is the controller that shows the task to be reasonable."""

    kind: str
    text: str
    design: Design


def task(seed: int) -> str:
    return everyday(seed).text


def everyday(seed: int) -> Everyday:
    """Seeds take the kinds of plant in turn. A plant for which LQG finds no design is drawn again."""
    kind, draw = KINDS[seed % len(KINDS)], Draw(seed)
    form, is_sparse, has_slew = draw.choice(_FORMS), draw.random() < 0.45, draw.random() < 0.35
    for _ in range(_DRAWS):
        sketch = kind(draw)
        errors = {name: draw.about(error, 1.5) for name, error in sketch.errors.items()}
        hidden = list(sketch.unmeasured) if is_sparse else []
        lines = dedent(sketch.plant).strip().splitlines()
        lines += [f"sensor {name} within {error:g}" for name, error in errors.items() if name not in hidden]
        lines += [f"hidden {', '.join(hidden)}", *dedent(sketch.outputs).strip().splitlines()] if hidden else []
        lines += [f"delay {delay}"] if (delay := draw.randint(sketch.most_delay // 3, sketch.most_delay)) else []
        bare = "\n".join([*lines, f"init {', '.join(errors)} = 0", "task stay true"])
        plant = Dynamics(read_sources({"plant.vel": bare.encode()}, "plant.vel"))
        start = np.array([upward(1.5 * errors[name]) for name in plant.names[: plant.n]])
        hold = draw.uniform(0.15, 0.4) if form in ("visit", "patrol") else 1.5
        if found := design(plant, sketch, start, hold, legs=3 if form == "patrol" else 1):
            story = [f"# {line}" for line in wrap(sketch.story, 118)]
            demands = [*_start(found), *_limits(found, sketch, has_slew), *_task(found, sketch, form, draw)]
            return Everyday(kind.__name__, "\n".join([*story, *lines, *demands, ""]), found)
    raise RuntimeError(f"LQG controls none of {_DRAWS} plants of the kind {kind.__name__}")


def _start(found: Design) -> Iterator[str]:
    plant, first = found.plant, found.reference.motion[0]
    if first[plant.n :].any():
        yield "idle " + ", ".join(f"{plant.names[i]} = {first[i]:g}" for i in range(plant.n, len(first)))
    sides = zip(plant.names, first, found.start, strict=False)
    entries = [f"{name} in [{middle - size:.8g}, {middle + size:.8g}]" for name, middle, size in sides]
    yield from (f"init {' and '.join(entries[index : index + 3])}" for index in range(0, len(entries), 3))


def _limits(found: Design, sketch: Sketch, has_slew: bool) -> Iterator[str]:
    plant, motion = found.plant, found.reference.motion
    for name in sketch.limited:
        index = plant.names.index(name)
        reach = ROOM * found.radii[:, index]
        low, high = outward((motion[:, index] - reach).min(), (motion[:, index] + reach).max())
        yield f"always {name} in [{low:g}, {high:g}]"
    for index in range(plant.n, plant.n + plant.m) if has_slew else ():
        change = np.abs(np.diff(motion[:, index])).max() + ROOM * found.radii[:, index + plant.m].max()
        yield f"slew {plant.names[index]} within {upward(change):g}"


def _task(found: Design, sketch: Sketch, form: str, draw: Draw) -> Iterator[str]:
    plant, arrivals = found.plant, found.reference.arrivals
    by_size, stays = draw.random() < 0.5, []
    quiet = sketch.quiet if form in ("visit", "patrol") or draw.random() < 0.3 else ()
    for side, place in enumerate(("away", "home") if form == "patrol" else ("settled",)):
        steps, bounds = np.r_[arrivals[side::2]], []
        for name in (*sketch.moves, *quiet):
            index = plant.names.index(name)
            middle = sketch.moves[name][1 - side] if name in sketch.moves else 0.0
            size = upward((abs(found.reference.motion[steps, index] - middle) + ROOM * found.radii[steps, index]).max())
            if by_size and not plant.model.states[index].is_angle:
                offset = f" {'-' if middle > 0 else '+'} {abs(middle):g}" if middle else ""
                bounds.append(f"abs({name}{offset}) <= {size:g}")
            else:
                bounds.append(f"{name} in [{middle - size:.8g}, {middle + size:.8g}]")
        yield f"region {place} = {' and '.join(bounds)}"
        stays.append(f"stay {place}")
    deadline = f" within {upward((arrivals[0].start + 1) * plant.period):g} s" if form != "stay" else ""
    hold = f" for {digits(0.9 * (arrivals[0].stop - arrivals[0].start - 2) * plant.period, 2):g} s"
    stages = "; ".join(stay + deadline + (hold if form in ("visit", "patrol") else "") for stay in stays)
    yield f"task repeat ({stages})" if form == "patrol" else f"task {stages}"
