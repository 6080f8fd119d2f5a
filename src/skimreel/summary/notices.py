"""Tell users where a result is not what they would expect."""

import logging
from collections.abc import Sequence

from skimreel.base.arrays import Flags
from skimreel.base.text import quoted, some
from skimreel.base.times import clock
from skimreel.moments import Moment
from skimreel.store.timeline import Timeline
from skimreel.summary.relevance import Relevance

AUDIBLE = -55  # dB of full scale

log = logging.getLogger(__name__)


def unheard(timeline: Timeline) -> None:
    """Sound is known from its main track, so a video with more may have some that was not measured."""
    loud = set(timeline.video[timeline.shots["loudness"] > AUDIBLE].tolist())
    paths = [
        video.path
        for number, video in enumerate(timeline.videos)
        if not video.heard and not video.worded and (number in loud or "," in (video.sound or ""))
    ]
    if paths:
        log.warning("There is sound that has not been heard, in %s. --speech transcribes it.", some(paths))


def ruled_out(wishes: Sequence[Relevance]) -> None:
    for wish in wishes:
        if wish.ruled_out:
            log.warning('Shots that match "%s" but seem to show something ruled out: %d.', wish.query, wish.ruled_out)


def wishes_missed(wishes: Sequence[Relevance], moments: Sequence[Moment], chosen: Flags) -> None:
    """`chosen` are the shots of the moments, but for those that the user kept."""
    if unmatched := [wish.query for wish in wishes if not wish.matches.any()]:
        general = ", so this is a general summary" if moments and len(unmatched) == len(wishes) else ""
        log.warning("Nothing matches %s%s.", quoted(unmatched, "or"), general)
    named = {moment.query for moment in moments}
    if shared := [wish.query for wish in wishes if wish.query not in named and (wish.matches & chosen).any()]:
        log.warning("What matches %s is in the summary under another wish's name.", quoted(shared, "and"))


def length_missed(seconds: float, asked: float) -> None:
    if 0 < seconds < 0.8 * asked - 2:
        cause = "the rest is repeats, unwatchable, ruled out or in sentences that don't fit"
        log.warning("The summary lasts %s, not %s: %s.", clock(seconds), clock(asked), cause)
