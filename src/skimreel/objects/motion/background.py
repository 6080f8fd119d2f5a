"""Which groups of tracks are the background, and which tracks depart from it. Places are shares of the picture."""

from itertools import pairwise

import cv2
import numpy as np

from skimreel.base.arrays import Flags, Floats, Indexes, Reals
from skimreel.objects.motion.grouping import OUTLIER
from skimreel.objects.motion.rigid import Motion

GRID = 10  # cells each way, in which a group's reach over the picture is measured
LEAST_RIM, LEAST_WIDTH = 0.25, 0.6  # shares of those cells; a background has one or the other
RIVAL = 0.7  # of the main background's reach, which any other must have
FLAT = 0.3  # of a flat background's rim, at most, departs from its homographies
STRIDE, FEWEST_PAIRS = 3, 8  # for each homography: frames, and tracks
APART = 1.5  # pixels, as a root mean square, by which a thing departs from the background's motion
DEEPEST = 3.5  # standard deviations: the background's motion is not stretched to explain more


def rim_share(places: Floats) -> float:
    cells = np.unique((places * GRID).astype(int), axis=0)
    return float(((cells == 0) | (cells == GRID - 1)).any(axis=1).sum() / (4 * GRID - 4))


def backgrounds(labels: Indexes, places: Floats) -> list[int]:
    """The group that has most of the picture's rim, and any other that rivals it. Not the largest group."""
    groups = [places[labels == label] for label in range(labels.max() + 1)]
    rims = np.array([rim_share(each) for each in groups])
    widths = np.array([len(np.unique((each[:, 0] * GRID).astype(int))) / GRID for each in groups])
    reach = rims + widths / 4
    wide = ((rims >= LEAST_RIM) | (widths >= LEAST_WIDTH)) & (reach >= RIVAL * reach.max(initial=0))
    return [int(label) for label in np.argsort(-reach) if wide[label]]


def foreground(points: Reals, labels: Indexes, places: Floats, behind: list[int]) -> Flags:
    """A flat background and one thing that slides over it make a 3D motion, so that is believed only if need be."""
    back, rows = np.isin(labels, behind), points.reshape(len(points), -1).astype(float)
    strays = drift(points, labels == behind[0])
    # A camera that follows something fast blurs the background away.
    off_flat = np.where(np.isnan(strays), ~back, strays > 2 * APART)
    if rim_share(places[back & off_flat]) <= FLAT * rim_share(places[back]):
        # A thing that pivots has parts that hardly stir.
        shares = np.bincount(labels + 1, off_flat) / np.bincount(labels + 1).clip(1)
        return np.asarray(off_flat | (~back & (labels != OUTLIER) & (shares[labels + 1] >= 1 / 3)))
    apart = np.min([departure(rows[labels == each], rows) for each in behind], axis=0) > 1
    return np.asarray(~back & (apart | np.isnan(strays)))


def drift(points: Reals, background: Flags) -> Floats:
    """How many pixels each track strays from the homographies that most of the background follows, or NaN."""
    edges = [*range(0, points.shape[1] - 1, STRIDE), points.shape[1] - 1]
    strays = np.full((len(points), len(edges), 2), np.nan)
    for number, (a, b) in enumerate(pairwise(edges), 1):
        seen = ~np.isnan(points[:, a, 0] + points[:, b, 0])
        if (known := seen & background).sum() >= FEWEST_PAIRS:
            warp = cv2.findHomography(points[known, a], points[known, b], cv2.RANSAC, 1.0, maxIters=100)[0]
            if warp is not None:
                strays[seen, number] = points[seen, b] - cv2.perspectiveTransform(points[None, seen, a], warp)[0]
    extent = np.linalg.norm(np.ptp(np.nancumsum(strays, axis=1), axis=1), axis=1)
    return np.where(np.isnan(strays).all(axis=(1, 2)), np.nan, extent)


def departure(background: Floats, rows: Floats) -> Floats:
    """Above 1 where a track doesn't move as the background does."""
    motion = Motion.of(background)
    slack = max(APART, 2 * float(np.quantile(motion.misses(background), 0.8)))
    return np.asarray(motion.misses(rows, DEEPEST) / slack)
