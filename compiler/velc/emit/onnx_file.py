"""Writes an ONNX file with protobuf alone: importing the `onnx` package takes longer than a whole check."""

from functools import cache
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory
from numpy.typing import ArrayLike, DTypeLike

OPSET = 17
IR_VERSION = 8

# The messages and fields of onnx.proto that are used here, with their numbers there.
_SCHEMA = {
    "Model": ["int64 ir_version 1", "string producer_name 2", "Graph graph 7", "Opset[] opset_import 8"],
    "Opset": ["string domain 1", "int64 version 2"],
    "Graph": ["Node[] node 1", "string name 2", "Tensor[] initializer 5", "Port[] input 11", "Port[] output 12"],
    "Node": ["string[] input 1", "string[] output 2", "string op_type 4", "Attribute[] attribute 5"],
    "Attribute": ["string name 1", "int64 i 3", "int32 type 20"],
    "Tensor": ["int64[] dims 1", "int32 data_type 2", "string name 8", "bytes raw_data 9"],
    "Port": ["string name 1", "Type type 2"],
    "Type": ["TensorType tensor_type 1"],
    "TensorType": ["int32 elem_type 1", "Shape shape 2"],
    "Shape": ["Dimension[] dim 1"],
    "Dimension": ["int64 dim_value 1"],
}
_ELEMENT_TYPES = {"float32": 1, "int32": 6, "int64": 7, "bool": 9, "float64": 11}
_INTEGER_ATTRIBUTE = 2


class Graph:
    """A graph under construction. A value is known by its name."""

    def __init__(self, name: str) -> None:
        self._model = _model_class()(
            ir_version=IR_VERSION, producer_name="velc", opset_import=[{"domain": "", "version": OPSET}]
        )
        self._graph = self._model.graph
        self._graph.name = name

    def input(self, name: str, dtype: DTypeLike, *shape: int) -> str:
        self._graph.input.add(name=name, type=_tensor_type(dtype, shape))
        return name

    def output(self, name: str, value: str, dtype: DTypeLike, *shape: int) -> None:
        self._graph.node.add(op_type="Identity", input=[value], output=[name])
        self._graph.output.add(name=name, type=_tensor_type(dtype, shape))

    def constant(self, label: str, values: ArrayLike, dtype: DTypeLike) -> str:
        array = np.asarray(values, np.dtype(dtype).newbyteorder("<"))
        name = f"{label}_{len(self._graph.initializer)}"
        self._graph.initializer.add(name=name, dims=array.shape, data_type=_element(dtype), raw_data=array.tobytes())
        return name

    def apply(self, operator: str, *operands: str, **attributes: int) -> str:
        name = f"{operator}_{len(self._graph.node)}"
        settings = [{"name": key, "i": value, "type": _INTEGER_ATTRIBUTE} for key, value in attributes.items()]
        self._graph.node.add(op_type=operator, input=operands, output=[name], attribute=settings)
        return name

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self.apply("Cast", value, to=_element(dtype))

    def serialise(self) -> bytes:
        return bytes(self._model.SerializeToString(deterministic=True))


def _element(dtype: DTypeLike) -> int:
    return _ELEMENT_TYPES[np.dtype(dtype).name]


def _tensor_type(dtype: DTypeLike, shape: tuple[int, ...]) -> dict[str, Any]:
    return {"tensor_type": {"elem_type": _element(dtype), "shape": {"dim": [{"dim_value": size} for size in shape]}}}


@cache
def _model_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="velc_onnx.proto", package="velc_onnx")
    for name, declarations in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for declared, field_name, number in map(str.split, declarations):
            kind = declared.removesuffix("[]")
            message.field.add(
                name=field_name,
                number=int(number),
                label="LABEL_OPTIONAL" if kind == declared else "LABEL_REPEATED",
                type="TYPE_MESSAGE" if kind in _SCHEMA else f"TYPE_{kind.upper()}",
                type_name=f".velc_onnx.{kind}" if kind in _SCHEMA else None,
            )
    return message_factory.GetMessages([file])["velc_onnx.Model"]
