"""Download a model once, and keep it in the form that runs."""

import logging
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from skimreel.base.errors import SkimreelError

WIDTH = 768
SIDE = 224
TOKENS = 64
VOCABULARY = 256_000
GRAPH = "graph.onnx", "graph.weights"
PICTURE_BUILD = "build-2"  # raise it with any change to that graph, so that kept ones are built again

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Published:
    """A model on the hub."""

    repository: str
    revision: str
    name: str  # raise its last number if old vectors can't be compared with new ones

    def prepared(self, part: str, build: Callable[[Path], None], *files: str) -> Path:
        """The folder that holds those files, by default a graph's."""
        folder = user_cache_path("skimreel") / self.name / part

        def whole() -> bool:  # cache cleaners take files and leave folders
            return all((folder / name).exists() for name in files or GRAPH)

        if whole():
            return folder
        from filelock import FileLock

        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / "lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                if not whole():
                    (Path(scratch) / part).mkdir()
                    build(Path(scratch) / part)
                    shutil.rmtree(folder, ignore_errors=True)
                    (Path(scratch) / part).rename(folder)
        except OSError as error:
            raise SkimreelError(f"Can't keep the model in {folder.parent}: {error.strerror or error}") from error
        return folder

    def read_weight(self, name: str, rows: slice = slice(None)) -> NDArray[np.float32]:
        from safetensors import safe_open

        # Opened for each read: a mapping kept open would count the whole file as this process's memory.
        with safe_open(self.download("model.safetensors"), "numpy") as weights:
            return np.asarray(weights.get_slice(name)[rows])

    def download(self, name: str) -> Path:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

        if isinstance(cached := try_to_load_from_cache(self.repository, name, revision=self.revision), str):
            return Path(cached)
        try:
            # This fails at once without a network, where the download would retry for half a minute.
            size = get_hf_file_metadata(hf_hub_url(self.repository, name, revision=self.revision)).size or 0
            if name == "model.safetensors":
                log.warning("Downloading the model %s (%.1f GB). This happens once.", self.repository, size / 1e9)
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        except Exception as error:  # the hub's client lets through its HTTP library's errors as well as its own
            cause = str(error.__cause__ or error).partition("\n")[0]
            raise SkimreelError(
                f"Can't download the model from huggingface.co ({cause}). The first use needs a network connection."
            ) from error


SIGLIP = Published("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", "siglip2-b16-1")


def picture_tower(int8: bool) -> Path:
    """The folder that holds the picture tower's `graph.onnx`."""

    def build(folder: Path) -> None:
        from skimreel.encoders.towers import build_picture_tower

        build_picture_tower(SIGLIP.read_weight, int8, folder / "graph.onnx")
        (folder / PICTURE_BUILD).touch()

    # Both towers are made ready together, so that no later command waits or needs the download.
    text_tower()
    return SIGLIP.prepared("picture-int8" if int8 else "picture-float32", build, *GRAPH, PICTURE_BUILD)


def text_tower() -> Path:
    """The folder that holds the text tower's `graph.onnx`, `tokenizer.model` and `tokens.f16`, its token table."""

    def build(folder: Path) -> None:
        from skimreel.encoders.towers import build_text_tower

        build_text_tower(SIGLIP.read_weight, True, folder / "graph.onnx")
        shutil.copyfile(SIGLIP.download("tokenizer.model"), folder / "tokenizer.model")
        with (folder / "tokens.f16").open("wb") as table:
            for first in range(0, VOCABULARY, 16_000):
                rows = SIGLIP.read_weight("text_model.embeddings.token_embedding.weight", slice(first, first + 16_000))
                table.write(rows.astype("<f2").tobytes())

    return SIGLIP.prepared("text-int8", build, *GRAPH, "tokenizer.model", "tokens.f16")
