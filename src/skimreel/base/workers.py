"""Threads for work that releases the interpreter."""

import os
import sys
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

from skimreel.base.arrays import Item

MOST_WORKERS = 6  # each holds about 350 MB for 1080p


def worker_count() -> int:
    import psutil

    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
    return min(allowed or 1, MOST_WORKERS)


def ahead(items: Iterator[Item]) -> Generator[Item]:
    """Each item is made on another thread while the one before is in use. None ends them."""
    with ThreadPoolExecutor(1) as helper:
        coming = helper.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = helper.submit(next, items, None)
            yield item


@contextmanager
def opencv_threads(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        if opencv := sys.modules.get("cv2"):  # a search never loads it
            stack.callback(opencv.setNumThreads, opencv.getNumThreads())
            opencv.setNumThreads(count)
        yield


@lru_cache(maxsize=1)
def _thread_pools(_: int) -> Any:
    """Looking for them takes milliseconds, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _thread_pools(len(sys.modules)).limit(limits=1):
        yield


@contextmanager
def local_workers() -> Iterator[Executor]:
    """A thread for each core, with the libraries' own threads off: they would only compete."""
    executor = ThreadPoolExecutor(worker_count())
    with opencv_threads(1), one_blas_thread():
        try:
            yield executor
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
