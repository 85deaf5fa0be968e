"""One log, as different programs and people save it."""

import numpy as np
import pytest

from velc.language import TaskError, read_sources
from velc.replay.log import read_log

TASK = """\
period 0.5 state pos_x input u in [-1, 1] next pos_x = pos_x + u init pos_x = 0 task achieve (pos_x >= 1)
"""
LOG = "time,pos_x,u\n0,0,0.25\n0.5,0.25,-0.5\n1.0,-0.25,1\n1.5,0.75,0\n"


def read(tmp_path, content, task=TASK, **renamed):
    (tmp_path / "log.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_log(tmp_path / "log.csv", read_sources({"t.vel": task.encode()}, "t.vel"), renamed)


@pytest.mark.parametrize(
    "content",
    [
        LOG,
        "\ufeff" + LOG.replace("\n", "\r\n"),
        LOG.replace(",", "\t"),
        LOG.replace(",", "   "),
        LOG.replace(",", ", "),
        LOG.replace(",", ";").replace(".", ","),
        LOG.replace("time,pos_x,u", '"Time","POS X","U"'),
        LOG.replace("\n", ",\n").replace("-", "−"),
        "Run 7, pos_x only\n\n" + LOG.replace("\n0.5", "\n,,\n\n0.5"),
        "# " + LOG,
        "u,note,Pos-X,t\n" + '0.25,"a, b",0,7\n-0.5,,0.25,7.51\n1,x,-0.25,7.99\n0,,"0.75",8.5',
        LOG.replace("\n0.5", "\n1").replace("\n1.0", "\n2").replace("\n1.5", "\n3").replace("time", "step"),
    ],
)
def test_every_spelling_gives_the_same_steps(tmp_path, content):
    log = read(tmp_path, content)
    assert log.states[:, 0].tolist() == [[0, 0], [0.25, 0], [-0.25, 0], [0.75, 0]]
    assert log.commands[:, 0, 0].tolist() == [0.25, -0.5, 1, 0]
    assert (log.steps.tolist(), log.gaps.tolist()) == ([0, 1, 2], [])
    assert log.clock


@pytest.mark.parametrize(
    ("old", "new", "steps", "gaps"),
    [
        ("1.5,", "9.5,", [0, 1], [4]),
        ("0.5,0.25,", "0.5,,", [2], [2, 3]),
        ("-0.5\n", "NaN\n", [0, 2], [3]),
        ("0.75,0\n", "0.7", [0, 1], [4]),
        ("0.75,0\n", "0.75,\n", [0, 1, 2], []),
    ],
)
def test_no_step_spans_a_gap(tmp_path, old, new, steps, gaps):
    log = read(tmp_path, LOG.replace(old, new))
    assert (log.steps.tolist(), log.lines[log.gaps].tolist()) == (steps, gaps)


def test_a_step_needs_the_command_that_acts_in_it(tmp_path):
    assert read(tmp_path, LOG + "5,1,0\n5.5,1,0\n6,1,0", TASK + "delay 1").steps.tolist() == [1, 2, 5]


def test_a_column_may_have_another_title(tmp_path):
    log = read(tmp_path, LOG.replace("time,pos_x", "clock,east (m)"), pos_x="east (m)", time="clock")
    assert (log.clock, log.states[1, 0, 0]) == ("clock", 0.25)


def test_names_that_differ_only_in_case_keep_their_own_columns(tmp_path):
    log = read(tmp_path, "U,u\n5,1\n6,0\n", TASK.replace("pos_x", "U"))
    assert (log.states[:, 0, 0].tolist(), log.commands[:, 0, 0].tolist(), log.clock) == ([5, 6], [1, 0], None)


def test_fine_numbers_carry_their_rounding(tmp_path):
    log = read(tmp_path, "pos_x,u\n0.5,0.123457\n0.1234,12.3457\n")
    assert log.states[:, 0, 1] == pytest.approx([5e-5, 5e-5])
    assert np.allclose(log.commands[:, 0, 1], [5e-7, 5e-5], atol=0)


@pytest.mark.parametrize(
    ("content", "line", "reason"),
    [
        (LOG.replace("pos_x", "pos_x (mm)"), 1, "did you mean `pos_x (mm)`?"),
        (LOG.replace("time", "pos_x"), 1, "could both be `pos_x`"),
        (LOG.replace(".", ","), 2, "decimal commas"),
        (LOG.replace(",", ";").replace("0.75", "1,000"), 5, "thousands"),
        (LOG.replace("0.75", "0.75 m"), 5, "`0.75 m` under `pos_x` is not a number"),
        (LOG.replace("0.75", "inf"), 5, "too large"),
        (LOG.replace("1.5,", "1.0,"), 5, "does not go forward"),
        ("time,pos_x,u\n0,0,0\n500,0,0\n1000,0,0", 2, "grows by about 500 a row, and a step takes 0.5"),
        ("time,pos_x,u\n0,0,0\n0.6,0,0\n1.2,0,0", 2, "grows by about 0.6"),
        ("time,pos_x,u\n0,0,0\n", 1, "no whole step"),
        ("time,pos_x,u\n0,0,\n0.5,0,\n", 1, "a number under `u`"),
        (LOG.replace("0.75", '"0.75'), 1, "as CSV"),
        ("nothing", 1, "as CSV"),
        (LOG.encode("utf-16"), 1, "not UTF-8"),
    ],
)
def test_a_log_that_cannot_be_read_names_the_line_and_the_cause(tmp_path, content, line, reason):
    with pytest.raises(TaskError) as caught:
        read(tmp_path, content)
    assert reason in str(caught.value)
    assert caught.value.place.line == line
