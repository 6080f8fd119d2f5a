"""The footage that a call is about, indexed first where it needs to be."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from skimreel.base import isolation
from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.extras import needing
from skimreel.base.files import PathLike, Paths, as_paths, resolve
from skimreel.base.progress import Listener
from skimreel.base.recordings import proxies_among
from skimreel.base.workers import worker_count
from skimreel.calls import scope, sidecars
from skimreel.calls.results import Report
from skimreel.encoders.queries import understand
from skimreel.moments import Moment
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Video
from skimreel.store.timeline import Timeline, load_timeline
from skimreel.summary.corrections import checked

if TYPE_CHECKING:
    from skimreel.encoders.whisper import Ear
    from skimreel.indexing.crew import Crew

log = logging.getLogger(__name__)


def ear_for(speech: bool, language: str | None) -> Ear | None:
    """How to transcribe, if at all. Asked before any long work."""
    if not speech:
        if language is not None:
            raise SkimreelError("A language goes with --speech.")
        return None
    with needing("speech", "Transcribing"):
        from skimreel.encoders.whisper import Ear

        return Ear.of(language)


def on_cluster(address: str | None, executor: Executor | None) -> AbstractContextManager[Executor | Crew | None]:
    if address is None:
        return nullcontext(executor)
    if executor:
        raise SkimreelError("Give a cluster or an executor, not both.")
    with needing("cluster", "Indexing on a cluster"):
        from skimreel.indexing.cluster import connected

    return connected(address)


class Shelf:
    def __init__(self, catalogue: Catalogue, listener: Listener, indexing: bool = True) -> None:
        """Without `indexing`, questions are asked of what is indexed so far."""
        self.indexing = indexing
        self.folder, self.catalogue, self._listener = catalogue.folder, catalogue, listener
        self._last: Timeline | None = None

    def index(
        self, paths: list[Path], workers: Executor | Crew | None = None, ear: Ear | None = None
    ) -> tuple[Report, list[Video]]:
        given, errors = scope.expand(paths)
        report, named = Report(errors=errors), set(paths)
        proxies = {path: originals for path, originals in proxies_among(given).items() if path not in named}
        known = self._update([path for path in given if path not in proxies], named, workers, report)
        failed = set(report.failed)
        if spares := [path for path, originals in proxies.items() if failed.issuperset(originals)]:
            known = self._update(spares, named, workers, report)
        if not report.indexed and not report.skipped and not report.errors:
            report.errors += map(scope.no_videos, paths)
        report.errors = [scope.explained(error, known) for error in report.errors]
        done = {*report.indexed, *report.skipped}
        return report, self._completed([path for path in given if path in done], known, given, workers, ear, report)

    def timeline(
        self, paths: Paths | None, ear: Ear | None = None, queries: Sequence[str] = ()
    ) -> tuple[Timeline, list[FileError]]:
        """The `queries` that will be asked of it are embedded while it loads."""
        report, videos = self._footage(None if paths is None else as_paths(paths), ear)
        # Copies of a video count once.
        firsts = {video.id: video for video in videos[::-1]}
        videos = [video for video in videos if firsts[video.id] is video]
        if not (timeline := self._last) or timeline.videos != videos:
            with ThreadPoolExecutor(1) as helper:
                helper.map(understand, queries if videos else ())
                timeline = self._last = load_timeline(self.folder, videos)
        if len(timeline.shots):
            return timeline, report.errors
        for error in report.errors[:-1]:
            log.error("%s", error)
        if report.errors:
            raise report.errors[-1]
        raise SkimreelError("There is no indexed footage to look in." + " Name a file or folder." * self.indexing)

    def _footage(self, paths: list[Path] | None, ear: Ear | None) -> tuple[Report, list[Video]]:
        if not self.indexing:
            return Report(), scope.ready(self.catalogue, paths)
        if paths is not None:
            return self.index(paths, None, ear)
        report, (present, due, known) = Report(), scope.whole_library(self.catalogue)
        known = self._update(due, set(due), None, report) if due else known
        failed = set(report.failed)
        return report, self._completed([path for path in present if path not in failed], known, {}, None, ear, report)

    def _update(
        self, files: list[Path], named: Collection[Path], workers: Executor | Crew | None, report: Report
    ) -> dict[Path, Video]:
        """Index the pictures and headers that are wanting. Returns all that the library then knows."""

        def stale(paths: Iterable[Path]) -> list[Path]:
            return [path for path in paths if path not in known or scope.state_of(known[path]) != "indexed"]

        known = self.catalogue.videos()
        if wanting := stale(files):
            scope.follow_moves(self.catalogue, wanting)
            known = self.catalogue.videos()
            wanting = stale(wanting)
        whole = set(files).difference(wanting)
        files = [path for path in files if not (path in whole and known[path].reel and path not in named)]
        report.skipped += files
        if due := [path for path in files if path not in whole or known[path].sound is None]:
            isolation.start_early(0 if workers else worker_count(), "skimreel.media.header")
            from skimreel.indexing.crew import hired
            from skimreel.indexing.run import index_files

            with hired(workers) as crew:
                worked, reels, errors = index_files(self.catalogue, due, whole, named, crew, self._listener)
            report.skipped = [path for path in report.skipped if path not in reels]
            report.add(worked, errors)
            known = self.catalogue.videos()
        return known

    def _completed(
        self,
        files: list[Path],
        known: dict[Path, Video],
        given: Mapping[Path, int],
        workers: Executor | Crew | None,
        ear: Ear | None,
        report: Report,
    ) -> list[Video]:
        """In order, and with their words."""
        videos = [known[path] for path in files if path in known]
        changed, errors = sidecars.read_changed(self.folder, videos)
        report.errors += errors
        if ear:
            from skimreel.indexing.speech import add_speech

            report.add(*add_speech(self.folder, videos, ear, workers, self._listener))
        if changed or ear:
            known = self.catalogue.videos()
        return scope.arranged((known[path] for path in files if path in known), known, given)

    def placed(self, timeline: Timeline, moments: Iterable[Moment]) -> list[Moment]:
        """In time order, and each under the name of the copy that the timeline has."""
        given = list(moments)
        if any(each.video not in timeline.numbers for each in given):
            own = {video.id: video.path for video in timeline.videos}
            copies = {path: own.get(video.id, path) for path, video in self.catalogue.videos().items()}
            given = [replace(each, video=copies.get(each.video, each.video)) for each in given]
        return checked(timeline, given)

    def video(self, path: PathLike) -> Video:
        known = self.catalogue.videos(path=(file := resolve(path))).get(file)
        if known and (not self.indexing or scope.state_of(known) == "indexed"):
            return known
        if file.is_dir():
            raise FileError(file, "is a folder; name one video")
        return self.timeline(file)[0].videos[0]
