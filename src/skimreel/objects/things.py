"""An object that tracking has discovered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from skimreel.base.arrays import Reals
from skimreel.moments import Box
from skimreel.store.records import Video
from skimreel.store.tracked import unpack_tracks

MARGIN = 0.008  # of the picture's long side, around the outermost tracks

Span = tuple[float, float]


@dataclass(frozen=True)
class TrackedObject:
    """Times are seconds as a player shows them, and places are pixels of the picture as displayed."""

    id: int
    video: Path
    name: str  # the image-text model's suggestion
    score: float  # its significance, for comparing objects of one video
    shots: int
    spans: list[Span]  # when it is on screen
    ids: list[int]  # all that mean it
    thumbnail: bytes = field(repr=False)  # a JPEG
    _source: Video = field(repr=False, compare=False)
    _tracks: Sequence[tuple[Span, bytes]] = field(repr=False, compare=False)

    @property
    def video_id(self) -> int:
        return self._source.id

    @property
    def seconds(self) -> float:
        return round(sum(end - start for start, end in self.spans), 3)

    def tracks(self, start: float = -np.inf, end: float = np.inf) -> Iterator[tuple[Reals, Reals]]:
        """For each piece of it between those times: its frames' times, and tracks × frames × 2, NaN where unseen."""
        for (first, last), packed in self._tracks:
            if first < end and start < last:
                ticks, shares = unpack_tracks(packed)
                times = (ticks * self._source.tick_seconds).round(3)
                # From the frame that is on screen at its start, however long that has been.
                if (kept := (np.append(times[1:], np.inf) > first) & (times < last)).any():
                    yield (
                        times[kept].clip(first),
                        shares[:, kept] * np.array([self._source.width, self._source.height], np.float32),
                    )

    @cached_property
    def points(self) -> dict[float, Reals]:
        """For each tracked frame, n × 2."""
        return dict(self.frames())

    @cached_property
    def boxes(self) -> dict[float, Box]:
        return {time: self.box_around(points) for time, points in self.frames()}

    def frames(self) -> Iterator[tuple[float, Reals]]:
        """The items of `points`, one at a time."""
        waiting: dict[float, list[Reals]] = {}
        for times, points in chain(self.tracks(), [(np.array([np.inf]), np.zeros((0, 1, 2)))]):
            # Pieces come in order of their start, and may overlap.
            for time in sorted(time for time in waiting if time < times[0]):
                yield time, np.vstack(waiting.pop(time))
            for time, places in zip(times.tolist(), points.transpose(1, 0, 2), strict=True):
                waiting.setdefault(time, []).append(places[~np.isnan(places[:, 0])])

    def box_around(self, points: Reals) -> Box:
        size = self._source.width, self._source.height
        low, high = np.nanmin(points, axis=0) - MARGIN * max(size), np.nanmax(points, axis=0) + MARGIN * max(size)
        (left, top), (right, bottom) = np.rint(np.clip([low, high], 0, size)).astype(int).tolist()
        return left, top, right - left, bottom - top


ObjectId = int | str | TrackedObject
