"""Spatial consistency: a match is supported by the other matches among its nearest regions in both pictures."""

import numpy as np

from skimreel.base.arrays import Indexes
from skimreel.objects.places import centres_of, length_of
from skimreel.objects.ranking import Matches

SLACK = 1.02  # for the rounding of stored lengths


def support(matches: Matches, neighbours: Indexes, frames: int) -> Indexes:
    """Each match's votes. `neighbours` lists the nearest regions of each of the query's, and each has one vote."""
    points = centres_of(matches.place).view(np.complex64)[:, 0]
    # Where each region of the query is best matched in each keyframe.
    matched = np.full(frames * len(neighbours), np.nan, np.complex64)
    order = np.argsort(matches.weight, kind="stable")
    first = matches.frame * len(neighbours)
    matched[(first + matches.region)[order]] = points[order]
    apart = np.abs(matched.take(first[:, None] + neighbours[matches.region]) - points[:, None])
    return np.asarray(((apart > 1) & (apart <= SLACK * length_of(matches.place["reach"])[:, None])).sum(axis=1))
