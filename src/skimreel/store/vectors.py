"""Vectors as int8 rows of a mapped file, one file for each recipe. Rows are appended and never move."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skimreel.base.errors import LibraryError
from skimreel.store.records import VECTOR

BLOCK = 1 << 22  # bytes


def pack(vectors: NDArray[np.float32], usual: NDArray[np.float32]) -> NDArray[np.void]:
    rows = np.zeros(len(vectors), VECTOR)
    rows["step"] = np.abs(vectors).max(axis=1) / 127
    rows["levels"] = np.rint(vectors / rows["step"][:, None])
    rows["usual"] = usual
    return rows


def unpack(rows: NDArray[np.void]) -> NDArray[np.float32]:
    return np.asarray(rows["levels"] * rows["step"][:, None])


class VectorFile:
    def __init__(self, folder: Path, recipe: str) -> None:
        self.path = folder / f"{recipe}.vectors"

    def append(self, rows: NDArray[np.void], used: int) -> int:
        """Returns the first row's number. The caller holds the catalogue's write lock, and knows of `used` rows."""
        self._check(used)
        self.path.touch(0o600)
        with self.path.open("r+b") as file:
            # Rounded down, to write over a row that a crash left half written.
            first = file.seek(0, os.SEEK_END) // VECTOR.itemsize
            file.seek(first * VECTOR.itemsize)
            file.write(rows.tobytes())
            file.flush()
            os.fsync(file.fileno())
        return first

    def erase(self, runs: Iterable[tuple[int, int]]) -> None:
        """Zero each run, given as its first row and count."""
        if not self.path.exists():
            return
        with self.path.open("r+b") as file:
            size = file.seek(0, os.SEEK_END)
            for first, count in runs:
                start = file.seek(first * VECTOR.itemsize)
                end = min(start + count * VECTOR.itemsize, size)
                for place in range(start, end, BLOCK):
                    if (data := file.read(min(BLOCK, end - place))).strip(b"\0"):
                        file.seek(place)
                        file.write(bytes(len(data)))

    def erase_all_but(self, runs: Sequence[tuple[int, int]]) -> None:
        """Those runs are in order."""
        ends = [0, *(first + count for first, count in runs)]
        following = [*(first for first, _ in runs), self.path.stat().st_size]
        self.erase((end, first - end) for end, first in zip(ends, following, strict=True) if first > end)

    def map(self, used: int) -> NDArray[np.void]:
        self._check(used)
        return np.asarray(np.memmap(self.path, VECTOR, "r", shape=used)) if used else np.zeros(0, VECTOR)

    def _check(self, used: int) -> None:
        if used and not (self.path.exists() and self.path.stat().st_size >= used * VECTOR.itemsize):
            cause = f"{self.path.name} is missing or cut short; restore it, or forget the videos and index them again"
            raise LibraryError(self.path.parent, cause)
