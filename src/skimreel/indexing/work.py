"""Index one unit. Its result depends on the unit alone, so any worker may run it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from skimreel.encoders.concepts import usual_fit
from skimreel.encoders.model import WIDTH
from skimreel.encoders.siglip import picture_tower
from skimreel.indexing import shots
from skimreel.indexing.plan import Frames
from skimreel.indexing.shots import Look
from skimreel.indexing.views import Views
from skimreel.media.jpeg import jpeg
from skimreel.media.packets import Unit
from skimreel.media.sample import Sizes, read_sizes
from skimreel.media.sound import read_loudness
from skimreel.media.source import Source
from skimreel.store.records import SAMPLE, SHOT, Join, UnitIndex
from skimreel.store.vectors import pack

WINDOW = 48  # looks held in memory at once; a unit has more only where keyframes are minutes apart


def index_unit(unit: Unit, threads: int = 1) -> UnitIndex:
    picture_tower()  # before the video is opened: a download is no stalled decoder
    shot_rows: list[tuple[Any, ...]] = []
    sample_rows: list[tuple[Any, ...]] = []
    thumbnails: dict[tuple[int, ...], tuple[int, bytes, tuple[float, ...]]] = {}
    with Source(unit.path, rough=True) as source, ThreadPoolExecutor(threads) as embedders:
        views, embedded = Views(embedders), []
        heard, powers = read_loudness(source, source.seconds(unit.start), source.seconds(unit.end))
        longest = source.ticks(shots.LONGEST_SHOT)
        for looks, sizes, end in _windows(source, unit):
            groups = shots.group_shots(looks, end, longest)
            seen = views.of(looks, sizes, groups)
            sizes.clear()  # before the next window's frames are decoded
            for shot in groups:
                start, stop = looks[shot.start].start, looks[shot.stop].start if shot.stop < len(looks) else end
                best = max(shot, key=lambda n: (len(seen[n]), sum(view.tick == looks[n].tick for _, view in seen[n])))
                # Shots that share their vectors share their thumbnail.
                if (key := tuple(view.number for _, view in seen[best])) not in thumbnails:
                    small = shots.thumbnail(looks[best].picture)
                    thumbnails[key] = len(thumbnails), jpeg(small), shots.appearance(small)
                thumbnail, _, appearance = thumbnails[key]
                sound = powers[(heard >= source.seconds(start)) & (heard < source.seconds(stop))]
                measures = thumbnail, shots.motion(looks, shot), shots.loudness(sound), *appearance

                # Where the frame rate drops, one frame may stay for minutes: its samples are repeated in each part.
                parts = np.linspace(start, stop, max(1, -(-(stop - start) // longest)), endpoint=False).astype(int)
                for first, last in zip(parts.tolist(), [*parts[1:].tolist(), stop], strict=True):
                    ticks = {
                        n: looks[n].tick if len(parts) == 1 or first <= looks[n].tick < last else first for n in shot
                    }
                    join = looks[shot.start].join if first == start else Join.SMOOTH
                    shot_rows.append((first - unit.start, ticks[best] - unit.start, join, *measures))
                    sample_rows += [
                        (ticks[n] - unit.start, view.number, view.tick != ticks[n], region)
                        for n in shot
                        for region, view in seen[n]
                    ]
            embedded = views.vectors()  # before the next window, so that pictures don't pile up
        damaged = source.damaged or not shot_rows
    vectors = np.array(embedded, np.float32).reshape(-1, WIDTH)
    return UnitIndex(
        unit.digest,
        unit.start,
        unit.end,
        np.array(shot_rows, SHOT),
        np.array(sample_rows, SAMPLE),
        pack(vectors, usual_fit(vectors)),
        [data for _, data, _ in thumbnails.values()],
        damaged,
    )


def _windows(source: Source, unit: Unit) -> Iterator[tuple[list[Look], list[Sizes], int]]:
    """Runs of looks and their frames, each run with the tick at which it ends."""
    frames = Frames.of(unit)
    looks, held = list[Look](), list[Sizes]()
    for tick, sizes in read_sizes(source, unit, frames.chosen()):
        look = shots.look_at(tick, sizes.small, looks[-1] if looks else None, frames)
        if len(looks) == WINDOW:
            yield looks, held, look.start
            looks, held = [], []
        looks.append(look)
        held.append(sizes)
    if looks:
        yield looks, held, unit.end
