"""Group tracks by motion: make safe groups, merge those that move as one, and give each track to its best."""

from itertools import combinations
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh, qr
from scipy.sparse.csgraph import connected_components

from skimreel.base.arrays import Floats, Indexes, Reals
from skimreel.base.errors import SkimreelError
from skimreel.base.workers import one_blas_thread
from skimreel.objects.motion.rigid import DIMENSIONS, LEAST_SLACK, Motion, strain
from skimreel.objects.motion.seams import Seams
from skimreel.objects.motion.votes import co_occurrence

OUTLIER = -1
SMALLEST = 5  # tracks in a group
MOST_PARTS, TRIES = 12, 6
BONDS, SHARPNESS = 100, 6  # a track's ties that count, and the power to which their shares are raised
LOOSE = 0.015  # each eigenvalue of the Laplacian under this is a part
# Two groups' kinship is the log of the share of their bonds that join them, less the log of their strain.
FAINTEST_TIE, STRAIN_WEIGHT, LEAST_KINSHIP = 3e-4, 2.0, -7.0
MOST_JUMP = 8.0  # at the seam of two groups that merge, unless the number of motions forces it
FARTHEST = 6.0  # times its group's usual miss, plus a pixel: beyond that, a track is an outlier


@one_blas_thread()  # the matrices are small: more threads are slower, and round differently
def group_tracks(points: ArrayLike, count: int | None = None, *, most_voters: int = 600) -> Indexes:
    """Label tracks × frames × 2 pixels, NaN where unseen: 0 for the largest group and so on, and -1 for an outlier.

    `count` is the number of motions, if known. Groups are formed by at most `most_voters` tracks, and others join them.
    """
    places = checked(points, count)
    labels, lengths = np.full(len(places), OUTLIER), (~np.isnan(places[..., 0])).sum(axis=1)
    if len(usable := np.flatnonzero(lengths >= 2)) < SMALLEST:
        return labels
    luck = np.random.default_rng(0).random(len(usable)) / lengths[usable]
    places, voters = places[usable], np.sort(np.argsort(luck)[: max(most_voters, SMALLEST)])
    shares, moving = co_occurrence(places[voters])
    if len(voters := voters[moving]) < SMALLEST:
        return labels
    rows, shares = places.reshape(len(places), -1).astype(float), shares[np.ix_(moving, moving)]
    bonds = bonds_of(shares)
    # One part too many can be merged, but two motions in one part stay there. So if told, try a few, and keep the best.
    tried = range(count, count + TRIES) if count else [1]
    splits = (safe_groups(shares, spectral_parts(bonds, min(parts, len(voters))), count or 1) for parts in tried)
    answers = (reassigned(merged(groups, rows[voters], bonds, count), rows, shares, voters) for groups in splits)
    labels[usable] = min(answers, key=lambda answer: answer[0])[1]
    ranks = np.argsort(np.argsort(-np.bincount(labels[labels != OUTLIER]), kind="stable"))
    return np.append(ranks, OUTLIER).take(labels)


def checked(points: ArrayLike, count: int | None) -> Reals:
    if count is not None and (not isinstance(count, Integral) or count < 1):
        raise SkimreelError(f"Bad count {count!r}: it must be a whole number of motions, 1 or more.")
    try:
        places = np.asarray(points, np.float32)
    except (TypeError, ValueError):
        places = np.zeros(0, np.float32)
    if places.ndim != 3 or places.shape[2] != 2:
        raise SkimreelError("Bad points: they must be an array of tracks × frames × 2 pixels, with NaN where unseen.")
    return np.where(np.isfinite(places).all(axis=2, keepdims=True), places, np.nan)


