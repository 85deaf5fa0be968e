"""One log, as different programs and people save it."""

import numpy as np
import pytest

from velc.language import TaskError, read_sources
from velc.replay.examination import examine
from velc.replay.formats import read_recording
from velc.replay.options import Options

TASK = """\
period 0.5 state pos_x input u in [-1, 1] next pos_x = pos_x + u init pos_x = 0 task achieve (pos_x >= 1)
"""
LOG = "time,pos_x,u\n0,0,0.25\n0.5,0.25,-0.5\n1.0,-0.25,1\n1.5,0.75,0\n"


def read(tmp_path, content, task=TASK, **renamed):
    (tmp_path / "log.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    model, options = read_sources({"t.vel": task.encode()}, "t.vel"), Options(renamed)
    return examine(read_recording(tmp_path / "log.csv", model, options), model, options)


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
        "# pos_x and u against time\nrate,2\n" + LOG.replace("\n1.0", "\n# halfway\n1.0"),
        "# " + LOG.replace(",", " "),
        LOG.replace("u\n", "u\n[s],[m],[1/s]\n"),
        LOG.replace("time,pos_x,u", "t_s,/robot/pos/x,/cmd/U/Data"),
        "time,pos_x,u\n0,0,0.25\n500,0.25,-0.5\n1000,-0.25,1\n1500,0.75,0",
        "time,pos_x,u\n09:59:59,0,0.25\n09:59:59.5,0.25,-0.5\n10:00:00,-0.25,1\n10:00:00.5,0.75,0",
        LOG.replace("u\n", "u,note\n").replace("-0.5\n", "-0.5,21 °C\n").encode("cp1252"),
    ],
)
def test_every_spelling_gives_the_same_steps(tmp_path, content):
    found = read(tmp_path, content)
    assert found.log.readings[:, 0, 0].tolist() == [0, 0.25, -0.25, 0.75]
    assert found.log.readings[:, 0, 1].max() < 1e-7
    assert found.recording.signals["u"].values.tolist() == [0.25, -0.5, 1, 0]
    assert found.log.commands[:, 0, 0].tolist() == [0.25, -0.5, 1]
    assert (found.coverage.steps, found.coverage.gaps) == (3, ())
    assert found.recording.clock


@pytest.mark.parametrize(
    ("old", "new", "steps", "gaps"),
    [
        ("1.5,", "9.5,", 2, [4]),
        ("0.5,0.25,", "0.5,,", 3, []),
        ("-0.5\n", "NaN\n", 2, [3]),
        ("0.75,0\n", "0.7", 2, []),
        ("0.75,0\n", ",0\n", 2, [4]),
        ("0.75,0\n", "0.75,\n", 3, []),
    ],
)
def test_no_step_spans_a_gap(tmp_path, old, new, steps, gaps):
    found = read(tmp_path, LOG.replace(old, new))
    assert (found.coverage.steps, [gap.first_line for gap in found.coverage.gaps], found.fits) == (steps, gaps, True)


def test_a_step_needs_the_command_that_acts_in_it(tmp_path):
    log = read(tmp_path, LOG + "50,1,0\n50.5,1,0\n51,1,0", TASK + "delay 1").log
    assert [link for link in log.links if log.commanded[link]] == [1, 2, 5]


def test_a_column_may_have_another_title(tmp_path):
    found = read(tmp_path, LOG.replace("time,pos_x", "clock,east (m)"), pos_x="east (m)", time="clock")
    assert (found.recording.clock, found.log.readings[1, 0, 0]) == ("clock", 0.25)


def test_names_that_differ_only_in_case_keep_their_own_columns(tmp_path):
    recording = read(tmp_path, "U,u\n5,1\n6,0\n", TASK.replace("pos_x", "U")).recording
    assert [each.values.tolist() for each in recording.signals.values()] == [[5, 6], [1, 0]]
    assert recording.clock is None


def test_a_variable_is_not_taken_for_the_measurement_of_another(tmp_path):
    task = TASK + "disturbance measured_pos_x in [0, 1]"
    found = read(tmp_path, "pos_x,u,measured_pos_x,measured_pos_x_\n1,0,2,3\n1,0,2,3\n", task)
    assert found.log.readings[:, 0, 0].tolist() == [3, 3]


def test_fine_numbers_carry_their_rounding(tmp_path):
    signals = read(tmp_path, "pos_x,u\n0.5,0.123457\n0.1234,12.3457\n").recording.signals
    assert signals["pos_x"].rounding == pytest.approx([5e-5, 5e-5], abs=1e-7)
    assert np.allclose(signals["u"].rounding, [5e-7, 5e-5], rtol=0.02, atol=0)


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
        ("time,pos_x,u\n0,0,0\n1,0,0\n2,0,0", 1, "grows by 1 a row, and a step takes 0.5"),
        (LOG.replace("time,pos_x", "/a/pos_x,/b/pos_x"), 1, "choose with --column pos_x=/a/pos_x"),
        (LOG + LOG, 6, "the header comes again"),
        ("0,0,0\n" + LOG, 1, "above the header"),
        (LOG.replace("\n0,", "\n9:61,"), 2, "is not a time"),
        ("time,pos_x,u\n0,0,0\n0.6,0,0\n1.2,0,0", 2, "grows by about 0.6"),
        ("time,pos_x,u\n0,0,0\n", 1, "no whole step"),
        ("time,pos_x,u\n0,0,\n0.5,0,\n", 1, "a number under `u`"),
        (LOG.replace("0.75", '"0.75'), 5, "as CSV"),
        ("nothing", 1, "as CSV"),
        (LOG.encode("utf-16"), 1, "not UTF-8"),
    ],
)
def test_a_log_that_cannot_be_read_names_the_line_and_the_cause(tmp_path, content, line, reason):
    with pytest.raises(TaskError) as caught:
        read(tmp_path, content)
    assert reason in str(caught.value)
    assert caught.value.place.line == line
