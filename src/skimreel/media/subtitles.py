"""Subtitles, from a video's own streams and from files."""

import re
from html import unescape
from pathlib import Path

import chardet
import pysubs2

from skimreel.base.errors import FileError
from skimreel.base.files import check_readable
from skimreel.base.text import printable
from skimreel.media.source import Source
from skimreel.moments import Line

LARGEST = 64 << 20  # bytes
WORD_TIME = re.compile(r"<[\d:]+\.\d{3}>")
ASS_EVENTS = re.compile(r"^\[Events]\s+(Format|Dialogue):", re.MULTILINE)
ROLL = 100  # milliseconds
READINGS = 12  # digits in the mean cue, from which a track that is also a quarter digits is telemetry


def read_embedded(path: Path) -> list[list[Line]]:
    """The cues of each text stream."""
    with Source(path) as source:
        tracks: dict[int, list[pysubs2.SSAEvent]] = {stream.index: [] for stream in source.subtitles}
        for packet, start, seconds in source.cues():
            # FFmpeg gives every format as an ASS event, whose text is the ninth field.
            text = r"\N".join(each.decode(errors="replace").split(",", 8)[-1] for each in source.texts(packet))
            tracks[packet.stream.index].append(event(Line(start, start + seconds, text)))
    return [spoken(events) for events in tracks.values()]


def read_sidecar(path: Path) -> list[Line]:
    if check_readable(path, empty=True).st_size > LARGEST:
        raise FileError(path, f"subtitles may have {LARGEST >> 20} MB at most")
    data = path.read_bytes()
    text = data.decode(
        chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=LARGEST)["encoding"] or "utf-8",
        "replace",
    )
    text = re.sub(r"\r+\n?", "\n", text)
    kind = "ass" if ASS_EVENTS.search(text) else None  # it would not know one that has no styles
    try:
        events = pysubs2.SSAFile.from_string(text, kind) if text.strip() else []
    except Exception as error:  # it lets through the errors of each format's parser
        raise FileError(path, "not subtitles in SRT, WebVTT or ASS, or their times are malformed") from error
    return spoken(list(events))


def spoken(events: list[pysubs2.SSAEvent]) -> list[Line]:
    """Drones and dashcams write their readings, with the place, as subtitles. Those are no speech."""
    cues: list[Line] = []
    shown: list[str] = []
    until = 0
    for each in sorted((each for each in events if each.is_text), key=lambda each: each.start):
        rows = [
            text for row in unescape(WORD_TIME.sub("", each.plaintext)).splitlines() if (text := " ".join(row.split()))
        ]
        # Automatic captions roll: each begins with the last row of the one before, which may also stand alone briefly.
        rolled = (
            bool(shown)
            and rows[:1] == shown[-1:]
            and not rows[0].startswith("-")  # a dash marks a speaker's turn
            and each.start - until < ROLL
            and (len(rows) > 1 or each.duration < ROLL)
        )
        shown, until = rows or shown, each.end
        if rows[rolled:] and each.end > max(each.start, 0):
            cues.append(Line(each.start / 1000, each.end / 1000, " ".join(rows[rolled:])))
    text = "".join(cue.text for cue in cues)
    digits = sum(map(str.isdigit, text))
    return [] if digits >= READINGS * len(cues) and 4 * digits > sum(map(str.isalnum, text)) else cues


def event(line: Line) -> pysubs2.SSAEvent:
    return pysubs2.SSAEvent(start=round(line.start * 1000), end=round(line.end * 1000), text=line.text)


def as_srt(lines: list[Line]) -> str:
    file = pysubs2.SSAFile()
    # Players take these for markup, and SRT has no escapes.
    plain = str.maketrans("<>{}\\", "‹›()∖")
    file.extend(event(line._replace(text=printable(line.text).translate(plain))) for line in lines)
    return file.to_string("srt")
