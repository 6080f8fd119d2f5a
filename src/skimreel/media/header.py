"""What a file says of itself, read before any work on it."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from skimreel.base.errors import FileError
from skimreel.base.files import fingerprint
from skimreel.media.packets import LONGEST_DAYS, TOO_LONG
from skimreel.media.picture import Geometry
from skimreel.media.source import Source

TIME_TAGS = (
    "com.apple.quicktime.creationdate",
    "creation_time",
    "modification_date",
)  # the best first; the last is MXF's


@dataclass(frozen=True)
class Header:
    fingerprint: bytes
    geometry: Geometry
    time_base: Fraction
    seconds: float  # as stated, which may be wrong
    reel: bool
    recorded: str | None  # as the tag has it
    sound: list[str]  # a description of each track, the main one first
    subtitles: bool


def read_header(path: Path) -> Header:
    with Source(path) as source:
        geometry, seconds, longest = source.geometry, source.stated_seconds, LONGEST_DAYS * 86_400
        if seconds > longest and not source.ends_before(longest):
            raise FileError(path, TOO_LONG)
        tags = {
            name.lower(): value for each in (source.video, source.container) for name, value in each.metadata.items()
        }
        return Header(
            fingerprint(path),
            geometry,
            source.time_base,
            min(max(seconds, 0), longest),
            source.is_reel,
            next((tags[name][:40] for name in TIME_TAGS if name in tags), None),
            [
                f"{each.index} {each.codec_context.name} {each.codec_context.layout.nb_channels}"
                for each in source.tracks
            ],
            bool(source.subtitles),
        )
