"""`velc sim` on a bundle whose controller reads only an output."""

import csv

import pytest

from support.forge import Leg, claim
from velc.bundle.building import pack
from velc.language import read_task
from velc.trial.running import Settings, try_out

TASK = """\
state x
input u in [-2, 2]
hidden x
output y = 2 * x within 0.02
next x = x + u
init x in [-1, 1]
task achieve (x in [-0.02, 0.02])
"""


@pytest.fixture
def bundle(tmp_path):
    (tmp_path / "blind.vel").write_text(TASK)
    certificate = claim(TASK, Leg(0, 1, gain=-0.5)).certificate
    for name, content in pack("blind", read_task(tmp_path / "blind.vel"), certificate).items():
        (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / name).write_bytes(content)
    return tmp_path / "out"


@pytest.mark.parametrize("noise", ["random", "worst"])
def test_it_runs_and_writes_its_files(bundle, tmp_path, noise):
    result = try_out(bundle, Settings(noise=noise), {"csv": tmp_path / "run.csv", "plot": tmp_path / "runs.svg"})
    assert result.status == "ok" and b"<svg" in (tmp_path / "runs.svg").read_bytes()
    first, _ = csv.DictReader((tmp_path / "run.csv").read_text().splitlines())
    assert float(first["measured_y"]) == pytest.approx(2 * float(first["x"]), abs=0.020001)


def test_a_wider_error_of_the_output_breaks_it(bundle):
    assert try_out(bundle, Settings(noise="worst", scale=5, only=("y",)), {}).status == "failed"
    assert "these have: y" in try_out(bundle, Settings(only=("x",)), {}).message
