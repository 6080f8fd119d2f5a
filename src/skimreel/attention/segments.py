"""Group shots into segments: of a fixed length, or by kernel temporal segmentation (Potapov et al., 2014)."""

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Indexes

SEGMENT = 8  # shots; for kernel segments, their mean length
LONGEST = 24


def fixed_starts(count: int) -> Indexes:
    return np.arange(0, count, SEGMENT)


def kernel_starts(features: NDArray[np.float32], segments: int) -> Indexes:
    """The first shots of the segments whose summed scatter, under a linear kernel, is least."""
    count = len(features)
    sums = np.cumsum(np.vstack([np.zeros(features.shape[1]), features - features.mean(axis=0)]), axis=0)
    # The squares' sum is the same for any division, so only what the segments' means explain is counted.
    explained = np.full((LONGEST, count + 1), -np.inf)  # by length - 1, and end
    for length in range(1, min(LONGEST, count) + 1):
        explained[length - 1, length:] = np.square(sums[length:] - sums[:-length]).sum(axis=1) / length
    begins = (np.arange(count + 1) - np.arange(1, LONGEST + 1)[:, None]).clip(0)
    best = np.append(0, np.full(count, -np.inf))
    choices = []
    for _ in range(segments):
        totals = best[begins] + explained
        choices.append(totals.argmax(axis=0))
        best = totals.max(axis=0)
    starts = [count]
    for choice in reversed(choices):
        starts.append(starts[-1] - choice[starts[-1]] - 1)
    return np.array(starts[:0:-1])


def segment(features: NDArray[np.float32], kind: str) -> tuple[Indexes, Indexes]:
    """Each segment's shots, padded with -1, and each shot's segment."""
    starts = fixed_starts(len(features))
    if kind == "kts":
        starts = kernel_starts(features, len(starts))
    lengths = np.diff(starts, append=len(features))
    steps = np.arange(lengths.max())
    return np.where(steps < lengths[:, None], starts[:, None] + steps, -1), np.repeat(np.arange(len(starts)), lengths)
