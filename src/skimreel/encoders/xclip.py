"""X-CLIP's video tower (Ni et al., trained on Kinetics-400): eight frames to a vector of 512."""

from functools import cache
from pathlib import Path

import numpy as np
from onnx import TensorProto

from skimreel.encoders.graphs import Graph, Weights
from skimreel.encoders.model import SIDE, Published
from skimreel.encoders.runtime import Tower, load_tower

XCLIP = Published("microsoft/xclip-base-patch32", "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963", "xclip-b32-1")
FRAMES, PATCH, LAYERS = 8, 32, 12
WIDTH, VIDEO_WIDTH = 768, 512
PIXEL_MEAN, PIXEL_SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255


class ClipGraph(Graph):
    epsilon = 1e-5

    def gelu(self, x: str) -> str:
        return self.op("QuickGelu", x, alpha=1.702, domain="com.microsoft")


def build_video_tower(weights: Weights, int8: bool, path: Path) -> None:
    """8×224×224×3 RGB bytes to a unit vector."""
    g, grid = ClipGraph(weights, int8), SIDE // PATCH
    pixels = g.op("Div", g.op("Sub", g.op("Cast", "input", to=TensorProto.FLOAT), PIXEL_MEAN), PIXEL_SPREAD)
    patches = g.op("Transpose", g.reshape(pixels, FRAMES, grid, PATCH, grid, PATCH * 3), perm=[0, 1, 3, 2, 4])
    weight = weights("vision_model.embeddings.patch_embedding.weight").transpose(2, 3, 1, 0).reshape(-1, WIDTH)
    x = g.op("MatMul", g.reshape(patches, FRAMES, grid * grid, -1), weight)
    x = g.op("Concat", np.tile(weights("vision_model.embeddings.class_embedding"), (FRAMES, 1, 1)), x, axis=1)
    x = g.op("Add", x, weights("vision_model.embeddings.position_embedding.weight"))
    x = g.norm(x, "vision_model.pre_layernorm")

    def first_tokens(x: str) -> str:
        return g.reshape(g.op("Gather", x, np.array([0]), axis=1), 1, FRAMES, WIDTH)

    for name in (f"vision_model.encoder.layers.{number}" for number in range(LAYERS)):
        # Each frame sends a message to the others, and what it gets back is one more token of its own.
        sent = g.exact_linear(first_tokens(x), *g.pair(f"{name}.message_fc"))
        heard = g.op("Add", sent, g.attention(g.norm(sent, f"{name}.message_ln"), f"{name}.message_attn"))
        x = g.attend(g.op("Concat", x, g.reshape(heard, FRAMES, 1, WIDTH), axis=1), name)
        x = g.feed_forward(g.op("Gather", x, np.arange(grid * grid + 1), axis=1), name)
    x = g.op("MatMul", g.norm(first_tokens(x), "vision_model.post_layernorm"), weights("visual_projection.weight").T)
    joined = g.layer(g.op("Add", x, weights("mit.position_embedding")), "mit.encoder.layers.0")
    mean = g.op("ReduceMean", g.op("Add", joined, x), np.array([1]))
    g.save(TensorProto.UINT8, [FRAMES, SIDE, SIDE, 3], mean, path, VIDEO_WIDTH)


@cache
def video_tower(int8: bool = True) -> Tower:
    def build(folder: Path) -> None:
        build_video_tower(XCLIP.read_weight, int8, folder / "graph.onnx")

    return load_tower(XCLIP.prepared("video-int8" if int8 else "video-float32", build))
