"""Long work on threads of its own, which the page watches and can cancel."""

import logging
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock, Thread
from typing import Any, Literal

from skimreel.base.errors import SkimreelError
from skimreel.base.progress import Progress
from skimreel.base.text import printable

REMEMBERED = 40  # ended jobs
BUSY = "running", "stopping"

log = logging.getLogger(__name__)
_job: ContextVar["Job | None"] = ContextVar("job", default=None)
_notices: ContextVar[list[str] | None] = ContextVar("notices", default=None)


class Cancelled(Exception):
    pass


@dataclass
class Job:
    folder: str | None  # that it indexes
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["running", "stopping", "done", "cancelled", "failed"] = "running"
    progress: Progress | None = None
    result: Any = None
    error: str | None = None
    notices: list[str] = field(default_factory=list)


def listen(progress: Progress) -> None:
    """The library's listener. Work is stopped from here, since that is where it can be resumed."""
    if job := _job.get():
        job.progress = progress
        if job.state == "stopping":
            raise Cancelled


def take_notice(record: logging.LogRecord) -> bool:
    """A log filter: what is said during a request or job goes to the page, and the rest to the terminal."""
    if (notices := _notices.get()) is None or record.exc_info:
        return True
    if (text := printable(record.getMessage())) not in notices:
        notices.append(text)
    return False


@contextmanager
def noting(notices: list[str] | None = None) -> Iterator[list[str]]:
    token = _notices.set(notices := [] if notices is None else notices)
    try:
        yield notices
    finally:
        _notices.reset(token)


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._indexing = Lock()
        self._folders: dict[str | None, Callable[[], Any]] = {}  # each one's work

    def all(self) -> list[Job]:
        return list(self._jobs.values())

    def __getitem__(self, name: str) -> Job:
        if not (job := self._jobs.get(name)):
            raise SkimreelError("That work is no longer known. Try again.")
        return job

    def start(self, work: Callable[[], Any], folder: str | None = None) -> Job:
        """Folders are indexed one at a time."""
        ended = [job for job in self.all() if job.state not in BUSY]
        unwanted = [job for job in ended if not job.folder][:-REMEMBERED]
        for old in unwanted + [job for job in ended if folder and job.folder == folder]:
            self._jobs.pop(old.id, None)
        job = Job(folder)
        self._jobs[job.id] = job
        self._folders |= {folder: work} if folder else {}
        Thread(target=self._run, args=(job, work), daemon=True).start()
        return job

    def resume(self, name: str) -> Job:
        job = self[name]
        return self.start(self._folders[job.folder], job.folder) if job.folder and job.state not in BUSY else job

    def cancel(self, name: str) -> Job:
        """An ended job is dismissed."""
        if (job := self[name]).state == "running":
            job.state = "stopping"
        elif job.state != "stopping":
            self._jobs.pop(name, None)
        return job

    @contextmanager
    def _turn(self, job: Job) -> Iterator[None]:
        while not self._indexing.acquire(timeout=0.2):
            if job.state == "stopping":
                raise Cancelled
        try:
            yield
        finally:
            self._indexing.release()

    def _run(self, job: Job, work: Callable[[], Any]) -> None:
        _job.set(job)
        try:
            with self._turn(job) if job.folder else nullcontext(), noting(job.notices):
                job.result = work()
            job.state = "done"
        except Cancelled:
            job.state = "cancelled"
        except SkimreelError as error:
            job.error, job.state = printable(error), "failed"
        except Exception:
            log.exception("A job failed.")
            job.error, job.state = "Something went wrong. The terminal has the details.", "failed"
