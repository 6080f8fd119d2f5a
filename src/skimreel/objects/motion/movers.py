"""Find the things that move in a second or so of tracks."""

from itertools import pairwise

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay, KDTree

from skimreel.arrays import Flags, Floats, Indexes, Reals
from skimreel.objects.motion.background import APART, backgrounds, foreground
from skimreel.objects.motion.grouping import OUTLIER, group_tracks
from skimreel.objects.motion.votes import MOVE_WEIGHT

SHORTEST_TRACK = 5  # frames
FEWEST = 8  # tracks on a thing
VOTERS = 300
FAINT = 0.15  # of the strongest tracks' contrast; what is fainter and moves is mostly shadow
NEAR, NEAR_IN_GROUP, NEAR_IN_STEP = 0.06, 0.15, 0.08  # of the picture's long side


def movers(points: Reals, contrasts: Reals, size: tuple[int, int]) -> list[Indexes]:
    """The tracks of each thing."""
    lasting = (~np.isnan(points[..., 0])).sum(axis=1) >= SHORTEST_TRACK
    usable = np.flatnonzero(lasting)
    own = points[usable]
    middles = np.nanmean(own, axis=1)
    stirred = np.sqrt(2 * np.nanmean(np.square(own - middles[:, None]), axis=(1, 2)))
    if (stirred > APART).sum() < FEWEST:
        return []
    labels, places = group_tracks(own, most_voters=VOTERS), middles / size
    free = foreground(own, labels, places) if backgrounds(labels, places) else stirred > APART
    vivid = contrasts >= FAINT * np.quantile(contrasts, 0.9)
    things = [each for each in clusters(own, labels, free & vivid[usable], max(size)) if len(each) >= FEWEST]
    things = [usable[each] for each in things if not is_overlay(places[each], stirred[each])]
    return [each[vivid[each]] for each in with_brief(points, things, lasting, max(size))] if things else []


def with_brief(points: Reals, things: list[Indexes], lasting: Flags, long_side: int) -> list[Indexes]:
    """A track too brief to group goes with the one that is nearest to it, in place and in step."""
    owner, waiting = np.full(len(points), -1), ~lasting
    for number, thing in enumerate(things):
        owner[thing] = number
    for before, after in pairwise(points.transpose(1, 0, 2)):
        moves = np.hstack([before, MOVE_WEIGHT * (after - before)])
        seen = ~np.isnan(moves[:, 2])
        if (asked := seen & waiting).any() and (known := seen & lasting).any():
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
    farthest = np.nanmax(np.linalg.norm(points[a] - points[b], axis=2), axis=1) / long_side
    kept = farthest <= np.where((labels[a] == labels[b]) & (labels[a] != OUTLIER), NEAR_IN_GROUP, NEAR)
    graph = coo_array((np.ones(kept.sum()), (a[kept], b[kept])), shape=(len(free), len(free)))
    component = connected_components(graph, directed=False)[1]
    return [np.flatnonzero(component == each) for each in np.unique(component[free & (labels != OUTLIER)])]


def is_overlay(places: Floats, stirred: Reals) -> bool:
    """A logo, a caption or a dashboard: fixed in the picture, and off its middle."""
    return bool(np.median(stirred) < APART / 3 and np.abs(np.median(places, axis=0) - 0.5).max() > 0.3)
