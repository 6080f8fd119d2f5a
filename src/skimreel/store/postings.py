"""An inverted file with positions: for each visual word, the regions that have it. A file of it never changes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Indexes, spread
from skimreel.store.records import PLACE

OFFSET, CODE, FRAME = np.dtype("<i8"), np.dtype("<u8"), np.dtype("<u2")
COLUMNS: dict[str, np.dtype[Any]] = {"codes": CODE, "frames": FRAME, "places": PLACE}
MOST_FRAMES = 1 << 16


@dataclass(frozen=True)
class Postings:
    """In order of word. Those of word w are the rows from offsets[w] up to offsets[w + 1]."""

    offsets: NDArray[np.int64]
    codes: NDArray[np.uint64]
    frames: NDArray[np.uint16]
    places: NDArray[np.void]

    @classmethod
    def invert(cls, words: Indexes, word_count: int, *columns: NDArray[Any]) -> Self:
        order = np.argsort(words, kind="stable")
        offsets = np.searchsorted(words[order], np.arange(word_count + 1))
        return cls(offsets, *(each[order].astype(kind) for each, kind in zip(columns, COLUMNS.values(), strict=True)))

    @classmethod
    def map(cls, path: Path, word_count: int, count: int) -> Self:
        sizes = part_sizes(word_count, count)
        parts = np.split(np.asarray(np.memmap(path, np.uint8, "r")), np.cumsum(sizes))
        return cls(*(part.view(kind) for part, kind in zip(parts, [OFFSET, *COLUMNS.values()], strict=False)))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def write(self, path: Path) -> None:
        path.touch(0o600)
        with path.open("wb") as file:
            for part in (self.offsets.astype(OFFSET), self.codes, self.frames, self.places):
                file.write(part.data)
            file.flush()
            os.fsync(file.fileno())

    def renumbered(self, numbers: Indexes) -> Self:
        """With frame f as numbers[f], and without those for which that is negative."""
        if (numbers >= 0).all():
            return type(self)(self.offsets, self.codes, numbers.astype(FRAME)[self.frames], self.places)
        kept = np.flatnonzero((numbers >= 0)[self.frames])
        frames = numbers.astype(FRAME)[self.frames[kept]]
        return type(self)(np.searchsorted(kept, self.offsets), self.codes[kept], frames, self.places.take(kept))

    @classmethod
    def merged(cls, parts: Sequence[Self]) -> Self:
        offsets = np.sum([part.offsets for part in parts], axis=0)
        whole = cls(offsets, *(np.empty(offsets[-1], kind) for kind in COLUMNS.values()))
        filled = offsets[:-1].copy()
        for part in parts:
            rows = spread(filled, part.counts)
            for name in COLUMNS:
                getattr(whole, name).put(rows, getattr(part, name))
            filled += part.counts
        return whole


def part_sizes(word_count: int, count: int) -> list[int]:
    """The bytes of each array in a file."""
    return [(word_count + 1) * OFFSET.itemsize, *(count * kind.itemsize for kind in COLUMNS.values())]
