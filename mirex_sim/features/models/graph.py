"""Writing an ONNX graph as a chain of calls."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Old enough for every ONNX Runtime since 1.10.
_OPSET, _IR_VERSION = 13, 7


class Graph:
    """Values are known by their names. Whatever else is given as an input becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Apply an ONNX operator, and return the name of its result."""
        output = output or f"{operator}{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def serialised(self, inputs: dict[str, list[Any]], outputs: dict[str, list[Any]]) -> bytes:
        """The file's bytes, given the shapes of the graph's float32 inputs and outputs."""
        first, last = (
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, end[name]) for name in end]
            for end in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, "graph", first, last, initializer=self._constants)
        opset = helper.make_opsetid("", _OPSET)
        model = helper.make_model(graph, opset_imports=[opset], ir_version=_IR_VERSION)
        return model.SerializeToString()

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            # Products with denormal numbers, which weight decay leaves behind, are very slow.
            array = np.where(np.abs(array) < 1e-20, 0, array).astype(np.float32)
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name
