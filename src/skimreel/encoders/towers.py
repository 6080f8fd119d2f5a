"""SigLIP's two towers as ONNX graphs, built straight from the published weights."""

from pathlib import Path

import numpy as np
from onnx import TensorProto

from skimreel.encoders.graphs import HEAD_WIDTH, Floats, Graph, Weights
from skimreel.encoders.model import SIDE, TOKENS, WIDTH

HEADS = WIDTH // HEAD_WIDTH
LAYERS = 12
PATCH = 16
RANGES = Path(__file__).with_name("ranges.npy")  # layer norms × least and most × channels; tools/make_ranges.py
EVENNESS = 0.7  # how much of a channel's range moves into the weights


def evened(weights: Weights) -> Weights:
    """The same tower, with channels of like range where int8 takes one scale for all (SmoothQuant, Xiao et al.)."""
    changed: dict[str, Floats] = {}
    for number, (low, high) in enumerate(np.load(RANGES).astype(np.float32)):
        layer = f"vision_model.encoder.layers.{number // 2}"
        norm = f"{layer}.layer_norm{number % 2 + 1}"
        readers = [f"{layer}.mlp.fc1"] if number % 2 else [f"{layer}.self_attn.{part}_proj" for part in "qkv"]
        matrices = [weights(f"{name}.weight") for name in readers]
        middle = (low + high) / 2
        scale = (high - middle + 1e-3) ** EVENNESS / np.linalg.norm(np.vstack(matrices), axis=0) ** (1 - EVENNESS)
        changed[f"{norm}.weight"] = weights(f"{norm}.weight") / scale
        changed[f"{norm}.bias"] = (weights(f"{norm}.bias") - middle) / scale
        for name, matrix in zip(readers, matrices, strict=True):
            changed[f"{name}.weight"] = matrix * scale
            changed[f"{name}.bias"] = weights(f"{name}.bias") + matrix @ middle
    return lambda name: changed[name] if name in changed else weights(name)


def encoder(g: Graph, x: str, tower: str) -> str:
    x = g.op("Add", x, g.weights(f"{tower}.embeddings.position_embedding.weight"))
    for number in range(LAYERS):
        x = g.layer(x, f"{tower}.encoder.layers.{number}")
    return x


def build_picture_tower(weights: Weights, int8: bool, path: Path) -> None:
    """224×224×3 RGB bytes to a unit vector."""
    g = Graph(evened(weights) if int8 else weights, int8)
    grid = SIDE // PATCH
    patches = g.op("Transpose", g.reshape("input", grid, PATCH, grid, PATCH * 3), perm=[0, 2, 1, 3])
    pixels = g.op("Cast", g.reshape(patches, 1, grid * grid, -1), to=TensorProto.FLOAT)
    weight, bias = g.pair("vision_model.embeddings.patch_embedding")
    weight = weight.transpose(0, 2, 3, 1).reshape(WIDTH, -1)
    # The model wants pixels from -1 to 1: that scaling is folded into the weights.
    x = g.exact_linear(pixels, weight / 127.5, bias - weight.sum(axis=1))
    x = g.norm(encoder(g, x, "vision_model"), "vision_model.post_layernorm")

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
    last = g.op("Gather", encoder(g, "input", "text_model"), np.array([TOKENS - 1]), axis=1)
    x = g.exact_linear(g.norm(last, "text_model.final_layer_norm"), *g.pair("text_model.head"))
    g.save(TensorProto.FLOAT, [1, TOKENS, WIDTH], x, path)
