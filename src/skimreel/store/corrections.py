"""What a user kept and dropped on the page. A correction belongs to a video's id and to a set of queries."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skimreel.moments import Moment
from skimreel.store.database import transaction
from skimreel.store.records import Video

KINDS = "kept", "dropped", "left"


@dataclass
class Corrections:
    queries: list[str]
    kept: list[Moment] = field(default_factory=list)
    dropped: list[Moment] = field(default_factory=list)
    left: list[Moment] = field(default_factory=list)  # the summary's other moments, which the user let stand


def key_of(queries: Iterable[str]) -> str:
    return json.dumps(sorted({" ".join(query.lower().split()) for query in queries}))


def save_corrections(folder: Path, videos: Sequence[Video], made: Corrections, undone: Sequence[Moment]) -> None:
    """They count as one summary in training. Earlier ones stay, unless they overlap these or those `undone`."""
    key, by_path = key_of(made.queries), {video.path: video for video in videos}
    with transaction(folder, write=True) as db:
        own = "DELETE FROM corrections WHERE queries = ? AND video = ?"
        db.executemany(f"{own} AND kind = 'left'", [(key, video.id) for video in videos])
        touched = *made.kept, *made.dropped, *undone
        replaced = [(key, by_path[each.video].id, each.end, each.start) for each in touched]
        db.executemany(f"{own} AND start < ? AND stop > ?", replaced)
        (summary,) = db.execute("SELECT coalesce(max(summary), 0) + 1 FROM corrections").fetchone()
        for kind in KINDS if made.kept or made.dropped else ():
            for each in vars(made)[kind]:
                video, facts = by_path[each.video], (each.start, each.end, each.at, each.score, each.reason, each.query)
                db.execute(
                    """INSERT INTO corrections SELECT video, ?, ?, ?, ?, ?, ?, ?, ?, ?, digest
                    FROM parts JOIN units ON id = unit WHERE video = ? AND current
                    ORDER BY start > ?, abs(start - ?) LIMIT 1""",
                    [key, summary, kind, *facts, video.id, *[each.at / video.tick_seconds] * 2],
                )


def load_corrections(folder: Path, paths: Mapping[int, Path], queries: Iterable[str] | None) -> list[Corrections]:
    """Each summary's, for the videos of those ids; with `queries`, for those alone.

    A correction holds only while its minute of the video is as it was, since a changed file keeps its id.
    """
    with transaction(folder) as db:
        rows = db.execute(
            """SELECT * FROM corrections AS own WHERE queries = coalesce(?, queries) AND EXISTS (
            SELECT * FROM units JOIN parts ON id = parts.unit WHERE digest = own.unit AND video = own.video AND current)
            ORDER BY video, start""",
            [None if queries is None else key_of(queries)],
        ).fetchall()
    found: dict[int, Corrections] = {}
    for video, key, summary, kind, start, end, at, score, reason, query, _ in rows:
        if video in paths:
            moments = vars(found.setdefault(summary, Corrections(json.loads(key))))[kind]
            moments.append(Moment(paths[video], start, end, at, score, reason, None, query))
    return [found[summary] for summary in sorted(found)]
