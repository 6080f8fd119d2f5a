"""What `Library` does to find objects: keep their index whole and mapped, and ask it."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import groupby, product, repeat
from pathlib import Path

import numpy as np

from skimreel.base.errors import FileError
from skimreel.base.progress import Listener
from skimreel.base.workers import local_workers
from skimreel.calls.discovery import Discovery, look_up
from skimreel.calls.shelf import Shelf
from skimreel.indexing.crew import Crew, hired
from skimreel.media.photo import Photo, PictureLike, read_photo
from skimreel.media.picture import Picture
from skimreel.moments import Moment
from skimreel.objects.finder import sight
from skimreel.objects.method import Method
from skimreel.objects.query import Query
from skimreel.objects.sightings import Sightings
from skimreel.objects.things import ObjectId, TrackedObject
from skimreel.store.keyframes import Keyframes, load_keyframes
from skimreel.store.records import Video
from skimreel.store.segments import Segments
from skimreel.store.timeline import Timeline, box_in
from skimreel.summary.relevance import Relevance, resemblance

TRACKED_STEP = 0.5  # seconds
TRACKED_SCORE = 0.5  # that of a match with just enough evidence

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wanted:
    """A picture of an object, a tracked object, or both."""

    name: str
    photo: Photo | None = None
    things: Sequence[TrackedObject] = ()  # one for each video that it was tracked in
    sides: Sequence[Picture] = ()


def as_wanted(pictures: PictureLike | Sequence[PictureLike] | None) -> list[Wanted]:
    given = [pictures] if isinstance(pictures, str | os.PathLike | np.ndarray) else pictures
    photos = [read_photo(picture) for picture in given or ()]
    # A moment tells its wish by name.
    names = [photo.name for photo in photos]
    return [Wanted(each.name + f" ({n})" * (names.count(each.name) > 1), each) for n, each in enumerate(photos, 1)]


def look_alikes(timeline: Timeline, wanted: Wanted) -> Relevance:
    from skimreel.encoders.siglip import embed_picture

    assert wanted.photo
    return resemblance(timeline, wanted.name, embed_picture(wanted.photo.crop))


class Finder:
    def __init__(self, shelf: Shelf, listener: Listener) -> None:
        self._shelf, self._segments, self._listener = shelf, Segments(shelf.folder), listener
        self._last: tuple[object, Keyframes] | None = None

    def index(
        self, videos: Sequence[Video], method: Method, workers: Executor | Crew | None = None
    ) -> tuple[list[Path], list[FileError]]:
        """The files that needed work, and the errors of those among them that failed."""
        self._segments.tidy()
        if not (wanting := self._segments.wanting(videos, method.recipe)):
            return [], []
        from skimreel.indexing.objects import add_objects

        with hired(workers) as crew:
            errors = add_objects(self._segments, wanting, method, crew, self._listener)
        return [video.path for video, _ in wanting], errors

    def by_id(self, wanted: ObjectId) -> Wanted:
        number, things, sides = look_up(self._shelf, wanted, self._listener)
        return Wanted(f"object {number}", None, things, sides)

    def by_picture(
        self, image: PictureLike, box: Sequence[float] | None, adopt: bool, track: bool, method: Method
    ) -> Wanted:
        """Of a video's frame, `adopt` adds the video to the library, and `track` the object under the box."""
        photo = read_photo(image, box)
        if photo.origin and adopt:
            self._shelf.index([photo.origin[0]])
        if photo.origin and box is not None and track:
            discovery = Discovery(self._shelf.folder, self._shelf.video(photo.origin[0]), method, self._listener)
            if thing := discovery.under(photo.origin[1], photo.box):
                log.warning("The box lies on object %d (%s?), so all its sides are looked for.", thing.id, thing.name)
                return Wanted(photo.name, photo, [thing], discovery.sides(thing))
        return Wanted(photo.name, photo)

    def sight(
        self, videos: Sequence[Video], wanted: Wanted, method: Method
    ) -> tuple[Sightings | None, list[FileError]]:
        """None, with a notice, if there is only a photo, and that has too little texture."""
        photo, errors = wanted.photo, list[FileError]()
        with local_workers() as workers:
            query = Query.of(photo.picture, photo.box, method, workers.map) if photo else None
            sides = list(workers.map(Query.whole, wanted.sides, repeat(method)))
        if query and query.is_plain:
            query = None
            if not wanted.things:
                log.warning("There is too little texture in %s to tell one object from another.", wanted.name)
                return None, []
        # Read once, since another thread may replace it.
        if not (last := self._last) or last[0] != (videos, method.recipe, self._segments.listed()):
            errors = self.index(videos, method)[1]
            state = None if errors else (videos, method.recipe, self._segments.listed())
            last = self._last = state, load_keyframes(self._segments.folder, videos, method.recipe)
        with local_workers() as workers:
            seen = sight(last[1], query, [side for side in sides if not side.is_plain], method, workers.map)
        return seen.filled(tracked(wanted.things, videos)), errors


def tracked(things: Sequence[TrackedObject], videos: Sequence[Video]) -> Sightings:
    """Where it was followed, which holds even for a thing with no print to know it by."""
    rows = []
    for (number, video), thing in product(enumerate(videos), things):
        for step, run in groupby(thing.frames() if video.id == thing.video_id else (), lambda f: f[0] // TRACKED_STEP):
            frames = list(run)
            at, points = frames[len(frames) // 2]
            start, end = next(span for span in thing.spans[::-1] if span[0] <= at)
            box = np.divide(thing.box_around(points), [video.width, video.height] * 2)
            rows.append([number, max(step * TRACKED_STEP, start), min((step + 1) * TRACKED_STEP, end), at, *box])
    table = np.array(rows).reshape(-1, 8)
    video, start, end, at = table[:, :4].T
    return Sightings(video.astype(np.intp), start, end, at, table[:, 4:], np.full(len(table), TRACKED_SCORE))


def seen_moments(seen: Sightings, videos: Sequence[Video], name: str) -> list[Moment]:
    rows = np.column_stack([seen.start, seen.end, seen.at, seen.score]).round(3).tolist()
    return [
        video.timed(Moment(video.path, start, end, at, score, "match", box_in(video, box), name, None, "seen"))
        for video, (start, end, at, score), box in zip(
            (videos[n] for n in seen.video), rows, seen.box.tolist(), strict=True
        )
    ]
