"""Lengthen moments at both ends."""

from collections.abc import Sequence
from itertools import pairwise

from skimreel.base.errors import SkimreelError
from skimreel.moments import Moment

MOST = 3600  # seconds


def check_pad(seconds: float) -> None:
    if not 0 <= seconds <= MOST:
        raise SkimreelError(f"Bad padding {seconds:g}: it must be from 0 to {MOST} seconds.")


def padded(moments: Sequence[Moment], seconds: float, overlap: bool = False) -> list[Moment]:
    """Within their videos. Unless they may `overlap`, neighbours meet halfway, so that no frame plays twice."""
    check_pad(seconds)
    if not seconds:
        return list(moments)
    from skimreel.media.facts import read_facts

    ends = {path: read_facts(path).seconds for path in {moment.video for moment in moments}}
    edges = [
        [max(0, each.start - seconds), max(min(ends[each.video], each.end + seconds), each.end)] for each in moments
    ]
    for number, (a, b) in enumerate(pairwise(moments)):
        if not overlap and a.video == b.video and 0 <= b.start - a.end < 2 * seconds:
            edges[number][1] = edges[number + 1][0] = (a.end + b.start) / 2
    return [each.during(round(start, 3), round(end, 3)) for each, (start, end) in zip(moments, edges, strict=True)]
