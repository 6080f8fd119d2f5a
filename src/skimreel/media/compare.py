"""Cheap comparisons of pictures, which find cuts and decide what is worth embedding."""

from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

CHANGE = 12  # levels of 255 by which a pixel must differ to have changed
FULL_RANGE, FAINTEST = 150, 1 / 3  # in a picture of less range, as at night, down to that share of it is a change
UNCHANGED = 0.01  # the share of a picture that may change, as a clock does, while it counts as the same
FLICKER = 1.3  # the largest change of brightness, as a factor, that is only a change of light
SKETCH_SIZE = 96, 54

Pixels = NDArray[Any]


def shrink(picture: Pixels, width: int, height: int) -> Pixels:
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)


def relit(picture: Pixels, like: Pixels) -> Pixels:
    """The picture with its exposure and white balance brought to those of `like`, as far as flicker explains."""
    step = max(1, picture.shape[1] // 32)
    own, other = (each[::step, ::step].reshape(-1, 3).T.astype(np.float32) + 16 for each in (picture, like))
    middle = own.shape[1] // 2
    gain = np.partition(other / own, middle)[:, middle].clip(1 / FLICKER, FLICKER)
    return cv2.transform(picture, np.column_stack([np.diag(gain), 16 * (gain - 1)]))


def difference(a: Pixels, b: Pixels) -> Pixels:
    """For each pixel, the largest difference of a channel."""
    red, green, blue = cv2.split(cv2.absdiff(a, b))
    return cv2.max(cv2.max(red, green), blue)


def least_change(picture: Pixels) -> int:
    """By the range of its levels, leaving out a lamp or a burnt-in clock."""
    levels = np.sort(picture[::3, ::3, 1], axis=None)
    span = int(levels[-1 - len(levels) // 30]) - int(levels[len(levels) // 30])
    return round(CHANGE * min(max(span / FULL_RANGE, FAINTEST), 1))


class Sketch:
    """A picture reduced to a few thousand numbers."""

    def __init__(self, picture: Pixels) -> None:
        self.pixels = shrink(picture, *SKETCH_SIZE)
        layout = shrink(self.pixels, 8, 6).astype(np.float32)
        layout -= layout.mean(axis=(0, 1))
        self._layout = layout.ravel() / (np.linalg.norm(layout) + 1)
        colours = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2YCrCb)
        counts = cv2.calcHist([colours], [0, 1, 2], None, [6, 16, 16], [0, 256, 56, 216, 56, 216]).ravel()
        self._colours = np.sqrt(counts / max(1, counts.sum()))

    @property
    def flat(self) -> bool:
        """Mostly of one colour, as slides and titles are, whose content `distance` can't tell apart."""
        return bool(self._colours.max() ** 2 > 0.7)

    @cached_property
    def least_change(self) -> int:
        return least_change(self.pixels)

    def departure(self, other: "Sketch") -> Pixels:
        """How far each pixel differs, flicker aside."""
        return difference(relit(self.pixels, other.pixels), other.pixels)

    def changed(self, other: "Sketch") -> float:
        """The share of the picture that differs."""
        return float((self.departure(other) > max(self.least_change, other.least_change)).mean())

    def distance(self, other: "Sketch") -> float:
        """Near 0 for the same scene, though things have moved; about 1 for unrelated scenes."""
        return float(1.5 - self._colours @ other._colours - 0.5 * (self._layout @ other._layout))
