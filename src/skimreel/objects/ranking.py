"""Look a query's words up in the inverted file, and rank keyframes by the angle between tf-idf vectors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Columns, Flags, Floats, Indexes, Map, Reals
from skimreel.objects.method import Method
from skimreel.objects.vocabulary import BITS, Words
from skimreel.store.keyframes import InvertedFile
from skimreel.store.postings import Postings
from skimreel.store.records import PLACE

MOST_POSTINGS = 30_000_000  # read for one query; the commonest words are stopped until the rest fit
RANKING_BITS, MATCHING_BITS = 19, 25  # by how many a code may differ, to count in ranking, and as a match at all
USUAL_BITS = 18  # what every match is taken to differ by, when codes are not compared
LIKENESS = np.exp(-((np.arange(BITS + 1) / 16) ** 2)).astype(np.float32)


@dataclass(frozen=True)
class Matches(Columns):
    """Pairs of a region of the query and one of a keyframe."""

    frame: Indexes
    region: Indexes
    likeness: Reals
    weight: Reals
    place: NDArray[np.void]


def stopped(counts: NDArray[np.int64], words: Indexes, shares: tuple[float, float]) -> Flags:
    """Which of those words are on the stop list, given how often each word of the vocabulary occurs."""
    own = counts[words]
    ordered = np.sort(own)
    too_many = ordered[ordered.cumsum() > MOST_POSTINGS]
    stop = (own == 0) | (own >= too_many.min(initial=MOST_POSTINGS))
    if any(shares) and len(used := counts[counts > 0]):
        stop |= (own > np.quantile(used, 1 - shares[0])) | (own < np.quantile(used, shares[1]))
    return np.asarray(stop)


def inverse_frequency(counts: NDArray[np.int64], frames: int) -> Reals:
    # Without the 1, a short clip of one object would give its words no weight.
    return np.log1p(frames / counts).astype(np.float32)


class Scan:
    """The postings of one file that have a query's words, list after list."""

    def __init__(self, postings: Postings, numbers: NDArray[np.int32], words: Words, hamming: bool) -> None:
        self.postings, self.numbers = postings, numbers
        first, end = postings.offsets[words.word], postings.offsets[words.word + 1]
        self._ends = (end - first).cumsum()
        self._shift = end - self._ends
        lists = list(map(slice, first.tolist(), end.tolist()))
        self.frames = np.concatenate([postings.frames[each] for each in lists])
        self.bits = np.full(len(self.frames), USUAL_BITS, np.uint8)
        if hamming:
            codes = np.concatenate([postings.codes[each] for each in lists])
            codes ^= np.repeat(words.code, end - first)
            self.bits = np.bitwise_count(codes)

    def locate(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        """For those rows, in order, the query's word and the row in the file."""
        entry = np.repeat(np.arange(len(self._ends)), np.diff(np.searchsorted(rows, self._ends), prepend=0))
        return entry, rows + self._shift[entry]


class Lookup:
    def __init__(self, index: InvertedFile, words: Words, method: Method, each_of: Map = map) -> None:
        self.index, self.method, self._each_of = index, method, each_of
        self.words = words = words[~stopped(index.word_counts, words.word, method.stop_list)]
        self.weights = inverse_frequency(index.word_counts[words.word], index.frame_count) ** 2
        files = [file for file in index.files if len(words) and file[1].max(initial=-1) >= 0]
        self.scans: list[Scan] = list(each_of(lambda file: Scan(file[0], file[1], words, method.hamming), files))

    def cosines(self) -> Floats:
        """Of each keyframe to the query, up to a factor.

        A keyframe's norm takes its words' mean weight as the same in all, so that it need not be worked out again
        whenever the library grows.
        """

        def product(scan: Scan) -> Floats:
            rows = np.flatnonzero(scan.bits <= RANKING_BITS)
            entry, frame = scan.locate(rows)[0], scan.frames[rows]
            votes = self.weights[entry] * LIKENESS[scan.bits[rows]]
            if self.method.burstiness:
                votes /= np.sqrt(repeats(self.words.region[entry] * len(scan.numbers) + frame))
            return np.asarray(np.bincount(frame, votes, len(scan.numbers)), float)

        products = np.zeros(len(self.index) + 1)  # the last is for frames that are not asked about
        for scan, own in zip(self.scans, self._each_of(product, self.scans), strict=True):
            products[scan.numbers] = own
        return np.asarray(products[:-1] / np.maximum(self.index.norms, 1))

    def matches(self, frames: Indexes) -> Matches:
        """In those keyframes, which `frame` then counts from 0."""
        slots = np.full(len(self.index) + 1, -1)
        slots[frames] = np.arange(len(frames))
        empty = np.zeros(0, np.intp), np.zeros(0, np.float32)
        parts = [Matches(empty[0], empty[0], empty[1], empty[1], np.zeros(0, PLACE))]
        for scan in self.scans:
            if (slot := slots[scan.numbers]).max() < 0:
                continue
            rows = np.flatnonzero(scan.bits <= MATCHING_BITS)
            rows = rows[(slot >= 0).take(scan.frames.take(rows))]
            entry, stored = scan.locate(rows)
            likeness, places = LIKENESS[scan.bits[rows]], scan.postings.places.take(stored)
            region, weight = self.words.region[entry], likeness * self.weights[entry]
            parts.append(Matches(slot[scan.frames[rows]], region, likeness, weight, places))
        matches = Matches.joined(parts)
        if not self.method.burstiness:
            return matches
        # A region that matches all over a keyframe, as in print or brickwork, says little each time.
        burst = np.sqrt(repeats(matches.region * len(frames) + matches.frame), dtype=np.float32)
        return replace(matches, likeness=matches.likeness / burst, weight=matches.weight / burst)


def repeats(keys: NDArray[Any]) -> Indexes:
    """How often each one's key occurs."""
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[which]
