"""Who does the work: this computer's cores, or a caller's executor. Each task runs in a process of its own."""

import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from skimreel.base import isolation
from skimreel.base.workers import worker_count


class Crew:
    def __init__(self, executor: Executor) -> None:
        self.executor = executor

    @property
    def width(self) -> int:
        """How many tasks run at once."""
        return worker_count()

    def submit(self, path: Path, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self.executor.submit(isolation.isolated, path, function, *arguments)


@contextmanager
def hired(given: Executor | Crew | None) -> Iterator[Crew]:
    if given:
        yield given if isinstance(given, Crew) else Crew(given)
        return
    executor = ThreadPoolExecutor(worker_count(), name := f"skimreel-{secrets.token_hex(4)}")
    try:
        yield Crew(executor)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        isolation.dismiss(name)
