"""How fast questions are answered in large libraries, beside a plain ranking of all their vectors.

The libraries are simulated: each hour is the joined clips' real index, shuffled, with noise on its vectors.
"""

import statistics
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import inputs
import numpy as np
from common import SKIMREEL, arguments, run

from skimreel import Library
from skimreel.encoders.concepts import usual_fit
from skimreel.indexing.work import index_unit
from skimreel.media.packets import read_units
from skimreel.media.source import Source
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Stamp, UnitIndex
from skimreel.store.vectors import pack, unpack
from skimreel.workers import local_workers


def add_hour(folder: Path, number: int, units: list[UnitIndex], time_base: Fraction) -> Path:
    chance, catalogue, path = np.random.default_rng(number), Catalogue(folder), folder / f"{number}.mp4"
    path.write_text("stands for a video")
    video = catalogue.begin(path, Stamp.of(path.stat()), b"", (298, 224), time_base, 0, reel=False)
    digests, end = [], 0
    for n in chance.permutation(len(units) - 1)[:60]:
        vectors = unpack(units[n].vectors)
        vectors += chance.normal(0, 0.008, vectors.shape)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        digests.append(chance.bytes(16))
        start, end = end, end + units[n].end - units[n].start
        changes = {"digest": digests[-1], "start": start, "end": end, "vectors": pack(vectors, usual_fit(vectors))}
        catalogue.add_unit(video, replace(units[n], **changes))
    catalogue.finish(path, video, digests, chance.bytes(16), end)
    return path


def timed(label: str, call: Callable[[str], object], texts: list[str], yardstick: float) -> None:
    seconds = []
    for text in texts:
        began = time.perf_counter()
        call(text)
        seconds.append(time.perf_counter() - began)
    middle = statistics.median(seconds)
    print(f"{label}: {middle * 1000:.0f} ms (slowest {max(seconds) * 1000:.0f}), {middle / yardstick:.1f} yardsticks")


options = arguments(__doc__)
joined, clips = inputs.joined_clips(options.data, options.work)
texts = [clip.text for clip in clips]
with Source(joined) as source, local_workers() as workers:
    units = list(workers.map(index_unit, read_units(source)))
with tempfile.TemporaryDirectory() as scratch:
    hours = [add_hour(Path(scratch).resolve(), number, units, source.time_base) for number in range(100)]
    [vector_file] = Path(scratch).glob("*.vectors")
    levels = np.fromfile(vector_file, np.int8).reshape(-1, 776)[:, :768]
    floats = levels.astype(np.float32)
    yardstick = min(timeit.repeat(lambda: np.argsort(floats @ floats[0]), number=1))
    print(
        f"yardstick, a plain NumPy ranking of all {len(levels)} vectors, as floats in memory: {yardstick * 1000:.0f} ms"
    )
    print(f"library: {sum(file.stat().st_size for file in Path(scratch).iterdir()) / 1e8:.1f} MB an hour")

    library = Library(scratch)
    library.search("warm up")
    timed(
        "search, 100 h, command",
        lambda text: run([*SKIMREEL, "search", text, "--library", scratch]),
        texts[:9],
        yardstick,
    )
    timed("search, 100 h, in process", library.search, [*texts[10:40], "a person", "a dog"], yardstick)
    for count, asked in ((5, texts[40:49]), (100, texts[50:55])):
        choose = lambda text: Library(scratch).summarize(hours[:count], text, refine=False)  # noqa: B023, E731
        timed(f"choosing a summary, {count} h", choose, asked, yardstick)
    timed("choosing 2 h of 100 h", lambda _: library.summarize(hours, None, "2h", refine=False), [""], yardstick)
