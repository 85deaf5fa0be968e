"""Logs that lack the hidden states, and have outputs."""

import math

import numpy as np
import pytest

from replay.cart import TASK, Cart, as_text, replayed

ENCODER = TASK.replace("sensor speed within 0.01", "hidden speed")
TACHO = ENCODER + "parameter bias in [-0.1, 0.1]\noutput tacho = 2 * speed + bias within 0.02\n"
BEACONS = """\
period 0.1
state x, y
angle heading
input speed in [0, 1]
input turn in [-1.5, 1.5]
parameter wheel in [0.98, 1.02]
disturbance slip_x, slip_y in [-0.005, 0.005]
disturbance skid in [-0.01, 0.01]
hidden x, y, heading
output a = hypot(x, y) within 0.02
output b = hypot(x - 6, y) within 0.02
output c = hypot(x - 3, y - 7) within 0.02
der x = wheel * speed * cos(heading) + slip_x
der y = wheel * speed * sin(heading) + slip_y
der heading = turn + skid
init x = 3 and y = 1 and heading = 0
task stay true
"""


def encoder_log(cart):
    return as_text(cart.rows()[:, [0, 1, 3]], ["time", "position", "drive"])


def tacho_rows(bias=0.07, **cart):
    rows = Cart(**cart).rows()
    rows[:, 2] = 2 * rows[:, 2] + bias
    return rows


def with_tacho(folder, rows, **options):
    return replayed(folder, as_text(rows, ["time", "position", "tacho", "drive"]), task=TACHO, **options)


def beacon_log(start, wheel=1.01, steps=150):
    """The robot drives exact arcs."""
    random, (x, y, heading), rows = np.random.default_rng(1), start, []
    for step in range(steps):
        speed, turn = 0.6 + 0.3 * math.sin(step / 9), 0.7 + 0.5 * math.cos(step / 13)
        ranges = np.hypot([x, x - 6, x - 3], [y, y, y - 7]) + random.uniform(-0.019, 0.019, 3)
        rows.append([0.1 * step, *ranges, speed, turn])
        radius, after = wheel * speed / turn, heading + 0.1 * turn
        x, y = x + radius * (math.sin(after) - math.sin(heading)), y - radius * (math.cos(after) - math.cos(heading))
        heading = after
    return as_text(rows, ["time", "a", "b", "c", "speed", "turn"])


def test_an_encoder_alone_is_explained(tmp_path):
    found = replayed(tmp_path, encoder_log(Cart()), task=ENCODER)
    assert (found.status, found.steps, found.bridged, found.gaps) == ("ok", 59, 0, ())


def test_a_shove_shows_through_the_encoder_and_the_remedy_cures_it(tmp_path):
    log = encoder_log(Cart(shove=0.5))
    found = replayed(tmp_path, log, task=ENCODER)
    assert found.status == "failed" and 20 <= found.unexplained[0].first_line < found.unexplained[0].last_line <= 44
    (change,) = next(changes for changes in found.remedies if changes[0].name == "push")
    assert 0.4 <= change.high <= 0.62
    assert replayed(tmp_path, log, task=ENCODER.replace(change.stated, change.statement)).status == "ok"


def test_a_column_for_a_hidden_state_is_not_read(tmp_path):
    rows = Cart().rows()
    rows[:, 2] = 99
    assert replayed(tmp_path, rows, task=ENCODER).status == "ok"
    assert "`speed`, which is hidden" in replayed(tmp_path, rows, {"speed": "speed"}, task=ENCODER).message


def test_an_output_needs_its_column(tmp_path):
    assert "no column `tacho`" in replayed(tmp_path, Cart().rows(), task=TACHO).message


def test_a_bias_is_fitted_and_one_beyond_its_range_is_measured(tmp_path):
    assert with_tacho(tmp_path, tacho_rows()).status == "ok"
    found = with_tacho(tmp_path, tacho_rows(bias=0.2))
    (change,) = found.remedies[0]
    assert found.status == "failed" and change.name == "bias" and 0.19 <= change.high <= 0.21