def bonds_of(shares: Reals) -> Reals:
    """Only the strongest ties of each track count."""
    shares = shares * (1 - np.eye(len(shares), dtype=np.float32))
    ranked = np.sort(shares, axis=1)
    kept = shares >= ranked[:, -min(BONDS, max(SMALLEST, len(shares) // 4)), None]
    bonds = (shares / ranked[:, -1:].clip(1e-6)) ** SHARPNESS * kept
    return np.asarray(bonds + bonds.T + 1e-7)


def spectral_parts(bonds: Reals, fewest: int) -> Indexes:
    """Cut where bonds are few, as a threshold can't: one stray bond would join two components."""
    scale = bonds.sum(axis=1) ** -0.5
    tried = min(len(bonds), max(MOST_PARTS, fewest))
    values, vectors = eigh(bonds * scale * scale[:, None], subset_by_index=(len(bonds) - tried, len(bonds) - 1))
    count = max(fewest, int((1 - values < LOOSE).sum()))
    places = vectors[:, -count:] / np.linalg.norm(vectors[:, -count:], axis=1, keepdims=True).clip(1e-9)
    centres = places[qr(places.T, mode="r", pivoting=True)[1][:count]]
    for _ in range(10):
        parts = (places @ centres.T).argmax(axis=1)
        centres = np.eye(count)[parts].T @ places
        centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-9)
    return np.asarray(parts)


def safe_groups(shares: Reals, parts: Indexes, fewest: int) -> list[Indexes]:
    """Of each part, the tracks in connected components of some size, once ties under half the strongest are cut."""
    strongest = np.sort(shares, axis=1)[:, -2:-1]
    strong = (shares > np.maximum(strongest, strongest.T) / 2) & (parts == parts[:, None])
    component = connected_components(strong, directed=False)[1]
    safe = np.bincount(component)[component] >= SMALLEST
    if len(np.unique(parts[safe])) < fewest:
        safe |= ~np.isin(parts, parts[safe])
    return [np.flatnonzero(safe & (parts == part)) for part in np.unique(parts[safe])]


def merged(groups: list[Indexes], rows: Floats, bonds: Reals, count: int | None) -> list[Indexes]:
    weights, seams = bonds.sum(axis=1), None if count else Seams(rows.reshape(len(rows), -1, 2))
    known: dict[tuple[int, ...], float] = {}

    def kinship(a: Indexes, b: Indexes) -> float:
        if (key := (a[0], len(a), b[0], len(b))) not in known:
            tie = bonds[np.ix_(a, b)].sum() / min(weights[a].sum(), weights[b].sum())
            known[key] = np.log(tie + FAINTEST_TIE) - STRAIN_WEIGHT * np.log(max(1, strain(rows[a], rows[b])))
            if seams and seams.jump(a, b) > MOST_JUMP:
                known[key] = -np.inf
        return known[key]

    while len(groups) > (count or 1):
        best, a, b = max((kinship(groups[a], groups[b]), a, b) for a, b in combinations(range(len(groups)), 2))
        if count is None and best < LEAST_KINSHIP:
            break
        groups = [*(each for n, each in enumerate(groups) if n not in (a, b)), np.union1d(groups[a], groups[b])]
    return groups


def reassigned(groups: list[Indexes], rows: Floats, shares: Reals, voters: Indexes) -> tuple[float, Indexes]:
    """The mean cost and the labels, by how well a motion fits a track, how far out in it that lies, and their votes."""
    costs, fits = [], []
    for group in groups:
        motion = Motion.of(rows[voters[group]], DIMENSIONS + 1)  # one more, for perspective and slow deformation
        misses, out = motion.misses(rows), np.square(motion.fit(rows)[1]).sum(axis=1)
        usual = max(LEAST_SLACK, 2 * float(np.median(misses[voters[group]])))
        tie = np.zeros(len(rows))
        tie[voters] = np.sort(shares[:, group], axis=1)[:, -5:-1].sum(axis=1) / 4
        costs.append(np.log(misses + 0.3 * usual) + 0.15 * np.log(out + 10) - 2 * np.log(tie + 0.05))
        fits.append(misses <= FARTHEST * usual + 1)
    best = np.argmin(costs, axis=0)
    labels = np.where(np.array(fits)[best, np.arange(len(rows))], best, OUTLIER)
    return float(np.min(costs, axis=0)[voters].mean()), labels
