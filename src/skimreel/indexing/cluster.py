"""A Dask cluster as the crew. Workers read the videos where the client does, and only the client writes."""

import logging
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client

from skimreel.base import isolation
from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.files import check_readable, fingerprint
from skimreel.indexing.crew import Crew
from skimreel.store.records import RECIPE

CONNECT_SECONDS, RECOUNT_SECONDS = 10, 2

log = logging.getLogger(__name__)


@lru_cache(maxsize=1)
def edition() -> str:
    return f"skimreel {version('skimreel')} with {RECIPE}"


class Cluster(Crew):
    def __init__(self, client: Any) -> None:
        # Not pure: the same path may hold another video tomorrow.
        super().__init__(client.get_executor(pure=False))
        self._client, self._threads, self._counted = client, 0, -float(RECOUNT_SECONDS)
        self._look = lru_cache(maxsize=1024)(
            lambda path: (size := check_readable(path).st_size, fingerprint(path, size))
        )

    @property
    def width(self) -> int:
        if time.monotonic() > self._counted + RECOUNT_SECONDS:
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return max(1, self._threads)

    def submit(self, path: Path, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self.executor.submit(on_worker, edition(), path, *self._look(path), function, *arguments)


def on_worker(wanted: str, path: Path, size: int, sample: bytes, function: Callable[..., Any], *arguments: Any) -> Any:
    worker = f"the worker on {socket.gethostname()}"
    if edition() != wanted:
        raise SkimreelError(f"Workers must run {wanted}, but {worker} runs {edition()}.")
    try:
        check_readable(path)
    except FileError as error:
        raise FileError(path, f"{worker} can't see it ({error.cause}); mount it there at the same path") from None
    if fingerprint(path, size) != sample:
        raise FileError(path, f"{worker} sees another file at that path")
    return isolation.isolated(path, function, *arguments)


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SkimreelError(f"Can't reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            if not client.nthreads():  # type: ignore[no-untyped-call]
                log.warning("The scheduler has no workers yet. Waiting for one.")
            yield Cluster(client)
        except (CancelledError, ClosedClientError, KilledWorker, OSError) as error:
            cause = "Its workers keep dying" if isinstance(error, KilledWorker) else "The connection was lost"
            raise SkimreelError(f"The cluster at {address} failed. {cause}. What was indexed is kept.") from error
