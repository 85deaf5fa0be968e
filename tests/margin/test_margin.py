import json
from fractions import Fraction

import pytest

import velc
from support import programs
from support.tasks import TOO_FAR, write_task
from velc.margin import growth, margins
from velc.margin.bracket import LARGEST, RESOLUTION, bracket
from velc.synthesis import NoProof

# The last step's disturbance and sensor error cannot be answered, so the task is possible iff |w| + |error| <= 0.2.
STEP = """\
state x
input u in [-2, 2]
disturbance w in [-0.02, 0.02]
parameter bias in [0, 0]
sensor x within 0.01
next x = x + u + w + bias
init x in [-0.5, 0.5]
task achieve (x in [0.8, 1.2]) within 3 steps
"""


@pytest.mark.parametrize("threshold", [1, 1.05, 3.9, 4, 77, 1000])
def test_the_bracket_closes_round_the_threshold(threshold):
    good, bad = bracket(lambda factor: factor <= threshold)
    assert good <= threshold < bad <= RESOLUTION * good
    assert Fraction(f"{float(good):.3g}") == good


def test_the_bracket_ends_where_everything_passes():
    assert bracket(lambda _: True) == (LARGEST, None)


def test_a_margin_is_near_the_true_threshold_and_builds_as_printed(tmp_path):
    done = programs.velc("margin", write_task(tmp_path, STEP), "--only", "w", "--json")
    outcome = json.loads(done.stdout)
    assert (done.returncode, outcome["status"], outcome["together"]) == (0, "ok", None)
    assert "trying w at" in done.stderr
    (found,) = outcome["each"]
    assert 7 <= found["factor"] <= 9.5 and found["factor"] < found["failed_at"]
    wider = STEP.replace("disturbance w in [-0.02, 0.02]", *found["statements"])
    assert velc.build(write_task(tmp_path, wider), tmp_path / "out")


def test_each_range_grows_alone_about_its_middle_and_then_all_together(tmp_path, monkeypatch):
    def synthesise(model, *_):
        span = model.disturbances[0].range
        if float(span.high - span.low) / 2 + float(model.states[0].sensor.size) > 0.2:
            raise NoProof("too wide")

    monkeypatch.setattr(growth, "synthesise", synthesise)
    result = margins(write_task(tmp_path, STEP.replace("[-0.02, 0.02]", "[0.98, 1.02]")))
    assert [each.names for each in (*result.each, result.together)] == [("x",), ("w",), ("x", "w")]
    for each, threshold in zip((*result.each, result.together), [18, 9.5, 0.2 / 0.03], strict=True):
        assert each.factor <= threshold < each.failed_at
    assert result.together.statements == ("sensor x within 0.0617", "disturbance w in [0.8766, 1.1234]")
    assert result.exact == ("bias",)


def test_the_error_of_an_output_grows_and_a_hidden_state_has_none(tmp_path, monkeypatch):
    def synthesise(model, *_):
        if float(model.outputs[0].sensor.size) > 0.05:
            raise NoProof("too wide")

    monkeypatch.setattr(growth, "synthesise", synthesise)
    task = write_task(tmp_path, STEP.replace("sensor x", "hidden x output y = 2 * x"))
    (found,) = margins(task, only=["y"]).each
    assert found.factor <= 5 < found.failed_at
    assert found.statements == (f"output y = ... within {found.factor / 100:.12g}",)
    assert "these have: y, w" in margins(task, only=["x"]).message


def test_the_margin_of_an_output_builds_as_printed(tmp_path):
    plant = "state x input u in [-1, 1] disturbance w in [-0.01, 0.01] next x = x + u + w init x = 0"
    task = write_task(tmp_path, f"{plant} hidden x output y = 2 * x within 0.01 task stay (x in [0.9, 1.1])")
    (found,) = margins(task, only=["y"]).each
    assert 4 < found.factor < 20  # An error of 0.2 in y hides the whole goal.
    task.write_text(task.read_text().replace("within 0.01", f"within {found.factor / 100}"))
    assert velc.build(task, tmp_path / "bundle")


def test_a_task_that_does_not_build_has_no_margin(tmp_path):
    result = margins(write_task(tmp_path, TOO_FAR), time_limit=10)
    assert result.status == "failed" and "builds as it stands" in result.message


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        (STEP, {"only": ["bias"]}, "these have: x, w"),
        (STEP, {"time_limit": 0}, "positive"),
        (STEP.replace("0.02", "0").replace("0.01", "0"), {}, "no uncertainty"),
        (STEP + "???", {}, "walk.vel:9"),
    ],
)
def test_a_wrong_request_is_invalid(tmp_path, text, options, reason):
    result = margins(write_task(tmp_path, text), **options)
    assert result.status == "invalid" and reason in result.message
