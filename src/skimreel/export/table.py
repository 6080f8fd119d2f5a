"""Moments as CSV that is safe to open in a spreadsheet."""

import csv
import io
import unicodedata
from collections.abc import Sequence

from skimreel.base.text import printable
from skimreel.moments import Moment

HEADINGS = (
    "video",
    "start",
    "end",
    "seconds",
    "at",
    "score",
    "reason",
    "query",
    "quote",
    "x",
    "y",
    "width",
    "height",
    "matched",
    "recorded",
    "recorded_from",
)


def as_text(value: object) -> str:
    """A spreadsheet would run a cell that starts like a formula, and some split cells at semicolons."""

    def guarded(part: str) -> str:
        return "'" * unicodedata.normalize("NFKC", part).lstrip(' "').startswith(("=", "+", "-", "@")) + part

    return ";".join(map(guarded, printable(value or "").split(";")))


def as_csv(moments: Sequence[Moment]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADINGS)
    for each in moments:
        numbers = each.start, each.end, round(each.seconds, 3), each.at, each.score
        words = each.reason, as_text(each.query), as_text(each.quote)
        recorded = each.recorded and each.recorded.isoformat(" ", "seconds"), each.recorded_from
        writer.writerow([as_text(each.video), *numbers, *words, *(each.box or [""] * 4), each.matched, *recorded])
    return "\ufeff" + text.getvalue()  # without the mark, Excel doesn't read it as UTF-8
