"""What `Library` does to hand moments over: rank them, find their cuts, and make a `Summary` of them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from skimreel.base import isolation
from skimreel.base.arrays import Flags
from skimreel.base.errors import FileError
from skimreel.base.files import fingerprint
from skimreel.base.progress import Listener, Progress
from skimreel.calls import scope
from skimreel.calls.results import Matches, Summary
from skimreel.export.saved import read_saved
from skimreel.moments import Footage, Line, Moment
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Stamp, Video
from skimreel.store.speech import Script
from skimreel.store.timeline import Timeline
from skimreel.summary.relevance import Relevance, curve
from skimreel.summary.search import rank
from skimreel.summary.spans import Framer, Window, as_moment, rough_edges

log = logging.getLogger(__name__)


def originals(known: dict[Path, Video]) -> set[Path]:
    return {path for path, video in known.items() if not video.reel}


@lru_cache(maxsize=4096)
def cuts_in(window: Window, _: Stamp | None) -> list[float]:
    """Remembered while the file stays the same, since a corrected summary keeps most of its moments."""
    from skimreel.media.cuts import find_cuts

    try:
        return isolation.isolated(window[0], find_cuts, *window)
    except FileError as error:
        log.warning("%s; a moment's edges there are estimates", error)
        return []


@dataclass(frozen=True)
class Composer:
    catalogue: Catalogue
    listener: Listener

    def matches(
        self,
        timeline: Timeline,
        wish: Relevance,
        errors: list[FileError],
        limit: int | None = None,
        weak: bool = False,
        allowed: Flags | None = None,
        queries: Sequence[str] = (),
    ) -> Matches:
        free = np.ones(len(timeline.shots), bool) if allowed is None else allowed
        picks, total = rank(timeline, wish, free, limit, weak)

        def summarize() -> Summary:
            spans = Framer(timeline, free, self.find_cuts).spans(picks)
            moments = [as_moment(timeline, span.pick, span.start, span.end) for span in spans]
            return self.summary(timeline, moments, [] if wish.matches.any() else [wish.query], errors, queries)

        moments = (as_moment(timeline, pick, *rough_edges(timeline, pick)) for pick in picks)
        return Matches(moments, total, errors, summarize, lambda video, points: curve(timeline, wish, video, points))

    def find_cuts(self, windows: list[Window]) -> list[list[float]]:
        from skimreel.indexing.crew import hired

        stamps = [scope.stamp_of(path) for path, _, _ in windows]
        found, done, total = [], 0.0, sum(end - start for _, start, end in windows)
        with hired(None) as crew:
            for (_, start, end), cuts in zip(windows, crew.executor.map(cuts_in, windows, stamps), strict=True):
                found.append(cuts)
                self.listener(Progress("Finding cuts", done := done + end - start, total))
        return found

    def transcript(self, path: Path) -> list[Line]:
        """What the library knows to be said in that video."""
        videos = list(self.catalogue.videos(path=path).values())
        return Script(self.catalogue.folder, videos).of_video(0) if videos else []

    def summary(
        self,
        timeline: Timeline,
        moments: list[Moment],
        unmatched: list[str],
        errors: list[FileError],
        queries: Sequence[str],
        dropped: Sequence[Moment] = (),
    ) -> Summary:
        prints = {path: fingerprint(path).hex() for path in {moment.video for moment in (*moments, *dropped)}}
        footage = [Footage(video.path, round(video.seconds, 3), prints.get(video.path)) for video in timeline.videos]
        protected = {*originals(self.catalogue.videos()), *(error.path for error in errors)}
        return Summary(
            moments, footage, unmatched, errors, protected, self.listener, list(queries), list(dropped), self.transcript
        )

    def load(self, path: Path) -> Summary:
        saved = read_saved(path)
        known, used = self.catalogue.videos(), {moment.video for moment in saved.moments}
        now = {}
        for each in saved.footage:
            try:
                now[each.video] = scope.whereabouts(each, known)
            except FileError:
                if each.video in used:
                    raise
        moments, dropped = (
            [replace(each, video=now.get(each.video, each.video)) for each in part]
            for part in (saved.moments, saved.dropped)
        )
        footage = [replace(each, video=now.get(each.video, each.video)) for each in saved.footage]
        protected, queries = originals(known), saved.queries or []
        return Summary(
            moments, footage, saved.unmatched, [], protected, self.listener, queries, dropped, self.transcript
        )
