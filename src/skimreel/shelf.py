"""The footage that a call is about, indexed first where it needs to be."""

import logging
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from skimreel import scope
from skimreel.errors import FileError, SkimreelError
from skimreel.files import PathLike, Paths, as_paths, resolve
from skimreel.moments import Moment
from skimreel.progress import Listener
from skimreel.results import Report
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Video
from skimreel.store.timeline import Timeline, load_timeline
from skimreel.summary.corrections import checked

log = logging.getLogger(__name__)


class Shelf:
    def __init__(self, catalogue: Catalogue, listener: Listener, indexing: bool = True) -> None:
        """Without `indexing`, questions are asked of what is indexed so far."""
        self.indexing = indexing
        self.folder, self.catalogue, self._listener = catalogue.folder, catalogue, listener
        self._last: Timeline | None = None

    def index(self, paths: list[Path], executor: Executor | None = None) -> tuple[Report, list[Video]]:
        known = self.catalogue.videos()
        files, errors = scope.expand(paths, known)
        report = Report(skipped=files, errors=errors)

        def stale() -> list[Path]:
            return [path for path in files if path not in known or scope.state_of(known[path]) != "indexed"]

        if wanting := stale():
            scope.follow_moves(self.catalogue, wanting)
            known = self.catalogue.videos()
        if wanting and (wanting := stale()):
            from skimreel.indexing.run import Indexer
            from skimreel.workers import local_workers

            with local_workers(executor) as workers:
                jobs = Indexer(self.catalogue, workers, self._listener).run(wanting)
            report.add([job.path for job in jobs if job.worked], [job.error for job in jobs if job.error])
            known = self.catalogue.videos()
        failed = set(report.failed)
        return report, [known[path] for path in files if path not in failed and path in known]

    def timeline(self, paths: Paths | None) -> tuple[Timeline, list[FileError]]:
        if not self.indexing:
            report, videos = Report(), scope.ready(self.catalogue, None if paths is None else as_paths(paths))
        elif paths is None:
            videos, changed = scope.whole_library(self.catalogue)
            report = Report()
            if changed:
                report = self.index(changed)[0]
                known, failed = self.catalogue.videos(), set(report.failed)
                videos = [known[each.path] for each in videos if each.path in known and each.path not in failed]
        else:
            report, videos = self.index(as_paths(paths))
        # Copies of a video count once.
        videos = list({video.id: video for video in videos[::-1]}.values())[::-1]
        if not (timeline := self._last) or timeline.videos != videos:
            timeline = self._last = load_timeline(self.folder, videos)
        if len(timeline.shots):
            return timeline, report.errors
        for error in report.errors[:-1]:
            log.error("%s", error)
        if report.errors:
            raise report.errors[-1]
        raise SkimreelError("There is no indexed footage to look in." + " Name a file or folder." * self.indexing)

    def placed(self, timeline: Timeline, moments: Iterable[Moment]) -> list[Moment]:
        """In time order, and each under the name of the copy that the timeline has."""
        given = list(moments)
        if any(each.video not in timeline.numbers for each in given):
            own = {video.id: video.path for video in timeline.videos}
            copies = {path: own.get(video.id, path) for path, video in self.catalogue.videos().items()}
            given = [replace(each, video=copies.get(each.video, each.video)) for each in given]
        return checked(timeline, given)

    def video(self, path: PathLike) -> Video:
        known = self.catalogue.videos(resolve(path)).get(resolve(path))
        if known and (not self.indexing or scope.state_of(known) == "indexed"):
            return known
        if resolve(path).is_dir():
            raise FileError(resolve(path), "is a folder; name one video")
        return self.timeline(path)[0].videos[0]
