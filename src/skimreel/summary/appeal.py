"""How watchable shots are, whatever was asked for."""

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Floats
from skimreel.store.timeline import Timeline

SOME_MOTION = 0.03  # the share of the picture changing that counts as half of all that motion can add
LOUDER = 12.0  # dB above its video's usual level at which sound adds all it can


def ramp(values: NDArray[np.floating], low: float, high: float) -> Floats:
    return np.asarray((values - low) / (high - low), np.float64).clip(0, 1)


def quality(timeline: Timeline) -> Floats:
    """Near 0 for black, blank and blurred shots; 1 for clear ones."""
    shots = timeline.shots
    lit = 0.01 + 0.99 * ramp(shots["light"], 24, 64)
    varied = 0.1 + 0.9 * ramp(shots["contrast"], 3, 14)
    sharp = 0.05 + 0.95 * ramp(shots["sharpness"], 0.06, 0.2)
    return lit * varied * sharp


def activity(timeline: Timeline) -> Floats:
    """Up to 1; 0.2 where nothing moves or sounds."""
    motion, loudness = timeline.shots["motion"], timeline.shots["loudness"]
    by_video = np.lexsort((loudness, timeline.video))
    counts = np.bincount(timeline.video)
    usual = loudness[by_video[(counts.cumsum() - (counts + 1) // 2)[timeline.video]]]
    sound = ramp(loudness - np.maximum(usual, -60), 0, LOUDER)
    # A shot between two close cuts is over before it is taken in.
    closed = ~timeline.flows & ~np.roll(timeline.flows, -1)
    long_enough = np.where(closed, 0.3 + 0.7 * ramp(timeline.end - timeline.start, 1, 2.5), 1)
    return np.asarray((0.2 + 0.5 * motion / (motion + SOME_MOTION) + 0.3 * sound) * long_enough)
