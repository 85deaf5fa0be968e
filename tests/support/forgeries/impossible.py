"""A plausible controller for each task in tests/impossible."""

from pathlib import Path

import numpy as np

from support.forge import Leg, claim
from support.forgeries.registry import BOX, forgery

IMPOSSIBLE = Path(__file__).parents[2] / "impossible"


def impossible(name, forged, old, new):
    """The text of that task, or of a twin that one change makes feasible."""
    text = (IMPOSSIBLE / f"{name}.vel").read_text()
    assert text.count(old) == 1
    return text if forged else text.replace(old, new)


@forgery("ensure \\(cos.* may not hold in step 0")
def cosine_peak(forged):
    return claim(impossible("cosine_peak", forged, "[-0.2, 0.2]", "[0.15, 0.2]"), Leg(0, 1, 0.8))


@forgery("51 steps do not meet the `within`")
def deadline(forged):
    return claim(impossible("deadline", forged, "1 s", "5.1 s"), Leg(0, 51, 1))


@forgery("ensure \\(x >= 1.05\\).* may not hold in step 1")
def hand_over(forged):
    return claim(impossible("hand_over", forged, "1.05", "0.95"), Leg(0, 1, 0.99), Leg(1, 2, 1))


@forgery("stay .* may not hold")
def late_command(forged):
    """The command cancels the state that it predicts, which is the best that can be done."""
    text = impossible("late_command", forged, "[-0.69, 0.69]", "[-0.71, 0.71]")
    gain = [-8, -4, -2]
    return claim(text, Leg(0, 1, gain=gain), Leg(1, 1, gain=gain, then=1), laps=4)


@forgery("achieve .* may not hold")
def one_tenth(forged):
    return claim(impossible("one_tenth", forged, "[0.1, 0.1]", "[0.1, 0.1 + 2e-9]"), Leg(0, 1, 0.1))


@forgery("always .* may not hold")
def resonance(forged):
    return claim(impossible("resonance", forged, "[-3, 3]", "[-4.3, 4.3]"), Leg(0, 63), columns=300)


@forgery(f"`fuel` {BOX}")
def slow_leak(forged):
    text = impossible("slow_leak", forged, "fuel - 1e-18", "fuel")

    def leg(stage, steps, start, end, then=None):
        reference = np.stack([np.linspace(start, end, steps + 1)[:-1], np.full(steps, 0.95)], 1)
        return Leg(stage, steps, 10 * (end - start) / steps, [-3, 0], reference, then)

    return claim(text, leg(0, 12, 0, 1.1), leg(1, 24, 1.1, -1.1), leg(0, 24, -1.1, 1.1, then=1))


@forgery("may leave its domain in step 0")
def square_root(forged):
    return claim(impossible("square_root", forged, "-0.01", "0"), Leg(0, 3, 1))


@forgery("`u` .* may leave its range")
def strong_wind(forged):
    text = impossible("strong_wind", forged, "[-1.001, 1.001]", "[-0.98, 0.98]")
    return claim(text, Leg(0, 1, gain=-10), Leg(1, 1, gain=-10, then=1))


@forgery("ensure not .* may not hold in step 0")
def thin_wall(forged):
    return claim(impossible("thin_wall", forged, "[0.45, 0.46]", "[3.45, 3.46]"), Leg(0, 3, 10), substeps=4)
