"""Run SigLIP 2's towers. Each input runs alone on one core, so its vector never depends on its neighbours."""

from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skimreel.encoders import model
from skimreel.encoders.model import SIDE, TOKENS, VOCABULARY, WIDTH
from skimreel.encoders.runtime import CPU_PROVIDER, Tower, Vector, gpu_providers, load_tower

_loading = Lock()


@cache
def _picture_tower() -> Tower:
    return load_tower(picture_folder(), [*gpu_providers(), CPU_PROVIDER])


@cache
def picture_folder() -> Path:
    return model.picture_tower(int8=not gpu_providers())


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
    return tokenizer, table, load_tower(folder)


def tokenize(text: str) -> list[int]:
    return list(_text_parts()[0].encode(text.lower()))


@lru_cache(maxsize=256)
def embed_text(text: str) -> Vector:
    """The unit vector of a text's first 63 tokens."""
    tokenizer, table, tower = _text_parts()
    tokens = [*tokenize(text)[: TOKENS - 1], tokenizer.eos_id()]
    tokens += [tokenizer.pad_id()] * (TOKENS - len(tokens))
    return tower(table[tokens].astype(np.float32)[None])
