"""Long files, many files, large libraries and several workers, each at one and at ten times the size."""

import resource
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import inputs
import psutil
from common import SKIMREEL, arguments, run, try_each
from hours import add_video, real_units

from skimreel import Library


def length(scratch: Path) -> None:
    found = []
    for hours in 1, 10:
        looped = ["-stream_loop", -1, "-i", options.data / "footage/fixed-camera-bottles.mp4", "-c", "copy"]
        video = inputs.ffmpeg([*looped, "-t", 3600 * hours], scratch / f"{hours}.mp4")
        found.append(run([*SKIMREEL, "index", video, "--library", scratch / str(hours)]))
        print(f"a file of {hours} h: {found[-1][0]:.1f} s, {found[-1][1]:.2f} GB", flush=True)
    print(f"  {found[1][0] / found[0][0]:.2f}x the time, {found[1][1] / found[0][1]:.2f}x the memory")


def rescan(scratch: Path) -> None:
    """The files differ, but share their packets, so that their pictures are embedded once."""
    data = inputs.ffmpeg(["-f", "lavfi", "-i", "testsrc2=s=64x36:d=1"], scratch / "clip.mp4").read_bytes()
    for count in 1000, 10_000:
        for number in range(count):
            (folder := scratch / f"footage/{number // 100}").mkdir(parents=True, exist_ok=True)
            if not (path := folder / f"VID_20260501_10{number % 60:02}00_{number}.mp4").exists():
                path.write_bytes(data + b"\0\0\0\x0cfree" + number.to_bytes(4))
        command = [*SKIMREEL, "index", scratch / "footage", "--library", scratch / "library"]
        first, again = run(command)[0], statistics.median(run(command)[0] for _ in range(3))
        walk = run(["find", scratch / "footage", "-size", "+0"])[0]
        print(
            f"{count} files: indexed in {first:.0f} s, rescanned in {again:.2f} s; `find` takes {walk:.2f} s",
            flush=True,
        )


def search(_: Path) -> None:
    """Simulated, as in latency.py, and without thumbnails. It is kept between runs."""
    folder, units = options.work / "thousand-hours", []
    folder.mkdir(exist_ok=True)
    for hours in 100, 1000:
        (footage := folder / f"up-to-{hours}").mkdir(exist_ok=True)
        for number in range(hours - 100 * (hours > 100)):
            if not (path := footage / f"{hours}-{number}.mp4").exists():
                units = units or real_units(inputs.joined_clips(options.data, options.work)[0])
                path.write_bytes(b"simulated")
                add_video(folder / "library", path, 1, [replace(each, thumbnails=[]) for each in units[0]], units[1])
        paths = [folder / "up-to-100"] if hours == 100 else []
        texts = "a dog", "a man cooking", "a red car", "fireworks", "a woman singing on a stage"
        runs = [run([*SKIMREEL, "search", text, *paths, "--library", folder / "library"]) for text in texts]
        seconds, memory = statistics.median(each[0] for each in runs), max(each[1] for each in runs)
        print(f"search on {hours} simulated hours: {seconds:.2f} s, {memory:.2f} GB", flush=True)


def workers(scratch: Path) -> None:
    """Each worker is held to a core of its own. The scheduler and the client share those cores."""
    once, _ = inputs.edited(options.data, options.work, 60)
    dask, shared = (
        [sys.executable, "-m", "dask"],
        ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", scratch / "s"],
    )
    address, times = "tcp://127.0.0.1:18786", {}
    short = inputs.ffmpeg(["-i", once, "-t", 180, "-c", "copy"], scratch / "short.mp4")
    long = inputs.ffmpeg(["-stream_loop", -1, "-i", once, "-t", 1800, "-c", "copy"], scratch / "long.mp4")
    with ExitStack() as stack:

        def start(*command: object) -> psutil.Popen:
            stack.callback(
                (process := psutil.Popen([*dask, *map(str, command), *shared], stderr=subprocess.DEVNULL)).kill
            )
            return process

        start("scheduler", "--port", 18786)
        for count, core in enumerate(psutil.Process().cpu_affinity()[:2], 1):
            start("worker", "--nthreads", 1, "--no-nanny").cpu_affinity([core])
            time.sleep(8)
            for video in short, long:
                before, began = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]), time.perf_counter()
                assert Library(scratch / f"{count}-{video.stem}").index(video, cluster=address).indexed
                times[count, video] = seconds = time.perf_counter() - began
                own = sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - before
                alone = times[1, video]
                print(f"{video.stem}, {count} workers: {seconds:.1f} s, {alone / seconds:.2f}x one's speed")
                print(f"  the client: {own:.2f} s, {own / alone:.1%} of the work; {alone / own:.0f} cores", flush=True)


options = arguments(__doc__, "length", "rescan", "search", "workers")
try_each(options, length, rescan, search, workers)
