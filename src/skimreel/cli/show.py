"""Results, on stdout."""

import shutil
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from skimreel.base.text import printable
from skimreel.base.times import clock
from skimreel.export.saved import as_json
from skimreel.moments import Footage, Moment, places

if TYPE_CHECKING:
    from skimreel.calls.results import Entry
    from skimreel.objects.things import TrackedObject

WHY: dict[str | None, str] = {"said": "said", "both": "seen and said"}
MARKS = {"context": "=", "weak": "?", "match": "#"}  # later ones cover earlier ones


def short(path: Path) -> str:
    """The path from the current folder, if it is under it."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], right: int) -> None:
    """The first `right` columns are aligned right. Nothing is wrapped or cut, so paths can be copied."""
    lines = [[printable(cell) for cell in row] for row in [headings, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (gap + cell if n < right else cell + gap for n, (cell, gap) in enumerate(zip(line, gaps, strict=True)))
        print("  ".join(cells).rstrip())


def moments_table(moments: Sequence[Moment], boxes: bool = False) -> None:
    rows = [
        {
            "#": number,
            "Start": clock(moment.start, 1),
            "End": clock(moment.end, 1),
            "Score": f"{moment.score:.2f}",
            "At": clock(moment.at, 2) if boxes else None,
            "Box": ",".join(map(str, moment.box or ())) if boxes else None,
            "Recorded": recorded(moment),
            "Why": f"{WHY.get(moment.matched, moment.reason)}: {moment.query}" if moment.query else moment.reason,
            "Video": short(moment.video),
            "Said": moment.quote,
        }
        for number, moment in enumerate(moments, 1)
    ]
    filled_table(rows, right=6 if boxes else 4)


def videos_table(entries: Sequence["Entry"]) -> None:
    rows = [
        {
            "Length": clock(each.seconds),
            "Indexed": clock(each.indexed_seconds),
            "Size": f"{each.width}x{each.height}",
            "State": each.state,
            "Recorded": recorded(each),
            "Speech": each.speech,
            "Video": each.video,
            "Chapter of": each.recording.name if each.recording != each.video else None,
        }
        for each in entries
    ]
    filled_table(rows, right=3)


def recorded(thing: "Moment | Entry") -> str | None:
    return f"{thing.recorded:%Y-%m-%d %H:%M:%S} ({thing.recorded_from})" if thing.recorded else None


def filled_table(rows: Sequence[Mapping[str, object]], right: int) -> None:
    """Without the columns that are empty."""
    headings = [name for name in rows[0] if any(row[name] for row in rows)]
    table(headings, [[row[name] or "" for name in headings] for row in rows], right)


def objects_table(things: Sequence["TrackedObject"]) -> None:
    rows = [
        (each.id, clock(each.spans[0][0], 1), clock(each.spans[-1][1], 1), f"{each.seconds:.1f}", each.shots, each.name)
        for each in things
    ]
    table(("Id", "First", "Last", "Seconds", "Shots", "Perhaps"), rows, right=5)


def object_fields(thing: "TrackedObject") -> dict[str, Any]:
    fields = {
        name: getattr(thing, name) for name in ("id", "ids", "video", "name", "score", "seconds", "shots", "spans")
    }
    return fields | {"thumbnail": b64encode(thing.thumbnail).decode(), "boxes": thing.boxes}


def timeline(moments: Sequence[Moment], footage: Sequence[Footage]) -> str:
    """All the footage as one line, marked where the moments lie."""
    total, width = sum(each.seconds for each in footage), max(20, min(shutil.get_terminal_size().columns, 120) - 46)
    cells, shares = ["."] * width, places(moments, footage)
    for reason, mark in MARKS.items():
        for moment, (start, end) in zip(moments, shares, strict=True):
            first = min(round(start * width), width - 1)
            for cell in range(first, min(max(round(end * width), first + 1), width)) if moment.reason == reason else ():
                cells[cell] = mark
    key = "  ".join(f"{mark} {reason}" for reason, mark in MARKS.items() if mark in cells)
    return f"0:00 [{''.join(cells)}] {clock(total)}  {key}"


def json(value: dict[str, Any]) -> None:
    print(as_json(value), end="")


def wrote(what: Path | str) -> None:
    print(printable(f"Wrote {what}"))
