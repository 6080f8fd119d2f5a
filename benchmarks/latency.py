"""How fast questions are answered in large libraries, beside a plain ranking of all their vectors.

The libraries are simulated: each hour is the joined clips' real index, shuffled, with noise on its vectors.
"""

import statistics
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import inputs
import numpy as np
from common import SKIMREEL, arguments, run
from hours import add_video, real_units

from skimreel import Library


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
units = real_units(joined)
with tempfile.TemporaryDirectory() as scratch:
    hours = [Path(scratch).resolve() / f"{number}.mp4" for number in range(100)]
    for path in hours:
        path.write_text("stands for a video")
        add_video(path.parent, path, 1, *units)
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
