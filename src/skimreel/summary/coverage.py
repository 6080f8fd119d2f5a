"""Lazy greedy choice of shots that stand for many others and repeat none already taken."""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Floats, Indexes

UNRELATED = 0.6  # the cosine of pictures with nothing in common
NEARBY = 0.2  # the share of likeness that comes from nearness in time


class Coverage:
    """Facility location: the sum, over all shots, of each one's likeness to the most like of those taken."""

    def __init__(self, vectors: NDArray[np.float32], places: Floats, weights: Floats, repeat_at: Floats) -> None:
        """`places` are times, in units of the gap expected between picks; `repeat_at` is a cosine for each shot."""
        self._cosines = vectors @ vectors.T
        self._places, self._repeat_at = places.astype(np.float32), repeat_at
        self._weights = (weights / weights.sum()).astype(np.float32)
        self._covered = np.zeros(len(vectors), np.float32)
        self._nearest = np.zeros(len(vectors), np.float32)  # each shot's highest cosine to one taken

    def _likeness(self, shot: int) -> NDArray[np.float32]:
        looks = np.maximum(self._cosines[shot] - UNRELATED, 0) * ((1 - NEARBY) / (1 - UNRELATED))
        return np.asarray(looks + NEARBY * np.maximum(1 - np.abs(self._places - self._places[shot]), 0))

    def take(self, shot: int) -> None:
        np.maximum(self._covered, self._likeness(shot), out=self._covered)
        np.maximum(self._nearest, self._cosines[shot], out=self._nearest)

    def _gain(self, shot: int) -> float:
        """It only falls as shots are taken, which is what lets the greedy choice be lazy."""
        if self._nearest[shot] >= self._repeat_at[shot]:
            return 0.0
        added = float(np.maximum(self._likeness(shot) - self._covered, 0) @ self._weights)
        # The root keeps a rare scene in reach of a common one's second helping.
        return float((added + 1e-9) ** 0.25 * max(1.001 - self._covered[shot], 0) ** 0.5)

    def best_first(self, shots: Indexes, worth: Floats) -> Iterator[int]:
        """Takes and gives those shots, the best first, until only repeats are left."""
        heap = [(-np.inf, shot, each) for shot, each in zip(shots.tolist(), worth.tolist(), strict=True)]
        while heap:
            _, shot, each = heapq.heappop(heap)
            if (gain := each * self._gain(shot)) <= 0:
                continue
            if heap and gain < -heap[0][0]:
                heapq.heappush(heap, (-gain, shot, each))
            else:
                self.take(shot)
                yield shot
