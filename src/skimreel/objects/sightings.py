"""Where and when an object was seen."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from skimreel.base.arrays import Columns, Flags, Floats, Indexes
from skimreel.store.keyframes import Keyframes
from skimreel.store.records import Join

LONGEST_LAPSE = 2.5  # seconds within a shot for which an object may go unverified, and still be there
APART = 1e7  # seconds, more than any video lasts


def moment_in(video: Indexes, seconds: Floats) -> Floats:
    """One clock for all videos."""
    return np.asarray(video * APART + seconds)


@dataclass(frozen=True)
class Sightings(Columns):
    """In order of video, then time. Times are seconds within the video."""

    video: Indexes
    start: Floats
    end: Floats
    at: Floats
    box: Floats  # x, y, width and height as shares of the picture's
    score: Floats

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros(0, np.intp), np.zeros(0), np.zeros(0), np.zeros(0), np.zeros((0, 4)), np.zeros(0))

    @classmethod
    def of(cls, index: Keyframes, frames: Indexes, outlines: Floats, scores: Floats) -> Self:
        """Given each keyframe's outline of the object: n × corners × 2, in its pixels."""
        hit = np.full(len(index), -1)
        hit[frames] = np.arange(len(frames))
        frames = np.flatnonzero(hit[index.original] >= 0)
        hit, size = hit[index.original[frames]], np.stack([index.rows[side][frames] for side in ("width", "height")], 1)
        low, high = ((edge(outlines[hit] + 0.5, axis=1) / size).clip(0, 1) for edge in (np.min, np.max))
        video, start, end = index.video[frames], index.start[frames], index.end[frames]
        cuts = np.cumsum(index.rows["join"] == Join.CUT)[frames]
        lapse = (np.diff(video) == 0) & (np.diff(cuts) == 0) & (start[1:] - end[:-1] <= LONGEST_LAPSE)
        end[:-1][lapse] = start[1:][lapse]
        return cls(video, start, end, index.at[frames], np.hstack([low, high - low]), scores[hit])

    def filled(self, more: Self) -> Self:
        """With those of `more` whose times lie in its gaps, cut to fit them."""
        if not len(self) or not len(more):
            return self.joined([self, more])
        after = np.searchsorted(moment_in(self.video, self.start), moment_in(more.video, more.at), "right")
        before, following = self[(after - 1).clip(0)], self[after.clip(max=len(self) - 1)]
        start = np.where((after > 0) & (before.video == more.video), before.end, -np.inf)
        end = np.where((after < len(self)) & (following.video == more.video), following.start, np.inf)
        cut = replace(more, start=np.maximum(more.start, start), end=np.minimum(more.end, end))
        both = self.joined([self, cut[start <= more.at]])
        return both[np.lexsort((both.start, both.video))]

    def appearances(self) -> Self:
        """Neighbours merged, each run with its best one's time, box and score."""
        begins = self._begins()
        first, last = np.flatnonzero(begins), np.flatnonzero(np.roll(begins, -1))
        best = self[np.lexsort((-self.score, begins.cumsum()))[first]]
        return replace(best, start=self.start[first], end=self.end[last])

    def during(self, appearances: Self) -> Self:
        """Those that are part of some of their own appearances."""
        chosen = set(zip(appearances.video.tolist(), appearances.start.tolist(), strict=True))
        first = np.flatnonzero(begins := self._begins())
        kept = [run in chosen for run in zip(self.video[first].tolist(), self.start[first].tolist(), strict=True)]
        return self[np.array(kept, bool)[begins.cumsum() - 1]]

    def _begins(self) -> Flags:
        return np.asarray((np.diff(self.video, prepend=-1) != 0) | (self.start - np.roll(self.end, 1) > 0.001))

    def best_first(self) -> Self:
        return self[np.argsort(-self.score, kind="stable")]
