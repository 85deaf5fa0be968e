"""The emitted C in MuJoCo, judged on MuJoCo's own states."""

import shutil

import numpy as np
import pytest
from examples.compiled import Compiled
from examples.mujoco.drive import BALANCE, ENCODERS, PAYLOAD, SWING_UP, drive, from_corners, summary

from support.programs import need
from support.tasks import edit
from velrt import Status


def compiled(built, task):
    need("cc")
    return Compiled(built(task))


def test_the_pendulum_swings_up_and_stays_up(built):
    traces = from_corners(SWING_UP, compiled(built, SWING_UP))
    assert "4 of 4 runs" in summary(SWING_UP, traces)
    for times, states, status in traces:
        assert status is Status.RUNNING and times[-1] >= 15
        angle, rate = states[times >= 6].T
        assert np.cos(states[0, 0]) > 0.99
        assert np.cos(angle).max() <= -np.cos(0.15) and np.abs(rate).max() <= 0.6


def test_the_pole_is_caught_and_balanced(built):
    traces = from_corners(BALANCE, compiled(built, BALANCE))
    assert "16 of 16 runs" in summary(BALANCE, traces)
    for times, states, status in traces:
        assert status is Status.RUNNING and times[-1] >= 15
        position, _, tilt, _ = np.abs(states.T)
        assert position.max() <= 1.4 and 0.12 <= tilt.max() <= 0.5
        assert position[times >= 6].max() <= 0.2 and tilt[times >= 6].max() <= 0.05


def test_the_pole_is_balanced_from_encoder_counts_alone(built):
    traces = from_corners(ENCODERS, compiled(built, ENCODERS))
    assert "16 of 16 runs" in summary(ENCODERS, traces)
    for times, states, _ in traces:
        position, _, tilt, _ = np.abs(states.T)
        assert position.max() <= 1.4 and 0.12 <= tilt.max() <= 0.5
        assert position[times >= 8].max() <= 0.2 and tilt[times >= 8].max() <= 0.08


@pytest.mark.parametrize("mass", [0.3, 0.9])
def test_the_joint_is_held_whatever_the_payload(built, tmp_path, mass):
    for suffix in (".vel", ".xml"):
        shutil.copy(PAYLOAD.with_suffix(suffix), tmp_path)
    edit(tmp_path / "payload.xml", b'mass="0.85"', f'mass="{mass}"'.encode())
    times, states, status = drive(tmp_path / "payload.vel", compiled(built, PAYLOAD), [0, 0], seconds=6)
    assert status is Status.RUNNING and np.abs(states[times >= 3, 0] - 0.5).max() <= 0.005


def test_a_heavier_bob_than_the_task_states_is_noticed(built, tmp_path):
    for suffix in (".vel", ".xml"):
        shutil.copy(SWING_UP.with_suffix(suffix), tmp_path)
    edit(tmp_path / "swing_up.xml", b'mass="0.9"', b'mass="2.7"')
    assert drive(tmp_path / "swing_up.vel", compiled(built, SWING_UP), [0, 0]).status is Status.OUTSIDE
