"""Features from a model that sees each 5 s shot as 15 frames: X-CLIP, or a user's I3D."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from skimreel.attention.examples import Features
from skimreel.attention.features import Described, shot_count
from skimreel.attention.settings import SHOT_SECONDS
from skimreel.base.arrays import unit
from skimreel.base.errors import FileError
from skimreel.base.progress import Listener, Progress
from skimreel.base.workers import local_workers
from skimreel.encoders.model import SIDE
from skimreel.encoders.runtime import Tower, Vector, load_session, read_graph
from skimreel.encoders.xclip import FRAMES, XCLIP, video_tower
from skimreel.media.sample import read_squares
from skimreel.store.features import add_block, stored_blocks
from skimreel.store.records import Video

SHOT_FRAMES = 15
BLOCK = 6  # shots that are described and stored together


@dataclass(frozen=True)
class MotionModel:
    kind: str
    load: Callable[[], Tower]  # it takes frames × 224 × 224 × RGB bytes


def xclip() -> MotionModel:
    def load() -> Tower:
        tower = video_tower()
        # It takes eight frames, so it sees each half of the shot.
        return lambda frames: unit(tower(frames[:FRAMES]) + tower(frames[-FRAMES:]))

    return MotionModel(f"xclip:{XCLIP.name}", load)


def i3d(path: Path) -> MotionModel:
    """Its input is 1 × RGB × 15 × 224 × 224, from -1 to 1. Any places and times in its output are averaged."""
    graph = read_graph(path).SerializeToString()

    def load() -> Tower:
        def describe(frames: NDArray[np.uint8]) -> Vector:
            pixels = frames.transpose(3, 0, 1, 2)[None].astype(np.float32, order="C") / 127.5 - 1
            output = session.run(None, {session.get_inputs()[0].name: pixels})[0]
            return np.asarray(output.reshape(output.shape[1], -1).mean(axis=1), np.float32)

        try:
            session = load_session(graph)
            describe(np.zeros((SHOT_FRAMES, SIDE, SIDE, 3), np.uint8))
        except Exception as error:  # the runtime's errors have no base of their own
            cause = f"must take floats of shape 1 × 3 × {SHOT_FRAMES} × {SIDE} × {SIDE}, and give 1 × width"
            raise FileError(path, f"{cause} ({' '.join(str(error).split())[:200]})") from error
        return describe

    return MotionModel(f"onnx:{xxhash.xxh3_64_hexdigest(graph)}", load)


class Watcher:
    """Describes videos, and keeps the result in the library."""

    def __init__(self, model: MotionModel, library: Path, listener: Listener) -> None:
        self._model, self._library, self._listener = model, library, listener
        self._tower: Tower | None = None

    def __call__(self, video: Video) -> Described:
        kind, count = self._model.kind, shot_count(video.seconds)
        blocks = stored_blocks(self._library, video, kind)
        if wanting := [first for first in range(0, count, BLOCK) if first not in blocks]:
            tower = self._tower = self._tower or self._model.load()

            def describe(first: int) -> Features:
                times = np.arange(first * SHOT_FRAMES, min(first + BLOCK, count) * SHOT_FRAMES)
                frames = read_squares(video.path, (times * (SHOT_SECONDS / SHOT_FRAMES)).tolist(), SIDE)
                return np.array([tower(shot) for shot in frames.reshape(-1, SHOT_FRAMES, SIDE, SIDE, 3)])

            with local_workers() as workers:
                for first, rows in zip(wanting, workers.map(describe, wanting), strict=True):
                    if not np.isfinite(rows).all():
                        raise FileError(video.path, f"its features of the kind {kind} are not finite numbers")
                    add_block(self._library, video, kind, first, rows)
                    blocks[first] = rows
                    done = min(len(blocks) * BLOCK * SHOT_SECONDS, video.seconds)
                    self._listener(Progress("Describing shots", done, video.seconds))
        return Described(kind, np.concatenate([blocks[first] for first in range(0, count, BLOCK)]))
