"""Follow regions from frame to frame."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from skimreel.base.arrays import Columns, Flags, Indexes, Reals
from skimreel.media.compare import Pixels
from skimreel.objects.harris import harris_corners
from skimreel.objects.method import Method
from skimreel.objects.motion import linking, repair
from skimreel.objects.motion.correlation import SIDE, on_edge, patches, squares
from skimreel.objects.mser import mser_ellipses
from skimreel.objects.pyramid import Pyramid

MOST_TRACKS, MOST_REGIONS = 1500, 4000  # at a time
MOST_BLOBS, BLOB_PIXELS = 200, 100_000
SPACING = 7  # pixels between a new track and any other
CELLS = 12  # along the picture's long side
# Tracks in a cell: where all move with the picture, and where some don't. Else foliage would have them all.
CALM_QUOTA, RESTLESS_QUOTA = 9, 36
USUAL_LOSS = 0.05  # of the tracks in a frame; if more are lost or new, dense flow gives them a second guess
STILL_ALIKE = 0.6  # the correlation that a link by flow must keep


@dataclass(frozen=True)
class Live(Columns):
    number: Indexes
    recent: Reals  # n × MEMORY × 2: its latest places, predicted while it is lost
    look: Reals  # when last seen
    age: Indexes  # in frames, as is the next
    missed: Indexes


def detected(grey: Pixels) -> Reals:
    """The centres of the regions that `find` uses, best first. Their shapes aren't needed, nor paid for."""
    corners, blobs = harris_corners(Pyramid(grey))[:MOST_REGIONS], mser_ellipses(grey, MOST_BLOBS, BLOB_PIXELS)
    return np.vstack([corners.centre, blobs.centre], dtype=np.float32)


def turns(keys: Indexes) -> Indexes:
    """How many before each have its key."""
    order = np.argsort(keys, kind="stable")
    return np.asarray((np.arange(len(keys)) - np.searchsorted(keys[order], keys[order]))[np.argsort(order)])


