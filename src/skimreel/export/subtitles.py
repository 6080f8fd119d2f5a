"""What is said in a summary's moments, timed for its reel."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from pathlib import Path

from skimreel.base.errors import FileError, SkimreelError
from skimreel.base.recordings import sidecars_in
from skimreel.moments import Line, Moment

Transcripts = Callable[[Path], list[Line]]


def as_subtitles(moments: Sequence[Moment], transcripts: Transcripts | None) -> str:
    from skimreel.media.subtitles import as_srt

    lines, offset, lines_of = [], 0.0, cache(transcripts or (lambda _: list[Line]()))
    for moment in moments:
        for line in lines_of(moment.video):
            start, end = max(line.start, moment.start), min(line.end, moment.end)
            if end - start > min(0.3, (line.end - line.start) / 2):
                lines.append(Line(start - moment.start + offset, end - moment.start + offset, line.text))
        offset += moment.seconds
    if not lines:
        raise SkimreelError("No speech is known there, so there are no subtitles to write. --speech transcribes it.")
    return as_srt(lines)


def check_not_sidecar(target: Path, sources: Collection[Path], own: Path | None) -> None:
    """Players and skimreel would take a reel's subtitles for those of a source of the same name."""
    beside = [each.name for each in sources if each.parent == target.parent and each != own]
    for name in sidecars_in(target.parent, [target.name, *beside]):
        raise FileError(target, f"would be taken for the subtitles of {name}, with wrong times; choose another name")
