"""Take files through a crew: find each one's units, hand out those that need work, and store results as they come."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from skimreel.base.errors import FileError
from skimreel.base.files import check_readable
from skimreel.base.progress import Listener, Progress
from skimreel.base.workers import worker_count
from skimreel.indexing.crew import Crew
from skimreel.media.packets import CHANGED, Unit, scan
from skimreel.media.picture import Geometry
from skimreel.store.records import Stamp

Call = tuple[Callable[..., Any], *tuple[Any, ...]]  # a function and its arguments


class Job(ABC):
    """One file on its way through. Its methods run in the caller's thread."""

    def __init__(self, path: Path, stamp: Stamp, owed: float, geometry: Geometry | None = None) -> None:
        """`owed` is about how many seconds need work."""
        self.path, self.stamp, self.owed, self.geometry = path, stamp, owed, geometry
        self.unfinished = 0  # scans and units
        self.worked = self.damaged = False
        self.error: FileError | None = None

    def begin(self) -> None:  # noqa: B027
        """Before its first unit is looked for."""

    @abstractmethod
    def call(self, unit: Unit, threads: int) -> Call | None:
        """The work on that unit, if it needs any. Units come in order."""

    @abstractmethod
    def store(self, unit: Unit, result: Any) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """After its last unit is stored."""


class Relay:
    def __init__(self, crew: Crew, task: str, listener: Listener) -> None:
        self._crew, self._task, self._listener = crew, task, listener
        self._scans: deque[tuple[Job, int | None]] = deque()
        self._ready: deque[tuple[Job, Unit]] = deque()
        self._running: dict[Future[Any], tuple[Job, Callable[[Any], None], bool]] = {}
        self._done = self._owed = 0.0

    def run(self, jobs: Sequence[Job]) -> None:
        self._owed = sum(job.owed for job in jobs)
        for job in jobs:
            job.unfinished = 1
            self._scans.append((job, None))
        try:
            while self._scans or self._ready or self._running:
                self._hand_out()
                finished = wait(self._running, 1, FIRST_COMPLETED).done
                for future in [each for each in self._running if each in finished]:
                    job, then, _ = self._running.pop(future)
                    with self._step(job):
                        then(future.result())
                if self._done or any(not scanning for *_, scanning in self._running.values()):
                    self._listener(Progress(self._task, self._done, self._done + max(self._owed, 0)))
        finally:
            for future in self._running:
                future.cancel()

    def _hand_out(self) -> None:
        """One task more than runs at once for each worker, so that none waits for this thread."""
        room = 2 * self._crew.width
        while len(self._running) < room:
            scanning = sum(each for *_, each in self._running.values())
            if self._scans and len(self._ready) + 2 * scanning < room:
                job, after = self._scans.popleft()
                with self._step(job):
                    if after is None:
                        job.begin()
                    self._submit(job, (scan, job.path, job.geometry, after), partial(self._scanned, job))
            elif self._ready:
                job, unit = self._ready.popleft()
                with self._step(job):
                    if not job.error and (call := job.call(unit, self._threads(scanning))):
                        job.worked = True
                        self._submit(job, call, partial(self._worked, job, unit))
                    else:
                        self._settle(job, unit.seconds)
            else:
                return

    def _threads(self, scanning: int) -> int:
        """For the next unit. The last ones get more, so that no core idles through a short clip or a batch's end."""
        if scanning or self._scans or len(self._ready) >= self._crew.width:
            return 1
        return min(worker_count(), max(2, self._crew.width // (len(self._ready) + len(self._running) + 1)))

    def _submit(self, job: Job, call: Call, then: Callable[[Any], None]) -> None:
        if not job.error:
            self._running[self._crew.submit(job.path, *call)] = job, then, call[0] is scan
            job.unfinished += 1

    def _scanned(self, job: Job, found: tuple[list[Unit], bool]) -> None:
        units, damaged = found
        job.damaged |= damaged
        job.unfinished += len(units)
        self._ready.extend((job, unit) for unit in units)
        if units and not units[-1].last:
            job.geometry, job.unfinished = units[-1].geometry, job.unfinished + 1
            self._scans.appendleft((job, units[-1].end))

    def _worked(self, job: Job, unit: Unit, result: Any) -> None:
        check_not_rewritten(job.path, job.stamp)
        job.store(unit, result)
        self._done += unit.seconds
        self._settle(job, unit.seconds)

    def _settle(self, job: Job, seconds: float) -> None:
        self._owed -= min(seconds, job.owed)
        job.owed -= min(seconds, job.owed)

    @contextmanager
    def _step(self, job: Job) -> Iterator[None]:
        """One of the job's unfinished steps. A fault in it ends that job alone."""
        try:
            yield
            if job.unfinished == 1 and not job.error:
                job.finish()
        except FileError as error:
            job.error = job.error or error
        job.unfinished -= 1
        if not job.unfinished:
            self._settle(job, job.owed)


def for_each(crew: Crew, function: Callable[[Path], Any], paths: Iterable[Path]) -> Iterator[tuple[Path, Any]]:
    """Each path, in order, with the function's result or its FileError."""
    running: deque[tuple[Path, Future[Any]]] = deque()

    def collect(leave: int) -> Iterator[tuple[Path, Any]]:
        while len(running) > leave:
            path, future = running.popleft()
            try:
                yield path, future.result()
            except FileError as error:
                yield path, error

    for path in paths:
        try:
            running.append((path, crew.submit(path, function, path)))
        except FileError as error:
            yield path, error
        yield from collect(4 * crew.width)
    yield from collect(0)


def check_not_rewritten(path: Path, stamp: Stamp) -> None:
    """A unit is stored under the hash of packets read earlier. A file that only grows leaves those as they were."""
    now = Stamp.of(check_readable(path))
    if now.size <= stamp.size and now[:2] != stamp[:2]:
        raise FileError(path, CHANGED)
