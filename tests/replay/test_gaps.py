"""A log that is not examined whole does not pass, and one that is misread gets the option that reads it."""

import shlex
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from replay.cart import HEADER, PERIOD, Cart, as_text, interleaved, replayed
from support.programs import ROOT, velc
from velc.language import read_task
from velc.replay import replay
from velc.simulate import Extremes, corners, simulate


def blanked(rows, where):
    rows[where] = np.nan
    return rows


def late_tick(at, by=PERIOD):
    return Cart(ticks=PERIOD * np.arange(61) + by * (np.arange(61) >= at))


def two_topics(cart):
    return interleaved((cart.ticks, 1, cart.measured(cart.ticks)), (cart.ticks + 0.001, 3, cart.commands))


@pytest.mark.parametrize(
    ("where", "lines", "reason"),
    [
        (np.s_[1:, 3], (3, 60), "`drive` is missing"),
        (np.s_[30, 3], (32, 32), "`drive` is missing"),
        (np.s_[:5, 3], (2, 6), "`drive` is missing"),
        (np.s_[20:40, 2], (21, 42), "`speed` is missing"),
        (np.s_[3:, 1], (4, 62), "`position` is missing"),
        (np.s_[-1, 1], (61, 62), "`position` is missing"),
        (np.s_[40:, 1:], (41, 62), "no state is measured"),
        (np.s_[:20, 1:], (2, 22), "no state is measured"),
        (np.s_[-1, 0], (62, 62), "the time is missing"),
    ],
)
def test_missing_values_that_cannot_be_bridged_fail_unless_allowed(tmp_path, where, lines, reason):
    rows = blanked(Cart().rows(), where)
    result = replayed(tmp_path, rows)
    assert (result.status, result.unexplained) == ("failed", ())
    assert reason in [gap.reason for gap in result.unexamined]
    gap = next(gap for gap in result.unexamined if gap.reason == reason)
    assert (gap.first_line, gap.last_line) == lines
    assert replayed(tmp_path, rows, allow_gaps=True).status == "ok"


@pytest.mark.parametrize("lost", [np.s_[1], np.s_[30], np.s_[-2], np.s_[20:25], np.s_[15:45]])
def test_lost_rows_fail_unless_allowed(tmp_path, lost):
    rows = np.delete(Cart().rows(), lost, 0)
    result = replayed(tmp_path, rows)
    assert (result.status, result.unexplained) == ("failed", ())
    (gap,) = result.unexamined
    assert "the time jumps" in gap.reason and gap.last_line == gap.first_line + 1
    assert replayed(tmp_path, rows, allow_gaps=True).status == "ok"


def test_missing_measurements_are_bridged_and_hide_no_shove(tmp_path):
    where = np.s_[28:33, 1:3]
    result = replayed(tmp_path, blanked(Cart().rows(), where))
    assert (result.status, result.steps, result.bridged) == ("ok", 59, 10)
    worst = replayed(tmp_path, blanked(Cart(shove=1.5, during=[30]).rows(), where)).unexplained[0]
    assert worst.last_line >= 29 and worst.first_line <= 35


@pytest.mark.parametrize("step", [0, 31])
def test_an_unknown_command_hides_no_more_than_its_range(tmp_path, step):
    rows = blanked(Cart(shove=8, during=[step]).rows(), np.s_[30, 3])
    result = replayed(tmp_path, rows, allow_gaps=True)
    assert (result.status, result.unexplained[0].state) == ("failed", "speed")
    assert result.unexplained[0].first_line <= step + 2 < result.unexplained[0].last_line


@pytest.mark.parametrize("at", [1, 30, 60])
@pytest.mark.parametrize("by", [0.02, 0.05, -0.02])
@pytest.mark.parametrize("logger", [Cart.rows, two_topics])
def test_a_late_tick_fails_and_is_blamed_on_the_timing(tmp_path, logger, at, by):
    rows = logger(late_tick(at, by))
    result = replayed(tmp_path, rows)
    assert (result.status, result.remedies, result.suspect.option) == ("failed", (), "--as-stamped")
    assert f"the time jumps by {PERIOD + by:.3g} s" in result.unexamined[0].reason or logger is two_topics
    assert replayed(tmp_path, rows, as_stamped=True).status == "ok"


def test_a_late_tick_shows_in_a_faster_log(tmp_path):
    cart = late_tick(30, 0.02)
    result = replayed(tmp_path, cart.rows(cart.every(0.01)))
    assert result.status == "failed" and "a tick was early or late" in result.unexamined[0].reason


def test_times_as_stamped_hide_no_shove(tmp_path):
    cart = Cart(ticks=late_tick(30).ticks, shove=1.5, during=[29])
    assert replayed(tmp_path, cart.rows(), as_stamped=True).unexplained


def in_millimetres():
    return as_text(Cart().rows() * [1, 1000, 1000, 1]).replace("\n", "\ns,mm,mm/s,m/s2\n", 1)


def logged_on_change():
    still = np.zeros((40, 4))
    still[:, 0], still[1:, 3] = PERIOD * np.arange(40), np.nan
    return as_text(still)


