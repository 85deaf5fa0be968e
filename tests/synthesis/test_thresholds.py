"""Tasks just past what can be done are refused for the right reason, and their twins just short of it are built."""

import pytest

import velc
from support.programs import ROOT
from synthesis.made_for import assert_survives

REASONS = {
    "cosine_peak": ["for `ensure (cos(x) <= 0.99)`", "at the start"],
    "deadline": ["for `achieve (x >= 5) within 1 s`", "in step 10", "misses by 4", "at its limit in 10 of 10 steps"],
    "hand_over": ["`ensure (x <= 1)`", "`ensure (x >= 1.05)`"],
    "late_command": ["for `stay (x in [-0.69, 0.69])`", "`x` may be anywhere in [-0.7", "`disturbance w`"],
    "one_tenth": ["for `achieve (x in [0.1, 0.1])`", "`x` is 0.1"],
    "resonance": ["for `always x in [-3, 3]`", "`x` may be anywhere in [-4"],
    "slow_leak": ["the loop does not close", "`fuel`"],
    "square_root": ["for the domain of sqrt", "at the start", "`level`"],
    "strong_wind": ["for `stay (x in [-50, 50])`", "`u` needs [-1.0", "`disturbance wind`"],
    "thin_wall": ["for `ensure not (x in [0.45, 0.46])`"],
}


def test_every_impossible_task_has_a_reason_and_a_twin():
    for folder in ("impossible", "twins"):
        assert {path.stem for path in (ROOT / "tests" / folder).glob("*.vel")} == set(REASONS)


@pytest.mark.parametrize("name", REASONS)
def test_an_impossible_task_is_refused_for_its_reason(name, tmp_path):
    result = velc.build(ROOT / f"tests/impossible/{name}.vel", tmp_path / "bundle")
    assert result.status == "failed"
    for words in REASONS[name]:
        assert words in result.message
    assert "--time-limit" not in result.message
    assert not [path for path in tmp_path.rglob("*") if path.suffix in (".c", ".h", ".onnx", ".json")]


@pytest.mark.parametrize("name", REASONS)
def test_its_twin_is_built(name, built):
    task = ROOT / f"tests/twins/{name}.vel"
    assert_survives(task, built(task))
