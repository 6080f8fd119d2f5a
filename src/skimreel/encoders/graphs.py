"""SigLIP's two towers as ONNX graphs, built straight from the published weights."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from skimreel.encoders.model import SIDE, TOKENS, WIDTH

HEADS = 12
HEAD_WIDTH = WIDTH // HEADS
LAYERS = 12
PATCH = 16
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
        scaled = self.linear(self.op("Div", x, peak), weight, np.zeros_like(bias))
        return self.op("Add", self.op("Mul", scaled, peak), bias)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, approximate="tanh")

    def attention(self, x: str, name: str) -> str:
        (wq, bq), (wk, bk), (wv, bv) = (self.pair(f"{name}.{part}_proj") for part in "qkv")
        scale = HEAD_WIDTH**-0.5
        qkv = self.linear(x, np.concatenate([wq * scale, wk, wv]), np.concatenate([bq * scale, bk, bv]))
        qkv = self.op("Transpose", self.reshape(qkv, 0, 0, 3, -1, HEAD_WIDTH), perm=[2, 0, 3, 1, 4])
        q, k, v = (self.op("Squeeze", self.op("Gather", qkv, np.array([n])), np.array([0])) for n in range(3))
        shares = self.op("Softmax", self.op("MatMul", q, self.op("Transpose", k, perm=[0, 1, 3, 2])))
        mixed = self.op("Transpose", self.op("MatMul", shares, v), perm=[0, 2, 1, 3])
        return self.linear(self.reshape(mixed, 0, 0, -1), *self.pair(f"{name}.out_proj"))

    def layer(self, x: str, name: str) -> str:
        return self.feed_forward(self.attend(x, name), name)

    def attend(self, x: str, name: str) -> str:
        return self.op("Add", x, self.attention(self.norm(x, f"{name}.layer_norm1"), f"{name}.self_attn"))

    def feed_forward(self, x: str, name: str) -> str:
        hidden = self.gelu(self.linear(self.norm(x, f"{name}.layer_norm2"), *self.pair(f"{name}.mlp.fc1")))
        return self.op("Add", x, self.per_token_linear(hidden, *self.pair(f"{name}.mlp.fc2")))

    def encoder(self, x: str, tower: str) -> str:
        x = self.op("Add", x, self.weights(f"{tower}.embeddings.position_embedding.weight"))
        for number in range(LAYERS):
            x = self.layer(x, f"{tower}.encoder.layers.{number}")
        return x

    def save(self, kind: int, shape: list[int], output: str, path: Path, width: int = WIDTH) -> None:
        unit = self.op("LpNormalization", self.reshape(output, width))
        self.model.graph.input.append(helper.make_tensor_value_info("input", kind, shape))
        self.model.graph.output.append(helper.make_tensor_value_info(unit, TensorProto.FLOAT, [width]))
        onnx.save(self.model, path, save_as_external_data=True, location=path.stem + ".weights")


def build_picture_tower(weights: Weights, int8: bool, path: Path) -> None:
    """224×224×3 RGB bytes to a unit vector."""
    g = Graph(weights, int8)
    grid = SIDE // PATCH
    patches = g.op("Transpose", g.reshape("input", grid, PATCH, grid, PATCH * 3), perm=[0, 2, 1, 3])
    pixels = g.op("Cast", g.reshape(patches, 1, grid * grid, -1), to=TensorProto.FLOAT)
    weight, bias = g.pair("vision_model.embeddings.patch_embedding")
    weight = weight.transpose(0, 2, 3, 1).reshape(WIDTH, -1)
    # The model wants pixels from -1 to 1: that scaling is folded into the weights.
    x = g.exact_linear(pixels, weight / 127.5, bias - weight.sum(axis=1))
    x = g.norm(g.encoder(x, "vision_model"), "vision_model.post_layernorm")

    # The pooling head has one fixed query, so it folds into the keys, and values are projected after pooling.
    head = "vision_model.head"
    wq, wk, wv = weights(f"{head}.attention.in_proj_weight").reshape(3, HEADS, HEAD_WIDTH, WIDTH)
    bq, _, bv = weights(f"{head}.attention.in_proj_bias").reshape(3, HEADS, HEAD_WIDTH)
    query = (wq @ weights(f"{head}.probe").ravel() + bq) / HEAD_WIDTH**0.5
    attention = g.op("Softmax", g.op("MatMul", x, np.einsum("hd,hdw->wh", query, wk)), axis=1)
    pooled = g.reshape(g.op("MatMul", g.op("Transpose", attention, perm=[0, 2, 1]), x), HEADS, 1, WIDTH)
    values = g.op("Add", g.reshape(g.op("MatMul", pooled, wv.transpose(0, 2, 1)), 1, WIDTH), bv.ravel())
    x = g.exact_linear(values, *g.pair(f"{head}.attention.out_proj"))
    hidden = g.gelu(g.exact_linear(g.norm(x, f"{head}.layernorm"), *g.pair(f"{head}.mlp.fc1")))
    x = g.op("Add", x, g.exact_linear(hidden, *g.pair(f"{head}.mlp.fc2")))
    g.save(TensorProto.UINT8, [SIDE, SIDE, 3], x, path)


def build_text_tower(weights: Weights, int8: bool, path: Path) -> None:
    """64 rows of the token table to a unit vector."""
    g = Graph(weights, int8)
    last = g.op("Gather", g.encoder("input", "text_model"), np.array([TOKENS - 1]), axis=1)
    x = g.exact_linear(g.norm(last, "text_model.final_layer_norm"), *g.pair("text_model.head"))
    g.save(TensorProto.FLOAT, [1, TOKENS, WIDTH], x, path)
