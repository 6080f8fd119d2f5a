"""Plain records that every part shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple, Self

LONGEST_VIDEO = 1e7  # seconds

Reason = Literal["match", "context", "weak"]
Matched = Literal["seen", "said", "both"]
TimeSource = Literal["metadata", "file name"]
Box = tuple[int, int, int, int]  # x, y, width and height in pixels of the picture as displayed


@dataclass(frozen=True)
class Moment:
    """A stretch of a video. Times are seconds as a player shows them."""

    video: Path
    start: float
    end: float
    at: float  # its best frame
    score: float  # from 0 to 1: for a match how well it fits, for context how watchable it is
    reason: Reason
    box: Box | None = None  # where the subject is at `at`
    query: str | None = None  # the wish that it answers
    quote: str | None = None  # words spoken
    matched: Matched | None = None  # whether the picture or the speech has what was asked for
    recorded: datetime | None = None  # the date and time of day at `start`
    recorded_from: TimeSource | None = None

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def label(self) -> str:
        return self.quote or self.query or self.reason.capitalize()

    def during(self, start: float, end: float) -> Self:
        """With other edges. If they leave its best frame out, the middle one stands in."""
        recorded = self.recorded and self.recorded + timedelta(milliseconds=round((start - self.start) * 1000))
        moved = replace(self, start=start, end=end, recorded=recorded)
        return moved if start <= self.at <= end else replace(moved, at=round((start + end) / 2, 3), box=None)


class Line(NamedTuple):
    """Something said."""

    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Footage:
    """A video that moments were chosen from."""

    video: Path
    seconds: float
    fingerprint: str | None = None  # a sampled hash of the file, if it has moments


def places(moments: Sequence[Moment], footage: Sequence[Footage]) -> list[tuple[float, float]]:
    """Where each moment starts and ends, as shares of all the footage laid end to end."""
    seconds = {each.video: each.seconds for each in footage}
    for moment in moments:
        seconds[moment.video] = max(seconds.get(moment.video, 0), moment.end)
    *starts, total = accumulate(seconds.values(), initial=0.0)
    offsets = dict(zip(seconds, starts, strict=True))
    return [((offsets[each.video] + each.start) / total, (offsets[each.video] + each.end) / total) for each in moments]
