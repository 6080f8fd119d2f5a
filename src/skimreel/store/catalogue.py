"""Which videos a library knows, where they are, and which units make them up."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from skimreel.base.errors import FileError
from skimreel.store.database import transaction
from skimreel.store.records import RECIPE, SHOT, Stamp, UnitIndex, Video
from skimreel.store.vectors import VectorFile


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def ids(self, paths: Iterable[Path]) -> dict[Path, int]:
        """Of those that it knows."""
        with transaction(self.folder) as db:
            query = "SELECT video FROM locations WHERE path = ?"
            return {path: video for path in paths for (video,) in db.execute(query, [os.fsencode(path)])}

    def videos(
        self, *, id: int | None = None, path: Path | None = None, holding: str | None = None
    ) -> dict[Path, Video]:
        """All, or those of an id, at a path, or whose paths hold some text."""
        tests = {
            "video = ?": id,
            "path = ?": path and os.fsencode(path),
            "instr(path, ?)": holding and os.fsencode(holding),
        }
        given = {test: value for test, value in tests.items() if value is not None}
        with transaction(self.folder) as db:
            rows = db.execute(
                f"""SELECT video, path, size, modified, changed, inode, width, height, ticks * tick, tick,
                recipe IS ?, reel, fingerprint, revision, sound, recorded, coalesce(sidecars, ''), heard IS 1,
                EXISTS (SELECT * FROM locations AS copy JOIN headers AS own USING (path) JOIN lines ON header = own.id
                WHERE copy.video = locations.video)
                FROM (SELECT *, 1.0 * tick_numerator / tick_denominator AS tick FROM videos) AS videos
                JOIN locations ON videos.id = video LEFT JOIN headers USING (path)
                WHERE {" AND ".join(given) or 1} ORDER BY path""",
                [RECIPE, *given.values()],
            ).fetchall()
        videos = (Video(row[0], Path(os.fsdecode(row[1])), Stamp(*row[2:6]), *row[6:]) for row in rows)
        return {video.path: video for video in videos}

    def indexed_seconds(self, only: int | None = None) -> dict[int, float]:
        with transaction(self.folder) as db:
            return dict(
                db.execute(
                    f"""SELECT video, 1.0 * sum(stop - start) * tick_numerator / tick_denominator
                    FROM parts JOIN units ON units.id = unit JOIN videos ON videos.id = video
                    WHERE current AND units.recipe = :recipe {"AND video = :only" * bool(only)} GROUP BY video""",
                    {"recipe": RECIPE, "only": only},
                )
            )

    def follow_moves(self, files: dict[Path, Stamp], fingerprint: Callable[[Path], bytes]) -> None:
        """Give each of the files that is a known one under a new name its video back."""
        moves = []
        with transaction(self.folder) as db:
            for path, stamp in files.items():
                same_file = db.execute(
                    """SELECT video, fingerprint FROM locations JOIN videos ON id = video
                    WHERE inode = ? AND size = ? AND modified = ? AND path != ?""",
                    [stamp.inode, stamp.size, stamp.modified, os.fsencode(path)],
                ).fetchall()
                moves += [(path, stamp, video) for video, known in same_file if known == fingerprint(path)]
        if moves:
            with self._tidy_transaction() as db:
                for move in moves:
                    locate(db, *move)
                for path, _, video in moves:
                    drop_left_locations(db, video, path)

    def begin(
        self,
        path: Path,
        stamp: Stamp,
        fingerprint: bytes,
        size: tuple[int, int],
        time_base: Fraction,
        ticks: int,
        reel: bool,
    ) -> int:
        """The id of the video to index at `path`. Its old units are kept, out of use, until `finish`."""
        facts = [fingerprint, *size, time_base.numerator, time_base.denominator, ticks, reel]
        columns = "fingerprint, width, height, tick_numerator, tick_denominator, ticks, reel"
        marks = ", ".join("?" * len(facts))
        with transaction(self.folder, write=True) as db:
            # A changed file keeps its id, unless the id also stands for copies elsewhere.
            video, untouched, shared = db.execute(
                """SELECT video, (size, modified, changed) = (?, ?, ?),
                EXISTS (SELECT * FROM locations WHERE video = own.video AND path != own.path)
                FROM locations AS own WHERE path = ?""",
                [*stamp[:3], os.fsencode(path)],
            ).fetchone() or (0, False, False)
            if untouched:  # another command may be indexing it, or have just done so
                return int(video)
            if not video or shared:
                video = db.execute(f"INSERT INTO videos ({columns}) VALUES ({marks})", facts).lastrowid or 0
            else:
                db.execute(f"UPDATE videos SET ({columns}) = ({marks}) WHERE id = ?", [*facts, video])
            db.execute("UPDATE videos SET recipe = NULL, revision = revision + 1 WHERE id = ?", [video])
            db.execute("UPDATE parts SET current = 0 WHERE video = ?", [video])
            locate(db, path, stamp, video)
        return int(video)

    def reuse_unit(self, video: int, digest: bytes) -> bool:
        """Make the unit part of the video, if it is stored."""
        with transaction(self.folder, write=True) as db:
            if (number := unit_id(db, digest)) is not None and revise(db, video):
                db.execute("REPLACE INTO parts VALUES (?, ?, 1)", [video, number])
        return number is not None

    def add_unit(self, video: int, unit: UnitIndex) -> None:
        with transaction(self.folder, write=True) as db:
            if not revise(db, video):
                return
            if (number := unit_id(db, unit.digest)) is None:
                last = "SELECT first_vector + vectors FROM units WHERE recipe = ? ORDER BY id DESC LIMIT 1"
                (used,) = db.execute(last, [RECIPE]).fetchone() or (0,)
                first = VectorFile(self.folder, RECIPE).append(unit.vectors, used)
                arrays = unit.shots.tobytes(), unit.samples.tobytes()
                number = db.execute(
                    "INSERT INTO units VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
                    [unit.digest, RECIPE, unit.start, unit.end, first, len(unit.vectors), *arrays],
                ).lastrowid
                thumbnails = [(number, *numbered) for numbered in enumerate(unit.thumbnails)]
                db.executemany("INSERT INTO thumbnails VALUES (?, ?, ?)", thumbnails)
            db.execute("REPLACE INTO parts VALUES (?, ?, 1)", [video, number])

    def finish(self, path: Path, video: int, digests: list[bytes], content: bytes, ticks: int) -> bool:
        """Make those units, all stored, the whole of the video. False if any was forgotten meanwhile."""
        with self._tidy_transaction() as db:
            units = [unit_id(db, digest) for digest in digests]
            row = db.execute("SELECT content IS NULL FROM videos WHERE id = ?", [video]).fetchone()
            # By the sampled hash too: the same packets in another file may have another time, timecode or subtitles.
            twin = db.execute(
                """SELECT id FROM videos WHERE content = ? AND recipe = ?
                AND fingerprint = (SELECT fingerprint FROM videos JOIN locations ON id = video WHERE path = ?)""",
                [content, RECIPE, os.fsencode(path)],
            ).fetchone()
            if twin and (row is None or row[0]):
                db.execute("UPDATE locations SET video = ? WHERE video = ?", [twin[0], video])
                drop_left_locations(db, twin[0], path)
                return True
            if row is None or None in units:
                return False
            db.execute("DELETE FROM parts WHERE video = ?", [video])
            db.executemany("INSERT INTO parts VALUES (?, ?, 1)", [(video, unit) for unit in units])
            db.execute(
                "UPDATE videos SET content = ?, recipe = ?, ticks = ?, revision = revision + 1 WHERE id = ?",
                [content, RECIPE, ticks, video],
            )
        return True

    def forget(self, paths: Iterable[Path]) -> None:
        with self._tidy_transaction() as db:
            db.executemany("DELETE FROM locations WHERE path = ?", [[os.fsencode(path)] for path in paths])
            db.execute("INSERT INTO words (words) VALUES ('rebuild')")  # until then it only marks words as deleted
        # Also the rows that a crash left behind. With the lock, no others are being added.
        with transaction(self.folder, write=True) as db:
            for file in self.folder.glob("*.vectors"):
                used = "SELECT first_vector, vectors FROM units WHERE recipe = ? ORDER BY first_vector"
                VectorFile(self.folder, file.stem).erase_all_but(db.execute(used, [file.stem]).fetchall())

    def thumbnail(self, video: Video, seconds: float) -> bytes:
        """The JPEG of the shot at that time, or else of the nearest."""
        tick = round(seconds / video.tick_seconds)
        with transaction(self.folder) as db:
            found = db.execute(
                """SELECT id, start, shots FROM parts JOIN units ON id = unit WHERE video = ? AND current
                ORDER BY start > ?, abs(start - ?)""",
                [video.id, tick, tick],
            ).fetchone()
            if not found or not found[2]:
                raise FileError(video.path, f"has no indexed picture near {seconds:g} s")
            unit, start, blob = found
            shots = np.frombuffer(blob, SHOT)
            number = int(shots["thumbnail"][max(0, int(np.searchsorted(shots["start"], tick - start, "right")) - 1)])
            query = "SELECT jpeg FROM thumbnails WHERE unit = ? AND number = ?"
            return bytes(db.execute(query, [unit, number]).fetchone()[0])

    @contextmanager
    def _tidy_transaction(self) -> Iterator[Connection]:
        """A write, after which videos without a location and units without a video are erased."""
        unused = "FROM units WHERE id IN (SELECT unit FROM released) AND id NOT IN (SELECT unit FROM parts)"
        runs = defaultdict(list)
        with transaction(self.folder, write=True) as db:
            db.execute("CREATE TEMP TABLE released (unit)")
            db.execute("CREATE TEMP TRIGGER note DELETE ON parts BEGIN INSERT INTO released VALUES (old.unit); END")
            yield db
            db.execute("DELETE FROM videos WHERE id NOT IN (SELECT video FROM locations)")
            for recipe, first, count in db.execute(f"SELECT recipe, first_vector, vectors {unused}"):
                runs[recipe].append((first, count))
            db.execute(f"DELETE {unused}")
        # Only after the commit: a crash before it must leave the vectors whole.
        for recipe, erased in runs.items():
            VectorFile(self.folder, recipe).erase(erased)


def unit_id(db: Connection, digest: bytes) -> int | None:
    row = db.execute("SELECT id FROM units WHERE digest = ? AND recipe = ?", [digest, RECIPE]).fetchone()
    return None if row is None else int(row[0])


def revise(db: Connection, video: int) -> bool:
    """Note a change to the video's index. False if it has been forgotten."""
    return bool(db.execute("UPDATE videos SET revision = revision + 1 WHERE id = ?", [video]).rowcount)


def locate(db: Connection, path: Path, stamp: Stamp, video: int) -> None:
    db.execute("REPLACE INTO locations VALUES (?, ?, ?, ?, ?, ?)", [os.fsencode(path), video, *stamp])


def drop_left_locations(db: Connection, video: int, found_at: Path) -> None:
    """Now that the video is known to be at `found_at`, drop the places where it no longer is."""
    rows = db.execute("SELECT path FROM locations WHERE video = ? AND path != ?", [video, os.fsencode(found_at)])
    left = [row for row in rows if not os.path.lexists(*row)]
    db.executemany("DELETE FROM locations WHERE path = ?", left)
