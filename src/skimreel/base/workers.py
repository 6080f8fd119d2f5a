"""Threads for work that releases the interpreter."""

import os
import sys
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from skimreel.base.arrays import Item

MOST_WORKERS = 6  # each holds about 300 MB for 1080p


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
def local_workers() -> Iterator[Executor]:
    """A thread for each core, with the libraries' own threads off: they would only compete."""
    from threadpoolctl import threadpool_limits

    executor, opencv = ThreadPoolExecutor(worker_count()), sys.modules.get("cv2")  # a search never loads it
    with ExitStack() as stack:
        if opencv:
            stack.callback(opencv.setNumThreads, opencv.getNumThreads())
            opencv.setNumThreads(1)
        stack.enter_context(threadpool_limits(1))
        stack.callback(executor.shutdown, wait=False, cancel_futures=True)
        yield executor
