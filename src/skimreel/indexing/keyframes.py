"""Index one unit's objects: choose its keyframes, and turn their regions into postings."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import groupby
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import level
from skimreel.indexing.plan import LONGEST_GAP, Frames
from skimreel.indexing.shots import Look, look_at
from skimreel.media.compare import Pixels, difference, least_change, relit, shrink
from skimreel.media.packets import Unit
from skimreel.media.sample import read_pictures
from skimreel.media.source import Source
from skimreel.objects import places, stability
from skimreel.objects.features import WORKING_SIZE, describe, enlarged_grey
from skimreel.objects.method import Method
from skimreel.objects.vocabulary import quantise, word_count
from skimreel.store.postings import Postings
from skimreel.store.records import KEYFRAME, PLACE, Join

MOST_REGIONS = 2700  # in a keyframe
REGIONS_A_SECOND = 1200  # over a unit; this sets the index's size
SHORT_CLIP = 10  # seconds; a briefer unit has the allowance of one this long
SECOND = 1.05
CHEAP = 32e6  # pixels a second, as in 720p at 30 frames: up to here, any frame is cheap to decode
# Small objects need many regions in one frame. So within a shot, only keyframes this far apart get a full share.
FULL_GAP, FULL_SHARE = 1.45, 4
FINE_SIZE, FINE_CHANGE = (160, 90), 8  # a new thing must change this many cells of that grid


def index_objects(unit: Unit, method: Method, threads: int = 1) -> tuple[NDArray[np.void], Postings]:
    def described(look: Look, pictures: list[Pixels], share: int) -> tuple[Any, ...]:
        greys = [enlarged_grey(picture) for picture in pictures]
        features = stability.stable([describe(grey, MOST_REGIONS) for grey in greys])
        row = look.start - unit.start, look.tick - unit.start, look.join, *greys[0].shape[::-1], 0
        return row, (features.centre, features.shape, quantise(features.sift, features.kind)), share

    with Source(unit.path) as source, ThreadPoolExecutor(threads) as helpers:
        coming: list[Future[tuple[Any, ...]]] = []
        for keyframe in keyframes(source, unit, method):
            coming.append(helpers.submit(described, *keyframe))
            wait(coming[: max(0, len(coming) + 1 - threads)])
        rows, found, shares = ([each.result()[part] for each in coming] for part in range(3))
        allowance = REGIONS_A_SECOND * max(SHORT_CLIP, source.seconds(unit.end - unit.start))
    table = np.array(rows, KEYFRAME)
    columns = [(np.zeros(0, int), np.zeros(0, np.uint64), np.zeros(0, int), np.zeros(0, PLACE))]
    for number, kept in enumerate(rations([len(words) for *_, words in found], shares, allowance)):
        centre, shape, words = found[number]
        centre, shape, words = centre[:kept], shape[:kept], words[:kept]
        table["norm"][number] = np.linalg.norm(np.unique_counts(words.word).counts)
        columns.append((words.word, words.code, np.full(kept, number), places.pack(centre, shape)))
    word, *rest = map(np.concatenate, zip(*columns, strict=True))
    return table, Postings.invert(word, word_count(), *rest)


def rations(counts: list[int], shares: list[int], allowance: float) -> list[int]:
    """How many regions each keyframe keeps."""
    each = level(np.repeat(np.divide(counts, shares), shares).tolist(), allowance) if counts else 0
    return [int(min(count, each * share)) for count, share in zip(counts, shares, strict=True)]


def keyframes(source: Source, unit: Unit, method: Method) -> Iterator[tuple[Look, list[Pixels], int]]:
    """Each keyframe; its picture, with the next frames' if regions must last through them; and its share of room."""
    frames = Frames.of(unit)
    pixel_rate = unit.geometry.width * unit.geometry.height * len(frames.ticks) / source.seconds(unit.end - unit.start)
    chosen = frames.chosen((SECOND, SECOND if method.every_second or pixel_rate <= CHEAP else LONGEST_GAP))
    firsts = np.flatnonzero(np.isin(frames.packet, chosen))
    runs = firsts[:, None] + np.arange(stability.SHORTEST if method.stability else 1)
    pictures = read_pictures(source, unit, frames.packet[np.unique(runs.clip(max=len(frames.ticks) - 1))], WORKING_SIZE)
    before = kept = full = None
    for _, run in groupby(pictures, lambda each: np.searchsorted(frames.ticks[firsts], each[0], "right")):
        (tick, picture), *rest = run
        before = look = look_at(tick, picture, before, frames)
        if kept and not method.every_second and not differs(look, kept):
            continue
        kept = look
        if not full or method.every_second or look.join == Join.CUT or source.seconds(tick - full.tick) >= FULL_GAP:
            full = look
        # Regions can't be followed over a cut.
        later = [each for at, each in rest if look_at(at, each, look, frames).join != Join.CUT]
        followed = later if len(later) == stability.SHORTEST - 1 else []
        yield look, [picture, *followed], FULL_SHARE if look is full else 1


def differs(look: Look, kept: Look) -> bool:
    now, then = (shrink(each.picture, *FINE_SIZE) for each in (look, kept))
    return cv2.countNonZero((difference(relit(now, then), then) > least_change(then)).view(np.uint8)) >= FINE_CHANGE
