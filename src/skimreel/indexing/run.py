"""Index files: read their packets here, hand units to workers, and store each result as it comes."""

import logging
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import xxhash

from skimreel.encoders.siglip import picture_tower
from skimreel.errors import FileError
from skimreel.files import check_readable, fingerprint
from skimreel.indexing.work import index_unit
from skimreel.media.packets import Unit, read_units
from skimreel.media.source import Source
from skimreel.progress import Listener, Progress
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Stamp, UnitIndex
from skimreel.times import clock
from skimreel.workers import worker_count

log = logging.getLogger(__name__)


@dataclass
class Job:
    """One file on its way through."""

    path: Path
    stated: float  # seconds, by its header
    stamp: Stamp = field(init=False)
    video: int = field(init=False)
    digests: list[bytes] = field(default_factory=list)
    end: int = 0
    seconds: float = 0.0  # of the units read so far
    running: int = 0
    read: bool = False
    worked: bool = False
    damaged: bool = False
    error: FileError | None = None


class Indexer:
    def __init__(self, catalogue: Catalogue, executor: Executor, listener: Listener) -> None:
        self._catalogue, self._executor, self._listener = catalogue, executor, listener
        self._running: dict[Future[UnitIndex], tuple[Job, float]] = {}
        self._done = self._total = 0.0

    def run(self, paths: list[Path]) -> list[Job]:
        jobs = [Job(path, stated_seconds(path)) for path in paths]
        self._total = sum(job.stated for job in jobs)
        for job in jobs:
            try:
                self._read(job)
            except FileError as error:
                job.error = error
            job.read = True
            self._total -= max(0, job.stated - job.seconds)
            self._finish(job)
        self._collect(leave=0)
        return jobs

    def _read(self, job: Job) -> None:
        with Source(job.path) as source:
            size = source.geometry.width, source.geometry.height
            facts = fingerprint(job.path), size, source.time_base, source.ticks(job.stated), source.is_reel
            job.stamp = Stamp.of(source.status)
            job.video = self._catalogue.begin(job.path, job.stamp, *facts)
            for unit in read_units(source):
                if job.error:
                    break
                self._submit(job, unit, source.seconds(unit.end - unit.start))
            job.damaged |= source.damaged

    def _submit(self, job: Job, unit: Unit, seconds: float) -> None:
        self._total += min(seconds, max(0, job.seconds + seconds - job.stated))
        job.digests.append(unit.digest)
        job.end, job.seconds = unit.end, job.seconds + seconds
        self._collect(leave=2 * worker_count() - 1)
        if self._catalogue.reuse_unit(job.video, unit.digest):
            self._total -= seconds
            return
        picture_tower()  # the first use downloads the model, which is not for a worker to do
        self._running[self._executor.submit(index_unit, unit)] = job, seconds
        job.running, job.worked = job.running + 1, True
        self._listener(Progress("Indexing", self._done, self._total))

    def _collect(self, leave: int) -> None:
        """Store what is finished, and wait until at most `leave` units are not."""
        while finished := wait(self._running, None if len(self._running) > leave else 0, FIRST_COMPLETED).done:
            for future in finished:
                job, seconds = self._running.pop(future)
                try:
                    result = future.result()
                    check_not_rewritten(job.path, job.stamp)
                    self._catalogue.add_unit(job.video, result)
                    job.damaged |= result.damaged
                except FileError as error:
                    job.error = error
                job.running -= 1
                self._done += seconds
                self._listener(Progress("Indexing", self._done, max(self._done, self._total)))
                self._finish(job)

    def _finish(self, job: Job) -> None:
        if not job.read or job.running or job.error:
            return
        content = xxhash.xxh3_128_digest(b"".join(job.digests))
        if not self._catalogue.finish(job.path, job.video, job.digests, content, job.end):
            job.error = FileError(job.path, "it was forgotten while it was being indexed")
        elif job.damaged:
            log.warning("%s: damaged or cut off; indexed what decodes, up to %s", job.path, clock(job.seconds))


def check_not_rewritten(path: Path, stamp: Stamp) -> None:
    """A unit is stored under the hash of packets read earlier. A file that only grows leaves those as they were."""
    now = Stamp.of(check_readable(path))
    if now.size <= stamp.size and now[:2] != stamp[:2]:
        raise FileError(path, "it changed while it was being indexed; try again")


def stated_seconds(path: Path) -> float:
    with suppress(FileError), Source(path) as source:
        return source.stated_seconds
    return 0.0
