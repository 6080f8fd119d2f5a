"""Moments as an editor counts them: in whole frames of the original files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from skimreel.base.errors import FileError
from skimreel.base.text import printable
from skimreel.base.timecodes import Counting
from skimreel.base.times import clock
from skimreel.media.facts import Facts, read_facts
from skimreel.moments import Moment


@dataclass(frozen=True)
class Clip:
    source: Facts
    first: int  # in the source's frames, numbered by its timecode, as are the next two
    frames: int
    best: int
    offset: int  # in the sequence's frames, as is the next
    length: int
    note: str
    match: bool

    @property
    def name(self) -> str:
        return printable(self.source.path.name)


@dataclass(frozen=True)
class Edit:
    name: str
    counting: Counting
    size: tuple[int, int]
    clips: list[Clip]
    rate_given: bool

    @property
    def sources(self) -> list[Facts]:
        return list({clip.source.path: clip.source for clip in self.clips}.values())


def edit_of(moments: Sequence[Moment], name: str, fps: Fraction | None) -> Edit:
    """The sequence has the size and, without `fps`, the rate that fill most seconds."""
    facts = {path: read_facts(path) for path in dict.fromkeys(moment.video for moment in moments)}
    countings, sizes = Counter[Counting](), Counter[tuple[int, int]]()
    for moment in moments:
        countings[facts[moment.video].counting] += round(moment.seconds * 1000)
        sizes[facts[moment.video].size] += round(moment.seconds * 1000)
    counting = next(
        (each for each, _ in countings.most_common() if fps in (None, each.rate)), Counting(fps or Fraction())
    )
    clips, offset = [], 0
    for moment in moments:
        source = facts[moment.video]
        rate = source.counting.rate
        first, best, end = (round((each - source.late) * rate) for each in (moment.start, moment.at, moment.end))
        if first > source.frames:
            raise FileError(moment.video, f"ends before {clock(moment.start)}, where a moment starts")
        first = min(max(first, 0), source.frames - 1)
        frames = max(min(end, source.frames) - first, 1)
        best = min(max(best, first), first + frames - 1)
        # Rounded down, so that a clip never reaches into the next shot or past its file's end.
        length = max(1, int(frames / rate * counting.rate))
        numbers = source.first_frame + first, frames, source.first_frame + best, offset, length
        clips.append(Clip(source, *numbers, printable(moment.label), moment.reason == "match"))
        offset += length
    return Edit(printable(name), counting, sizes.most_common(1)[0][0], clips, fps is not None)
