"""When a video was recorded, and which times of day a user means."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, Self

from skimreel.base.errors import SkimreelError
from skimreel.moments import TimeSource

IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_. ]?(\d\d)[-_. ]?(\d\d)(?:[-_ T.]|[ _]at[ _]| - |__)?"
    r"(?:(\d\d)(\d\d)(\d\d)(?:\d{3})?|(\d\d?)[-_.:h](\d\d)(?:[-_.:m](\d\d))?)(?!\d)\s?(?:([ap])m\b)?",
    re.IGNORECASE,
)
UNSET = {(1904, 1, 1), (1970, 1, 1), (1980, 1, 1), (2000, 1, 1)}  # where clocks that were never set begin
YEARS = range(1971, 2200)
DAY, FARTHEST_ZONE, ZONE_STEP, LAG = 86_400, 14 * 3600, 900, 30  # seconds

When = str | datetime | date | time


class Began(NamedTuple):
    """On the recorder's own clock where that is known, and else in this computer's zone."""

    time: datetime
    source: TimeSource

    def after(self, seconds: float) -> Self:
        return self._replace(time=self.time + timedelta(milliseconds=round(seconds * 1000)))


def began(tag: str | None, name: str, seconds: float) -> Began | None:
    """From a video's time tag and its file name."""
    tagged, named = _in_tag(tag), _in_name(name)
    if tagged and named and tag and tag.endswith("Z"):
        later = (tagged - (named if named.tzinfo else named.replace(tzinfo=UTC))).total_seconds()
        # The same time in another zone: the name shows the local clock. Some phones tag the recording's end.
        zoned = any(abs((gap + LAG) % ZONE_STEP - LAG) <= LAG for gap in (later, later - seconds))
        # A tag from days later is that of an export.
        if later > FARTHEST_ZONE or (zoned and later >= -FARTHEST_ZONE - LAG):
            tagged = None
    if tagged and tag:
        return Began(tagged.astimezone() if tag.endswith("Z") else tagged, "metadata")
    return Began(named, "file name") if named else None


def _in_tag(tag: str | None) -> datetime | None:
    with suppress(ValueError):
        found = datetime.fromisoformat(tag or "")
        if found.year in YEARS and (found.year, found.month, found.day) not in UNSET:
            return found
    return None


def _in_name(name: str) -> datetime | None:
    for found in IN_NAME.finditer(name):
        *numbers, half = found.groups()
        year, month, day, hour, *rest = (int(each) for each in numbers if each is not None)
        hour = hour % 12 + 12 * (half.lower() == "p") if half else hour
        with suppress(ValueError):
            when = datetime(year, month, day, hour, rest[0], sum(rest[1:]))
            if year in YEARS:  # Google's phones name their files in UTC
                return when.replace(tzinfo=UTC).astimezone() if name.startswith("PXL_") else when
    return None


@dataclass(frozen=True)
class Period:
    """Between two dates, or two times of every day. A bound without a zone is read on each video's own clock."""

    since: datetime | time | None = None
    until: datetime | time | None = None

    @classmethod
    def of(cls, since: When | None, until: When | None) -> Self | None:
        if since is None and until is None:
            return None
        first, last = _bound(since, 0), _bound(until, 1)
        if isinstance(first, datetime) and isinstance(last, datetime) and first.timestamp() >= last.timestamp():
            raise SkimreelError(f"The period from {since} until {until} is empty.")
        if first and last and isinstance(first, time) != isinstance(last, time):
            raise SkimreelError("Give a date in both since and until, or in neither for those hours of every day.")
        return cls(first, last)

    def spans(self, start: datetime, seconds: float) -> list[tuple[float, float]]:
        """The parts, in its own seconds, of a video that begins then and lasts so long."""

        def place(bound: datetime) -> float:
            if bound.tzinfo:
                return bound.timestamp() - start.timestamp()
            return (bound - start.replace(tzinfo=None)).total_seconds()

        since, until = self.since, self.until
        if not isinstance(since, time) and not isinstance(until, time):
            return [(place(since) if since else 0, place(until) if until else seconds)]
        first, last = (
            place(datetime.combine(start.date(), each if isinstance(each, time) else time())) for each in (since, until)
        )
        length = (last - first) % DAY or DAY
        return [(first + day * DAY, first + day * DAY + length) for day in range(-2, int(seconds // DAY) + 2)]


def _bound(when: When | None, days: int) -> datetime | time | None:
    """A date alone means its start, so many days on."""
    if isinstance(when, str):
        text = re.sub(r"(^|[ T])(\d:)", r"\g<1>0\2", when.strip())
        kind = time if re.match(r"\d\d:", text) else date if len(text) <= 10 else datetime
        try:
            when = kind.fromisoformat(text)
        except ValueError:
            examples = '2026-05-01, "2026-05-01 18:30" or, for every day, 18:30'
            raise SkimreelError(f"Bad date or time {when!r}: write it like {examples}.") from None
    if isinstance(when, date) and when.year not in YEARS:
        raise SkimreelError(f"Bad date {when}: the year must be from {YEARS[0]} to {YEARS[-1]}.")
    if isinstance(when, date) and not isinstance(when, datetime):
        return datetime.combine(when, time()) + timedelta(days)
    return when
