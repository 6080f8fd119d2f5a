"""Verify the geometry of many keyframes at once.

Each pair of ellipses proposes an affine map. The one that most other matches agree with is grown into a homography.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from skimreel.base.arrays import Columns, Flags, Floats, Indexes, Reals
from skimreel.objects.homographies import Points, as_points, fitted, similarities
from skimreel.objects.places import centres_of, length_of, shapes_of
from skimreel.objects.query import CELLS, Query
from skimreel.objects.ranking import Matches
from skimreel.objects.regions import determinant, elongation, inverse

PROPOSALS, VOTERS, MOST_MATCHES = 16, 64, 192  # of each keyframe, the weightiest
FEWEST_VOTES = 3
# How far a match may lie from where a map puts it:
PIXELS, OF_RADIUS = 2.0, 0.12
OF_DISTANCE = 0.25, 0.15, 0.07, 0.02  # from the matches that the map rests on, round by round
TWIST = 0.45  # and how far its size and direction may differ: 25 degrees
SHAPE_TRUST, FLATNESS = 0.02, 0.02  # weights of the ellipses' own shapes, and of a map without perspective
MOST_ELONGATED = 5.0
NEAREST = 0.25  # the depth of the box's nearest corner, over that of its farthest
BROAD = 0.1  # of the box: inliers spread this far in every direction count in full...
SPOT = 4  # ...each being this many pixels across


@dataclass(frozen=True)
class Pairs(Columns):
    """Keyframes × matches. Points are complex numbers, and a pair's map takes a step z to turn·z + skew·conj(z)."""

    real: Flags  # not padding
    source: Points  # in the query
    target: Points  # in the keyframe
    turn: Points
    skew: Points
    play: Reals  # pixels
    likeness: Reals

    @classmethod
    def of(cls, query: Query, matches: Matches, table: Indexes) -> Self:
        """`table` holds numbers of matches, or -1."""
        region, place = matches.region[table], matches.place.take(table)
        (a, b), (c, d) = np.moveaxis(shapes_of(place), (2, 3), (0, 1))
        (e, f), (g, h) = inverse(query.shape).transpose(1, 2, 0)[:, :, region]
        a, b, c, d = a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h
        turn, skew = (a + d + 1j * (c - b)) / 2, (a - d + 1j * (c + b)) / 2
        source, target = as_points(query.centre)[region], as_points(centres_of(place))
        play = PIXELS + OF_RADIUS * length_of(place["size"])
        return cls(table >= 0, source, target, turn, skew, play, matches.likeness[table])


@dataclass(frozen=True)
class Fits(Columns):
    frame: Indexes
    homography: Floats  # from the query's places to the keyframe's pixels
    evidence: Floats
    inliers: Points  # their places in the keyframe, and NaN


def weightiest(matches: Matches, frames: int) -> Indexes:
    """Frames × MOST_MATCHES numbers of matches, padded with -1."""
    order = np.argsort(matches.frame - matches.weight / (2.0 * matches.weight.max()), kind="stable")
    counts = np.bincount(matches.frame, minlength=frames)
    ranks = np.arange(min(MOST_MATCHES, counts.max()))
    return np.where(ranks < counts[:, None], order.take((counts.cumsum() - counts)[:, None] + ranks, mode="clip"), -1)


def agreement(pairs: Pairs, proposal: Indexes) -> tuple[Flags, Reals]:
    """Keyframes × proposals × matches: which agree with the map that each proposes, and how far away they lie."""
    source, target, turn, skew = (
        np.take_along_axis(each, proposal, axis=1)[..., None]
        for each in (pairs.source, pairs.target, pairs.turn, pairs.skew)
    )
    step = pairs.source[:, None] - source
    expected = turn * step + skew * step.conj()
    distance = np.abs(expected)
    near = np.abs(pairs.target[:, None] - target - expected) <= pairs.play[:, None] + OF_DISTANCE[0] * distance
    return near & pairs.real[:, None] & (np.abs(pairs.turn[:, None] - turn) <= TWIST * np.abs(turn)), distance


def best_proposals(pairs: Pairs) -> tuple[Indexes, Flags]:
    """Each keyframe's best, and whether enough matches agree with it."""
    tried = np.arange(min(PROPOSALS, pairs.real.shape[1]))
    agree, distance = agreement(pairs, np.tile(tried, (len(pairs), 1)))
    # The same spot at another scale is no second opinion.
    agree &= (distance > pairs.play[:, None]) & pairs.real[:, : len(tried), None]
    best = (agree @ np.sqrt(pairs.likeness)[..., None])[..., 0].argmax(axis=1)
    return best, agree[np.arange(len(pairs)), best].sum(axis=1) + 1 >= FEWEST_VOTES


