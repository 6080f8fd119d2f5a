"""What editors and browsers need to know of a file."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from skimreel.base.errors import FileError
from skimreel.base.files import check_readable
from skimreel.base.timecodes import Counting, editors_rate, read_timecode
from skimreel.media.picture import HDR_LIGHT
from skimreel.media.source import Source

# By FFmpeg's name for the container: the media type, and the codecs that browsers play in it.
BROWSERS = {
    "mov": ("video/mp4", {"h264", "vp9", "av1"}, {"aac", "mp3", "opus"}),
    "matroska": ("video/webm", {"vp8", "vp9", "av1"}, {"vorbis", "opus"}),
}


@dataclass(frozen=True)
class Facts:
    path: Path
    size: tuple[int, int]  # as displayed
    counting: Counting
    first_frame: int  # its number by the timecode
    late: float  # seconds before the first picture
    frames: int
    channels: list[int]  # of each sound stream
    sample_rate: int

    @property
    def seconds(self) -> float:
        return round(self.late + float(self.frames / self.counting.rate), 3)


def read_facts(path: Path) -> Facts:
    with Source(path) as source:
        size, streams = (source.geometry.width, source.geometry.height), source.container.streams
        rate = editors_rate(source.rate)
        tags = (each.metadata for each in (source.video, *streams.data, source.container))
        text = next((value for each in tags for name, value in each.items() if name.lower() == "timecode"), "")
        sounds = [each.codec_context for each in streams.audio if each.codec_context]
        channels, sample_rate = [each.layout.nb_channels for each in sounds], sounds[0].sample_rate if sounds else 0
        late = max(0.0, next(source.frames(0))[0])
        # By the packets, since the header may be wrong either way.
        packets = source.packets(source.ticks(source.stated_seconds - 1))
        one = source.ticks(float(1 / rate))
        ends = ((source.tick_of(each) or 0) + (each.duration or one) for each in packets if not each.is_discard)
        if (end := max(ends, default=None)) is None:
            raise FileError(path, "its end can't be read")
        frames = max(1, round((source.seconds(end) - late) * rate))
    return Facts(path, size, *read_timecode(text, rate), late, frames, channels, sample_rate)


def browser_type(path: Path) -> str | None:
    """Its media type, if browsers show it as it is, with the same times and the same way up."""
    return _browser_type(path, check_readable(path).st_ctime_ns)


@lru_cache(maxsize=256)  # a browser asks for a file in many ranges
def _browser_type(path: Path, _: int) -> str | None:
    with Source(path) as source:
        geometry, container = source.geometry, source.container
        kind, pictures, sounds = BROWSERS.get(container.format.name.partition(",")[0], (None, set(), set()))
        if source.video.codec_context.codec.canonical_name not in pictures or len(container.streams.video) > 1:
            return None
        if source.audio and source.audio.codec_context.codec.canonical_name not in sounds:
            return None
        mirrored = (geometry.transpose + geometry.flip_x + geometry.flip_y) % 2
        if mirrored or abs(source.seconds(source.origin)) > 0.05:
            return None
        frame = next(source.frames(0))[1]
        plain = frame.format.name in ("yuv420p", "yuvj420p") and frame.color_trc not in HDR_LIGHT
        return kind if plain and not frame.interlaced_frame else None
