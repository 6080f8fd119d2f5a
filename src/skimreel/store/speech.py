"""What is said in videos, from subtitles and from Whisper, as sentences that can be searched by their words."""

import json
import os
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from skimreel.base.arrays import Indexes
from skimreel.base.words import Sentences, sentences, words_of
from skimreel.moments import Line
from skimreel.store.database import transaction
from skimreel.store.records import RECIPE, Stamp, Video

OWN_UNITS = """FROM parts JOIN units ON units.id = parts.unit
    LEFT JOIN heard ON heard.video = parts.video AND heard.unit = parts.unit AND sound = :sound
    WHERE parts.video = :video AND current AND recipe = :recipe"""


class Origin(IntEnum):
    """The earlier has the truer times."""

    HEARD = 0
    SIDECAR = 1
    EMBEDDED = 2


class Found(NamedTuple):
    video: int  # its number in the script
    track: tuple[int, ...]
    line: Line


def save_header(
    folder: Path, path: Path, stamp: Stamp, recorded: str | None, sound: list[str], embedded: list[list[Line]]
) -> None:
    """Of a file that is indexed, unless it has been forgotten or changed since. What was heard of it still holds."""
    with transaction(folder, write=True) as db:
        added = db.execute(
            """INSERT OR IGNORE INTO headers (path, recorded, sound) SELECT path, ?, ? FROM locations
            WHERE path = ? AND (size, modified, changed) = (?, ?, ?)""",
            [recorded, ",".join(sound), os.fsencode(path), *stamp[:3]],
        )
        if added.rowcount and added.lastrowid:
            _replace(db, added.lastrowid, Origin.EMBEDDED, embedded)
            _gather(db, added.lastrowid)


def save_sidecars(folder: Path, path: Path, signature: str, tracks: list[list[Line]]) -> None:
    with transaction(folder, write=True) as db:
        for (header,) in db.execute("SELECT id FROM headers WHERE path = ?", [os.fsencode(path)]).fetchall():
            db.execute("UPDATE headers SET sidecars = ? WHERE id = ?", [signature, header])
            _replace(db, header, Origin.SIDECAR, tracks)


def unheard(folder: Path, video: Video, model: str | None, language: str | None) -> dict[bytes, float]:
    """The digests and seconds of the units that lack a transcript. None stands for any model or language."""
    with transaction(folder) as db:
        rows = db.execute(
            f"""SELECT digest, stop - start {OWN_UNITS} AND (words IS NULL
            OR model != coalesce(:model, model) OR language != coalesce(:language, language))""",
            {"video": video.id, "sound": video.sound, "recipe": RECIPE, "model": model, "language": language},
        )
        return {digest: ticks * video.tick_seconds for digest, ticks in rows}


def save_heard(folder: Path, video: Video, digest: bytes, model: str, language: str | None, words: list[Line]) -> None:
    with transaction(folder, write=True) as db:
        db.execute(
            """REPLACE INTO heard SELECT video, unit, ?, ?, ?, ? FROM parts JOIN units ON id = unit
            WHERE video = ? AND digest = ? AND recipe = ?""",
            [video.sound, model, language or "", json.dumps(words, ensure_ascii=False), video.id, digest, RECIPE],
        )
        db.execute(
            "UPDATE headers SET heard = 0 WHERE path IN (SELECT path FROM locations WHERE video = ?)", [video.id]
        )


def gather_heard(folder: Path, video: Video) -> None:
    """Make sentences of its units' words."""
    with transaction(folder, write=True) as db:
        own = db.execute("SELECT id FROM headers JOIN locations USING (path) WHERE video = ?", [video.id])
        for (header,) in own.fetchall():
            _gather(db, header)


def _gather(db: Connection, header: int) -> None:
    facts = db.execute("SELECT video, sound FROM headers JOIN locations USING (path) WHERE id = ?", [header])
    video, sound = facts.fetchone()
    units = db.execute(f"SELECT words {OWN_UNITS} ORDER BY start", {"video": video, "sound": sound, "recipe": RECIPE})
    heard = [words for (words,) in units]
    _replace(db, header, Origin.HEARD, [[Line(*word) for words in heard for word in json.loads(words or "[]")]])
    db.execute("UPDATE headers SET heard = ? WHERE id = ?", [None not in heard, header])


def _replace(db: Connection, header: int, origin: Origin, tracks: Iterable[list[Line]]) -> None:
    """A track's lines get ids in a row, by which a search finds their neighbours."""
    db.execute("DELETE FROM lines WHERE header = ? AND origin = ?", [header, origin])
    own = "SELECT video FROM headers JOIN locations USING (path) WHERE headers.id = ?"
    db.execute(f"UPDATE videos SET revision = revision + 1 WHERE id = ({own})", [header])
    for track, cues in enumerate(tracks):
        for line in sentences(cues):
            added = db.execute("INSERT INTO lines VALUES (NULL, ?, ?, ?, ?, ?, ?)", [header, origin, track, *line])
            db.execute(
                "INSERT INTO words (rowid, text) VALUES (?, ?)", [added.lastrowid, " ".join(words_of(line.text))]
            )


class Script:
    """The lines of some videos, which it knows by their numbers in that list."""

    def __init__(self, folder: Path, videos: Sequence[Video]) -> None:
        self._folder, self._videos = folder, videos
        self._ids = {video.id: number for number, video in enumerate(videos)}
        self._sentences: dict[int, Sentences] = {}

    def holding(self, phrases: Sequence[str]) -> list[Indexes]:
        """For each run of words, the ids of the library's lines that have it, in any of its English forms."""
        with transaction(self._folder) as db:
            query = "SELECT json_group_array(rowid) FROM words WHERE words MATCH ?"
            found = (db.execute(query, [f'"{phrase}"']).fetchone()[0] for phrase in phrases)
            return [np.array(json.loads(each), np.intp) for each in found]

    def lines(self, ids: Indexes) -> dict[int, Found]:
        """Those that belong to its videos."""
        with transaction(self._folder) as db:
            rows = db.execute(
                """SELECT lines.id, video, header, origin, track, start, stop, text FROM lines
                JOIN headers ON headers.id = header JOIN locations USING (path)
                WHERE lines.id IN (SELECT value FROM json_each(?))""",
                [json.dumps(ids.tolist())],
            )
            return {row[0]: Found(self._ids[row[1]], row[2:5], Line(*row[5:])) for row in rows if row[1] in self._ids}

    def sentences(self, number: int) -> Sentences:
        if number not in self._sentences:
            self._sentences[number] = Sentences(self.of_video(number), self._videos[number].seconds)
        return self._sentences[number]

    def of_video(self, number: int) -> list[Line]:
        """Its best track: Whisper's, else the fullest of the sidecars, else of its own streams."""
        if not self._videos[number].worded:
            return []
        with transaction(self._folder) as db:
            rows = db.execute(
                """SELECT start, stop, text FROM lines WHERE (header, origin, track) = (
                SELECT header, origin, track FROM locations JOIN headers USING (path) JOIN lines ON header = headers.id
                WHERE video = ? GROUP BY 1, 2, 3 ORDER BY origin, count(*) DESC, track LIMIT 1) ORDER BY id""",
                [self._videos[number].id],
            )
            return [Line(*row) for row in rows]