def fit_homographies(pairs: Pairs, inliers: Flags) -> Floats:
    """By least squares, which leans on the ellipses' shapes where points are few or in a line."""
    weight = inliers / pairs.play**2 + 1e-12
    weight /= weight.sum(axis=1, keepdims=True)
    source, target, turn, skew = (
        (weight * each).sum(axis=1) for each in (pairs.source, pairs.target, pairs.turn, pairs.skew)
    )
    scale = np.abs(turn)
    z, w = pairs.source - source[:, None], (pairs.target - target[:, None]) / scale[:, None]
    weight *= inliers.sum(axis=1, keepdims=True)
    plus, minus, none = (turn + skew) / scale, (turn - skew) / scale, np.zeros(len(scale))
    likely = np.stack([plus.real, -minus.imag, none, plus.imag, minus.real, none, none, none], axis=1)
    trust = np.array([SHAPE_TRUST, SHAPE_TRUST, 1e-6] * 2 + [FLATNESS] * 2)
    middle = fitted(z, w, weight, likely, trust)
    return np.asarray(similarities(scale, target) @ middle @ similarities(np.ones(len(scale)), -source))


def apply(homographies: Floats, points: Points) -> tuple[Points, Points, Reals]:
    """Where each keyframe's map takes its points, its turn there, and their depth."""
    (a, b, c), (d, e, f), (g, h, i) = homographies.astype(np.float32).transpose(1, 2, 0)[..., None]
    x, y = points.real, points.imag
    depth = np.maximum(g * x + h * y + i, 1e-3)
    moved = (a * x + b * y + c + 1j * (d * x + e * y + f)) / depth
    return moved, (a + e + 1j * (d - b) - moved * (g - 1j * h)) / (2 * depth), depth


def grow(pairs: Pairs, inliers: Flags) -> tuple[Floats, Flags]:
    for of_distance in OF_DISTANCE[1:]:
        expected, turn, _ = apply(fit_homographies(pairs, inliers), pairs.source)
        middle = (pairs.target * inliers).sum(axis=1, keepdims=True) / inliers.sum(axis=1, keepdims=True).clip(1)
        near = np.abs(pairs.target - expected) <= pairs.play + of_distance * np.abs(expected - middle)
        inliers = pairs.real & near & (np.abs(pairs.turn - turn) <= TWIST * np.abs(turn))
    return fit_homographies(pairs, inliers), inliers


def evidence(pairs: Pairs, inliers: Flags) -> Floats:
    """The inliers' likeness, once for each small cell of the box, and less where they lie along a line.

    So a badge or a line of lettering that two things share is not taken for the whole.
    """
    frame, match = np.nonzero(inliers)
    source, likeness = pairs.source[frame, match], pairs.likeness[frame, match]
    column, row = (np.floor(each * CELLS).astype(int) for each in (source.real, source.imag))
    order = np.argsort(-likeness, kind="stable")
    kept = order[np.unique(((frame << 32) + (column << 16) + row)[order], return_index=True)[1]]
    frame, match, x, y = frame[kept], match[kept], source[kept].real, source[kept].imag
    count = np.bincount(frame, minlength=len(pairs)).clip(1)
    x, y, xx, xy, yy, scale = (
        np.bincount(frame, each, len(pairs)) / count
        for each in (x, y, x * x, x * y, y * y, np.abs(pairs.turn[frame, match]))
    )
    xx, xy, yy = xx - x * x, xy - x * y, yy - y * y
    breadth = np.sqrt(np.maximum((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy), 0)) + SPOT / scale.clip(1)
    return np.asarray(np.bincount(frame, likeness[kept], len(pairs)) * np.minimum(1, breadth / BROAD))


def plausible(homographies: Floats, corners: Reals) -> Flags:
    """Not mirrored, edge-on or behind the camera."""
    moved, _, depth = apply(homographies, as_points(corners))
    # The map's mean slope: `corners` are as far one way as the other.
    slope = np.stack([moved.real, moved.imag], axis=1) @ (1 / corners)
    in_front = depth.min(axis=1) > NEAREST * depth.max(axis=1)
    return np.asarray(in_front & (determinant(slope) > 0) & (elongation(slope) <= MOST_ELONGATED))


def verify(query: Query, matches: Matches, table: Indexes) -> Fits:
    """The best fit in each keyframe that has one. `table` is rows of `weightiest`, which `frame` then counts."""
    best, agreed = best_proposals(Pairs.of(query, matches, table[:, :VOTERS]))
    pairs = Pairs.of(query, matches, table[agreed])
    homographies, inliers = grow(pairs, agreement(pairs, best[agreed, None])[0][:, 0])
    points = np.full((len(pairs), MOST_MATCHES), np.nan, np.complex64)
    points[:, : table.shape[1]] = np.where(inliers, pairs.target, np.nan)
    fits = Fits(np.flatnonzero(agreed), homographies, evidence(pairs, inliers), points)
    return fits[plausible(homographies, query.corners)]
