"""Link places in one frame to the next: by optical flow, or to detected regions by correlation."""

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from skimreel.base.arrays import Flags, Indexes, Reals
from skimreel.media.compare import Pixels, shrink

REACH = 50 / 720  # of the picture's long side: the paper's 50 pixels, on its DVD frames
FLOW_WINDOW, FLOW_LEVELS, FLOW_RETURN = 15, 2, 1.5  # the last is the pixels by which flowing back may miss
COARSE = 4  # times smaller, for dense flow
ALIKE, AMBIGUOUS = 0.9, 0.05  # a correlation, and the lead that it needs over the next best
EPIPOLAR_PIXELS, MOST_MOTIONS, FEWEST_PAIRS = 3.0, 3, 15


def coarse_steps(before: Pixels, after: Pixels, places: Reals) -> Reals:
    """By dense flow on a shrunk picture, which copes with blur and speed where a small window can't."""
    size = max(32, before.shape[1] // COARSE), max(32, before.shape[0] // COARSE)
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    search.setFinestScale(0)
    flow = search.calc(shrink(before, *size), shrink(after, *size), np.zeros((*size[::-1], 2), np.float32))
    scale = np.divide(before.shape[::-1], size)
    x, y = (places / scale).astype(int).T
    return np.asarray(flow[y, x] * scale, np.float32)


def flowed(before: Pixels, after: Pixels, places: Reals, guesses: Reals) -> Reals:
    """Where pyramidal flow takes each place, or NaN if flowing back doesn't return it."""

    def flow(source: Pixels, target: Pixels, start: Reals, guess: Reals) -> Reals:
        stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03
        size, flags = (FLOW_WINDOW, FLOW_WINDOW), cv2.OPTFLOW_USE_INITIAL_FLOW
        end, found, _ = cv2.calcOpticalFlowPyrLK(
            source, target, start, guess.copy(), None, None, size, FLOW_LEVELS, stop, flags
        )
        return np.where(found, end, np.float32(-1000))

    if not len(places):
        return places
    ends = flow(before, after, places, guesses)
    back = flow(after, before, ends, ends - (guesses - places))
    near = np.linalg.norm(ends - places, axis=1) <= REACH * max(after.shape)
    return np.where((near & (np.linalg.norm(back - places, axis=1) <= FLOW_RETURN))[:, None], ends, np.nan)


def correlated(places: Reals, looks: Reals, regions: Reals, region_looks: Reals, reach: float) -> Indexes:
    """For each place, the number of the one region within reach that is like it and like no other, or -1."""
    if not len(places) or not len(regions):
        return np.full(len(places), -1)
    apart = cdist(places, regions)
    likeness = np.where(apart <= reach, looks @ region_looks.T, -1)
    best, own = likeness.argmax(axis=1), np.arange(len(places))
    bar = likeness[own, best]
    # A corner is found at several scales, and is no rival to itself.
    rival = np.where(cdist(regions[best], regions) > 2, likeness, -1).max(axis=1)
    likeness[own, best] = -1
    shared = np.bincount(best[bar >= ALIKE], minlength=len(regions))[best] > 1
    clear = bar - np.maximum(rival, likeness.max(axis=0)[best]) >= AMBIGUOUS
    return np.where((bar >= ALIKE) & clear & ~shared, best, -1)


def epipolar(before: Reals, after: Reals) -> Flags:
    """Which pairs fit the epipolar geometry of one of the few largest motions, loosely."""
    fit = np.zeros(len(before), bool)
    for _ in range(MOST_MOTIONS):
        if len(rest := np.flatnonzero(~fit)) < FEWEST_PAIRS:
            break
        inliers = cv2.findFundamentalMat(before[rest], after[rest], cv2.FM_RANSAC, EPIPOLAR_PIXELS, 0.99, 100)[1]
        if inliers is None or np.count_nonzero(inliers) < FEWEST_PAIRS:
            break
        fit[rest] = inliers[:, 0] > 0
    # Where nothing moves, any geometry fits and none is found.
    return np.asarray(fit | (np.linalg.norm(after - before, axis=1) <= EPIPOLAR_PIXELS))
