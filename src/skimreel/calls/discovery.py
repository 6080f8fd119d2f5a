"""What `Library` does to discover objects: track what is asked for, and put appearances together as objects."""

import logging
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from skimreel.base import isolation
from skimreel.base.arrays import evenly
from skimreel.base.boxes import coincide, shared_area
from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.progress import Listener
from skimreel.base.times import clock, parse_time
from skimreel.base.workers import worker_count
from skimreel.calls.scope import state_of
from skimreel.calls.shelf import Shelf
from skimreel.media.jpeg import from_jpeg
from skimreel.media.picture import Picture
from skimreel.moments import Box
from skimreel.objects.method import PRESETS, Method
from skimreel.objects.things import ObjectId, Span, TrackedObject
from skimreel.store.records import Video
from skimreel.store.tracked import Appearance, Stretch, Tracked, videos_showing

LONG_WORK = 120  # seconds of video
SHOT_REACH = 30  # seconds each way from a box, as far as which a long shot is tracked
LEAST_COVER, FEWEST_POINTS = 0.6, 4  # for a box to lie on an object: its share that the object's covers, and tracks
NEAREST_FRAME = 0.11  # seconds each way
MOST_SIDES = 32  # in a query
ALWAYS = -math.inf, math.inf

log = logging.getLogger(__name__)


def checked_span(video: Video, start: float | str | None, end: float | str | None) -> Span:
    given = start or 0.0, video.seconds if end is None else end
    first, last = (parse_time(each) if isinstance(each, str) else each for each in given)
    if first >= video.seconds:
        raise FileError(video.path, f"ends at {clock(video.seconds, 1)}, so it has nothing from {first:g} s")
    if not 0 <= first < last:
        raise SkimreelError(f"Bad times {first:g} and {last:g}: the start must be 0 or more, and before the end.")
    return first, min(last, video.seconds)


class Discovery:
    """Of one video."""

    def __init__(self, folder: Path, video: Video, method: Method, listener: Listener) -> None:
        self.video, self._method, self._listener = video, method, listener
        self._tracked = Tracked(folder, video, method.tracking_recipe)

    def track(self, span: Span, on_found: Callable[[TrackedObject], None] | None = None) -> None:
        def tell(appearances: list[Appearance]) -> None:
            if on_found:
                for thing in self._objects([[each] for each in appearances], span):
                    on_found(thing)

        wanting = self._wanting(span)
        if (seconds := sum(each.stop - each.start for each in wanting) * self.video.tick_seconds) >= LONG_WORK:
            advice = "It can be stopped and resumed, or limited to a start and an end."
            log.warning("Tracking %s of video, which may take about as long. %s", clock(seconds), advice)
        self._add(wanting, tell)

    def objects(self, span: Span = ALWAYS, known_as: int | None = None) -> list[TrackedObject]:
        """Those tracked so far, most significant first."""
        appearances, joins = self._tracked.appearances()
        if not all(each.compared for each in appearances):
            from skimreel.indexing.appearances import join_appearances

            join_appearances(self._tracked, self._listener)
            appearances, joins = self._tracked.appearances()
        same, groups = DisjointSet([each.id for each in appearances]), dict[int, list[Appearance]]()
        for pair in joins:
            same.merge(*pair)
        for each in appearances:
            groups.setdefault(same[each.id], []).append(each)
        wanted = (group for group in groups.values() if known_as in (None, *(each.id for each in group)))
        return self._objects(wanted, span)

    def under(self, seconds: float, box: Box) -> TrackedObject | None:
        """The object that the box lies on. Only if there is one is the rest of its shot tracked."""
        self.track((seconds, seconds + 0.001))
        near = self.objects(self._shot(seconds, NEAREST_FRAME))
        if not (hit := next((each for each in near if lies_on(box, each)), None)):
            return None
        while wanting := self._wanting(self._shot(seconds, SHOT_REACH)):
            # The nearest on each side, since a cut in it ends the shot.
            before = sum(self._seconds(each.stop) <= seconds for each in wanting)
            self._add(wanting[max(0, before - 1) : before + 1], lambda _: None)
        return next(iter(self.objects(known_as=hit.id)), None)

    def sides(self, thing: TrackedObject) -> list[Picture]:
        return [from_jpeg(side) for side in evenly(self._tracked.sides(thing.ids), MOST_SIDES)]

    def _seconds(self, ticks: int) -> float:
        return round(ticks * self.video.tick_seconds, 3)

    def _wanting(self, span: Span) -> list[Stretch]:
        every = (each for each in self._tracked.stretches() if each.cuts is None)
        return [each for each in every if self._seconds(each.start) < span[1] and span[0] < self._seconds(each.stop)]

    def _add(self, stretches: list[Stretch], tell: Callable[[list[Appearance]], None]) -> None:
        if stretches:
            isolation.start_early(min(len(stretches), worker_count()), "skimreel.indexing.tracking")
            from skimreel.indexing.appearances import add_stretches

            add_stretches(self._tracked, stretches, self._method, self._listener, tell)

    def _cuts(self) -> list[float]:
        return [self._seconds(cut) for each in self._tracked.stretches() for cut in each.cuts or ()]

    def _shot(self, seconds: float, reach: float) -> Span:
        """The shot at that time, as far as its cuts are known, and no farther than `reach`."""
        edges = [-math.inf, *self._cuts(), math.inf]
        after = bisect_right(edges, seconds + 0.001)
        return max(edges[after - 1], seconds - reach), min(edges[after], seconds + reach)

    def _objects(self, groups: Iterable[list[Appearance]], span: Span) -> list[TrackedObject]:
        cuts, things = self._cuts(), []
        for group in groups:
            times = {e.id: (max(self._seconds(e.start), span[0]), min(self._seconds(e.stop), span[1])) for e in group}
            contents = self._tracked.contents([n for n, (start, end) in times.items() if start < end])
            if not (shown := [each for each in group if each.id in contents]):
                continue
            weights = {each.id: each.prominence * (times[each.id][1] - times[each.id][0]) for each in shown}
            names: Counter[str] = Counter()
            for each in shown:
                names[each.name] += round(1e6 * weights[each.id])
            name, ids = names.most_common(1)[0][0], sorted(each.id for each in group)
            best = max((each.id for each in shown if each.name == name), key=lambda n: weights[n])
            shots = len({bisect_right(cuts, times[each.id][0]) for each in shown})
            spans = joined([(times[each.id][0], min(times[each.id][1], self.video.seconds)) for each in shown])
            tracks = [(times[each.id], contents[each.id][1]) for each in shown]
            score = round(sum(weights.values()) * math.sqrt(shots), 3)
            facts = name, score, shots, spans, ids, contents[best][0]
            things.append(TrackedObject(ids[0], self.video.path, *facts, self.video, tracks))
        return sorted(things, key=lambda each: (-each.score, each.id))


