"""The kinds of feature that describe shots to the network."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from skimreel.attention.examples import Features
from skimreel.attention.settings import SHOT_SECONDS
from skimreel.base.arrays import Floats, spread, unit
from skimreel.base.errors import FileError
from skimreel.base.files import PathLike, resolve
from skimreel.base.progress import Listener
from skimreel.encoders.model import SIGLIP
from skimreel.store.records import Video
from skimreel.store.timeline import Timeline

BUILT_IN = "index", "xclip"
INDEX = f"index:{SIGLIP.name}"
PARTIAL_SHOT = 0.25  # seconds; less at a video's end is no shot


class Described(NamedTuple):
    kind: str  # a model runs only on the kind that it was trained on
    rows: Features


class ShotFeatures(Protocol):
    def of(self, timeline: Timeline, video: int, start: Floats, end: Floats) -> Described:
        """A row for each of those stretches of one of the timeline's videos."""


class Indexed:
    """The mean of the index's vectors in each stretch, or else the next one."""

    def of(self, timeline: Timeline, video: int, start: Floats, end: Floats) -> Described:
        shots = timeline.shots_of(video)
        offset, following = timeline.first_sample[[shots.start, shots.stop]]
        first, stop = np.searchsorted(timeline.time[offset:following], [start - 1e-4, end - 1e-4])
        first = first.clip(max=following - offset - 1)
        counts = (stop - first).clip(1)
        vectors = timeline.vectors(offset + spread(first, counts))
        return Described(INDEX, unit(np.add.reduceat(vectors, counts.cumsum() - counts)))


@dataclass(frozen=True)
class Binned:
    """Features that come a row for each 5 s. A stretch takes the row of its middle."""

    rows_of: Callable[[Video], Described]

    def of(self, timeline: Timeline, video: int, start: Floats, end: Floats) -> Described:
        kind, rows = self.rows_of(timeline.videos[video])
        return Described(kind, rows[((start + end) / 2 // SHOT_SECONDS).astype(int).clip(max=len(rows) - 1)])


def shot_count(seconds: float) -> int:
    return max(1, int(np.ceil((seconds - PARTIAL_SHOT) / SHOT_SECONDS)))


def needs_videos(name: PathLike) -> bool:
    return name in BUILT_IN or Path(name).suffix.lower() == ".onnx"


def features_named(name: PathLike, library: Path, listener: Listener) -> ShotFeatures:
    """`index`, `xclip`, an I3D network's .onnx file, or a file or folder of precomputed features."""
    if name == "index":
        return Indexed()
    if needs_videos(name):
        from skimreel.attention.motion import Watcher, i3d, xclip

        return Binned(Watcher(xclip() if name == "xclip" else i3d(resolve(name)), library, listener))
    from skimreel.attention.precomputed import Files

    return Binned(Files(precomputed_place(name)))


def precomputed_place(name: PathLike) -> Path:
    if not resolve(name).exists():
        raise FileError(resolve(name), "no such file or folder. Features are index, xclip, or a path")
    return resolve(name)


def described_shots(features: ShotFeatures, timeline: Timeline) -> Described:
    """A row for each of the timeline's own shots."""
    parts: list[Described] = []
    for number, video in enumerate(timeline.videos):
        if len(start := timeline.start[own := timeline.shots_of(number)]):
            parts.append(features.of(timeline, number, start, timeline.end[own]))
            check_same_kind(parts[-1].kind, parts[0].kind, video.path)
    return Described(parts[0].kind, np.concatenate([part.rows for part in parts]))


def check_same_kind(kind: str, others: str, path: Path) -> None:
    if kind != others:
        raise FileError(path, f"its features are {kind}, but the others' are {others}")
