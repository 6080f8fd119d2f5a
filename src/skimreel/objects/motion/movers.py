"""Find the things that move in a second or so of tracks."""

from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay, KDTree

from skimreel.base.arrays import Flags, Floats, Indexes, Reals
from skimreel.objects.motion.background import APART, backgrounds, foreground
from skimreel.objects.motion.grouping import OUTLIER, group_tracks
from skimreel.objects.motion.seams import Seams
from skimreel.objects.motion.votes import MOVE_WEIGHT

SHORTEST_TRACK = 5  # frames
FEWEST = 8  # tracks on a thing
VOTERS = 300
AT_SEAM, LEAST_JUMP = 100, 3.0  # tracks on each side, and the jump in motion between them
FAINT = 0.15  # of the strongest tracks' contrast; what is fainter and moves is mostly shadow
NEAR, NEAR_IN_GROUP, NEAR_IN_STEP = 0.06, 0.15, 0.08  # of the picture's long side


def movers(points: Reals, contrasts: Reals, size: tuple[int, int]) -> list[tuple[Indexes, bool]]:
    """The tracks of each thing, and whether it is surely more than scenery."""
    lasting = (~np.isnan(points[..., 0])).sum(axis=1) >= SHORTEST_TRACK
    usable = np.flatnonzero(lasting)
    own = points[usable]
    middles = np.nanmean(own, axis=1)
    stirred = np.sqrt(2 * np.nanmean(np.square(own - middles[:, None]), axis=(1, 2)))
    if (stirred > APART).sum() < FEWEST:
        return []
    labels, places = group_tracks(own, most_voters=VOTERS), middles / size
    scenery = backgrounds(labels, places)
    free = foreground(own, labels, places, scenery) if scenery else stirred > APART
    vivid = contrasts >= FAINT * np.quantile(contrasts, 0.9)
    things = [each for each in clusters(own, labels, free & vivid[usable], max(size)) if len(each) >= FEWEST]
    things = [each for each in things if not is_overlay(places[each], stirred[each])]
    if not things:
        return []
    behind = np.flatnonzero(~free)
    still = len(behind) < FEWEST or np.median(stirred[behind]) < APART / 3
    sure = [bool(still or stands_out(own, middles, each, behind)) for each in things]
    things = [usable[each] for each in things]
    lasting[np.setdiff1d(usable[free], np.concatenate(things))] = False
    things = [each[vivid[each]] for each in with_strays(points, things, lasting, max(size))]
    return list(zip(things, sure, strict=True))


def with_strays(points: Reals, things: list[Indexes], settled: Flags, long_side: int) -> list[Indexes]:
    """A track too brief to group, or that moves alone, goes with the nearest settled one, in place and in step."""
    owner, waiting = np.full(len(points), -1), ~settled
    for number, thing in enumerate(things):
        owner[thing] = number
    for before, after in pairwise(points.transpose(1, 0, 2)):
        moves = np.hstack([before, MOVE_WEIGHT * (after - before)])
        seen = ~np.isnan(moves[:, 2])
        if (asked := seen & waiting).any() and (known := seen & settled).any():
            apart, nearest = KDTree(moves[known]).query(moves[asked])
            owner[asked] = np.where(apart <= NEAR_IN_STEP * long_side, owner[known][nearest], -1)
            waiting &= ~asked
    return [np.flatnonzero(owner == number) for number in range(len(things))]


def clusters(points: Reals, labels: Indexes, free: Flags, long_side: int) -> list[Indexes]:
    """Free tracks that keep near each other: a rider with the horse, but not two cars that go the same way."""
    pairs = []
    for frame in range(0, points.shape[1], SHORTEST_TRACK - 1):
        seen = np.flatnonzero(~np.isnan(points[:, frame, 0]))
        if len(seen) >= FEWEST and free[seen].any():
            # Neighbours across a bare patch too, unless other tracks lie between.
            ends, near = Delaunay(points[seen, frame], qhull_options="QJ").vertex_neighbor_vertices
            pairs.append(seen[np.stack([np.arange(len(seen)).repeat(np.diff(ends)), near])])
    if not pairs:
        return []
    a, b = np.hstack(pairs)
    # A stray track amid the background, or a group's ragged edge, is no part of a thing.
    company = np.bincount(a, free[b], len(free)) / np.bincount(a, minlength=len(free)).clip(1)
    free = free & (company >= np.where(labels == OUTLIER, 1 / 2, 1 / 4))
    a, b = np.unique(np.stack([a, b])[:, free[a] & free[b]], axis=1)
    offsets, alike = (points[a] - points[b]) / long_side, (labels[a] == labels[b]) & (labels[a] != OUTLIER)
    # Two that pass each other may be seen together only while they are near.
    passing = np.linalg.norm(np.nanmax(offsets, axis=1) - np.nanmin(offsets, axis=1), axis=1)
    passing *= points.shape[1] / (~np.isnan(offsets[..., 0])).sum(axis=1)
    farthest = np.nanmax(np.linalg.norm(offsets, axis=2), axis=1)
    kept = np.where(alike, farthest <= NEAR_IN_GROUP, (farthest <= NEAR) & (passing <= NEAR))
    graph = coo_array((np.ones(kept.sum()), (a[kept], b[kept])), shape=(len(free), len(free)))
    component = connected_components(graph, directed=False)[1]
    return [np.flatnonzero(component == each) for each in np.unique(component[free & (labels != OUTLIER)])]


def stands_out(points: Reals, middles: Reals, thing: Indexes, behind: Indexes) -> bool:
    """When the camera travels, near ground departs from far ground too, but little by little."""
    near = behind[np.argsort(KDTree(middles[thing]).query(middles[behind])[0])[:AT_SEAM]]
    tracks = np.append(thing[np.linspace(0, len(thing) - 1, min(AT_SEAM, len(thing))).astype(int)], near)
    own, others = np.split(np.arange(len(tracks)), [len(tracks) - len(near)])
    return Seams(points[tracks]).jump(own, others) >= LEAST_JUMP


def is_overlay(places: Floats, stirred: Reals) -> bool:
    """A logo, a caption or a dashboard: fixed in the picture, and off its middle."""
    return bool(np.median(stirred) < APART / 3 and np.abs(np.median(places, axis=0) - 0.5).max() > 0.3)
