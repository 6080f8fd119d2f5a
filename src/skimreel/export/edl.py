"""An edit as a CMX 3600 list. OpenTimelineIO's writer is not used, since it leaves out the drop-frame line."""

import logging

from skimreel.base.errors import SkimreelError
from skimreel.base.text import printable
from skimreel.base.timecodes import Counting, rate_name
from skimreel.export.edit import Clip, Edit

MOST_EVENTS, MOST_CHANNELS, FASTEST = 999, 4, 60
OTHERS = "Write .otio or .fcpxml"

log = logging.getLogger(__name__)


def as_edl(edit: Edit) -> str:
    check(edit)
    mode = edit.counting
    lines = [f"TITLE: {edit.name[:70]}", mode_line(mode), ""]
    for number, clip in enumerate(edit.clips, 1):
        counting, first = source_start(clip, edit.counting)
        if counting != mode:
            lines.append(mode_line(mode := counting))
        channels = sum(clip.source.channels)
        times = [counting.label(each) for each in (first, first + clip.length)]
        times += [edit.counting.label(each) for each in (clip.offset, clip.offset + clip.length)]
        lines.append(f"{number:03}  AX       {('V', 'B', 'AA/V')[min(channels, 2)]:<5} C        {' '.join(times)}")
        if channels > 2:
            lines.append("AUD  3" + "    4" * (channels > 3))
        # Readers of this comment know only colons.
        best = edit.counting.label(clip.offset + (clip.best - clip.first) * clip.length // clip.frames).replace(
            ";", ":"
        )
        lines += [
            f"* FROM CLIP NAME: {clip.name}",
            f"* FROM FILE: {printable(clip.source.path)}",
            f"* LOC: {best} {'GREEN' if clip.match else 'BLUE':<7} {clip.note}",
            "",
        ]
    return "\r\n".join(lines)


def mode_line(counting: Counting) -> str:
    return f"FCM: {'DROP' if counting.drop else 'NON-DROP'} FRAME"


def source_start(clip: Clip, sequence: Counting) -> tuple[Counting, int]:
    """A source of another rate keeps its starting timecode's hours, minutes and seconds, and is counted anew."""
    own = clip.source.counting
    if own.rate == sequence.rate:
        return own, clip.first
    hours, minutes, seconds, frames = own.parts(clip.source.first_frame)
    counting = Counting(sequence.rate, own.drop and sequence.drop)
    into = round((clip.first - clip.source.first_frame) / own.rate * sequence.rate)
    return counting, counting.frame(hours, minutes, seconds, frames * counting.base // own.base) + into


def check(edit: Edit) -> None:
    rates = sorted({each.counting.rate for each in edit.sources})
    named, rate = " and ".join(map(rate_name, rates)), edit.counting.rate
    if len(edit.clips) > MOST_EVENTS:
        raise SkimreelError(f"An EDL holds {MOST_EVENTS} moments at most, and there are {len(edit.clips)}. {OTHERS}.")
    if len(rates) > 1 and not edit.rate_given:
        raise SkimreelError(
            f"An EDL has one frame rate, and the sources have {named}. {OTHERS}, or set one with --fps."
        )
    if rate > FASTEST:
        raise SkimreelError(f"An EDL can't count {rate_name(rate)} frames a second. {OTHERS}, or set --fps.")
    if rates != [rate]:
        log.warning(
            "The EDL counts the sources' %s frames a second as %s, so cuts may move by a frame.", named, rate_name(rate)
        )
    if wide := [each.path.name for each in edit.sources if sum(each.channels) > MOST_CHANNELS]:
        log.warning("An EDL holds only %d of the sound channels of %s. %s for all.", MOST_CHANNELS, wide[0], OTHERS)
