"""The co-occurrence matrix: how often two tracks follow the same homographies over triplets of frames."""

import numpy as np
from scipy.spatial.distance import cdist

from skimreel.base.arrays import Flags, Indexes, Reals
from skimreel.objects.homographies import as_points, fitted, similarities

TRIPLETS, STRIDES = 18, (1, 2, 3)  # slow motions need wide triplets, and short tracks narrow ones
PROPOSALS = 200  # homographies for each triplet
SAMPLE, REACHES = 4, (10, 40, 80, 120)  # a proposal rests on a few tracks, drawn from this many nearest to one
MOVE_WEIGHT = 5.0  # of a track's move against its place, in what is nearest
LIKED = 20  # the proposals that a track votes for: a rank, where the paper has a threshold in pixels
TRUST = np.array([1e-4] * 6 + [3.0] * 2)  # in a homography that changes nothing: most for its perspective
PAIRS = (0, 1), (1, 2), (0, 2)
# A track has a motion if its best proposals miss it by little more than is usual, or by far less than most do.
OF_USUAL, PIXELS, OF_MOST = 5.0, 0.5, 0.15


def triplets(frames: int) -> Indexes:
    """Spread over the frames."""
    count = max(min(TRIPLETS, 2 * frames // 3), frames // 6)
    strides = np.resize(STRIDES, count).clip(max=(frames - 1) / 2)
    firsts = np.linspace(0, 1, count) * (frames - 1 - 2 * strides)
    return np.asarray(np.rint(firsts[:, None] + strides[:, None] * np.arange(3)), np.intp)


def homographies(source: Reals, target: Reals) -> Reals:
    """For each sample of points, by least squares, with as little perspective as fits."""
    z, w = (as_points(each).astype(complex) for each in (source, target))
    middle, moved = z.mean(axis=1), w.mean(axis=1)
    z, w = z - middle[:, None], w - moved[:, None]
    scale = np.sqrt(np.square(np.abs(z)).mean(axis=1) / 2) + 1e-3
    maps = fitted(z / scale[:, None], w / scale[:, None], np.ones(z.shape), np.eye(3).ravel()[:8], TRUST)
    return np.asarray(similarities(scale, moved) @ maps @ similarities(1 / scale, -middle / scale), np.float32)


def misfits(places: Reals, chance: np.random.Generator) -> Reals:
    """Tracks × proposals: the squared pixels by which each is missed, in the pairs of a triplet that it is seen in."""
    seen = ~np.isnan(places[..., 0])
    whole = np.flatnonzero(seen.all(axis=1))
    if len(whole) <= SAMPLE:
        return np.full((len(places), PROPOSALS), np.nan, np.float32)
    near = min(REACHES[-1], len(whole))
    moves = np.hstack([places[whole, 0], MOVE_WEIGHT * (places[whole, 2] - places[whole, 0])])
    nearest = cdist(moves[np.resize(chance.permutation(len(whole)), PROPOSALS)], moves).argsort(axis=1)[:, :near]
    turns = chance.random((PROPOSALS, near)) + (np.arange(near) >= np.resize(REACHES, PROPOSALS)[:, None])
    samples = whole[np.take_along_axis(nearest, turns.argsort(axis=1)[:, :SAMPLE], axis=1)]
    errors = np.zeros((len(places), PROPOSALS), np.float32)
    for a, b in PAIRS:
        rows = np.flatnonzero(seen[:, a] & seen[:, b])
        maps = homographies(places[samples, a], places[samples, b]).transpose(1, 2, 0)
        x, y, depth = np.column_stack([places[rows, a], np.ones(len(rows), np.float32)]) @ maps
        depth = 1 / np.maximum(depth, 1e-3)
        errors[rows] += np.square(x * depth - places[rows, b, :1]) + np.square(y * depth - places[rows, b, 1:])
    errors[samples, np.arange(PROPOSALS)[:, None]] = np.inf  # a track is no witness for itself
    errors[seen.sum(axis=1) < 2] = np.nan
    return errors


def middle_of(values: Reals) -> Reals:
    """Along the first axis, the median of those that are finite, or infinity."""
    finite = np.isfinite(values)
    ranked, count = np.sort(np.where(finite, values, np.inf), axis=0), finite.sum(axis=0, keepdims=True)
    return np.asarray(np.take_along_axis(ranked, np.concatenate([(count - 1) // 2, count // 2]), axis=0).mean(axis=0))


def co_occurrence(points: Reals) -> tuple[Reals, Flags]:
    """The share of its votes that each track has in common with each other, and which tracks have a motion at all."""
    chance = np.random.default_rng(0)
    ballots, misses = [], []
    for frames in triplets(points.shape[1]):
        errors = misfits(points[:, frames], chance)
        ranked = np.sort(errors, axis=1)
        liked = errors <= ranked[:, LIKED - 1, None]
        ballots.append(liked / np.sqrt(liked.sum(axis=1, keepdims=True).clip(1), dtype=np.float32))
        misses.append(ranked[:, [1, PROPOSALS // 2]])
    votes, present = np.hstack(ballots), np.stack([~np.isnan(each[:, 0]) for each in misses], axis=1, dtype=np.float32)
    best, most = np.sqrt(middle_of(np.array(misses))).T
    moving = (best < OF_USUAL * middle_of(best) + PIXELS) | (best < OF_MOST * most)
    return votes @ votes.T / (present @ present.T + 1), moving
