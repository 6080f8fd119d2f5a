"""Kills at random points, and clips that are cut off and corrupted at random."""

import json
import logging
import random
import resource
import shutil
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import av
import inputs
from common import SKIMREEL, arguments, try_each

from skimreel import Library, SkimreelError
from skimreel.cli.commands import SAMPLE

KILLS, GARBLED = 100, 1000
MOST_SECONDS, MOST_BYTES = 20, 4 << 30  # for one file, and of any process's address space
KINDS = {
    "h264.mp4": ["-movflags", "+faststart"],
    "h264.ts": [],
    "hevc.mov": ["-c:v", "libx265", "-x265-params", "log-level=none", "-movflags", "+faststart"],
    "vp9.webm": [],
    "h264.mkv": [],
    "mpeg4.avi": [],
    "mpeg2.mxf": ["-ar", 48_000],
}


def frames_in(path: Path) -> int:
    with av.open(path) as file:
        return sum(1 for _ in file.decode(video=0))


def kills(scratch: Path) -> None:
    """Each of ten libraries is killed five times from its start, and five more once its index is whole."""
    video = inputs.ffmpeg(["-stream_loop", 3, "-i", SAMPLE, "-s", "320x180", "-r", 10, "-g", 20], scratch / "a.mp4")
    reel, folder, chance = scratch / "reel.mp4", scratch / "library", random.Random(0)
    faults, stages = Counter(), Counter()

    def summarize(seconds: float | None = None) -> tuple[bytes | None, float]:
        for path in [reel, *scratch.glob(".skimreel-*")]:
            path.unlink(missing_ok=True)
        asked = ["summarize", video, "-q", "a cat", "--length", "60s", "-o", reel, "--json", "--library", folder]
        began, answer = time.monotonic(), None
        with subprocess.Popen([*SKIMREEL, *asked], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            with suppress(subprocess.TimeoutExpired):
                answer = process.communicate(timeout=seconds)[0]
            process.kill()
        return answer, time.monotonic() - began

    (expected, whole), (_, rest) = summarize(), summarize()
    frames = frames_in(reel)
    for _ in range(KILLS // 10):
        shutil.rmtree(folder)
        kept = 0.0
        for earliest, latest in (0, whole - rest), (rest / 4, rest):
            goal = stages.total() + 5
            while stages.total() < goal:
                answer, took = summarize(chance.uniform(earliest, latest))
                if answer:  # it got through, so the next kill must come sooner
                    earliest, latest = min(earliest, took / 4), min(latest, took)
                else:
                    entries = Library(folder).videos()
                    faults["work lost"] += kept > (kept := sum(each.indexed_seconds for each in entries))
                    faults["half-written reels"] += reel.exists() and frames_in(reel) != frames
                    stage = "choosing" if entries and entries[0].state == "indexed" else "indexing"
                    stages["rendering" if any(scratch.glob(".skimreel-*")) else stage] += 1
            faults["other results"] += json.loads(summarize()[0]) != json.loads(expected)
    print(f"{stages.total()} kills, while {dict(stages)}; the library opened after each. Faults: {dict(faults)}")


def garbled(scratch: Path) -> None:
    logging.disable()
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    source = ["-ss", 19, "-t", 3, "-i", SAMPLE, "-s", "160x90", "-g", 25]
    clips = [inputs.ffmpeg([*source, *more], scratch / name) for name, more in KINDS.items()]
    chance, outcomes, slowest, library = random.Random(0), Counter(), 0.0, Library(scratch / "garbled")
    for number in range(GARBLED):
        data = bytearray((clip := chance.choice(clips)).read_bytes())
        if number % 3 != 1:
            # Half of the time in the header, where one byte does most harm.
            reach = chance.choice([len(data), 2000])
            for _ in range(chance.choice([1, 10, 100])):
                data[chance.randrange(reach)] = chance.randrange(256)
        if number % 3:
            del data[chance.randrange(len(data)) :]
        (path := clip.with_stem(f"garbled-{number}")).write_bytes(data)
        began = time.monotonic()
        try:
            library.summarize(path, length="2s").save(scratch / "reel.mp4", force=True)
            outcomes["a reel"] += 1
        except SkimreelError as error:
            outcomes["a crash or hang, named" if "its decoder" in str(error) else "a message"] += 1
        except Exception as error:
            outcomes["a traceback"] += 1
            print(shutil.copy(path, options.work), repr(error), *getattr(error, "__notes__", ()))
        if (took := time.monotonic() - began) > MOST_SECONDS:
            print(shutil.copy(path, options.work), f"took {took:.0f} s")
        slowest = max(slowest, took)
    print(f"{GARBLED} garbled clips: {dict(outcomes)}; the slowest took {slowest:.1f} s")


options = arguments(__doc__, "kills", "garbled")
try_each(options, kills, garbled)
