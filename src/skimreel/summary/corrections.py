"""Fit a summary around the moments that a user has kept and dropped."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from skimreel.base.arrays import Flags
from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.files import PathLike, resolve
from skimreel.base.times import parse_time
from skimreel.moments import Moment
from skimreel.store.timeline import Timeline
from skimreel.summary.budget import BLINK
from skimreel.summary.spans import MARGIN

Stretch = Moment | tuple[PathLike, float | str, float | str]  # a video, a start and an end


def as_moments(stretches: Iterable[Stretch] | Moment | None) -> list[Moment]:
    try:
        given = [stretches] if isinstance(stretches, Moment) else list(stretches or ())
        moments = [each if isinstance(each, Moment) else typed(*each) for each in given]
    except (TypeError, ValueError):
        raise SkimreelError("Give a list of moments to keep or drop, each a Moment or (video, start, end).") from None
    for each in moments:
        if not 0 <= each.start < each.end:
            raise FileError(each.video, "a moment must start at 0 or later, and end after it starts")
    return [replace(each, video=resolve(each.video)) for each in moments]


def typed(video: PathLike, start: float | str, end: float | str) -> Moment:
    first, last = (parse_time(each) if isinstance(each, str) else float(each) for each in (start, end))
    return Moment(Path(video), first, last, -1, 1, "context")


def checked(timeline: Timeline, moments: Iterable[Moment]) -> list[Moment]:
    """In time order, and ending with their videos at the latest."""
    numbers = timeline.numbers
    fitted = []
    for moment in moments:
        if moment.video not in numbers:
            raise FileError(moment.video, "has a moment to keep or drop, but is not in the footage")
        video = timeline.videos[numbers[moment.video]]
        seconds = round(video.seconds, 3)
        if moment.start >= seconds:
            raise FileError(moment.video, f"has no moment at {moment.start:g} s: it ends at {seconds:g} s")
        fitted.append(video.timed(moment.during(moment.start, min(moment.end, seconds))))
    return in_time_order(timeline, fitted)


def in_time_order(timeline: Timeline, moments: Iterable[Moment]) -> list[Moment]:
    return sorted(moments, key=lambda moment: (timeline.numbers[moment.video], moment.start))


def shots_in(timeline: Timeline, moments: Iterable[Moment]) -> Flags:
    """The shots whose own frame lies in one of the moments; for a moment that holds none, the nearest."""
    flags = np.zeros(len(timeline.shots), bool)
    for moment in moments:
        own = timeline.shots_of(timeline.numbers[moment.video])
        first, following = np.searchsorted(timeline.at[own], [moment.start - MARGIN, moment.end - MARGIN])
        if first == following:
            first = max(0, np.searchsorted(timeline.start[own], (moment.start + moment.end) / 2, "right") - 1)
        flags[own][first : max(following, first + 1)] = True
    return flags


def merged(kept: Sequence[Moment]) -> list[Moment]:
    """Moments in time order, with those that overlap made one."""
    apart: list[Moment] = []
    for moment in kept:
        if apart and apart[-1].video == moment.video and moment.start < apart[-1].end:
            moment = replace(apart[-1], end=max(apart.pop().end, moment.end))
        apart.append(moment)
    return apart


def clear_of(moments: Iterable[Moment], settled: Sequence[Moment]) -> list[Moment]:
    """Each moment's longest part that overlaps none of the settled ones, unless that is a mere flicker."""
    cleared = []
    for moment in moments:
        parts = [(moment.start, moment.end)]
        for other in settled:
            if other.video == moment.video:
                cut = (each for a, b in parts for each in ((a, min(b, other.start)), (max(a, other.end), b)))
                parts = [(a, b) for a, b in cut if a < b]
        start, end = max(parts, key=lambda part: part[1] - part[0], default=(0, 0))
        if end - start >= min(BLINK, moment.seconds):
            cleared.append(moment.during(start, end))
    return cleared
