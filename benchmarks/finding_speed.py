"""What the object index costs to make, and how fast it answers beside plain SIFT.

The libraries of 1 and 100 hours are simulated: the real postings of 12 minutes of film, over and over. The objects
that are looked for are in one real planted video more.
"""

import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import inputs
import numpy as np
import plain_sift
import props
from common import SKIMREEL, arguments, run

from skimreel import Library
from skimreel.base.workers import local_workers
from skimreel.indexing.keyframes import index_objects
from skimreel.indexing.work import index_unit
from skimreel.media.packets import read_units
from skimreel.media.source import Source
from skimreel.objects.method import Method
from skimreel.store.catalogue import Catalogue
from skimreel.store.postings import Postings
from skimreel.store.records import Stamp
from skimreel.store.segments import Segments
from skimreel.store.speech import save_header


def indexing(label: str, video: Path, preset: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        seconds, memory = run([*SKIMREEL, "index", video, "--objects", "--preset", preset, "--library", scratch])
        length = Library(scratch).videos()[0].seconds
        own, whole = (sum(p.stat().st_size for p in Path(scratch).glob(each)) for each in ("*.postings", "*"))
    sizes = f"{own / length * 0.0036:.1f} MB an hour, {whole / length * 0.0036:.1f} with the index of words"
    print(f"{label}: {length / seconds:.1f}x real time, {memory:.2f} GB, {sizes}")


def simulator(folder: Path, film: Path) -> Callable[[int], None]:
    """Gives a function that adds hour n, as a video of one long unit."""
    with Source(film) as source, local_workers() as workers:
        units = list(read_units(source))[:-1]
        minutes = list(zip(units, workers.map(index_objects, units, [Method()] * len(units)), strict=True))
    tables, parts, end = [], [], 0
    for unit, (table, postings) in islice(cycle(minutes), 60):
        parts.append(postings.renumbered(sum(map(len, tables)) + np.arange(len(table))))
        tables.append(table.copy())
        tables[-1]["start"] += end
        tables[-1]["tick"] += end
        end += unit.end - unit.start
    words, hour = replace(index_unit(units[0]), end=end), Postings.merged(parts)

    def add(number: int) -> None:
        catalogue, path, digest = Catalogue(folder), folder / f"{number}.mp4", bytes([number])
        path.write_text("stands for a video")
        video = catalogue.begin(path, Stamp.of(path.stat()), b"", (1920, 1080), source.time_base, 0, reel=False)
        catalogue.add_unit(video, replace(words, digest=digest))
        catalogue.finish(path, video, [digest], digest, end)
        save_header(folder, path, Stamp.of(path.stat()), None, [], [])
        Segments(folder).add(digest, Method().recipe, np.concatenate(tables), hour)

    return add


def timed(label: str, call: Callable[[Path], object], pictures: list[Path]) -> float:
    seconds = []
    for picture in pictures:
        began = time.perf_counter()
        call(picture)
        seconds.append(time.perf_counter() - began)
    print(f"{label}: {statistics.median(seconds) * 1000:.0f} ms (slowest {max(seconds) * 1000:.0f})", flush=True)
    return statistics.median(seconds)


def answering(film: Path) -> None:
    pictures = props.props(options.data)[options.half]
    video, appearances = props.planted(options.data, options.work, "1080p")
    frames = list(islice(cycle([*plain_sift.each_second(video), *plain_sift.each_second(film)]), 3600))
    usual = timed(
        "plain SIFT, 1 h", lambda path: plain_sift.find(plain_sift.describe(cv2.imread(path)), frames), pictures[::4]
    )
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        library, add = Library(scratch), simulator(Path(scratch).resolve(), film)
        library.index(video, objects=True)
        for first, hours in ((0, 1), (1, 100)):
            for number in range(first, hours):
                add(number)
            library.find(props.props(options.data)[0])
            print(f"  {usual / timed(f'{hours} h, in process', library.find, pictures):.0f}x plain SIFT on 1 h")
            command = [*SKIMREEL, "find", "--library", scratch, "--image"]
            timed(f"{hours} h, command", lambda path: run([*command, path]), pictures[::4])  # noqa: B023
            asked = {
                n: library.find(path, limit=None)
                for n, path in list(enumerate(props.props(options.data)))[options.half]
            }
            found = [
                any(m.video.name == video.name and each.holds(m.at) for m in asked[each.prop])
                for each in appearances
                if each.prop in asked
            ]
            print(f"  planted appearances found: {sum(found)} of {len(found)}")


options = arguments(__doc__, "indexing", "paper", "answering")
film = inputs.edited(options.data, options.work, 60)[0]
if "indexing" in options.only:
    indexing("edited 1080p", film, "default")
if "paper" in options.only:
    indexing(
        "its first 2 minutes, paper",
        inputs.ffmpeg(["-i", film, "-t", 120, "-c", "copy"], options.work / "edited-start.mp4"),
        "paper",
    )
if "answering" in options.only:
    answering(film)
