import json
import os
import shutil
import sys

import numpy as np
import pytest

import velrt
from support.damage import damaged_copies
from support.made import KINDS, made_bundle, made_controller
from support.programs import ROOT, run
from support.tasks import edit


@pytest.fixture
def bundle(tmp_path):
    return made_bundle(tmp_path / "bundle", made_controller(**KINDS["full"]))


def test_it_names_its_interface(bundle):
    controller = velrt.load(str(bundle))
    assert (controller.states, controller.inputs, controller.period) == (("x", "y", "z"), ("u", "v"), 0.05)
    assert (controller.readings, controller.delay) == (controller.states, 3)


def test_its_readings_are_the_measured_states_and_then_the_rest(tmp_path):
    controller = velrt.load(made_bundle(tmp_path, made_controller(**KINDS["everything"])))
    assert controller.states == ("x", "z")
    assert controller.readings == ("x", "z", "range", "bearing", "goal", "go", "left", "u")


def test_it_imports_only_numpy(bundle):
    script = (
        "import sys, numpy; before = set(sys.modules); import velrt; velrt.load(sys.argv[1]).step([0, 0, 0]);"
        "print({name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names - {'numpy'})"
    )
    assert run(sys.executable, "-c", script, bundle) == "{'velrt'}\n"


@pytest.mark.parametrize("x", [0.0, [0, 0], [0, 0, 0, 0], [[0, 0, 0]], None])
def test_a_wrong_shape_is_an_error_that_does_not_use_up_a_step(bundle, x):
    controller = velrt.load(bundle)
    with pytest.raises(ValueError, match=r"one number for each of \('x', 'y', 'z'\)"):
        controller.step(x)
    assert controller.step([0, 0, 0])[0].tolist() == velrt.load(bundle).step([0, 0, 0])[0].tolist()


@pytest.mark.filterwarnings("error")
def test_a_double_too_large_for_a_float_is_invalid(bundle):
    assert velrt.load(bundle).step(np.array([0, 1e300, 0]))[1] is velrt.Status.INVALID


def test_the_caller_owns_both_arrays(bundle):
    careless, careful = velrt.load(bundle), velrt.load(bundle)
    for value in (0.1, 0.2, 0.1, 9, 0):
        x = np.full(3, value, np.float32)
        u, _ = careless.step(x)
        assert (x == np.float32(value)).all()
        assert u.tolist() == careful.step(x)[0].tolist()
        u[:] = 99


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"format":2', '"format":3', "reads up to version 2"),
        ('"format":2', '"format":1', "damaged"),
        ('"delay":3,"history":3', '"delay":2,"history":2', "has shape"),
        ('"history":3', '"history":3,"history":3', "duplicate key"),
        ('"segment":2', '"segment":-1', "must be from 0"),
        ('"idle":0.25', '"idle":NaN', "not finite"),
        ('"idle":0.25', '"idle":"0.25"', "must be a number"),
        ('"idle":0.25', '"idle":2', "outside its range"),
        ('"gain"', '"gains"', "lacks the key 'gain'"),
        ("{", "[" * 100_000, "nested too deeply"),
        ("}]}]}}}", "", "cut off"),
        ('"is_angle":true', '"is_angle":false', "does not match its digest"),
        ('"digest":"', '"digest":"0', "does not match its digest"),
    ],
    ids=lambda value: value[:20],
)
def test_damage_is_named(bundle, old, new, reason):
    path = bundle / "certificate.json"
    edit(path, old.encode(), new.encode())
    with pytest.raises(velrt.BundleError, match=reason):
        velrt.load(bundle)


def flipped_signs(tree):
    """Flips the sign of one number after another in the controller's tables, guards and commands, and restores it."""
    controller = tree.get("certificate", tree)["controller"]
    guards = [branch["guard"]["centre"] for branch in controller["start"] if branch["guard"]]
    tables = [segment[name] for segment in controller["segments"] for name in ("reference", "command", "gain")]
    lists = [(each["values"] if "shape" in each else each["values"]["values"]) for each in guards + tables]
    places = [(numbers, index) for numbers in lists for index in {0, len(numbers) // 2, len(numbers) - 1}]
    for command in controller["interface"]["inputs"]:
        places += [(command["limits"], 0), (command["limits"], 1), (command, "idle")]
    for numbers, index in places:
        if numbers[index]:
            numbers[index] *= -1
            yield
            numbers[index] *= -1


@pytest.mark.parametrize("kind", ["made", "errand", "parked", "spin", "two_sides"])
def test_a_flipped_sign_is_refused(bundle, tmp_path, kind):
    """Format 2 has a digest, and format 1 has a copy of its numbers in the ONNX."""
    if kind != "made":
        bundle = shutil.copytree(ROOT / "tests/pinned/format1" / kind, tmp_path / kind)
    path, reasons = bundle / "certificate.json", []
    tree = json.loads(path.read_bytes())
    for _ in flipped_signs(tree):
        path.write_text(json.dumps(tree))
        with pytest.raises(velrt.BundleError, match="is damaged") as refusal:
            velrt.load(bundle)
        reasons.append(str(refusal.value))
    assert sum(("digest" if kind == "made" else f"{kind}.onnx") in reason for reason in reasons) >= 8
    path.write_text(json.dumps(tree))
    assert velrt.load(bundle).inputs


def test_format_1_with_another_successor_is_refused(tmp_path):
    path = shutil.copytree(ROOT / "tests/pinned/format1/words", tmp_path / "words") / "certificate.json"
    tree = json.loads(path.read_bytes())
    tree["controller"]["segments"][-1]["successors"][0]["segment"] = 0
    path.write_text(json.dumps(tree))
    with pytest.raises(velrt.BundleError, match=r"not those of words\.onnx"):
        velrt.load(path.parent)
    (path.parent / "words.onnx").unlink()
    assert velrt.load(path.parent).inputs == ("output",)


def test_only_a_plain_file_of_bounded_size_is_read(bundle, tmp_path):
    path = bundle / "certificate.json"
    outside = path.rename(tmp_path / "outside.json")
    with pytest.raises(velrt.BundleError, match="cannot read"):
        velrt.load(bundle)
    for make in (lambda: path.symlink_to(outside), lambda: os.mkfifo(path)):
        make()
        with pytest.raises(velrt.BundleError, match="not a plain file"):
            velrt.load(bundle)
        path.unlink()
    os.truncate(outside.rename(path), 2**30)
    with pytest.raises(velrt.BundleError, match="larger than"):
        velrt.load(bundle)


def test_a_damaged_bundle_is_refused_or_steps_without_an_exception(bundle):
    path, refused = bundle / "certificate.json", 0
    for data in damaged_copies(path.read_bytes(), 1000):
        path.write_bytes(data)
        try:
            controller = velrt.load(bundle)
        except velrt.BundleError:
            refused += 1
        else:
            assert all(np.isfinite(controller.step([0, 0, 0])[0]).all() for _ in range(10))
    assert refused > 400
