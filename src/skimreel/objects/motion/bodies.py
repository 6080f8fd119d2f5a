"""Follow the things that move through a shot, from one window of frames to the next, by the tracks that they keep."""

from dataclasses import dataclass
from itertools import combinations, pairwise, product

import numpy as np
from scipy.spatial import KDTree

from skimreel.base.arrays import Indexes, Map, Reals
from skimreel.objects.motion.movers import FEWEST, SHORTEST_TRACK, movers
from skimreel.objects.motion.tracker import Tracker

WINDOW, HOP = 20, 10  # frames
MOSTLY, OFTEN = 0.6, 0.25  # of the windows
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

    def look(span: range) -> tuple[list[tuple[Indexes, Reals]], Indexes, list[int]]:
        numbers, points = tracker.points(span.start, span.stop)
        things = movers(points, tracker.contrasts(numbers), size)
        lasting = numbers[~np.isnan(points[:, [0, -1], 0]).any(axis=1)]
        distinct = [number for each, sure in things if sure for number in numbers[each].tolist()]
        return [(numbers[each], np.nanmean(points[each], axis=1)) for each, _ in things], lasting, distinct

    found, alive, distinct = map(list, zip(*each_of(look, spans := windows(first, end)), strict=True))
    chains = [each for each in chained(found) if len(each) > 1 or len(*each.values()) >= FEWEST_ALONE]
    chains = [each for each in chains if np.mean([own[0] in distinct[n] for n, own in each.items()]) >= OFTEN]
    edges = [first, *((a.stop + b.start) // 2 for a, b in pairwise(spans)), end]
    made = [body_of(tracker, edges, members, resting(members, alive)) for members in chains]
    return [body for body in made if len(body.frames) >= SHORTEST_TRACK]


def chained(found: list[list[tuple[Indexes, Reals]]]) -> list[Members]:
    """Given each window's things as their tracks and those tracks' places. Things that only meet stay apart."""
    owner: dict[int, int] = {}
    chains: list[Members] = []
    met: dict[tuple[int, int], set[int]] = {}
    for window, things in enumerate(found):
        owned = [np.array([owner.get(track, -1) for track in tracks.tolist()]) for tracks, _ in things]
        counts = np.array([np.bincount(each[each >= 0], minlength=len(chains)) for each in owned])
        for number, ((tracks, places), owners) in enumerate(zip(things, owned, strict=True)):
            earlier = np.flatnonzero(counts[number] >= max(KNOWN, counts[number].max(initial=0) / 10)).tolist()
            # A piece that has broken off is a chain of its own, until the end tells if it mostly belongs.
            heirs = [each for each in earlier if counts[:, each].argmax() == number]
            # A thing that goes behind another leaves a few tracks stuck to its edge.
            had = {each: len(chains[each][max(chains[each])]) for each in heirs}
            heirs = [each for each in heirs if counts[number, each] >= min(had[each] / 4, counts[number].max())]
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


def trimmed(own: Reals, others: Reals) -> Reals:
    """Without the background that a thing has dragged along, or soon will: points far out, or that it leaves behind."""
    if len(own) < FEWEST:
        return own
    middles, points = np.nanmean(own, axis=1), own.copy()
    apart = np.asarray(KDTree(middles).query(middles, FEWEST_POINTS + 1)[0])[:, -1]
    points[apart > 2.5 * np.quantile(apart, 0.75)] = np.nan
    for frame in range(own.shape[1] - 1):
        steps, behind = (each[:, frame + 1] - each[:, frame] for each in (own, others))
        if len(behind := behind[~np.isnan(behind[:, 0])]) >= FEWEST and not np.isnan(steps).all():
            speeds = np.linalg.norm(steps - np.median(behind, axis=0), axis=1)
            if (usual := np.nanmedian(speeds)) > 1:
                points[speeds < usual / 5, frame : frame + 2] = np.nan
    return points


def body_of(tracker: Tracker, edges: list[int], moving: Members, members: Members) -> Body:
    """Each window gives the frames between its edges."""
    first, end = edges[min(members)], edges[max(members) + 1]
    tracks = np.unique(np.concatenate(list(members.values())))
    points = np.full((len(tracks), end - first, 2), np.nan, np.float32)
    for window, own in members.items():
        numbers, places = tracker.points(edges[window], edges[window + 1])
        kept = np.isin(numbers, own)
        frames = slice(edges[window] - first, edges[window + 1] - first)
        points[np.searchsorted(tracks, numbers[kept]), frames] = trimmed(places[kept], places[~kept])
    shown = (~np.isnan(points[..., 0])).sum(axis=0) >= FEWEST_POINTS
    return Body(first + np.flatnonzero(shown), points[:, shown], len(moving) / len(members))
