"""Open a library's catalogue, and bring its format up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from skimreel.base.errors import LibraryError

CATALOGUE = "catalogue.sqlite"

# Entry n takes the format from version n to n + 1. A released entry never changes.
MIGRATIONS = [
    """
    CREATE TABLE videos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        fingerprint BLOB NOT NULL,
        content BLOB,
        recipe TEXT,
        width INTEGER NOT NULL,
        height INTEGER NOT NULL,
        tick_numerator INTEGER NOT NULL,
        tick_denominator INTEGER NOT NULL,
        ticks INTEGER NOT NULL,
        reel INTEGER NOT NULL,
        revision INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX videos_by_content ON videos (content);
    CREATE TABLE locations (
        path BLOB PRIMARY KEY,
        video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        size INTEGER NOT NULL,
        modified INTEGER NOT NULL,
        changed INTEGER NOT NULL,
        inode TEXT NOT NULL
    );
    CREATE INDEX locations_by_video ON locations (video);
    CREATE INDEX locations_by_inode ON locations (inode);
    CREATE TABLE units (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        digest BLOB NOT NULL,
        recipe TEXT NOT NULL,
        start INTEGER NOT NULL,
        stop INTEGER NOT NULL,
        first_vector INTEGER NOT NULL,
        vectors INTEGER NOT NULL,
        shots BLOB NOT NULL,
        samples BLOB NOT NULL,
        UNIQUE (digest, recipe)
    );
    CREATE TABLE parts (
        video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        unit INTEGER NOT NULL REFERENCES units,
        current INTEGER NOT NULL,
        PRIMARY KEY (video, unit)
    ) WITHOUT ROWID;
    CREATE INDEX parts_by_unit ON parts (unit);
    CREATE TABLE thumbnails (
        unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
        number INTEGER NOT NULL,
        jpeg BLOB NOT NULL,
        PRIMARY KEY (unit, number)
    )
    """,
    """
    CREATE TABLE segments (
        name TEXT PRIMARY KEY,
        recipe TEXT NOT NULL,
        words INTEGER NOT NULL,
        postings INTEGER NOT NULL,
        frames INTEGER NOT NULL
    );
    CREATE TABLE unit_keyframes (
        unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
        recipe TEXT NOT NULL,
        segment TEXT NOT NULL REFERENCES segments ON DELETE CASCADE,
        first_frame INTEGER NOT NULL,
        frames INTEGER NOT NULL,
        keyframes BLOB NOT NULL,
        PRIMARY KEY (unit, recipe)
    );
    CREATE INDEX unit_keyframes_by_segment ON unit_keyframes (segment, frames)
    """,
    """
    CREATE TABLE stretches (
        id INTEGER PRIMARY KEY,
        unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
        recipe TEXT NOT NULL,
        start INTEGER NOT NULL,
        cuts TEXT NOT NULL,
        UNIQUE (unit, recipe, start)
    );
    CREATE TABLE appearances (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        stretch INTEGER NOT NULL REFERENCES stretches ON DELETE CASCADE,
        compared INTEGER NOT NULL,
        start INTEGER NOT NULL,
        stop INTEGER NOT NULL,
        prominence REAL NOT NULL,
        name TEXT NOT NULL,
        thumbnail BLOB NOT NULL,
        tracks BLOB NOT NULL
    );
    CREATE INDEX appearances_by_stretch ON appearances (stretch);
    CREATE TABLE sides (
        id INTEGER PRIMARY KEY,
        appearance INTEGER NOT NULL REFERENCES appearances ON DELETE CASCADE,
        jpeg BLOB NOT NULL,
        regions BLOB NOT NULL
    );
    CREATE INDEX sides_by_appearance ON sides (appearance);
    CREATE TABLE joins (
        a INTEGER NOT NULL REFERENCES appearances ON DELETE CASCADE,
        b INTEGER NOT NULL REFERENCES appearances ON DELETE CASCADE,
        PRIMARY KEY (a, b)
    ) WITHOUT ROWID;
    CREATE INDEX joins_by_second ON joins (b)
    """,
    """
    CREATE TABLE features (
        video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        kind TEXT NOT NULL,
        first INTEGER NOT NULL,
        content BLOB,
        shots INTEGER NOT NULL,
        numbers BLOB NOT NULL,
        PRIMARY KEY (video, kind, first)
    );
    CREATE TABLE corrections (
        video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        queries TEXT NOT NULL,
        summary INTEGER NOT NULL,
        kind TEXT NOT NULL,
        start REAL NOT NULL,
        stop REAL NOT NULL,
        at REAL NOT NULL,
        score REAL NOT NULL,
        reason TEXT NOT NULL,
        query TEXT,
        unit BLOB NOT NULL
    );
    CREATE INDEX corrections_by_video ON corrections (video, queries)
    """,
    """
    CREATE TABLE headers (
        id INTEGER PRIMARY KEY,
        path BLOB NOT NULL UNIQUE REFERENCES locations ON DELETE CASCADE,
        recorded TEXT,
        sound TEXT NOT NULL,
        sidecars TEXT NOT NULL DEFAULT '',
        heard INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE heard (
        video INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        unit INTEGER NOT NULL REFERENCES units ON DELETE CASCADE,
        sound TEXT NOT NULL,
        model TEXT NOT NULL,
        language TEXT NOT NULL,
        words TEXT NOT NULL,
        PRIMARY KEY (video, unit)
    );
    CREATE INDEX heard_by_unit ON heard (unit);
    CREATE TABLE lines (
        id INTEGER PRIMARY KEY,
        header INTEGER NOT NULL REFERENCES headers ON DELETE CASCADE,
        origin INTEGER NOT NULL,
        track INTEGER NOT NULL,
        start REAL NOT NULL,
        stop REAL NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX lines_by_header ON lines (header, origin, track);
    CREATE VIRTUAL TABLE words USING fts5(text, tokenize = 'porter ascii', columnsize = 0);
    CREATE TRIGGER unsay AFTER DELETE ON lines BEGIN DELETE FROM words WHERE rowid = old.id; END
    """,
]


@contextmanager
def transaction(folder: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction on a connection of its own, so that any thread or process may call."""
    with library_faults(folder):
        path = folder / CATALOGUE
        if not path.exists():
            # Thumbnails and file names are as private as the footage.
            folder.mkdir(0o700, parents=True, exist_ok=True)
            path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            migrate(connection, folder)
            with connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection


@contextmanager
def library_faults(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise LibraryError(folder, str(error)) from error
    except OSError as error:
        raise LibraryError(folder, "it is not a folder" if folder.is_file() else str(error.strerror)) from error


def migrate(connection: sqlite3.Connection, folder: Path) -> None:
    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    if version() == len(MIGRATIONS):
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        if version() > len(MIGRATIONS):
            raise LibraryError(folder, "it was written by a newer skimreel; upgrade to open it")
        for migration in MIGRATIONS[version() :]:
            for statement in migration.split(";\n"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
