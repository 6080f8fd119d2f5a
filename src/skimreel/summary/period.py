"""Which shots were recorded in a period."""

import logging

import numpy as np

from skimreel.base.arrays import Flags
from skimreel.base.clocks import Period
from skimreel.base.text import some
from skimreel.store.timeline import Timeline

log = logging.getLogger(__name__)


def shots_within(timeline: Timeline, period: Period | None) -> Flags:
    """Those that lie wholly in it. Without a period, all."""
    within = np.full(len(timeline.shots), period is None)
    if period is None:
        return within
    for number, video in enumerate(timeline.videos):
        own = timeline.shots_of(number)
        for first, last in period.spans(video.began.time, video.seconds) if video.began else ():
            within[own] |= (timeline.start[own] >= first - 0.001) & (timeline.end[own] <= last + 0.001)
    if untimed := [video.path for video in timeline.videos if not video.began]:
        log.warning("Left out, since no time of recording is known from its name or its index: %s.", some(untimed))
    if not within.any():
        log.warning("No whole shot of the footage was recorded in that period.")
    return within
