"""What a user kept and dropped on the page. A correction belongs to a video's id and to a set of queries."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skimreel.moments import Moment
from skimreel.store.database import transaction
from skimreel.store.records import Video


@dataclass
class Corrections:
    queries: list[str]
    kept: list[Moment] = field(default_factory=list)
    dropped: list[Moment] = field(default_factory=list)
    left: list[Moment] = field(default_factory=list)  # the summary's other moments, which the user let stand


def key_of(queries: Iterable[str]) -> str:
    return json.dumps(sorted({" ".join(query.lower().split()) for query in queries}))


def save_corrections(folder: Path, videos: Sequence[Video], made: Corrections) -> None:
    """They replace those of the videos for the same queries, and count as one summary in training."""
    key, ids = key_of(made.queries), {video.path: video.id for video in videos}
    with transaction(folder, write=True) as db:
        db.executemany("DELETE FROM corrections WHERE queries = ? AND video = ?", [(key, n) for n in ids.values()])
        (summary,) = db.execute("SELECT coalesce(max(summary), 0) + 1 FROM corrections").fetchone()
        rows = [
            (key, summary, kind, each.start, each.end, each.at, each.score, each.reason, each.query, ids[each.video])
            for kind in ("kept", "dropped", "left")
            for each in vars(made)[kind]
        ]
        if made.kept or made.dropped:
            db.executemany(
                "INSERT INTO corrections SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM videos WHERE id = ?", rows
            )


def load_corrections(folder: Path, paths: Mapping[int, Path], queries: Iterable[str] | None) -> list[Corrections]:
    """Each summary's, for the videos of those ids; with `queries`, for those alone."""
    with transaction(folder) as db:
        rows = db.execute(
            "SELECT * FROM corrections WHERE queries = coalesce(?, queries) ORDER BY video, start",
            [None if queries is None else key_of(queries)],
        ).fetchall()
    found: dict[int, Corrections] = {}
    for video, key, summary, kind, start, end, at, score, reason, query in rows:
        if video in paths:
            moments = vars(found.setdefault(summary, Corrections(json.loads(key))))[kind]
            moments.append(Moment(paths[video], start, end, at, score, reason, None, query))
    return [found[summary] for summary in sorted(found)]
