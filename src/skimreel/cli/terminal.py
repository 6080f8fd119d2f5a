"""Notices and progress, on stderr."""

import logging
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from skimreel.base.progress import Listener, Progress
from skimreel.base.text import printable
from skimreel.base.times import clock

if TYPE_CHECKING:
    from rich.progress import Progress as Bars

QUIET_SECONDS = 10  # between lines of progress where stderr is not a terminal


def notice(message: object) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def fail(error: Exception) -> None:
    notice(f"Error: {error}")


class Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(("Error: " if record.levelno >= logging.ERROR else "") + record.getMessage())
        if record.exc_info:
            traceback.print_exception(*record.exc_info)


class Meter:
    """Shows the task in hand: a bar in a terminal, an occasional line elsewhere."""

    def __init__(self) -> None:
        self._last: Progress | None = None
        self._bars: Bars | None = None
        self._began = self._said = self._first = 0.0

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if not self._last or self._last.task != progress.task or progress.done < self._last.done:
            self.close()
            self._began, self._said, self._first = now, now, progress.done
        self._last = progress
        timed = progress.unit == "seconds"
        words = f"{clock(progress.done)} of {clock(progress.total)}"
        words = words if timed else f"{progress.done:g} of {progress.total:g} {progress.unit}"
        if progress.done > self._first and now > self._began:
            speed = (progress.done - self._first) / (now - self._began)
            words += (
                f", {speed:.1f}x real time" * timed + f", {clock(max(0, progress.total - progress.done) / speed)} left"
            )
        if sys.stderr.isatty():
            self._draw(progress, words)
        elif now - self._said >= QUIET_SECONDS:
            self._said = now
            notice(f"{progress.task}: {words}")
        if progress.done >= progress.total - 1e-6:
            self.close()

    def _draw(self, progress: Progress, words: str) -> None:
        from rich.console import Console
        from rich.progress import BarColumn
        from rich.progress import Progress as Bars

        if not self._bars:
            self._bars = Bars(
                progress.task,
                BarColumn(24),
                "{task.description}",
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bars.add_task(words)
            self._bars.start()
        self._bars.update(self._bars.task_ids[0], description=words, completed=progress.done, total=progress.total)

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars = None


@contextmanager
def attended() -> Iterator[Listener]:
    """Show the library's notices, and the progress given to the listener."""
    log, handler, meter = logging.getLogger("skimreel"), Notices(), Meter()
    log.addHandler(handler)
    try:
        yield meter
    finally:
        meter.close()
        log.removeHandler(handler)
