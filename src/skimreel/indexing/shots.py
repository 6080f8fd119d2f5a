"""Divide a run of sampled frames into shots, and measure how each one looks and sounds."""

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from skimreel.indexing.plan import SPIKE, Frames
from skimreel.media.compare import UNCHANGED, Pixels, Sketch, shrink
from skimreel.store.records import Join

LONGEST_SHOT = 5.6  # seconds: two samples at the longest usual gap
CUT_DISTANCE = 0.5
SPIKED_CUT_DISTANCE = 0.1  # enough for a cut where packets show one too
THUMBNAIL_SIDE = 256
UNKNOWN_MOTION = 0.05  # of a shot with a single sample


@dataclass
class Look:
    """A sampled frame, and the stretch that it stands for: from `start` until the next look's."""

    tick: int
    picture: Pixels
    sketch: Sketch
    start: int
    join: Join = Join.UNSURE
    change: float = 0.0  # the share of the picture that differs from the look before


def look_at(tick: int, picture: Pixels, before: Look | None, frames: Frames) -> Look:
    sketch = Sketch(picture)
    if before is None:
        return Look(tick, picture, sketch, int(frames.ticks[0]))
    change, distance = sketch.changed(before.sketch), sketch.distance(before.sketch)
    between = frames.between(before.tick, tick)
    spiked = frames.evidence[between].max(initial=0) >= SPIKE
    if change > UNCHANGED and distance >= (SPIKED_CUT_DISTANCE if spiked else CUT_DISTANCE):
        return Look(tick, picture, sketch, frames.likeliest_cut(between, tick), Join.CUT, change)
    middle = frames.ticks[between][len(between) // 2] if len(between) else tick
    smooth = change <= UNCHANGED or (distance < SPIKED_CUT_DISTANCE and not spiked and not sketch.flat)
    return Look(tick, picture, sketch, int(middle), Join.SMOOTH if smooth else Join.UNSURE, change)


def group_shots(looks: list[Look], end: int, longest: int) -> list[range]:
    """Runs of looks without a cut, each of at most `longest` ticks unless it is a single look."""
    ends = [*(look.start for look in looks[1:]), end]
    firsts = [0]
    for number, look in enumerate(looks[1:], 1):
        if look.join == Join.CUT or ends[number] - looks[firsts[-1]].start > longest:
            firsts.append(number)
    return [range(first, following) for first, following in pairwise([*firsts, len(looks)])]


def motion(looks: list[Look], shot: range) -> float:
    """The largest change into, within or out of the shot, cuts aside."""
    sides = looks[max(1, shot.start) : shot.stop + 1]
    return max((look.change for look in sides if look.join != Join.CUT), default=UNKNOWN_MOTION)


def loudness(powers: NDArray[np.float64]) -> float:
    return float(10 * np.log10(powers.sum() / max(1, len(powers)) + 1e-9))


def thumbnail(picture: Pixels) -> Pixels:
    height, width = picture.shape[:2]
    scale = min(1, THUMBNAIL_SIDE / max(width, height))
    return shrink(picture, max(1, round(width * scale)), max(1, round(height * scale)))


def appearance(small: Pixels) -> tuple[float, float, float]:
    """A thumbnail's sharpness, light and contrast."""
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).astype(np.float32)
    # The share of its edges that a slight blur takes away: little, where it was blurred already.
    sharp, soft = (
        math.hypot(*(cv2.norm(cv2.Sobel(each, -1, dx, 1 - dx, ksize=1)) for dx in (0, 1)))
        for each in (grey, cv2.GaussianBlur(grey, (5, 5), 1))
    )
    light = cv2.blur(small, (5, 5)).max()
    return float((sharp - soft) / (sharp + 1)), float(light), float(grey.std())