def logged_as_applied():
    rows = Cart().rows()
    rows[:, 3] = np.append(0, rows[:-1, 3])
    return as_text(rows)


def jittering():
    return as_text(Cart(ticks=PERIOD * np.arange(61) + 0.01 * (np.arange(61) % 2)).rows())


@pytest.mark.parametrize(
    ("log", "cause", "option"),
    [
        (as_text(Cart().rows(), form="{:.2f}"), "too few digits", "--rounded"),
        (in_millimetres(), "`position` in mm", "--scale position=0.001 --scale speed=0.001"),
        (logged_on_change(), "only when it changes", "--hold"),
        (logged_as_applied(), "with no delay", "--applied"),
        (jittering(), "timing is uneven", "--as-stamped"),
        (as_text(Cart(ticks=0.04 * np.arange(61)).rows()), "0.04 s", "--as-stamped"),
        (as_text(Cart(ticks=0.06 * np.arange(61)).rows()), "0.06 s", "--as-stamped"),
        (as_text(Cart(ticks=0.01 * np.arange(61), delay=5).rows()), "changes about every 0.01 s", "--as-stamped"),
        (as_text(Cart().rows()[::2]), "the time jumps by 0.1 s", "--allow-gaps"),
        (as_text(Cart().rows() * [20, 1, 1, 1]), "grows by 1 a row", "--column step=time"),
        (as_text(np.column_stack([np.arange(61) // 20, Cart().rows()[:, 1:]])), "not go forward", "--column time="),
        (
            as_text(Cart().rows(), ["time", "position (m)", *HEADER[2:]]),
            "no column",
            "--column position='position (m)'",
        ),
        (as_text(Cart().rows()).encode("utf-16"), "not UTF-8", "--encoding utf-16"),
    ],
    ids=lambda value: value if len(value) < 50 else "log",
)
def test_the_message_names_the_cause_and_an_option_that_works(tmp_path, log, cause, option):
    replayed(tmp_path, log)
    done = velc("replay", "cart.vel", "log.csv", cwd=tmp_path)
    said = done.stdout + done.stderr
    assert done.returncode and cause in said and option in said and "would explain" not in said, said
    assert not said.startswith("the stated bounds explain")
    assert velc("replay", "cart.vel", "log.csv", *shlex.split(option), cwd=tmp_path).returncode == 0


def test_rounding_hides_no_steady_push(tmp_path):
    log = as_text(Cart(shove=0.2).rows(), form="{:.2f}")
    assert replayed(tmp_path, log).suspect is None
    assert replayed(tmp_path, log, rounded=True).remedies[0][0].name == "push"


def test_a_unit_that_the_log_does_not_state_gets_no_absurd_ranges(tmp_path):
    rows = Cart().rows() * [1, 1, 1000, 1]
    result = replayed(tmp_path, rows)
    assert result.unexplained and result.remedies == ()
    assert replayed(tmp_path, rows, scales={"speed": 0.001}).status == "ok"


@pytest.mark.parametrize("task", ["examples/paper/tora.vel", "examples/paper/quad_hover.vel"])
def test_a_nonlinear_plant_with_exact_sensors_is_bridged(tmp_path, task):
    model = read_task(ROOT / task).model
    low, high = np.array([(float(each.range.low), float(each.range.high)) for each in model.inputs]).T
    commands = (low + (high - low) * (0.5 + 0.08 * np.sin(0.9 * step + np.arange(len(low)))) for step in count())
    controller = SimpleNamespace(reset=lambda: None, step=lambda _: (next(commands), 0))
    run = simulate(model, controller, corners(model)[0], 60, Extremes(1))
    rows = np.column_stack([np.arange(61), run.measurements, run.commands])

    def unexplained(rows):
        header = ["step", *(each.name for each in (*model.states, *model.inputs))]
        (tmp_path / "log.csv").write_text(as_text(rows, header, "{:.17g}"))
        return replay(ROOT / task, tmp_path / "log.csv", {}).unexplained

    assert unexplained(np.delete(rows, np.s_[20:27], 0)) == ()
    assert unexplained(blanked(rows, np.s_[20:28, 1 : 1 + len(model.states)])) == ()
    rows[28:, 1] += 0.05
    assert unexplained(rows)


def test_a_time_in_the_wrong_unit_is_refused(tmp_path):
    assert "grows by about 5e-11 s" in replayed(tmp_path, Cart().rows(), time_unit="ns").message


@pytest.mark.parametrize("columns", [[1], [1, 2], [3]])
@pytest.mark.parametrize("part", [np.s_[:40], np.s_[40:100], np.s_[-40:]])
@pytest.mark.parametrize("logger", [two_topics, lambda cart: cart.rows(cart.every(0.01))])
def test_a_signal_that_falls_silent_never_passes(tmp_path, logger, part, columns):
    rows = logger(Cart())
    scale = len(rows) // 120
    rows[slice(*(end and scale * end for end in (part.start, part.stop))), columns] = np.nan
    result = replayed(tmp_path, rows)
    assert (result.status, result.unexplained) == ("failed", ()) and result.unexamined and result.skipped >= 10
    assert replayed(tmp_path, rows, allow_gaps=True).status == "ok"
