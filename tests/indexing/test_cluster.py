"""A real scheduler and real workers, on loopback."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import clips
import psutil
import pytest

from skimreel import Library, SkimreelError

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    file = tmp_path_factory.mktemp("cluster") / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
    commands = [["scheduler", "--port", "0"], *[["worker", "--nthreads", "1", "--no-nanny"]] * 3]
    with ExitStack() as stack:
        started = [
            psutil.Popen([sys.executable, "-m", "dask", *each, *shared], stderr=subprocess.DEVNULL) for each in commands
        ]
        for process in started:
            stack.callback(lambda process=process: (process.poll() is None and process.kill(), process.wait()))
        with distributed.Client(scheduler_file=str(file), set_as_default=False, timeout=120) as client:
            client.wait_for_workers(3, timeout=120)
            address = client.scheduler.address
        yield address, started[1:]


def test_results_equal_a_local_runs_though_a_worker_is_killed(cluster, gallery):
    address, workers = cluster
    paths = [gallery, clips.minutes("long.mp4", "coffee", "cat", "rocket", "coins", "stars", "astronaut")]

    def kill_one(progress):
        if progress.done and workers[0].poll() is None:
            workers[0].kill()

    report = Library(progress=kill_one).index(paths, objects=True, cluster=address)
    assert (len(report.indexed), report.errors, workers[0].wait()) == (2, [], -9 if os.name == "posix" else 15)
    there, here = Library(indexing=False), Library("local")
    assert here.search("a cat", paths, None, weak=True) == there.search("a cat", paths, None, weak=True)
    assert here.find(clips.poster(), paths=paths) == there.find(clips.poster(), paths=paths) != []


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs a path that means another file in each process")
def test_a_worker_that_cant_see_a_file_says_so(cluster, show):
    from skimreel.indexing.cluster import connected
    from skimreel.indexing.relay import for_each
    from skimreel.media.header import read_header

    Path("only-here").mkdir()
    shutil.copy(show, "only-here")
    with connected(cluster[0]) as crew:
        [(_, error)] = for_each(crew, read_header, [Path("/proc/self/cwd/only-here/show.mp4")])
    assert "can't see it (no such file)" in error.cause


def test_a_bad_address_is_named(library, show):
    with pytest.raises(SkimreelError, match="Can't reach a Dask scheduler"):
        library.index(show, cluster="nonsense://127.0.0.1:1")
