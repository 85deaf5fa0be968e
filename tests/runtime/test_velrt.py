import os
import sys

import numpy as np
import pytest

import velrt
from support.damage import damaged_copies
from support.made import KINDS, made_bundle, made_controller
from support.programs import run


@pytest.fixture
def bundle(tmp_path):
    return made_bundle(tmp_path / "bundle", made_controller(**KINDS["full"]))


def test_it_names_its_interface(bundle):
    controller = velrt.load(str(bundle))
    assert (controller.states, controller.inputs, controller.period) == (("x", "y", "z"), ("u", "v"), 0.05)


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
        ('"format":1', '"format":2', "only version 1"),
        ('"history":3', '"history":2', "wrong shape"),
        ('"history":3', '"history":3,"history":3', "duplicate key"),
        ('"segment":2', '"segment":-1', "out of range"),
        ('"idle":0.25', '"idle":NaN', "not finite"),
        ('"idle":0.25', '"idle":"0.25"', "other than numbers"),
        ('"idle":0.25', '"idle":2', "outside its range"),
        ('"gain"', '"gains"', "'gain' is missing"),
        ("{", "[" * 100_000, "recursion"),
        ("]}]}}", "", "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_damage_is_named(bundle, old, new, reason):
    path = bundle / "certificate.json"
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(velrt.BundleError, match=reason):
        velrt.load(bundle)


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