def cells(places: Reals, side: float) -> Indexes:
    return np.asarray((places // side).astype(np.intp) @ [1, 1 << 16])


def calm(live: Live) -> Flags:
    """Which have lately moved as most of the picture does."""
    flags = (live.missed == 0) & (live.age >= repair.MEMORY - 1)
    if flags.sum() >= linking.FEWEST_PAIRS:
        inliers = cv2.estimateAffine2D(live.recent[flags, 0], live.recent[flags, -1], maxIters=50, refineIters=0)[1]
        flags[flags] = inliers[:, 0] > 0
    return np.asarray(flags)


def rationed(live: Live, regions: Reals, grey: Pixels) -> tuple[Live, Reals]:
    """The tracks that go on, and the regions that start new ones."""
    regions = regions[turns(cells(regions, SPACING)) == 0]
    regions = np.delete(regions, KDTree(regions).query_pairs(SPACING / 2, output_type="ndarray")[:, 1], axis=0)
    taken, quiet = live.recent[:, -1], calm(live)
    regions = regions[KDTree(taken).query(regions)[0] > SPACING]
    regions = regions[~on_edge(grey, regions)]
    cell = cells(np.vstack([taken, regions]), max(grey.shape) / CELLS)
    own, counts = np.unique(cell[: len(live)][~quiet], return_counts=True)
    kept = ~quiet | (turns(np.where(quiet, cell[: len(live)], -1)) < 2 * CALM_QUOTA)
    turn = turns(cell)[len(live) :]
    wanted = np.flatnonzero(turn < np.where(np.isin(cell[len(live) :], own[counts > 1]), RESTLESS_QUOTA, CALM_QUOTA))
    wanted = wanted[np.argsort(turn[wanted], kind="stable")[: max(0, MOST_TRACKS - kept.sum())]]
    return live[kept], regions.take(wanted, axis=0)


class Tracker:
    def __init__(self, method: Method) -> None:
        self._method, self._count, self._before = method, 0, np.zeros((0, 0), np.uint8)
        self._seen: list[tuple[Indexes, Reals]] = []
        self._contrasts: list[Reals] = []
        self._live = self._begun(self._before, np.zeros((0, 2), np.float32))

    def add(self, grey: Pixels, regions: Reals | None = None) -> None:
        """`regions` are those `detected` in it, if that was done ahead."""
        if regions is None:
            due = len(self._seen) % self._method.detect_every == 0
            regions = detected(grey) if due else np.zeros((0, 2), np.float32)
        regions = regions[inside(regions, grey)]
        live = self._moved(grey, regions)
        if len(regions):
            live, seeds = rationed(live, regions, grey)
            live = Live.joined([live, self._begun(grey, seeds)])
        self._live, self._before = live, grey
        self._seen.append((live.number[live.missed == 0], live.recent[live.missed == 0, -1]))

    def points(self, first: int = 0, end: int | None = None) -> tuple[Indexes, Reals]:
        """The numbers of the tracks in those frames, and tracks × frames × 2 pixels, with NaN where unseen."""
        frames = self._seen[first:end]
        numbers = np.unique(np.concatenate([seen for seen, _ in frames]))
        points = np.full((len(numbers), len(frames), 2), np.nan, np.float32)
        for frame, (seen, places) in enumerate(frames):
            points[np.searchsorted(numbers, seen), frame] = places
        return numbers, points

    def contrasts(self, numbers: Indexes) -> Reals:
        """The standard deviation of the levels around each of those tracks, where it began."""
        return np.concatenate(self._contrasts).take(numbers)

    def _begun(self, grey: Pixels, places: Reals) -> Live:
        numbers, none = self._count + np.arange(len(places)), np.zeros(len(places), np.intp)
        self._count += len(places)
        self._contrasts.append(squares(grey, places).std(axis=(1, 2)))
        return Live(numbers, places[:, None].repeat(repair.MEMORY, axis=1), patches(grey, places), none, none)

    def _moved(self, grey: Pixels, regions: Reals) -> Live:
        live, last = self._live, self._live.recent[:, -1].copy()
        step = (last - live.recent[:, 0]) / live.age.clip(1, repair.MEMORY - 1).astype("f")[:, None]
        predicted = last + step
        places = self._linked(grey, regions, last, predicted)
        lost = np.isnan(places[:, 0])
        if (steady := ~lost & (live.age > 0)).any():
            predicted += np.median((places - predicted)[steady], axis=0)  # the camera's shake
        if len(sought := np.flatnonzero(lost & (live.age > live.missed) & self._method.repair)):
            places[sought] = repair.refound(grey, predicted[sought], live.look[sought])
            paths, sought = np.append(live.recent, places[:, None], axis=1), sought[inside(places[sought], grey)]
            since = (repair.MEMORY - 1 - live.missed[sought]).clip(0)
            places[sought[~repair.in_company(paths[sought], since, paths[steady])]] = np.nan
        found = inside(places, grey)
        places, look = np.where(found[:, None], places, predicted), live.look.copy()
        look[found] = patches(grey, places[found])
        recent, missed = np.append(live.recent[:, 1:], places[:, None], axis=1), np.where(found, 0, live.missed + 1)
        awaited = (missed <= repair.LONGEST_GAP * self._method.repair) & (live.age >= missed)
        return Live(live.number, recent, look, live.age + 1, missed)[found | (awaited & inside(places, grey))]

    def _linked(self, grey: Pixels, regions: Reals, last: Reals, predicted: Reals) -> Reals:
        """Where the tracks of the frame before are now, or NaN."""
        places, looks, before = np.full_like(last, np.nan), self._live.look, np.flatnonzero(self._live.missed == 0)

        def follow(tracks: Indexes, guesses: Reals) -> Indexes:
            ends = linking.flowed(self._before, grey, last[tracks], guesses)
            alike = np.vecdot(looks[tracks], patches(grey, np.nan_to_num(ends))) >= STILL_ALIKE
            places[tracks[alike]] = ends[alike]
            return before.compress(np.isnan(places[before, 0]))

        rest = before
        if self._method.flow:
            old = before[self._live.age[before] > 0]
            if len(rest := follow(old, predicted[old])) > USUAL_LOSS * len(before):
                rest = follow(rest, last[rest] + linking.coarse_steps(self._before, grey, last[rest]))
        if len(rest) and len(regions):
            reach = linking.REACH * max(grey.shape)
            match = linking.correlated(last[rest], looks[rest], regions, patches(grey, regions), reach)
            places[rest[match >= 0]] = regions[match[match >= 0]]
            # Flow has its own check, and small objects would fail this one.
            linked = np.flatnonzero(~np.isnan(places[:, 0]))
            places[np.intersect1d(linked[~linking.epipolar(last[linked], places[linked])], rest)] = np.nan
        return places


def inside(places: Reals, grey: Pixels) -> Flags:
    return np.asarray(((places >= SIDE // 2) & (places < np.subtract(grey.shape[::-1], SIDE // 2))).all(axis=1))
