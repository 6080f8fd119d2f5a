"""What tracking found: for each stretch of a unit, the appearances of moving things, and which of them are one."""

import json
import math
import zlib
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Reals
from skimreel.store.database import transaction
from skimreel.store.records import RECIPE, REGION, Video

STRETCH_SECONDS = 10  # at most
STEPS = 4096  # across the picture, in which places are stored
OF_VIDEO = """parts CROSS JOIN stretches ON stretches.unit = parts.unit AND video = ? AND current AND recipe = ?"""
APPEARANCES = f"{OF_VIDEO} CROSS JOIN appearances ON stretch = stretches.id"


class Stretch(NamedTuple):
    """What is tracked at one go. Times are ticks, as in the records below."""

    unit: int
    start: int
    stop: int
    cuts: list[int] | None  # None until it is tracked


class Found(NamedTuple):
    """An appearance, as it is stored."""

    start: int
    stop: int
    prominence: float
    name: str
    thumbnail: bytes
    tracks: bytes
    sides: list[tuple[bytes, NDArray[np.void]]]  # a JPEG and its regions

    @property
    def weight(self) -> float:
        return self.prominence * (self.stop - self.start)


class Appearance(NamedTuple):
    id: int
    start: int
    stop: int
    prominence: float
    name: str
    compared: bool  # with the video's earlier appearances


def pack_tracks(ticks: NDArray[np.int64], shares: Reals) -> bytes:
    """Tracks × frames × 2 shares of the picture's size, as their steps from frame to frame, which compress well."""
    places = np.nan_to_num(np.rint(shares * STEPS).clip(1)).astype("<u2")
    steps = np.diff(places, axis=1, prepend=np.uint16(0)).astype("<u2")
    return zlib.compress(np.array([len(ticks), *ticks], "<i8").tobytes() + steps.tobytes())


def unpack_tracks(packed: bytes) -> tuple[NDArray[np.int64], Reals]:
    data = zlib.decompress(packed)
    ticks = np.frombuffer(data, "<i8", int.from_bytes(data[:8], "little"), 8)
    places = np.frombuffer(data, "<u2", offset=8 + ticks.nbytes).reshape(-1, len(ticks), 2).cumsum(1, np.uint16)
    return ticks, np.where(places > 0, places / np.float32(STEPS), np.nan)


class Tracked:
    """Of one video."""

    def __init__(self, folder: Path, video: Video, recipe: str) -> None:
        self.folder, self.video, self._key = folder, video, (video.id, recipe)

    def stretches(self) -> list[Stretch]:
        """All of the video's, in order."""
        with transaction(self.folder) as db:
            query = (
                "SELECT id, start, stop FROM parts JOIN units ON id = unit WHERE video = ? AND current AND recipe = ?"
            )
            units = db.execute(f"{query} ORDER BY start", [self.video.id, RECIPE]).fetchall()
            rows = db.execute(f"SELECT parts.unit, start, cuts FROM {OF_VIDEO}", self._key)
            cuts = {(unit, start): json.loads(listed) for unit, start, listed in rows}
        stretches = []
        for unit, start, stop in units:
            count = max(1, math.ceil((stop - start) * self.video.tick_seconds / STRETCH_SECONDS - 0.1))
            edges = pairwise(start + (stop - start) * n // count for n in range(count + 1))
            stretches += [Stretch(unit, first, end, cuts.get((unit, first))) for first, end in edges]
        return stretches

    def add(self, stretch: Stretch, cuts: list[int], found: Sequence[Found]) -> list[Appearance]:
        added = []
        with transaction(self.folder, write=True) as db:
            # Another command may have forgotten the unit, or tracked it too.
            insert = "INSERT OR IGNORE INTO stretches SELECT NULL, id, ?, ?, ? FROM units WHERE id = ? RETURNING id"
            for (row,) in db.execute(insert, [self._key[1], stretch.start, json.dumps(cuts), stretch.unit]).fetchall():
                for each in found:
                    insert = "INSERT INTO appearances VALUES (NULL, ?, 0, ?, ?, ?, ?, ?, ?)"
                    number = db.execute(insert, [row, *each[:-1]]).lastrowid or 0
                    sides = [(number, picture, regions.tobytes()) for picture, regions in each.sides]
                    db.executemany("INSERT INTO sides VALUES (NULL, ?, ?, ?)", sides)
                    added.append(Appearance(number, each.start, each.stop, each.prominence, each.name, False))
        return added

    def appearances(self) -> tuple[list[Appearance], list[tuple[int, int]]]:
        """In time order, and the pairs of ids that are one thing."""
        with transaction(self.folder) as db:
            columns = "appearances.id, appearances.start, stop, prominence, name, compared"
            rows = db.execute(f"SELECT {columns} FROM {APPEARANCES} ORDER BY 2, 1", self._key).fetchall()
            joins = db.execute(f"SELECT a, b FROM {APPEARANCES} CROSS JOIN joins ON a = appearances.id", self._key)
            own = {row[0] for row in rows}
            return [Appearance(*row) for row in rows], [pair for pair in joins if pair[1] in own]

    def join(self, compared: Sequence[int], pairs: Sequence[tuple[int, int]]) -> None:
        with transaction(self.folder, write=True) as db:
            both = "SELECT a.id, b.id FROM appearances AS a, appearances AS b WHERE a.id = ? AND b.id = ?"
            db.executemany(f"INSERT OR IGNORE INTO joins {both}", pairs)
            db.executemany("UPDATE appearances SET compared = 1 WHERE id = ?", [[each] for each in compared])

    def contents(self, ids: Sequence[int]) -> dict[int, tuple[bytes, bytes]]:
        """Each appearance's thumbnail and tracks."""
        with transaction(self.folder) as db:
            query = "SELECT id, thumbnail, tracks FROM appearances WHERE id IN (SELECT value FROM json_each(?))"
            return {row[0]: row[1:] for row in db.execute(query, [json.dumps(ids)])}

    def sides(self, ids: Sequence[int]) -> list[bytes]:
        with transaction(self.folder) as db:
            query = "SELECT jpeg FROM sides WHERE appearance IN (SELECT value FROM json_each(?)) ORDER BY id"
            return [row[0] for row in db.execute(query, [json.dumps(ids)])]

    def regions(self) -> list[tuple[int, NDArray[np.void]]]:
        """Each side's appearance and regions."""
        with transaction(self.folder) as db:
            query = f"SELECT appearance, regions FROM {APPEARANCES} CROSS JOIN sides ON appearance = appearances.id"
            return [(number, np.frombuffer(blob, REGION)) for number, blob in db.execute(query, self._key)]


def videos_showing(folder: Path, appearance: int) -> list[int]:
    with transaction(folder) as db:
        query = """SELECT video FROM appearances JOIN stretches ON stretch = stretches.id JOIN parts USING (unit)
            WHERE appearances.id = ? AND current"""
        return [video for (video,) in db.execute(query, [appearance])]
