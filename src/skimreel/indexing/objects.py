"""Add the object index to videos that are indexed: hand their units to workers, and store each result as it comes."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any

from skimreel.errors import FileError
from skimreel.indexing.keyframes import index_objects
from skimreel.indexing.run import check_not_rewritten
from skimreel.media.packets import Unit, read_units
from skimreel.media.source import Source
from skimreel.objects.method import Method
from skimreel.progress import Listener, Progress
from skimreel.store.records import Video
from skimreel.store.segments import Segments
from skimreel.workers import worker_count

TASK = "Indexing objects"


def add_objects(
    segments: Segments,
    wanting: list[tuple[Video, dict[bytes, float]]],
    method: Method,
    executor: Executor,
    listener: Listener,
) -> list[FileError]:
    owed = {digest: seconds for _, units in wanting for digest, seconds in units.items()}
    errors: dict[Path, FileError] = {}
    running: deque[tuple[Video, bytes, float, Future[Any]]] = deque()
    done, total = 0.0, sum(owed.values())

    def collect(leave: int) -> None:
        nonlocal done
        while len(running) > leave or (running and running[0][-1].done()):
            video, digest, seconds, future = running.popleft()
            try:
                keyframes, postings = future.result()
                check_not_rewritten(video.path, video.stamp)
                segments.add(digest, method.recipe, keyframes, postings)
            except FileError as error:
                errors[video.path] = error
            listener(Progress(TASK, done := done + seconds, total))

    listener(Progress(TASK, done, total))
    for video, digests in wanting:
        try:
            for unit in units_of(video, digests.keys() & owed.keys()):
                collect(leave=3 * worker_count())
                running.append(
                    (video, unit.digest, owed.pop(unit.digest), executor.submit(index_objects, unit, method))
                )
        except FileError as error:
            errors[video.path] = error
    collect(leave=0)
    return list(errors.values())


def units_of(video: Video, digests: set[bytes]) -> Iterator[Unit]:
    if digests:
        with Source(video.path) as source:
            yield from (unit for unit in read_units(source) if unit.digest in digests)
        check_not_rewritten(video.path, video.stamp)
