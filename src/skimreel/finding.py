"""What `Library` does to find objects: keep their index whole and mapped, and ask it."""

import logging
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path

import numpy as np

from skimreel.errors import FileError
from skimreel.media.photo import Photo
from skimreel.moments import Moment
from skimreel.objects.finder import sight
from skimreel.objects.method import Method
from skimreel.objects.query import Query
from skimreel.objects.sightings import Sightings
from skimreel.progress import Listener
from skimreel.store.keyframes import Keyframes, load_keyframes
from skimreel.store.records import Video
from skimreel.store.segments import Segments
from skimreel.store.timeline import box_in

log = logging.getLogger(__name__)


class Finder:
    def __init__(self, folder: Path, listener: Listener) -> None:
        self._segments, self._listener = Segments(folder), listener
        self._last: tuple[object, Keyframes] | None = None

    def index(
        self, videos: Sequence[Video], method: Method, executor: Executor | None = None
    ) -> tuple[list[Path], list[FileError]]:
        """The files that needed work, and the errors of those among them that failed."""
        self._segments.tidy()
        if not (wanting := self._segments.wanting(videos, method.recipe)):
            return [], []
        from skimreel.indexing.objects import add_objects
        from skimreel.indexing.run import local_workers

        with local_workers(executor) as workers:
            errors = add_objects(self._segments, wanting, method, workers, self._listener)
        return [video.path for video, _ in wanting], errors

    def sight(self, videos: Sequence[Video], photo: Photo, method: Method) -> tuple[Sightings | None, list[FileError]]:
        """None, with a notice, if the photo has too little texture."""
        query = Query.of(photo.picture, photo.box, method)
        if query.is_plain:
            log.warning("There is too little texture in %s to tell one object from another.", photo.name)
            return None, []
        errors: list[FileError] = []
        if not self._last or self._last[0] != (videos, method.recipe, self._segments.listed()):
            errors = self.index(videos, method)[1]
            state = None if errors else (videos, method.recipe, self._segments.listed())
            self._last = state, load_keyframes(self._segments.folder, videos, method.recipe)
        return sight(self._last[1], query, method), errors


def as_moments(seen: Sightings, videos: Sequence[Video], name: str) -> list[Moment]:
    rows = np.column_stack([seen.start, seen.end, seen.at, seen.score]).round(3).tolist()
    return [
        Moment(videos[video].path, start, end, at, score, "match", box_in(videos[video], box), name)
        for video, (start, end, at, score), box in zip(seen.video, rows, seen.box.tolist(), strict=True)
    ]
