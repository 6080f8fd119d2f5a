"""The object index on disk: files of postings. Each new unit gets one, and small ones are merged into larger."""

import json
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from skimreel.base.arrays import spread
from skimreel.store.catalogue import unit_id
from skimreel.store.database import library_faults, transaction
from skimreel.store.postings import MOST_FRAMES, Postings, part_sizes
from skimreel.store.records import RECIPE, Video

SUFFIX = ".postings"
MOST_POSTINGS = 1 << 24  # in a merged file: 320 MB, which a merge holds in memory


class Segment(NamedTuple):
    name: str
    recipe: str
    words: int
    postings: int
    frames: int

    def path(self, folder: Path) -> Path:
        return folder / f"{self.name}{SUFFIX}"

    def map(self, folder: Path) -> Postings:
        return Postings.map(self.path(folder), self.words, self.postings)

    def is_whole(self, folder: Path) -> bool:
        path = self.path(folder)
        return path.exists() and path.stat().st_size == sum(part_sizes(self.words, self.postings))


class Segments:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def listed(self) -> list[Segment]:
        with transaction(self.folder) as db:
            return [Segment(*row) for row in db.execute("SELECT * FROM segments ORDER BY postings, name")]

    def wanting(self, videos: Sequence[Video], recipe: str) -> list[tuple[Video, dict[bytes, float]]]:
        """The videos with units whose objects aren't indexed, and those units' digests and seconds."""
        with transaction(self.folder) as db:
            rows = db.execute(
                """SELECT wanted.key, digest, stop - start
                FROM json_each(?) AS wanted CROSS JOIN parts ON video = wanted.value CROSS JOIN units ON units.id = unit
                WHERE current AND recipe = ?
                AND NOT EXISTS (SELECT * FROM unit_keyframes WHERE unit = units.id AND recipe = ?)""",
                [json.dumps([video.id for video in videos]), RECIPE, recipe],
            ).fetchall()
        units: dict[int, dict[bytes, float]] = {}
        for number, digest, ticks in rows:
            units.setdefault(number, {})[digest] = ticks * videos[number].tick_seconds
        return [(videos[number], each) for number, each in sorted(units.items())]

    def add(self, digest: bytes, recipe: str, keyframes: NDArray[np.void], postings: Postings) -> None:
        with self._writing():
            segment = self._write(recipe, postings, len(keyframes))
            with transaction(self.folder, write=True) as db:
                db.execute("INSERT INTO segments VALUES (?, ?, ?, ?, ?)", segment)
                # Another command may have forgotten the unit, or indexed it too. Tidying then drops the file.
                row = [unit_id(db, digest), recipe, segment.name, len(keyframes), keyframes.tobytes()]
                db.execute("INSERT OR IGNORE INTO unit_keyframes VALUES (?, ?, ?, 0, ?, ?)", row)
        self.tidy()

    def tidy(self) -> None:
        """Erase forgotten units' postings, merge small files, and drop damaged ones so that they are made anew."""
        if not self._untidy():
            return
        with self._writing():
            damaged = [[each.name] for each in self.listed() if not each.is_whole(self.folder)]
            with transaction(self.folder, write=True) as db:
                db.executemany("DELETE FROM segments WHERE name = ?", damaged)
                db.execute("DELETE FROM segments WHERE name NOT IN (SELECT segment FROM unit_keyframes)")
            for segment in self._outdated():
                self._rewrite([segment])
            while group := worth_merging(self.listed()):
                self._rewrite(group)
            for path in self._strays():
                with suppress(PermissionError):  # Windows keeps a file that a reader has mapped
                    path.unlink()

    def _untidy(self) -> bool:
        with library_faults(self.folder):
            listed = self.listed()
            whole = all(each.is_whole(self.folder) for each in listed)
            return bool(not whole or worth_merging(listed) or self._outdated() or self._strays())

    def _outdated(self) -> list[Segment]:
        with transaction(self.folder) as db:
            live = "SELECT sum(frames) FROM unit_keyframes WHERE segment = name"
            return [Segment(*row) for row in db.execute(f"SELECT * FROM segments WHERE frames IS NOT ({live})")]

    def _strays(self) -> set[Path]:
        return {*self.folder.glob(f"*{SUFFIX}")} - {each.path(self.folder) for each in self.listed()}

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """One writer at a time, so that a file which the catalogue doesn't name is known to be left over."""
        with library_faults(self.folder), FileLock(self.folder / "postings.lock", mode=0o600):
            yield

    def _write(self, recipe: str, postings: Postings, frames: int) -> Segment:
        segment = Segment(f"{recipe}_{secrets.token_hex(8)}", recipe, len(postings.counts), len(postings), frames)
        postings.write(segment.path(self.folder))
        return segment

    def _rewrite(self, group: list[Segment]) -> None:
        """Replace those files by one that has their live units."""
        moves: list[tuple[int, int]] = []
        parts, frames = [], 0
        for segment in group:
            with transaction(self.folder) as db:
                query = "SELECT unit, first_frame, frames FROM unit_keyframes WHERE segment = ?"
                units, firsts, counts = np.array(db.execute(query, [segment.name]).fetchall(), int).reshape(-1, 3).T
            numbers = np.full(segment.frames, -1)
            numbers[spread(firsts, counts)] = frames + np.arange(counts.sum())
            parts.append(segment.map(self.folder).renumbered(numbers))
            moves += zip((frames + counts.cumsum() - counts).tolist(), units.tolist(), strict=True)
            frames += int(counts.sum())
        new = self._write(group[0].recipe, Postings.merged(parts), frames)
        with transaction(self.folder, write=True) as db:
            db.execute("INSERT INTO segments VALUES (?, ?, ?, ?, ?)", new)
            update = "UPDATE unit_keyframes SET segment = ?, first_frame = ? WHERE unit = ? AND recipe = ?"
            db.executemany(update, [(new.name, *move, new.recipe) for move in moves])
            db.executemany("DELETE FROM segments WHERE name = ?", [[each.name] for each in group])


def worth_merging(smallest_first: Sequence[Segment]) -> list[Segment]:
    """Files of one recipe whose largest is at most twice the rest, so that few stay and each is seldom rewritten."""
    for recipe in sorted({each.recipe for each in smallest_first}):
        alike = [each for each in smallest_first if each.recipe == recipe]
        # A file's offsets count as postings, or empty files would pile up.
        sizes = np.array([each.postings + each.words for each in alike])
        fits = (sizes.cumsum() <= MOST_POSTINGS) & (np.cumsum([each.frames for each in alike]) <= MOST_FRAMES)
        if len(last := np.flatnonzero(fits & (3 * sizes <= 2 * sizes.cumsum()))):
            return alike[: last[-1] + 1]
    return []
