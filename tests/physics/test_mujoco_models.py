"""The examples that have only encoders describe their MuJoCo models, and the driver passes nothing but counts."""

import numpy as np
import pytest
from examples.mujoco.drive import ENCODERS, PAYLOAD, drive

from velc.language import read_task
from velc.replay import replay
from velrt import Status


class Recorder:
    """Feeds back the readings and their differences, and keeps a log."""

    def __init__(self, law, period):
        self.law, self.period = law, period

    def reset(self):
        self.rows = []

    def step(self, x):
        before = self.rows[-1][:-1] if self.rows else x
        self.rows.append(np.append(x, self.law(x, (x - before) / self.period)))
        return self.rows[-1][-1:], Status.RUNNING


@pytest.mark.parametrize(
    ("task", "start", "law", "counts"),
    [
        (ENCODERS, [0, 0, 0.12, 0], lambda x, v: x @ [1, 35] + v @ [2, 8], [0.0005, np.pi / 2048]),
        (PAYLOAD, [0, 0], lambda x, v: 4 + 15 * (0.5 - x[0]) - 2 * v[0], [np.pi / 8192]),
    ],
    ids=["encoders", "payload"],
)
def test_the_task_explains_what_mujoco_does(tmp_path, task, start, law, counts):
    model = read_task(task).model
    recorder = Recorder(law, float(model.period))
    drive(task, recorder, start, seconds=2)
    whole = np.array(recorder.rows)[:, :-1] / counts
    assert whole == pytest.approx(np.round(whole), abs=1e-6) and (np.ptp(whole, axis=0) > 50).all()
    names = [*(state.name for state in model.states if not state.is_hidden), model.inputs[0].name]
    np.savetxt(tmp_path / "log.csv", recorder.rows, delimiter=",", header=",".join(names), comments="")
    assert replay(task, tmp_path / "log.csv", {}).status == "ok"
