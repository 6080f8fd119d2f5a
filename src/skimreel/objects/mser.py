"""Maximally stable extremal regions, as ellipses."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from skimreel.objects.regions import Kind, Regions, elongation, square_root, without_twins

DELTA = 4  # levels of 255 over which a region's area must hold
SMALLEST, LARGEST = 20, 0.03  # pixels, and a share of the picture
MOST_PIXELS = 500_000  # a larger picture is shrunk: the watershed is slow
REACH = 5.0  # the described ellipse's size, in standard deviations of the blob
MOST_ELONGATED = 7.0


def mser_ellipses(grey: NDArray[Any], count: int, most_pixels: int = MOST_PIXELS) -> Regions:
    """At most `count` regions. The most compact come first: they seldom straddle two objects."""
    scale = min(1.0, (most_pixels / grey.size) ** 0.5)
    small = cv2.resize(cv2.GaussianBlur(grey, (3, 3), 0.6), None, fx=scale, fy=scale)
    detector = cv2.MSER.create(DELTA, SMALLEST, max(SMALLEST, int(LARGEST * small.size)), max_variation=0.35)
    blobs = detector.detectRegions(small)[0] if min(small.shape) >= 3 else ()
    areas = np.array([len(blob) for blob in blobs], int)
    x, y = np.concatenate([np.zeros((0, 2), np.int32), *blobs]).T.astype(float)
    x, y, xx, xy, yy = (np.add.reduceat(each, areas.cumsum() - areas) / areas for each in (x, y, x * x, x * y, y * y))
    spread = square_root(xx - x * x + 1 / 12, xy - x * y, yy - y * y + 1 / 12)
    filled = areas / (4 * np.pi * np.linalg.det(spread))
    centre = (np.stack([x, y], axis=1, dtype=np.float32) + 0.5) / scale - 0.5
    kind = np.full(len(areas), Kind.BLOB, np.uint8)
    regions = Regions(centre, spread * (REACH / scale), kind, (filled * areas**0.1).astype(np.float32))
    return without_twins(regions[elongation(spread) <= MOST_ELONGATED])[:count]