def lies_on(box: Box, thing: TrackedObject) -> bool:
    """The box may be of a detail, or drawn loosely around the whole."""
    for places in thing.points.values():
        within = ((places >= box[:2]) & (places <= np.add(box[:2], box[2:]))).all(axis=1).sum()
        own = thing.box_around(places)
        if within >= FEWEST_POINTS and (coincide(own, box) or shared_area(own, box) >= LEAST_COVER * box[2] * box[3]):
            return True
    return False


def joined(spans: Sequence[Span]) -> list[Span]:
    """In order, with those that touch as one."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 0.05:
            start, earlier = merged.pop()
            end = max(end, earlier)
        merged.append((round(start, 3), round(end, 3)))
    return merged


def look_up(shelf: Shelf, wanted: ObjectId, listener: Listener) -> tuple[int, list[TrackedObject], list[Picture]]:
    """The id, its object in each video that has it, and its sides. A file that grew shares some with old copies."""
    text = str(wanted.id if isinstance(wanted, TrackedObject) else wanted).strip()
    if not text.isdecimal() or len(text) > 18:
        raise SkimreelError(f"Bad object {wanted!r}: give its id, a number that `skimreel objects VIDEO` lists.")

    def showing() -> list[Video]:
        ids = videos_showing(shelf.folder, int(text))
        return [video for video in shelf.catalogue.videos().values() if video.id in ids]

    shelf.index([video.path for video in showing() if state_of(video) == "changed"])
    things, sides = [], list[Picture]()
    for video, method in product({each.id: each for each in showing()}.values(), PRESETS.values()):
        discovery = Discovery(shelf.folder, video, method, listener)
        for thing in discovery.objects(known_as=int(text)):
            things.append(thing)
            sides = max(sides, discovery.sides(thing), key=len)
    if not things:
        raise SkimreelError(f"There is no object {text} in this library. `skimreel objects VIDEO` lists a video's.")
    return int(text), things, sides
