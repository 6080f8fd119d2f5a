"""Add the object index to videos that are indexed."""

from typing import Any

from skimreel.base.errors import FileError
from skimreel.base.progress import Listener
from skimreel.indexing.crew import Crew
from skimreel.indexing.keyframes import index_objects
from skimreel.indexing.relay import Call, Job, Relay
from skimreel.media.packets import Unit
from skimreel.objects.method import Method
from skimreel.store.records import Video
from skimreel.store.segments import Segments


class Objects(Job):
    def __init__(self, segments: Segments, video: Video, units: dict[bytes, float], method: Method) -> None:
        super().__init__(video.path, video.stamp, sum(units.values()))
        self._segments, self._units, self._method = segments, units, method

    def call(self, unit: Unit, threads: int) -> Call | None:
        return (index_objects, unit, self._method, threads) if unit.digest in self._units else None

    def store(self, unit: Unit, result: Any) -> None:
        self._segments.add(unit.digest, self._method.recipe, *result)


def add_objects(
    segments: Segments, wanting: list[tuple[Video, dict[bytes, float]]], method: Method, crew: Crew, listener: Listener
) -> list[FileError]:
    jobs, taken = [], set[bytes]()
    for video, units in wanting:
        # Videos may share units.
        if own := {digest: seconds for digest, seconds in units.items() if digest not in taken}:
            jobs.append(Objects(segments, video, own, method))
            taken |= own.keys()
    Relay(crew, "Indexing objects", listener).run(jobs)
    return [job.error for job in jobs if job.error]
