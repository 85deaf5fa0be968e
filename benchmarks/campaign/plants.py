"""Random plants, each both as `.vel` text and as numbers to simulate. Nothing here depends on velc."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

Values = Mapping[str, float]


class Term(NamedTuple):
    text: str
    value: Callable[[Values], float]


class Plant(NamedTuple):
    """`rates` has the terms of each state's rate. Every input lies in [-1, 1]."""

    rates: dict[str, list[Term]]
    inputs: tuple[str, ...]
    period: float
    continuous: bool
    angles: tuple[str, ...] = ()

    def run(self, start: Values, policy: Callable[[int, Values], Sequence[float]], steps: int) -> list[Values]:
        """The states at each step, with no disturbance."""
        states, parts = [start], 20 if self.continuous else 1
        for step in range(steps):
            now, command = states[-1], dict(zip(self.inputs, policy(step, states[-1]), strict=True))
            for _ in range(parts):
                known = {**now, **command}
                slopes = {name: sum(term.value(known) for term in terms) for name, terms in self.rates.items()}
                now = {name: now[name] + self.period / parts * slopes[name] for name in now}
            states.append(now)
        return states

    def lines(self, draw: random.Random, noise: float) -> list[str]:
        """The plant with a random mix of uncertainty, whose size is about `noise`."""
        lines = [f"period {self.period}", f"input {', '.join(self.inputs)} in [-1, 1]"]
        lines += [f"{'angle' if name in self.angles else 'state'} {name}" for name in self.rates]
        push, error, spread = (f"{noise * draw.uniform(0.2, 1) * size:.2g}" for size in (1, 0.2, 2))
        lines.append(f"disturbance w in [-{push}, {push}]")
        lines.append(f"parameter p in [1 - {spread}, 1 + {spread}]" if draw.random() < 0.4 else "const p = 1")
        lines += [f"sensor {', '.join(self.rates)} within {error}"] * (draw.random() < 0.7)
        lines += ["delay 1"] * (draw.random() < 0.25)
        for index, (name, terms) in enumerate(self.rates.items(), 1):
            rate = " + ".join(term.text for term in terms)
            rate = f"p * ({rate}) + w" if index == len(self.rates) else rate
            lines.append(
                f"der {name} = {rate}" if self.continuous else f"next {name} = {name} + {self.period} * ({rate})"
            )
        return lines


_BENDS: dict[str, Callable[[float], float]] = {
    "sin({0})": math.sin,
    "tanh({0})": math.tanh,
    "{0} * abs({0})": lambda a: a * abs(a),
    "{0}^3": lambda a: a**3,
    "{0}": lambda a: a,
}


def _term(draw: random.Random, low: float, high: float, name: str, form: str = "{0}") -> Term:
    size = round(draw.uniform(low, high), 2)
    return Term(f"{size} * {form.format(name)}", lambda values: size * _BENDS[form](values[name]))


def masses(draw: random.Random, upright: bool = False) -> Plant:
    """One or two driven masses with drag, on springs that bend. `upright` springs push away from 0."""
    count, rates = draw.choice([1, 1, 2]), {}
    for i in range(count):
        x, v = f"x{i}", f"v{i}"
        forms = ["sin({0})", "tanh({0})", "{0}"]
        spring = _term(
            draw, *((0.1, 0.8) if upright else (-1, -0.1)), x, draw.choice(forms + ["{0}^3"] * (not upright))
        )
        drag = _term(draw, -1, -0.3, v, draw.choice(["{0}", "{0}", "{0} * abs({0})"]))
        coupling = [_term(draw, -0.2, 0.2, f"x{1 - i}", draw.choice(forms))] if count > 1 else []
        rates[x], rates[v] = [_term(draw, 1, 1, v)], [_term(draw, 2, 4, f"u{i}"), spring, drag, *coupling]
    return Plant(rates, tuple(f"u{i}" for i in range(count)), draw.choice([0.05, 0.1]), draw.random() < 0.7)


def vehicle(draw: random.Random) -> Plant:
    """A robot that turns on the spot, or a car that turns only as it moves."""
    speed, turn = round(draw.uniform(0.8, 2), 2), round(draw.uniform(1, 2), 2)
    turning = draw.choice(
        [
            Term(f"{turn} * steer", lambda v: turn * v["steer"]),
            Term(f"{turn} * drive * steer", lambda v: turn * v["drive"] * v["steer"]),
        ]
    )
    rates = {
        "x": [Term(f"{speed} * drive * cos(heading)", lambda v: speed * v["drive"] * math.cos(v["heading"]))],
        "y": [Term(f"{speed} * drive * sin(heading)", lambda v: speed * v["drive"] * math.sin(v["heading"]))],
        "heading": [turning],
    }
    return Plant(rates, ("drive", "steer"), 0.1, draw.random() < 0.7, angles=("heading",))
