"""A grey picture at every scale, and patches cut from it."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Reals
from skimreel.objects.regions import radius

STEP = 2**0.5  # between levels
BLUR = 0.9  # of every level, in its own pixels
CAMERA_BLUR = 0.5
SMALLEST = 12  # pixels


def blurred(picture: NDArray[Any], sigma: float) -> NDArray[Any]:
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(picture, (side, side), sigma, borderType=cv2.BORDER_REPLICATE)


@cache
def grid(side: int) -> Reals:
    """3 × side²: x and y of a square's cells, between -1 and 1, and ones."""
    steps = (np.arange(side) + 0.5) * 2 / side - 1
    x, y = np.meshgrid(steps, steps)
    return np.stack([x.ravel(), y.ravel(), np.ones(side * side)], dtype=np.float32)


@cache
def window(side: int, sigma: float) -> Reals:
    """Gaussian weights for `grid`, and none on its rim, where gradients are not known."""
    x, y, _ = grid(side)
    inner = np.maximum(np.abs(x), np.abs(y)) < 1 - 2 / side
    return np.asarray(np.exp(-(x * x + y * y) / (2 * sigma**2)) * inner, np.float32)


def gradients(patches: Reals, side: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Of n × side² patches, all at once."""
    column = patches.reshape(-1, side)
    x, y = (cv2.Sobel(column, -1, dx, 1 - dx, ksize=1).reshape(patches.shape) for dx in (1, 0))
    return x, y


class Pyramid:
    """Pixel p of level n lies at (p + 0.5) · STEPⁿ - 0.5 in the picture."""

    def __init__(self, grey: NDArray[Any]) -> None:
        self.levels = [blurred(grey.astype(np.float32), (BLUR**2 - CAMERA_BLUR**2) ** 0.5)]
        while min(self.levels[-1].shape) >= SMALLEST * STEP:
            # Interpolation adds the rest of the blur.
            soft = blurred(self.levels[-1], 0.9 * BLUR)
            self.levels.append(cv2.resize(soft, None, fx=1 / STEP, fy=1 / STEP))

    def patches(self, centre: Reals, shape: Reals, side: int, blur: float) -> Reals:
        """Each ellipse warped to a circle, as n × side² values with a blur of about `blur` of their own pixels."""
        wanted = radius(shape) * (2 / side * blur / BLUR)
        level = np.rint(np.log(wanted) / np.log(STEP)).clip(0, len(self.levels) - 1).astype(int)
        frames = np.concatenate([shape, centre[..., None] + 0.5], axis=2) / (STEP**level)[:, None, None]
        frames[..., 2] -= 0.5
        frames = frames.astype(np.float32)
        patches = np.empty((len(centre), side * side), np.float32)
        for number in np.flatnonzero(np.bincount(level)):
            rows = np.flatnonzero(level == number)
            x, y = frames[rows, 0] @ grid(side), frames[rows, 1] @ grid(side)
            patches[rows] = cv2.remap(self.levels[number], x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return patches
