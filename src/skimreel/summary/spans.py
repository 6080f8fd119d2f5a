"""Give chosen shots their exact edges: true cuts where there are any, else a lead-in and an ending."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from skimreel.base.arrays import Flags
from skimreel.moments import Matched, Moment, Reason
from skimreel.store.records import Join
from skimreel.store.timeline import Timeline
from skimreel.summary.said import Passage

SHORTEST = 2.0  # seconds, as are the rest
LEAD = 0.75
FLASH = 0.5  # less than this of another shot at a moment's edge is cut away
SMALLEST_GAP = 1.0  # a shorter jump within a shot looks like a fault
MARGIN = 0.002  # for times rounded to the millisecond

Window = tuple[Path, float, float]
CutFinder = Callable[[list[Window]], list[list[float]]]  # for each window, the times of the cuts in it


@dataclass(frozen=True)
class Pick:
    """Shots `first` to `last`, and why they are wanted."""

    first: int
    last: int
    sample: int  # the best one
    score: float
    reason: Reason
    query: str | None = None
    needed: bool = False  # it alone represents its wish
    said: Passage | None = None
    seen: bool = True
    earliest: float = -math.inf  # where the thing is known to be out of view, between two visits; as is the next
    latest: float = math.inf

    def at(self, timeline: Timeline) -> float:
        """The time to keep when it is trimmed."""
        return self.said.at if self.said else float(timeline.time[self.sample])


@dataclass(frozen=True)
class Span:
    pick: Pick
    start: float
    end: float
    starts_on_cut: bool = False
    ends_on_cut: bool = False

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Edge:
    """One side of a pick. A cut beyond `inner` and up to `outer` is its edge; failing that, `plain` is."""

    inner: float
    plain: float
    outer: float
    sure: bool  # there is no cut to look for


def as_moment(timeline: Timeline, pick: Pick, start: float, end: float) -> Moment:
    moment = timeline.moment(pick.first, (start, end), pick.sample, pick.score, pick.reason, pick.query)
    if pick.reason != "match":
        return moment
    if not (said := pick.said) or not (start < said.end and said.start < end):
        return replace(moment, matched="seen" if pick.seen else "said")
    matched: Matched = "both" if pick.seen else "said"
    if not moment.box or not pick.seen:
        moment = replace(moment, at=round(said.at, 3) if start <= said.at < end else moment.at, box=None)
    return replace(moment, quote=said.text, matched=matched)


def rough_edges(timeline: Timeline, pick: Pick) -> tuple[float, float]:
    """Those of its shots, of its sentences, or of both."""
    start, end = max(float(timeline.start[pick.first]), pick.earliest), min(float(timeline.end[pick.last]), pick.latest)
    if not pick.said:
        return start, end
    return (min(start, pick.said.start), max(end, pick.said.end)) if pick.seen else (pick.said.start, pick.said.end)


def united(a: Pick, b: Pick) -> Pick:
    best = max(a, b, key=lambda pick: (pick.reason == "match", pick.score))
    alike = [pick for pick in (a, b) if (pick.reason, pick.query) == (best.reason, best.query)]
    said = alike[0].said.joined(alike[-1].said) if alike[0].said else alike[-1].said
    seen = any(pick.seen for pick in alike)
    return replace(
        best,
        first=a.first,
        last=b.last,
        needed=a.needed or b.needed,
        said=said,
        seen=seen,
        earliest=a.earliest,
        latest=b.latest,
    )


class Framer:
    """Without a `find_cuts`, edges rest on the index's estimates of cuts."""

    def __init__(self, timeline: Timeline, allowed: Flags, find_cuts: CutFinder | None) -> None:
        self.timeline, self._allowed, self._find_cuts = timeline, allowed, find_cuts
        self._cuts: dict[Window, list[float]] = {}

    def spans(self, picks: Sequence[Pick]) -> list[Span]:
        """In time order, and never overlapping."""
        groups: list[Pick] = []
        for pick in sorted(picks, key=lambda pick: pick.first):
            if groups and self._touch(groups[-1], pick) and self.timeline.flows[pick.first]:
                pick = united(groups.pop(), pick)
            groups.append(pick)
        edges = [(self._edge(group, -1), self._edge(group, 1)) for group in groups]
        windows = [self._windows(group, *both) if group.seen else [] for group, both in zip(groups, edges, strict=True)]
        if self._find_cuts and (new := [each for both in windows for each in both if each not in self._cuts]):
            self._cuts.update(zip(new, self._find_cuts(new), strict=True))

        spans: list[Span] = []
        for group, both, near in zip(groups, edges, windows, strict=True):
            span = self._snap(group, *both, [cut for window in near for cut in self._cuts.get(window, ())])
            span = self._unbroken(span)
            spans += self._settle(spans.pop(), span) if spans else [span]
        return spans

    def _unbroken(self, span: Span) -> Span:
        """With all that it quotes, and with each sentence at its edges taken in whole or left out."""
        pick, timeline = span.pick, self.timeline
        if not timeline.script:
            return span
        start, end = span.start, span.end
        held = [float(timeline.time[pick.sample])] * 2
        if said := pick.said:
            held = [said.start + 0.01, said.end - 0.01]
            start, end = (min(start, held[0]), max(end, held[1])) if pick.seen else held
        for side, shot in (-1, pick.first), (1, pick.last):
            edge = start if side < 0 else end
            if not (sentence := timeline.sentence_around(shot, edge)):
                continue
            inward, outward = sentence[::side]
            reachable = abs(self._within_reach(outward, shot, side) - outward) < MARGIN
            spare = side * (inward - held[side > 0]) > 0 or (pick.reason == "context" and not reachable)
            spare &= side * (inward - (end if side < 0 else start)) >= SHORTEST
            if spare and (abs(inward - edge) < abs(outward - edge) or not reachable):
                edge = inward
            else:
                edge = self._within_reach(outward, shot, side) if not said else outward
            start, end = (edge, end) if side < 0 else (start, edge)
        on_cuts = span.starts_on_cut and start == span.start, span.ends_on_cut and end == span.end
        return Span(pick, round(start, 3), round(end, 3), *on_cuts)

    def shortened(self, span: Span, trimmed: Span) -> Span | None:
        """The trimmed span without the sentences that it now breaks. None, if that leaves nothing to show."""
        pick, seconds = span.pick, trimmed.seconds
        around = partial(self.timeline.sentence_around, pick.first)
        if trimmed is span or not (around(trimmed.start) or around(trimmed.end)):
            return trimmed
        at = pick.at(self.timeline)
        # As many whole sentences as fit: from that of its best frame on, or for context from the next.
        for opening in around(at) or [trimmed.start]:
            start = max(min(opening, span.end - seconds), span.start)
            start = (around(start) or (0, start))[1]
            end = min(start + seconds, span.end)
            end = (around(end) or (end, 0))[0]
            if end - start >= min(1, seconds) and (start <= at < end or pick.reason == "context"):
                return Span(pick, round(start, 3), round(end, 3))
        return None

    def _touch(self, a: Pick, b: Pick) -> bool:
        return b.first == a.last + 1 and a.latest == math.inf and (a.reason, a.query) == (b.reason, b.query)

    def _edge(self, pick: Pick, side: int) -> Edge:
        """The start for side -1, the end for 1."""
        timeline = self.timeline
        further = min if side < 0 else max
        samples = timeline.first_sample[pick.first], timeline.first_sample[pick.last + 1] - 1
        own, opposite = samples[::-side]
        inner = float(timeline.time[own])
        boundary = float(timeline.start[pick.first] if side < 0 else timeline.end[pick.last])
        neighbour, later = (pick.first - 1, pick.first) if side < 0 else (pick.last + 1, pick.last + 1)
        if later == len(timeline.shots) or not timeline.continues[later]:
            return Edge(inner, boundary, boundary, sure=False)

        join, beyond = timeline.shots["join"][later], float(timeline.time[own + side])
        plain = boundary
        if self._allowed[neighbour] and (self._find_cuts or join != Join.CUT):
            # Far enough that a cut on the other side still leaves the shortest moment.
            plain = further(boundary + side * LEAD, float(timeline.time[opposite]) + side * SHORTEST)
            plain = self._within_reach(plain, neighbour, side)
        if join == Join.SMOOTH and side * (plain - beyond) <= MARGIN:
            return Edge(inner, plain, plain, sure=True)
        return Edge(inner, plain, further(plain, beyond) if join == Join.CUT else plain + side * FLASH, sure=False)

    def _within_reach(self, time: float, shot: int, side: int) -> float:
        """That time, held back at the video's end or at a shot that is ruled out."""
        timeline = self.timeline
        while True:
            limit = float(timeline.start[shot] if side < 0 else timeline.end[shot])
            later = shot + (side > 0)
            if side * (time - limit) <= 0:
                return time
            if later == len(timeline.shots) or not timeline.continues[later] or not self._allowed[shot + side]:
                return limit
            shot += side

    def _windows(self, pick: Pick, start: Edge, end: Edge) -> list[Window]:
        path = self.timeline.videos[self.timeline.video[pick.first]].path
        windows = [] if start.sure else [(path, start.outer, start.inner + FLASH)]
        if not end.sure:
            # To decode on is cheaper than to seek back to a keyframe.
            joined = windows and end.inner - start.inner < 3
            windows.append((path, windows.pop()[1] if joined else end.inner - FLASH, end.outer))
        return windows

    def _snap(self, pick: Pick, start: Edge, end: Edge, cuts: list[float]) -> Span:
        at = self.timeline.time[pick.sample] + MARGIN
        opening = max((cut for cut in cuts if start.outer - MARGIN <= cut <= start.inner + MARGIN), default=None)
        closing = min((cut for cut in cuts if end.inner + MARGIN < cut <= end.outer + MARGIN), default=None)
        first, last = start.plain if opening is None else opening, end.plain if closing is None else closing
        opening = max((cut for cut in cuts if first < cut <= min(first + FLASH, at)), default=opening)
        closing = min((cut for cut in cuts if max(last - FLASH, at) < cut < last), default=closing)
        first, last = first if opening is None else opening, last if closing is None else closing
        on_cuts = opening is not None and first >= pick.earliest, closing is not None and last <= pick.latest
        return Span(pick, round(max(first, pick.earliest), 3), round(min(last, pick.latest), 3), *on_cuts)

    def _settle(self, a: Span, b: Span) -> list[Span]:
        """Two spans in order, parted or made one where they overlap or nearly do."""
        timeline, between = self.timeline, slice(a.pick.last + 1, b.pick.first + 1)
        gap = b.start - a.end
        if gap < 0 and timeline.continues[between].all():  # a sentence may reach back over a whole span
            b = replace(b, start=max(a.start, b.start))
        if gap >= SMALLEST_GAP or not timeline.continues[between].all():
            return [a, b]
        if gap >= 0 and (
            a.pick.latest < math.inf or a.ends_on_cut or b.starts_on_cut or not self._allowed[between].all()
        ):
            return [a, b]
        if gap >= 0 and not self._find_cuts and not timeline.flows[between].all():
            return [a, b]
        whole = Span(united(a.pick, b.pick), a.start, max(a.end, b.end), a.starts_on_cut, b.ends_on_cut)
        if a.pick.query == b.pick.query and a.pick.reason == b.pick.reason:
            return [whole]
        border = round(float(timeline.end[a.pick.last] + timeline.start[b.pick.first]) / 2, 3)
        if whole.seconds >= 2 * SHORTEST:
            border = min(max(border, whole.start + SHORTEST), whole.end - SHORTEST)
        elif not (a.pick.needed and b.pick.needed and whole.start < border < whole.end):
            return [whole]
        if sentence := timeline.sentence_around(a.pick.first, border):
            if gaps := [each for each in sentence if whole.start + FLASH < each < whole.end - FLASH]:
                border = min(gaps, key=lambda each: abs(each - border))
            elif not (a.pick.needed and b.pick.needed):
                return [whole]
        return [replace(a, end=border, ends_on_cut=False), replace(b, start=border, end=whole.end, starts_on_cut=False)]
