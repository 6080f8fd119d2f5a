"""Frame rates and SMPTE timecodes, at any rate."""

import re
from dataclasses import dataclass
from fractions import Fraction

from skimreel.base.errors import SkimreelError

NTSC = Fraction(1000, 1001)
USUAL_RATES = [Fraction(whole) * slowed for whole in (24, 30, 48, 60, 120, 240) for slowed in (1, NTSC)]
USUAL_RATES += [Fraction(whole) for whole in (25, 50, 100)]
TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.,])(\d{2,3})")


def usual_rate(rate: Fraction) -> Fraction:
    """29.97 stands for 30000/1001, and 23.98 for 24000/1001."""
    return next((usual for usual in USUAL_RATES if abs(rate / usual - 1) < 0.0003), rate.limit_denominator(1001))


def editors_rate(rate: Fraction) -> Fraction:
    """A variable rate's average is none that editors or timecodes know, and a usual one keeps its times."""
    nearest = min(USUAL_RATES, key=lambda usual: abs(rate / usual - 1))
    if abs(rate / nearest - 1) < 0.005:
        return nearest
    return (
        rate if rate.denominator == 1 else Fraction(next(whole for whole in (25, 30, 50, 60, 120, 240) if whole > rate))
    )


def parse_rate(rate: str | float | Fraction) -> Fraction:
    text = str(rate).strip()
    if not re.fullmatch(r"\d{1,3}(\.\d{1,20})?|\d{1,6}/[1-9]\d{0,5}", text) or not 1 <= Fraction(text) <= 240:
        raise SkimreelError(f"Bad frame rate {rate!r}: write it like 25, 29.97 or 30000/1001, from 1 to 240.")
    return usual_rate(Fraction(text))


def rate_name(rate: Fraction) -> str:
    return f"{float(rate):.3f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Counting:
    """How frames are labelled. Drop-frame skips the first labels of each minute but every tenth."""

    rate: Fraction
    drop: bool = False

    @property
    def base(self) -> int:
        return max(1, round(self.rate))

    @property
    def skipped(self) -> int:
        return self.base // 15 if self.drop else 0

    def frame(self, hours: int, minutes: int, seconds: int, frames: int) -> int:
        minutes += 60 * hours
        return (60 * minutes + seconds) * self.base + frames - self.skipped * (minutes - minutes // 10)

    def parts(self, frame: int) -> tuple[int, int, int, int]:
        """The inverse of `frame`, on a 24-hour clock."""
        tens, within = divmod(frame % self.frame(24, 0, 0, 0), self.frame(0, 10, 0, 0))
        minute = max(0, within - self.skipped) // (60 * self.base - self.skipped)
        return *divmod(10 * tens + minute, 60), *divmod(within + (self.skipped - 60 * self.base) * minute, self.base)

    def label(self, frame: int) -> str:
        hours, minutes, seconds, frames = self.parts(frame)
        return f"{hours:02}:{minutes:02}:{seconds:02}{';' if self.drop else ':'}{frames:02}"


def read_timecode(text: str, rate: Fraction) -> tuple[Counting, int]:
    """How a source counts, and its first frame's number. Without a timecode it starts at 0."""
    if not (parts := TIMECODE.fullmatch(text.strip())):
        return Counting(rate), 0
    counting = Counting(rate, parts[4] != ":" and rate / NTSC % 30 == 0)
    return counting, counting.frame(int(parts[1]), int(parts[2]), int(parts[3]), int(parts[5]))
