"""Simulated libraries: each hour is a real video's index, shuffled, with noise on its vectors."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from skimreel.base.workers import local_workers
from skimreel.encoders.concepts import usual_fit
from skimreel.indexing.work import index_unit
from skimreel.media.packets import read_units
from skimreel.media.source import Source
from skimreel.store.catalogue import Catalogue
from skimreel.store.records import Stamp, UnitIndex
from skimreel.store.speech import save_header
from skimreel.store.vectors import pack, unpack


def real_units(video: Path) -> tuple[list[UnitIndex], Fraction]:
    with Source(video) as source, local_workers() as workers:
        return list(workers.map(index_unit, read_units(source))), source.time_base


def add_video(folder: Path, path: Path, hours: int, units: list[UnitIndex], time_base: Fraction) -> Path:
    """Under the name of any file."""
    chance, catalogue = np.random.default_rng(list(path.name.encode())), Catalogue(folder)
    video = catalogue.begin(path, Stamp.of(path.stat()), b"", (298, 224), time_base, 0, reel=False)
    digests, end = [], 0
    for n in (n for _ in range(hours) for n in chance.permutation(len(units) - 1)[:60]):
        vectors = unpack(units[n].vectors)
        vectors += chance.normal(0, 0.008, vectors.shape)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        digests.append(chance.bytes(16))
        start, end = end, end + units[n].end - units[n].start
        changes = {"digest": digests[-1], "start": start, "end": end, "vectors": pack(vectors, usual_fit(vectors))}
        catalogue.add_unit(video, replace(units[n], **changes))
    catalogue.finish(path, video, digests, chance.bytes(16), end)
    save_header(folder, path, Stamp.of(path.stat()), None, [], [])
    return path
