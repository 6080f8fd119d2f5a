"""Follow the things that move through a shot, from one window of frames to the next, by the tracks that they keep."""

from dataclasses import dataclass
from itertools import combinations, pairwise, product

import numpy as np
from scipy.spatial import KDTree

from skimreel.arrays import Indexes, Map, Reals
from skimreel.objects.motion.movers import FEWEST, SHORTEST_TRACK, movers
from skimreel.objects.motion.tracker import Tracker

WINDOW, HOP = 20, 10  # frames
MOSTLY = 0.6  # of the windows
FEWEST_ALONE = 30  # tracks; fewer, in a single window, are more often a fault of grouping
KNOWN = 4  # tracks by which a body is known again
FEWEST_POINTS = 4  # in a frame

Members = dict[int, Indexes]  # a body's tracks in each window


@dataclass(frozen=True)
class Body:
    """A thing within one shot."""

    frames: Indexes
    points: Reals  # tracks × those frames × 2
    moving: float  # the share of the frames in which it moves against the background


def windows(first: int, end: int) -> list[range]:
    count = max(1, round((end - first - WINDOW) / HOP) + 1)
    length = WINDOW if count > 1 else end - first
    return [range(start, start + length) for start in np.linspace(first, end - length, count).round().astype(int)]


def bodies(tracker: Tracker, first: int, end: int, size: tuple[int, int], each_of: Map = map) -> list[Body]:
    """In the shot of those frames."""
    if end - first < SHORTEST_TRACK:
        return []

    def look(span: range) -> tuple[list[tuple[Indexes, Reals]], Indexes]:
        numbers, points = tracker.points(span.start, span.stop)
        things = movers(points, tracker.contrasts(numbers), size)
        lasting = numbers[~np.isnan(points[:, [0, -1], 0]).any(axis=1)]
        return [(numbers[each], np.nanmean(points[each], axis=1)) for each in things], lasting

    found, alive = map(list, zip(*each_of(look, spans := windows(first, end)), strict=True))
    chains = [each for each in chained(found) if len(each) > 1 or len(*each.values()) >= FEWEST_ALONE]
    edges = [first, *((a.stop + b.start) // 2 for a, b in pairwise(spans)), end]
    made = [body_of(tracker, edges, members, resting(members, alive)) for members in chains]
    return [body for body in made if len(body.frames) >= SHORTEST_TRACK]


def chained(found: list[list[tuple[Indexes, Reals]]]) -> list[Members]:
    """Given each window's things as their tracks and those tracks' places. Things that only meet stay apart."""
    owner: dict[int, int] = {}
    chains: list[Members] = []
    met: dict[tuple[int, int], set[int]] = {}
    for window, things in enumerate(found):
        for tracks, places in sorted(things, key=lambda thing: -len(thing[0])):
            owners = np.array([owner.get(track, -1) for track in tracks.tolist()])
            present, counts = np.unique(owners[owners >= 0], return_counts=True)
            earlier = present[counts >= KNOWN].tolist()
            # A piece that has broken off is a chain of its own, until the end tells if it mostly belongs.
            heirs = [each for each in earlier if window not in chains[each]]
            if heirs:
                known = np.isin(owners, heirs)
                owners = owners[known][KDTree(places[known]).query(places)[1]]
            else:
                heirs, owners = [len(chains)], np.full(len(tracks), len(chains))
                chains.append({})
            for each in heirs:
                chains[each][window] = tracks[owners == each]
            owner.update(zip(tracks.tolist(), owners.tolist(), strict=True))
            for pair in combinations(sorted({*earlier, *heirs}), 2):
                met.setdefault(pair, set()).add(window)
    return [united([chains[each] for each in family]) for family in families(chains, met)]


def families(chains: list[Members], met: dict[tuple[int, int], set[int]]) -> list[set[int]]:
    """Chains are one if they are together in most of the windows that both are in. A scrap can't join two others."""
    family = [{number} for number in range(len(chains))]
    for a, b in sorted(met, key=lambda pair: -len(met[pair])):
        first, second = family[a], family[b]
        together = set().union(*(met.get((min(pair), max(pair)), ()) for pair in product(first, second)))
        common = {w for each in first for w in chains[each]} & {w for each in second for w in chains[each]}
        if first is not second and len(together) >= MOSTLY * len(common):
            first |= second
            for each in second:
                family[each] = first
    return [each for number, each in enumerate(family) if number == min(each)]


def united(chains: list[Members]) -> Members:
    every = sorted({window for chain in chains for window in chain})
    return {window: np.concatenate([chain[window] for chain in chains if window in chain]) for window in every}


def resting(members: Members, alive: list[Indexes]) -> Members:
    """With its tracks in the windows in which it is at rest, where they have no motion of their own to be known by."""
    members, none = dict(members), np.zeros(0, np.intp)
    # A thing gains tracks once it moves, so fewer of them are to be found before.
    for order, least in (range(len(alive)), 1 / 2), (range(len(alive))[::-1], 1 / 5):
        for before, window in pairwise(order):
            had, has = members.get(before, none), members.get(window, none)
            idle = np.setdiff1d(kept := np.intersect1d(had, alive[window]), has)
            if len(idle) >= max(FEWEST, least * len(had), len(kept) / 2):
                members[window] = np.union1d(has, idle)
    return members


def body_of(tracker: Tracker, edges: list[int], moving: Members, members: Members) -> Body:
    """Each window gives the frames between its edges."""
    first, end = edges[min(members)], edges[max(members) + 1]
    tracks = np.unique(np.concatenate(list(members.values())))
    points = np.full((len(tracks), end - first, 2), np.nan, np.float32)
    for window, own in members.items():
        numbers, places = tracker.points(edges[window], edges[window + 1])
        kept = np.isin(numbers, own)
        points[np.searchsorted(tracks, numbers[kept]), edges[window] - first : edges[window + 1] - first] = places[kept]
    shown = (~np.isnan(points[..., 0])).sum(axis=0) >= FEWEST_POINTS
    return Body(first + np.flatnonzero(shown), points[:, shown], len(moving) / len(members))
