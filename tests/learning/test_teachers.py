"""Builds from SAC, from a user's network, and from a stalled optimiser."""

import json
import random

import numpy as np
import onnx
import pytest
import torch
from examples.stable_baselines import park
from onnx import TensorProto, helper, numpy_helper

import velc
from support.programs import ROOT, run
from support.programs import velc as command
from support.tasks import TOO_FAR, WALK, contents, write_task
from synthesis.made_for import assert_survives, model_of
from velc.synthesis import learning
from velc.synthesis.learning.probes import exact_violations
from velc.synthesis.learning.settings import Tally
from velc.synthesis.learning.surrogate import Surrogate
from velc.synthesis.learning.world import World
from velc.synthesis.nominal import descent

PATROL = WALK.replace("achieve goal within 6 steps", "repeat (achieve goal; achieve (x in [-1.2, -0.8]))")


def linear_network(path, weights, bias, shape=("batch",), kind=TensorProto.FLOAT, **saving):
    """Its output is x @ weights + bias."""
    weights, real = np.array(weights), helper.tensor_dtype_to_np_dtype(kind)
    tables = [numpy_helper.from_array(np.array(table, real), name) for table, name in ((weights, "w"), (bias, "b"))]
    nodes = [helper.make_node("MatMul", ["x", "w"], ["y"]), helper.make_node("Add", ["y", "b"], ["u"])]
    x, u = (helper.make_tensor_value_info(name, kind, [*shape, n]) for name, n in zip("xu", weights.shape, strict=True))
    graph = helper.make_graph(nodes, "policy", [x], [u], tables)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path, **saving)
    return path


def test_sac_certifies_a_patrol_with_no_optimiser_and_the_same_seed_gives_the_same_bundle(tmp_path, monkeypatch):
    task = write_task(tmp_path, PATROL)
    done = command("build", task, "--teacher", "sac", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["status"] == "certified"
    assert "stage 2 of 4" in done.stderr and "arrives in" in done.stderr
    assert_survives(task, tmp_path / "build/walk")

    monkeypatch.setattr(descent, "improve", lambda *_: pytest.fail("the optimiser took part"))
    generators = random.getstate(), torch.get_rng_state().tolist()
    assert velc.build(task, tmp_path / "again", teacher="sac")
    assert contents(tmp_path / "again") == contents(tmp_path / "build/walk")
    assert generators == (random.getstate(), torch.get_rng_state().tolist())


def test_guided_sac_tries_the_nearer_goal_first(tmp_path, caplog):
    task = write_task(
        tmp_path, WALK.replace("achieve goal within 6 steps", "achieve (x <= -1.7) or achieve (x >= 0.3)")
    )
    with caplog.at_level("INFO", "velc"):
        assert velc.build(task, tmp_path / "bundle", teacher="sac", guided=True)
    assert "x >= 0.3" in caplog.messages[0]
    assert_survives(task, tmp_path / "bundle")


def test_the_surrogate_learns_the_exact_verifier():
    text = "state x in [-2, 2]\ninput u in [-0.5, 0.5]\ndisturbance w in [-0.1, 0.1]\nnext x = x + u + w\ninit x = 0\n"
    world, draw, tally = World(model_of(text + "task achieve (x >= 1)")), np.random.default_rng(0), Tally()
    # The box reaches 2 % of a size beyond each state, and the disturbance 0.1 more.
    reach, states = 0.1 + 0.02 * world.size[0], np.array([[1.0], [0.95], [1.1]])
    exact = exact_violations(world, states, np.full((3, 1), 0.5))[:, 0] * world.size[0]
    np.testing.assert_allclose(exact, np.hstack([1 - (states + 0.5 - reach), states + 0.5 + reach - 2]), atol=1e-5)
    torch.manual_seed(0)
    surrogate, agreed = Surrogate(world, tally, draw), []
    for _ in range(3):  # These states lie beyond its first probes.
        surrogate.audit(0, draw.uniform(1.2, 2, (500, 1)), draw.uniform(-0.5, 0.5, (500, 1)), learn=True)
        agreed.append(tally.agreements - sum(agreed))
    assert agreed[0] < 0.9 * tally.probes / 3 < agreed[2]


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"shape": (1,)},
        {"shape": (), "kind": TensorProto.DOUBLE},
        {"save_as_external_data": True, "size_threshold": 0},
    ],
    ids=["batch", "single", "flat", "external"],
)
def test_a_linear_network_that_is_safe_is_kept_as_it_is(walk_task, tmp_path, form):
    result = velc.build(
        walk_task, tmp_path / "bundle", teacher=linear_network(tmp_path / "p.onnx", [[-0.4]], [0.4], **form)
    )
    assert result.distances["u"].greatest < 1e-3
    assert velc.check(tmp_path / "bundle", against=walk_task)


