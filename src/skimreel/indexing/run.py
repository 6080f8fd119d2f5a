"""Index files' pictures, and read their headers and subtitle streams."""

import logging
from collections.abc import Collection
from pathlib import Path

import xxhash

from skimreel.base.errors import FileError
from skimreel.base.files import check_readable
from skimreel.base.progress import Listener, Progress
from skimreel.base.times import clock
from skimreel.encoders.siglip import picture_folder
from skimreel.indexing.crew import Crew
from skimreel.indexing.relay import Call, Job, Relay, for_each
from skimreel.indexing.work import index_unit
from skimreel.media.header import Header, read_header
from skimreel.media.packets import Unit
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Stamp, UnitIndex
from skimreel.store.speech import save_header

log = logging.getLogger(__name__)


class Pictures(Job):
    def __init__(self, catalogue: Catalogue, path: Path, stamp: Stamp, header: Header) -> None:
        super().__init__(path, stamp, header.seconds, header.geometry)
        self._catalogue, self._header = catalogue, header
        self._digests: list[bytes] = []
        self._end = 0

    def begin(self) -> None:
        header = self._header
        size, ticks = (header.geometry.width, header.geometry.height), round(header.seconds / header.time_base)
        facts = header.fingerprint, size, header.time_base, ticks, header.reel
        self._video = self._catalogue.begin(self.path, self.stamp, *facts)

    def call(self, unit: Unit, threads: int) -> Call | None:
        self._digests.append(unit.digest)
        self._end = unit.end
        if self._catalogue.reuse_unit(self._video, unit.digest):
            return None
        picture_folder()  # the first use downloads the model, which the user should hear of
        return index_unit, unit, threads

    def store(self, unit: Unit, result: UnitIndex) -> None:
        self._catalogue.add_unit(self._video, result)
        self.damaged |= result.damaged

    def finish(self) -> None:
        content = xxhash.xxh3_128_digest(b"".join(self._digests))
        if not self._catalogue.finish(self.path, self._video, self._digests, content, self._end):
            raise FileError(self.path, "it was forgotten while it was being indexed")
        if not self._header.subtitles:
            save_header(self._catalogue.folder, self.path, self.stamp, self._header.recorded, self._header.sound, [])
        if self.damaged:
            end = clock(float(self._end * self._header.time_base))
            log.warning("%s: damaged or cut off; indexed what decodes, up to %s", self.path, end)


def index_files(
    catalogue: Catalogue,
    paths: list[Path],
    whole: Collection[Path],
    named: Collection[Path],
    crew: Crew,
    listener: Listener,
) -> tuple[list[Path], set[Path], list[FileError]]:
    """Of `whole` ones only headers are read. Returns the files that needed work, reels not `named`, and errors."""
    stamps: dict[Path, Stamp] = {}
    headers: dict[Path, Header] = {}
    reels: set[Path] = set()
    errors: list[FileError] = []
    for path in paths:
        try:
            stamps[path] = Stamp.of(check_readable(path))
        except FileError as error:
            errors.append(error)
    for number, (path, header) in enumerate(for_each(crew, read_header, stamps), 1):
        if isinstance(header, FileError):
            errors.append(header)
        elif header.reel and path not in named:  # one saved beside its sources must not turn up in their next summary
            reels.add(path)
        else:
            headers[path] = header
        if len(stamps) > 20:
            listener(Progress("Opening files", number, len(stamps), "files"))

    jobs = [Pictures(catalogue, path, stamps[path], header) for path, header in headers.items() if path not in whole]
    Relay(crew, "Indexing", listener).run(jobs)
    errors += [job.error for job in jobs if job.error]
    failed = {error.path for error in errors}
    for path, header in headers.items():
        if path in whole and not header.subtitles:
            save_header(catalogue.folder, path, stamps[path], header.recorded, header.sound, [])
    if subtitled := [path for path, header in headers.items() if header.subtitles and path not in failed]:
        from skimreel.media.subtitles import read_embedded

        for path, tracks in for_each(crew, read_embedded, subtitled):
            if isinstance(tracks, FileError):
                errors.append(tracks)
            else:
                save_header(catalogue.folder, path, stamps[path], headers[path].recorded, headers[path].sound, tracks)
    order = {path: number for number, path in enumerate(paths)}
    return [job.path for job in jobs if job.worked], reels, sorted(errors, key=lambda each: order.get(each.path, 0))
