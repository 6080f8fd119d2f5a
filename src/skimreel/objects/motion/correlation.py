"""Small patches of a frame, and how alike they are."""

import cv2
import numpy as np

from skimreel.base.arrays import Flags, Reals
from skimreel.media.compare import Pixels

SIDE = 11
LEAST_ROUND = 0.04  # the gradients' determinant over their squared trace, which is 0.25 at most
NOISE = 1.0  # levels of 255: a patch with no more contrast than this is like nothing


def squares(grey: Pixels, centres: Reals, side: int = SIDE) -> Reals:
    """n × side × side pixels."""
    if not len(centres):
        return np.zeros((0, side, side), np.float32)
    x, y = np.mgrid[:side, :side][::-1].reshape(2, 1, -1).astype(np.float32) - side // 2 + centres.T[..., None]
    return cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).reshape(-1, side, side).astype("f")


def normalised(pixels: Reals) -> Reals:
    """Squares as vectors whose products are correlations."""
    flat = pixels.reshape(*pixels.shape[:-2], SIDE * SIDE)
    flat = flat - flat.mean(axis=-1, keepdims=True)
    return np.asarray(flat / np.sqrt(np.vecdot(flat, flat) + (NOISE * SIDE) ** 2)[..., None])


def patches(grey: Pixels, centres: Reals) -> Reals:
    return normalised(squares(grey, centres))


def on_edge(grey: Pixels, centres: Reals) -> Flags:
    """Where a patch has gradients in one direction only, so that its track would slide along a line."""
    pixels = squares(grey, centres)
    x, y = (np.diff(pixels, axis=axis)[:, : SIDE - 1, : SIDE - 1].reshape(-1, (SIDE - 1) ** 2) for axis in (2, 1))
    xx, xy, yy = np.vecdot(x, x), np.vecdot(x, y), np.vecdot(y, y)
    return np.asarray(xx * yy - xy * xy < LEAST_ROUND * (xx + yy) ** 2)
