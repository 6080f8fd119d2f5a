"""Build a transformer as an ONNX graph, in float32 or int8."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from skimreel.encoders.model import WIDTH

HEAD_WIDTH = 64
# Seven bits: with eight, processors without VNNI overflow, and vectors would differ between machines.
WEIGHT_LEVELS = 63
GELU_DIP = 0.17  # the size of GELU's most negative value

Floats = NDArray[np.float32]
Weights = Callable[[str], Floats]


class Graph:
    """Collects nodes. An input is a node's output name or a constant array."""

    epsilon = 1e-6

    def __init__(self, weights: Weights, int8: bool) -> None:
        self.weights, self.int8 = weights, int8
        self.model = helper.make_model(
            helper.make_graph([], "siglip", [], []),
            ir_version=10,
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        )
        self.names = (f"t{number}" for number in count())

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = next(self.names)
        self.model.graph.node.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        name = next(self.names)
        self.model.graph.initializer.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def reshape(self, x: str, *shape: int) -> str:
        """A size of 0 stays as it is."""
        return self.op("Reshape", x, np.array(shape, np.int64))

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self.weights(f"{name}.weight"), self.weights(f"{name}.bias")

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *self.pair(name), epsilon=self.epsilon)

    def exact_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        if not self.int8:
            return self.exact_linear(x, weight, bias)
        step = np.abs(weight).max(axis=1).clip(1e-12) / WEIGHT_LEVELS
        levels = np.rint(weight.T / step).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, levels, step, "", bias, domain="com.microsoft")

    def per_token_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """For GELU's output, where a few tokens are so large that one int8 scale would flatten all the others."""
        if not self.int8:
            return self.exact_linear(x, weight, bias)
        peak = self.op("Max", self.op("ReduceMax", x, np.array([-1])), np.array([GELU_DIP], np.float32))
        scaled = self.linear(self.op("Mul", x, self.op("Reciprocal", peak)), weight, np.zeros_like(bias))
        return self.op("Add", self.op("Mul", scaled, peak), bias)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, approximate="tanh")

    def attention(self, x: str, name: str) -> str:
        # With tokens first and a product for each part, the runtime needs no copies to part the heads.
        x, out = self.op("Transpose", x, perm=[1, 0, 2]), self.pair(f"{name}.out_proj")

        def heads(part: str, order: list[int], scale: float = 1) -> str:
            weight, bias = self.pair(f"{name}.{part}_proj")
            projected = self.linear(x, weight * scale, bias * scale)
            return self.op("Transpose", self.reshape(projected, 0, -1, HEAD_WIDTH), perm=order)

        scores = self.op("MatMul", heads("q", [1, 0, 2], HEAD_WIDTH**-0.5), heads("k", [1, 2, 0]))
        mixed = self.op("MatMul", self.op("Softmax", scores), heads("v", [1, 0, 2]))
        mixed = self.reshape(self.op("Transpose", mixed, perm=[1, 0, 2]), 0, -1, len(out[1]))
        return self.linear(self.op("Transpose", mixed, perm=[1, 0, 2]), *out)

    def layer(self, x: str, name: str) -> str:
        return self.feed_forward(self.attend(x, name), name)

    def attend(self, x: str, name: str) -> str:
        return self.op("Add", x, self.attention(self.norm(x, f"{name}.layer_norm1"), f"{name}.self_attn"))

    def feed_forward(self, x: str, name: str) -> str:
        hidden = self.gelu(self.linear(self.norm(x, f"{name}.layer_norm2"), *self.pair(f"{name}.mlp.fc1")))
        return self.op("Add", x, self.per_token_linear(hidden, *self.pair(f"{name}.mlp.fc2")))

    def save(self, kind: int, shape: list[int], output: str, path: Path, width: int = WIDTH) -> None:
        unit = self.op("LpNormalization", self.reshape(output, width))
        self.model.graph.input.append(helper.make_tensor_value_info("input", kind, shape))
        self.model.graph.output.append(helper.make_tensor_value_info(unit, TensorProto.FLOAT, [width]))
        onnx.save(self.model, path, save_as_external_data=True, location=path.stem + ".weights")