def test_a_network_that_falls_short_is_repaired_and_the_build_says_how_far(walk_task, tmp_path):
    linear_network(tmp_path / "p.onnx", [[-0.4]], [0.28])  # It settles at 0.7.
    done = command("build", walk_task, "--teacher", "p.onnx", cwd=tmp_path)
    rms = float(done.stdout.split("`u` differs from the network's by ")[1].split()[0])
    assert 0.02 < rms < 0.15
    assert_survives(walk_task, tmp_path / "build/walk")


def test_a_network_may_see_the_stage(tmp_path):
    task, network = write_task(tmp_path, PATROL), linear_network(tmp_path / "p.onnx", [[-0.2], [0.24], [-0.24]], [0])
    result = velc.build(task, tmp_path / "bundle", teacher=network)
    assert result.cycle_steps > 0 and result.distances["u"].rms < 0.02


def test_no_teacher_gets_an_impossible_task_certified(tmp_path):
    task, network = write_task(tmp_path, TOO_FAR), linear_network(tmp_path / "p.onnx", [[-0.4]], [0.4])
    result = velc.build(task, tmp_path / "bundle", teacher=network)
    assert (
        result.status == "failed" and "`achieve goal within 1 step`" in result.message and "misses by" in result.message
    )
    assert result.report.exists() and not (tmp_path / "bundle").exists()
    assert "--time-limit" in velc.build(task, tmp_path / "bundle", teacher="sac", time_limit=0.5).message


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: linear_network(path, [[1], [1]], [0]), "shape ['batch', 2], and must be [batch, 1], for x"),
        (lambda path: linear_network(path, [[1]], [0], shape=(3,)), "its input has shape [3, 1]"),
        (lambda path: linear_network(path, [[1, 1]], [0, 0]), "output has shape ['batch', 2], and must be [batch, 1]"),
        (lambda path: linear_network(path, [[1]], [0], kind=TensorProto.INT64), "must hold floats"),
        (lambda path: linear_network(path, [[1]], [np.nan]), "not a number"),
        (lambda path: path.write_text("a policy"), "cannot be read as ONNX"),
        (lambda path: path.write_text(""), "cannot load it"),
        (lambda path: None, "a teacher is `sac` or an ONNX file"),
    ],
)
def test_an_unusable_network_is_refused(walk_task, tmp_path, make, words):
    make(tmp_path / "p.onnx")
    result = velc.build(walk_task, tmp_path / "bundle", teacher=tmp_path / "p.onnx")
    assert result.status == "invalid" and "p.onnx" in result.message and words in result.message


def test_a_network_goes_to_the_workers_of_several_tasks(tmp_path):
    tasks = [write_task(tmp_path, name=name) for name in ("a.vel", "b.vel")]
    network = linear_network(tmp_path / "p.onnx", [[-0.4]], [0.4])
    builds = json.loads(command("build", *tasks, "--teacher", network, "--json", cwd=tmp_path).stdout)["builds"]
    assert [set(each["distances"]["u"]) for each in builds.values()] == [{"rms", "greatest"}] * 2


def test_the_example_goes_from_stable_baselines_to_c(tmp_path):
    park.train(tmp_path / "policy.onnx", steps=1200)
    assert velc.build(park.TASK, tmp_path / "bundle", teacher=tmp_path / "policy.onnx")
    assert_survives(park.TASK, tmp_path / "bundle")
    run("cc", "-c", "bundle/park.c", cwd=tmp_path)


def test_gradient_descent_closes_what_the_optimiser_cannot(tmp_path, monkeypatch):
    task = ROOT / "tests/learning/gale.vel"
    assert velc.build(task, tmp_path / "bundle", time_limit=300)
    assert_survives(task, tmp_path / "bundle")
    monkeypatch.setattr(learning, "has_extra", lambda: False)
    assert learning.INSTALL in velc.build(task, tmp_path / "without", time_limit=300).message


def test_a_network_keeps_its_own_side_of_an_or(tmp_path):
    task = write_task(tmp_path, WALK.replace("achieve goal within 6 steps", "achieve (x <= -0.1) or achieve goal"))
    result = velc.build(task, tmp_path / "bundle", teacher=linear_network(tmp_path / "p.onnx", [[-0.4]], [0.4]))
    assert result.distances["u"].greatest < 1e-3