@pytest.mark.parametrize("row", [0, 30, 60])
def test_one_bad_reading_is_located(tmp_path, row):
    rows = tacho_rows(delay=0)
    rows[row, 2] += 0.5
    found = with_tacho(tmp_path, rows, applied=True)
    worst = found.unexplained[0]
    assert found.status == "failed" and worst.first_line <= row + 2 <= worst.last_line <= worst.first_line + 2
    assert "output tacho = ... within 0.02" in [change.stated for change in found.remedies[-1]]


def test_an_output_is_scaled_bridged_and_may_have_a_gap(tmp_path):
    rows = tacho_rows()
    rows[:, 2] *= 1000
    rows[10:13, 2] = np.nan
    found = with_tacho(tmp_path, rows, scales={"tacho": 1e-3})
    assert (found.status, found.bridged) == ("ok", 3)
    rows[20:40, 2] = np.nan
    found = with_tacho(tmp_path, rows, scales={"tacho": 1e-3})
    assert (found.unexplained, [gap.reason for gap in found.unexamined]) == ((), ["`tacho` is missing"])


def test_the_hidden_state_is_found_again_after_lost_rows(tmp_path):
    found = with_tacho(tmp_path, np.delete(tacho_rows(steps=90), np.s_[30:60], 0), allow_gaps=True)
    assert (found.status, len(found.gaps)) == ("ok", 1)


@pytest.mark.parametrize("start", [(3, 1, 0), (1.5, 4, 3), (5, 3, -2)])
def test_a_robot_is_tracked_from_ranges_alone_wherever_it_starts(tmp_path, start):
    assert replayed(tmp_path, beacon_log(start), task=BEACONS).status == "ok"


def test_a_worn_wheel_shows_in_the_ranges(tmp_path):
    found = replayed(tmp_path, beacon_log((3, 1, 0), wheel=0.9), task=BEACONS)
    (change,) = found.remedies[0]
    assert found.status == "failed" and change.name == "wheel" and 0.89 <= change.low <= 0.92


def test_an_undefined_output_is_named(tmp_path):
    task = TASK + "output root = sqrt(-1 - position^2) within 1"
    rows = np.column_stack([Cart().rows(), np.ones(61)])
    worst = replayed(tmp_path, as_text(rows, ["time", "position", "speed", "drive", "root"]), task=task).unexplained[0]
    assert (worst.state, worst.excess, worst.first_line) == ("root", None, 2)


def test_a_next_plant_without_noise_is_tested_through_its_output(tmp_path):
    task = "state p, v input u in [-1, 1] hidden p, v output y = 3 * p within 0.01 next p = p + v next v = v + u "
    task += "init p, v = 0 task stay true"
    commands = np.sin(np.arange(40.0))
    position = 5 + np.cumsum(np.append(0, 0.3 + np.cumsum(np.append(0, commands))))[:40]
    rows = np.column_stack([3 * position, commands])
    assert replayed(tmp_path, as_text(rows, ["y", "u"], "{:.10f}"), task=task).status == "ok"
    rows[20:, 0] += 0.2
    assert replayed(tmp_path, as_text(rows, ["y", "u"], "{:.10f}"), task=task).status == "failed"


@pytest.mark.parametrize("start", [4.0, 16.0])
def test_the_first_guess_at_a_hidden_level_stays_where_its_root_is_defined(tmp_path, start):
    task = "state upper, lower input u in [0, 1] disturbance w in [-0.01, 0.01] hidden upper sensor lower within 0.1 "
    task += "next upper = upper - 0.03 * sqrt(upper) + 0.2 * u + w next lower = 0.99 * lower + 0.03 * sqrt(upper) "
    task += "init upper in [3.9, 4.1] and lower = 6 task stay true"
    random, upper, lower, rows = np.random.default_rng(0), start, 6.0, []
    for command in random.uniform(0, 1, 120):
        rows.append([lower + 0.099 * random.choice([-1, 1]), command])
        upper, lower = upper - 0.03 * upper**0.5 + 0.2 * command, 0.99 * lower + 0.03 * upper**0.5
    assert replayed(tmp_path, as_text(rows, ["lower", "u"]), task=task).status == "ok"
