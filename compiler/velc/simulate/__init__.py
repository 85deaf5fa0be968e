"""The plant and the task monitor, run on numbers. A run can expose a fault, and never proves that there is none."""

from velc.simulate.loop import Controller, corners, simulate
from velc.simulate.monitor import Fault, Verdict, judge
from velc.simulate.noise import Calm, Corner, Extremes, Greedy, Noise, Uniform
from velc.simulate.plant import Plant
from velc.simulate.run import Run, Status

__all__ = [
    "Calm",
    "Controller",
    "Corner",
    "Extremes",
    "Fault",
    "Greedy",
    "Noise",
    "Plant",
    "Run",
    "Status",
    "Uniform",
    "Verdict",
    "corners",
    "judge",
    "simulate",
]
