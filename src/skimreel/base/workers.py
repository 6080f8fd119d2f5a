"""Threads for work that releases the interpreter."""

import os
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import psutil

from skimreel.base.arrays import Item

MOST_WORKERS = 6  # each holds about 300 MB for 1080p


def worker_count() -> int:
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
def local_workers() -> Iterator[Executor]:
    """A thread for each core, with the libraries' own threads off: they would only compete."""
    import cv2
    from threadpoolctl import threadpool_limits

    executor, opencv_threads = ThreadPoolExecutor(worker_count()), cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        cv2.setNumThreads(opencv_threads)
