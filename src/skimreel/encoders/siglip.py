"""Run SigLIP 2's towers. Each input runs alone on one core, so its vector never depends on its neighbours."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skimreel.encoders import model
from skimreel.encoders.model import SIDE, TOKENS, VOCABULARY, WIDTH

# ONNX Runtime reports usage to its maker unless this is set before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

GPU_PROVIDERS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
CPU_PROVIDER = "CPUExecutionProvider"

Vector = NDArray[np.float32]
Tower = Callable[[NDArray[Any]], Vector]

_loading = Lock()


def load_tower(folder: Path, providers: list[str]) -> Tower:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(folder / "graph.onnx", options, providers)
    # DirectML allows one run at a time, and a GPU gains nothing from more.
    turn: AbstractContextManager[object] = nullcontext() if providers == [CPU_PROVIDER] else Lock()

    def run(values: NDArray[Any]) -> Vector:
        with turn:
            return np.asarray(session.run(None, {"input": values})[0])

    return run


@cache
def _picture_tower() -> Tower:
    gpus = [name for name in GPU_PROVIDERS if name in onnxruntime.get_available_providers()]
    return load_tower(model.picture_tower(int8=not gpus), [*gpus, CPU_PROVIDER])


def picture_tower() -> Tower:
    """The tower that all threads share: float32 on a GPU where the runtime has one, else int8."""
    with _loading:
        return _picture_tower()


def square(picture: NDArray[np.uint8]) -> NDArray[Any]:
    """The picture squeezed to the model's size, as transformers does it. OpenCV's filters give other vectors."""
    from PIL import Image

    return np.asarray(Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def embed_picture(picture: NDArray[np.uint8]) -> Vector:
    """The unit vector of an RGB picture of any size."""
    return picture_tower()(square(picture))


@cache
def _text_parts() -> tuple[Any, NDArray[np.float16], Tower]:
    from sentencepiece import SentencePieceProcessor

    folder = model.text_tower()
    tokenizer = SentencePieceProcessor(model_proto=(folder / "tokenizer.model").read_bytes())
    table = np.memmap(folder / "tokens.f16", "<f2", "r", shape=(VOCABULARY, WIDTH))
    return tokenizer, table, load_tower(folder, [CPU_PROVIDER])


def tokenize(text: str) -> list[int]:
    return list(_text_parts()[0].encode(text.lower()))


@lru_cache(maxsize=256)
def embed_text(text: str) -> Vector:
    """The unit vector of a text's first 63 tokens."""
    tokenizer, table, tower = _text_parts()
    tokens = [*tokenize(text)[: TOKENS - 1], tokenizer.eos_id()]
    tokens += [tokenizer.pad_id()] * (TOKENS - len(tokens))
    return tower(table[tokens].astype(np.float32)[None])
