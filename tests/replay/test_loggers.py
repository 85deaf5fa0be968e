"""The same cart as different loggers record it. Each log is explained, and none hides a shove or a bad sensor."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from replay.cart import HEADER, PERIOD, TASK, Cart, as_text, interleaved, replayed


def restamped(cart, title, stamp, times=None):
    header, *lines = as_text(cart.rows(times), [title, *HEADER[1:]]).splitlines()
    rows = (line.split(",", 1) for line in lines)
    return "\n".join([header, *(f"{stamp(float(time))},{rest}" for time, rest in rows), ""])


def plain(cart):
    return cart.rows()


def microseconds(cart):
    return restamped(cart, "timestamp", lambda time: round(12e6 + time * 1e6))


def milliseconds_in_the_title(cart):
    return restamped(cart, "Time (ms)", lambda time: round(time * 1e3))


def ardupilot(cart):
    return restamped(cart, "TimeUS", lambda time: round(time * 1e6))


def calendar(cart):
    start = datetime(2024, 12, 31, 23, 59, 59, tzinfo=UTC)
    return restamped(cart, "timestamp", lambda time: (start + timedelta(seconds=time)).isoformat())


def seconds_and_nanoseconds(cart):
    title = "header.stamp.sec,header.stamp.nanosec"
    return restamped(cart, title, lambda time: "{},{}".format(*divmod(17 * 10**17 + round(time * 1e9), 10**9)))


def rostopic_at_five_times_the_rate(cart):
    text = restamped(cart, "%time", lambda time: 17 * 10**17 + round(time * 1e9), cart.every(0.01))
    return text.replace("position,speed,drive", "field.position,field.speed,field.drive")


def fifty_times_the_rate(cart):
    return cart.rows(cart.every(0.001))


def starting_between_ticks(cart):
    return cart.rows(cart.every(0.01))[3:]


def a_rate_that_does_not_divide(cart):
    return cart.rows(cart.every(0.004))


def faster_at_uneven_times(cart):
    return cart.rows(np.union1d(cart.ticks.round(4), cart.random.uniform(0, 3, 200).round(4)))


def late_stamps(cart):
    rows = cart.rows()
    rows[:, 0] += cart.random.uniform(0, 0.01, len(rows))
    return rows


def faster_with_late_stamps(cart):
    rows = cart.rows(cart.every(0.01))
    rows[:, 0] += cart.random.uniform(0, 0.002, len(rows))
    return rows


def a_drifting_clock(cart):
    return cart.rows() * [1.02, 1, 1, 1]


def each_measurement_five_times(cart):
    rows = cart.rows().repeat(5, 0)
    rows[:, 0] = 0.01 * np.arange(len(rows))
    return rows


def each_measurement_several_times(cart):
    times = cart.every(0.004)
    return np.column_stack([times, cart.rows()[(times / PERIOD + 1e-9).astype(int), 1:]])


def two_topics(cart, latency=0.001):
    return interleaved((cart.ticks, 1, cart.measured(cart.ticks)), (cart.ticks + latency, 3, cart.commands))


def plotjuggler(cart):
    header = ["__time", "/cart/state/position", "/cart/state/speed", "/cart/drive/data"]
    return as_text(two_topics(cart) + np.array([1.7e9, 0, 0, 0]), header)


def a_slow_controller(cart):
    return two_topics(cart, 0.04)


def commands_logged_first(cart):
    return two_topics(cart, -0.001)


def topics_at_the_same_times(cart):
    return two_topics(cart, 0)


def topics_filled_forward(cart):
    rows = two_topics(cart)
    for before, row in pairwise(rows):
        row[:] = np.where(np.isnan(row), before, row)
    return rows


def three_topics(cart):
    position, speed = cart.measured(cart.ticks).T
    return interleaved(
        (cart.ticks, 1, position), (cart.ticks + 0.002, 2, speed), (cart.ticks + 0.004, 3, cart.commands)
    )


def sensors_at_their_own_rates(cart):
    slow, fast = cart.every(1 / 30)[:-1] + 0.003, cart.every(0.007)
    position, speed = cart.measured(slow)[:, 0], cart.measured(fast)[:, 1]
    return interleaved((slow, 1, position), (fast, 2, speed), (cart.ticks, 3, cart.commands))


def a_sensor_at_half_the_rate(cart):
    rows = cart.rows()
    rows[1::2, 1] = np.nan
    return rows


def a_units_row(cart):
    return as_text(cart.rows()).replace("\n", "\ns,m,m/s,m/s^2\n", 1)


def cp1252_cut_short(cart):
    text = as_text(cart.rows()).replace(",", ";").replace(".", ",").replace("\n", ";21\r\n")
    return text.replace(";21", ";temp °C", 1).encode("cp1252")[:-20]


def rows_without_their_unused_last_cell(cart):
    header, *lines = as_text(cart.rows()).splitlines()
    return "\n".join([header + ",event", *(line + ",ok" * (index < 10) for index, line in enumerate(lines))])


def true_and_measured_states(cart):
    rows = np.column_stack([cart.ticks, cart.states, cart.rows()[:, [3, 1, 2]]])
    return as_text(rows, [*HEADER, "measured_position", "measured_speed"])


def three_decimals(cart):
    return as_text(cart.rows(), form="{:.3f}")


def far_from_the_origin(cart):
    return cart.rows() + np.array([0, 5e6, 0, 0])


LOGGERS = [
    plain,
    microseconds,
    milliseconds_in_the_title,
    ardupilot,
    calendar,
    seconds_and_nanoseconds,
    rostopic_at_five_times_the_rate,
    fifty_times_the_rate,
    starting_between_ticks,
    a_rate_that_does_not_divide,
    faster_at_uneven_times,
    late_stamps,
    faster_with_late_stamps,
    a_drifting_clock,
    each_measurement_five_times,
    each_measurement_several_times,
    two_topics,
    plotjuggler,
    a_slow_controller,
    commands_logged_first,
    topics_at_the_same_times,
    topics_filled_forward,
    three_topics,
    sensors_at_their_own_rates,
    a_sensor_at_half_the_rate,
    a_units_row,
    cp1252_cut_short,
    rows_without_their_unused_last_cell,
    true_and_measured_states,
    three_decimals,
    far_from_the_origin,
]


@pytest.mark.parametrize("logger", LOGGERS)
def test_a_cart_within_its_bounds_is_explained_whole(tmp_path, logger):
    result = replayed(tmp_path, logger(Cart()))
    assert result.status == "ok", result
    assert 58 <= result.steps <= 60 and result.clock


@pytest.mark.parametrize("logger", LOGGERS)
def test_a_shove_is_found_and_measured(tmp_path, logger):
    result = replayed(tmp_path, logger(Cart(shove=0.25)))
    assert (result.status, result.suspect, result.unexamined) == ("failed", None, ()), result
    (push,) = result.remedies[0]
    assert push.name == "push" and 0.2 <= push.high <= 0.4


@pytest.mark.parametrize("logger", LOGGERS)
def test_sensors_at_twice_their_error_are_found(tmp_path, logger):
    result = replayed(tmp_path, logger(Cart(blur=2)))
    assert (result.status, result.suspect) == ("failed", None), result
    assert {change.name for change in result.remedies[-1]} <= {"position", "speed"}
    assert all(change.high <= 2.3 * {"position": 0.002, "speed": 0.01}[change.name] for change in result.remedies[-1])


def test_a_row_between_two_ticks_is_examined_too(tmp_path):
    cart = Cart()
    rows = cart.rows(cart.every(0.01))
    rows[102, 1] += 0.02
    worst = replayed(tmp_path, rows).unexplained[0]
    assert worst.state == "position" and worst.first_line <= 104 <= worst.last_line <= worst.first_line + 10


def test_a_next_plant_is_read_at_the_ticks_of_a_faster_log(tmp_path):
    task = "period 0.05 state x input u in [-1, 1] next x = x + u init x = 0 task achieve (x > 1)"
    commands = np.sin(np.arange(30.0)).repeat(5)
    rows = np.column_stack([0.01 * np.arange(150), np.append(0, np.cumsum(commands / 5)[:-1]), commands])[2:]
    result = replayed(tmp_path, as_text(rows, ["t", "x", "u"]), task=task)
    assert (result.status, result.steps) == ("ok", 28)
    rows[100:, 1] += 0.01
    assert replayed(tmp_path, as_text(rows, ["t", "x", "u"]), task=task).unexplained[0].excess == pytest.approx(
        0.01, 0.01
    )


def test_a_longer_delay_is_applied_at_any_rate(tmp_path):
    cart, task = Cart(delay=3), TASK.replace("delay 1", "delay 3")
    for seconds in (0.05, 0.01, 0.004):
        assert replayed(tmp_path, cart.rows(cart.every(seconds)), task=task).status == "ok"
        assert replayed(tmp_path, cart.rows(cart.every(seconds))).unexplained
