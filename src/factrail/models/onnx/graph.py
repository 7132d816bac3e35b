"""Writing an ONNX graph, with its weights streamed to a file that the runtime maps into memory."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from factrail.models.onnx.runtime import (
    GRAPH_FILE,
    WEIGHTS_FILE,
)

Operand = str | ArrayLike
"""The name of a value in the graph, or a constant."""

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FusedMatMul", "MatMulIntegerToFloat"}
_LARGEST_INLINE_BYTES = 1 << 14
_PAGE_BYTES = 1 << 12


class Graph:
    """A graph under construction in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._inputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        (folder / WEIGHTS_FILE).write_bytes(b"")

    def input(self, name: str, dtype: DTypeLike, shape: Sequence[int | str]) -> str:
        """Declare an input."""
        self._inputs.append(helper.make_tensor_value_info(name, _element_type(dtype), shape))
        return name

    def op(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Apply an operator, and give the name of its result."""
        return self.ops(operator, 1, *operands, **attributes)[0]

    def ops(self, operator: str, results: int, *operands: Operand, **attributes: Any) -> list[str]:
        """Apply an operator that has several results."""
        inputs = [item if isinstance(item, str) else self._constant(np.asarray(item)) for item in operands]
        outputs = [f"{operator}_{len(self._nodes)}_{index}" for index in range(results)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs

    def save(self, outputs: Mapping[str, str]) -> None:
        """Write the graph, with the values in `outputs` as its outputs, under their keys."""
        names = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        declared = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes + names, "factrail", self._inputs, declared, self._constants)
        operator_sets = [helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, ir_version=10, opset_imports=operator_sets)
        (self._folder / GRAPH_FILE).write_bytes(model.SerializeToString())

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        inline = array.nbytes <= _LARGEST_INLINE_BYTES
        self._constants.append(numpy_helper.from_array(array, name) if inline else self._external(array, name))
        return name

    def _external(self, array: NDArray[Any], name: str) -> TensorProto:
        with (self._folder / WEIGHTS_FILE).open("ab") as file:
            file.write(bytes(-file.tell() % _PAGE_BYTES))
            place = {"location": WEIGHTS_FILE, "offset": file.tell(), "length": array.nbytes}
            file.write(np.ascontiguousarray(array).data)
        tensor = TensorProto(name=name, dims=array.shape, data_type=_element_type(array.dtype))
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor


def _element_type(dtype: DTypeLike) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
