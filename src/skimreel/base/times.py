"""Lengths as people type them, and times as they read them."""

import math
import re
from dataclasses import dataclass

from skimreel.base.errors import SkimreelError

DEFAULT_SHARE = 0.02
SHORTEST_DEFAULT, LONGEST_DEFAULT = 30.0, 300.0
SHORTEST = 1.0

NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
WITH_UNITS = re.compile(
    rf"(?:{NUMBER} ?h(?:ours?|rs?)? ?)?(?:{NUMBER} ?m(?:in(?:ute)?s?)? ?)?(?:{NUMBER} ?s(?:ec(?:ond)?s?)?)?"
)
CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:\.\d*)?)")
BARE = re.compile(rf"()(){NUMBER}")
PERCENT = re.compile(rf"{NUMBER} ?%")


@dataclass(frozen=True)
class Length:
    """How long a summary may be: seconds, a share of the footage, or with neither the default."""

    seconds: float | None = None
    share: float | None = None

    def of(self, footage: float, proposed: float | None = None) -> float:
        """A model may have `proposed` a length, which takes the default share's place."""
        if self.seconds is not None:
            return min(self.seconds, footage)
        if self.share is not None:
            return min(max(self.share * footage, SHORTEST), footage)
        usual = DEFAULT_SHARE * footage if proposed is None else proposed
        return min(max(usual, SHORTEST_DEFAULT), LONGEST_DEFAULT, footage / 2)


def parse_length(length: str | float | None) -> Length:
    if length is None:
        return Length()
    text = str(length).strip().lower()
    if percent := PERCENT.fullmatch(text):
        if not 0 < float(percent[1]) <= 100:
            raise SkimreelError(f"Bad length {length!r}: a share must be above 0% and at most 100%.")
        return Length(share=float(percent[1]) / 100)
    if (seconds := as_seconds(text)) is None:
        raise SkimreelError(f"Bad length {length!r}: write it like 90s, 2m, 1m30s, 1:30 or 2%.")
    if not SHORTEST <= seconds < math.inf:
        raise SkimreelError(f"Bad length {length!r}: it must be {SHORTEST:g} s or more.")
    return Length(seconds=seconds)


def parse_time(time: str) -> float:
    if (seconds := as_seconds(time.strip().lower())) is None:
        raise SkimreelError(f"Bad time {time!r}: write it like 75, 75.5, 1:15, 1:02:15 or 1m15s.")
    return seconds


def as_seconds(text: str) -> float | None:
    parts = BARE.fullmatch(text) or CLOCK.fullmatch(text) or WITH_UNITS.fullmatch(text)
    if not parts or not text:
        return None
    return sum(float(part or 0) * unit for part, unit in zip(parts.groups(), (3600, 60, 1), strict=True))


def clock(seconds: float, decimals: int = 0) -> str:
    """1:05 or 1:02:05, with that many decimals."""
    minutes, rest = divmod(round(seconds * 10**decimals), 60 * 10**decimals)
    hours, minutes = divmod(minutes, 60)
    tail = f"{rest / 10**decimals:0{3 + decimals if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"
