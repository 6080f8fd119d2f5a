"""The object indexes of some videos, mapped and ready for queries."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Floats, Indexes, Reals, spread
from skimreel.store.database import transaction
from skimreel.store.postings import Postings
from skimreel.store.records import KEYFRAME, RECIPE, Video
from skimreel.store.segments import Segment


@dataclass(frozen=True)
class InvertedFile:
    """Pictures that can be looked up by their words."""

    norms: Reals  # of each one's word counts
    files: list[tuple[Postings, NDArray[np.int32]]]  # each with its frames' numbers here, or -1

    def __len__(self) -> int:
        return len(self.norms)

    @cached_property
    def word_counts(self) -> NDArray[np.int64]:
        """In the whole library."""
        return np.asarray(sum(postings.counts for postings, _ in self.files))

    @property
    def frame_count(self) -> int:
        """In the whole library."""
        return sum(len(numbers) for _, numbers in self.files)

    def postings_of(self, frame: int) -> tuple[Indexes, NDArray[np.uint64], NDArray[np.void]]:
        """One keyframe's words, codes and places."""
        postings, numbers = next(file for file in self.files if frame in file[1])
        rows = np.flatnonzero(postings.frames == int(np.argmax(numbers == frame)))
        return np.searchsorted(postings.offsets, rows, "right") - 1, postings.codes[rows], postings.places[rows]


@dataclass(frozen=True)
class Keyframes(InvertedFile):
    """In order of video, then time. Times are seconds within the video."""

    videos: Sequence[Video]
    rows: NDArray[np.void]  # as stored
    video: Indexes
    start: Floats
    end: Floats
    at: Floats
    original: Indexes  # itself, or the first with the same postings where videos share a unit


def load_keyframes(folder: Path, videos: Sequence[Video], recipe: str) -> Keyframes:
    with transaction(folder) as db:
        units = db.execute(
            """SELECT wanted.key, start, stop, first_frame, frames, segment, keyframes
            FROM json_each(?) AS wanted CROSS JOIN parts ON video = wanted.value
            CROSS JOIN units ON units.id = parts.unit CROSS JOIN unit_keyframes AS own ON own.unit = units.id
            WHERE current AND units.recipe = ? AND own.recipe = ?""",
            [json.dumps([video.id for video in videos]), RECIPE, recipe],
        ).fetchall()
        segments = [Segment(*row) for row in db.execute("SELECT * FROM segments WHERE recipe = ?", [recipe])]
        # Within the transaction, no merge can remove a file.
        files = [segment.map(folder) for segment in segments]
    units.sort(key=lambda unit: unit[:2])
    video, start, stop, first_frame, frames = np.array([unit[:5] for unit in units], np.intp).reshape(-1, 5).T
    rows = np.frombuffer(b"".join(unit[6] for unit in units), KEYFRAME)
    unit = np.repeat(np.arange(len(units)), frames)
    ends = np.where(np.diff(unit, append=len(units)) > 0, (stop - start)[unit], np.roll(rows["start"], -1))
    tick_seconds = np.array([each.tick_seconds for each in videos])[video[unit]]
    begin, end, at = ((start[unit] + ticks) * tick_seconds for ticks in (rows["start"], ends, rows["tick"]))

    bases = np.cumsum([0, *(segment.frames for segment in segments)])
    base = {segment.name: first for segment, first in zip(segments, bases, strict=False)}
    stored = spread(first_frame + np.array([base[unit[5]] for unit in units], np.intp), frames)
    numbers = np.full(bases[-1], -1, np.int32)
    used, first_use = np.unique(stored, return_index=True)
    numbers[used] = first_use
    mapped = list(zip(files, np.split(numbers, bases[1:]), strict=False))
    return Keyframes(rows["norm"], mapped, videos, rows, video[unit], begin, end, at, numbers[stored].astype(np.intp))
