"""Choose shots so that each kind of scene has the share that a trained model gives it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Floats, Indexes

SHARPNESS = 3.5  # likeness falls by e to this power over the usual distance between two shots


class Proportion:
    """Kernel herding: each step takes the shot whose kind is most wanted and least had."""

    def __init__(self, vectors: NDArray[np.float32], repeat_at: Floats) -> None:
        self._cosines, self._repeat_at = vectors @ vectors.T, repeat_at
        distances = np.sqrt((1 - self._cosines).clip(0))
        self._likeness = np.exp(distances * (-SHARPNESS / max(float(distances.mean()), 1e-3)))
        self._taken: list[int] = []

    def take(self, shot: int) -> None:
        self._taken.append(shot)

    def best_first(self, shots: Indexes, chances: Floats) -> Iterator[int]:
        """Those shots, the best first, until only repeats are left."""
        shares = np.zeros(len(self._likeness), np.float32)
        shares[shots] = chances / chances.sum()
        wanted = np.full(len(shares), -np.inf)
        wanted[shots] = (self._likeness @ shares)[shots]
        had, taken = np.zeros(len(shares)), list(self._taken)
        for step in range(len(taken) + len(shots)):
            if step == len(taken):
                # The half is the shot's likeness to itself.
                taken.append(int(np.argmax(wanted - (had + 0.5) / (step + 1))))
                if wanted[taken[-1]] == -np.inf:
                    return
                yield taken[-1]
            had += self._likeness[taken[step]]
            wanted[self._cosines[taken[step]] >= self._repeat_at] = wanted[taken[step]] = -np.inf
