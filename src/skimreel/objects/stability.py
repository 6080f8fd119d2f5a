"""Keep the regions that last over neighbouring frames, with their descriptors averaged."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from skimreel.objects.features import Features
from skimreel.objects.regions import radius

SHORTEST = 3  # frames
MOST_VARIED = 0.1  # the share of lasting regions that is dropped
FARTHEST = 50  # pixels from one frame to the next
LEAST_COSINE = 0.9
MOST_GROWTH = 1.3


def successors(before: Features, after: Features) -> NDArray[np.intp]:
    """For each region, its number in the next frame, or -1. Each must be the other's best choice."""
    if not len(before) or not len(after):
        return np.full(len(before), -1)
    growth = radius(after.shape) / radius(before.shape)[:, None]
    possible = (cdist(before.centre, after.centre) <= FARTHEST) & (before.kind[:, None] == after.kind)
    cosines = before.sift @ after.sift.T * (possible & (growth < MOST_GROWTH) & (growth > 1 / MOST_GROWTH))
    best, own = cosines.argmax(axis=1), np.arange(len(before))
    return np.where((cosines.argmax(axis=0)[best] == own) & (cosines[own, best] >= LEAST_COSINE), best, -1)


def stable(frames: Sequence[Features]) -> Features:
    """The first frame's regions that last through all the frames. Too few frames are taken as a still image."""
    if len(frames) < SHORTEST:
        return frames[0]
    tracks = np.arange(len(frames[0]))[:, None]
    for before, after in pairwise(frames):
        tracks = np.column_stack([tracks, successors(before, after)[tracks[:, -1]]])
        tracks = tracks[tracks[:, -1] >= 0]
    seen = np.stack([frame.sift[numbers] for frame, numbers in zip(frames, tracks.T, strict=True)])
    steadiest = np.argsort(seen.var(axis=0).sum(axis=1), kind="stable")
    kept = np.sort(steadiest[: len(tracks) - int(MOST_VARIED * len(tracks))])
    mean = seen.mean(axis=0)[kept]
    return replace(frames[0][tracks[kept, 0]], sift=mean / np.linalg.norm(mean, axis=1, keepdims=True))
