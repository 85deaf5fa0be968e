import math

import numpy as np
import onnx
import pytest

from support.drivers import onnx_runtime
from support.interpreter import OUTSIDE, RUNNING
from support.made import KINDS, made_bundle, made_controller
from velc.emit.onnx_step import onnx_model


@pytest.mark.parametrize("kind", KINDS)
def test_the_onnx_package_accepts_the_file_and_writes_the_same_bytes(kind):
    controller = made_controller(**KINDS[kind])
    data = onnx_model("made", controller)
    model = onnx.load_from_string(data)
    onnx.checker.check_model(model, full_check=True)
    model.DiscardUnknownFields()
    assert model.SerializeToString() == data
    assert (model.ir_version, [(opset.domain, opset.version) for opset in model.opset_import]) == (8, [("", 17)])

    interface = controller.interface
    real = onnx.TensorProto.FLOAT if interface.precision == "single" else onnx.TensorProto.DOUBLE
    memory = [6 + interface.history * len(interface.inputs) + interface.memory]
    tensors = [(port.name, port.type.tensor_type) for port in (*model.graph.input, *model.graph.output)]
    assert [(name, tensor.elem_type, [axis.dim_value for axis in tensor.shape.dim]) for name, tensor in tensors] == [
        ("x", real, [len(interface.readings)]),
        ("memory", real, memory),
        ("u", real, [len(interface.inputs)]),
        ("status", onnx.TensorProto.INT32, []),
        ("next_memory", real, memory),
    ]


@pytest.mark.parametrize("kind", ["full", "full_double", "everything"])
def test_any_memory_gives_a_status_and_a_command_in_range(tmp_path, kind):
    controller = made_controller(**KINDS[kind])
    driver = onnx_runtime(made_bundle(tmp_path, controller))
    random = np.random.default_rng(0)
    for _ in range(500):
        values = [0, 0, 0, 1, 2, 3, 4, 9, 10, 11, -1, 0.5, 1e30, -1e30, math.nan, math.inf]
        driver.memory = random.choice(values, len(driver.memory)).astype(driver.dtype)
        u, status = driver.step([0] * len(controller.interface.readings))
        assert status in range(4)
        assert ((u >= -1) & (u <= 1.5)).all() if status == RUNNING else u.tolist() == [0, 0.25]


@pytest.mark.parametrize(
    "memory", [(4, 1), (-1, 1), (0.5, 1), (math.nan, 1), (0, -1), (0, 1.5), (0, 10), (0, math.inf)]
)
def test_a_damaged_memory_stops_the_run(tmp_path, memory):
    driver = onnx_runtime(made_bundle(tmp_path, made_controller()))
    driver.memory = np.array([*memory, 0, 0, 0, 0], driver.dtype)
    assert [driver.step([0, 0, 0])[1] for _ in range(2)] == [OUTSIDE, OUTSIDE]


def test_the_count_of_finished_stages_wraps_where_a_float_stops_counting(tmp_path):
    driver = onnx_runtime(made_bundle(tmp_path, made_controller(rows=1)))
    driver.memory[-2] = 2**24 - 1
    assert [(driver.step([0, 0, 0])[1], driver.finished) for _ in range(2)] == [(RUNNING, 2**24 - 1), (RUNNING, 0)]
