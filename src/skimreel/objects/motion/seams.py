"""Whether motion runs on smoothly from one group of tracks into another, or jumps at the seam between them.

Rigidity alone can't tell: a flat background and a thing that slides over it fit one 3D motion.
"""

import numpy as np

from skimreel.base.arrays import Indexes, Reals

FEWEST_FRAMES = 4  # in which two tracks must both be seen
NOISE, NEAR = 0.1, 10.0  # pixels, added to two tracks' relative movement and to their distance
SEAM = 12  # pairs of tracks on each side


class Seams:
    def __init__(self, points: Reals) -> None:
        seen = (~np.isnan(points[..., 0])).astype(float)
        places = np.nan_to_num(points[..., 0] + 1j * points[..., 1].astype(float))
        frames, sums, squares = seen @ seen.T, places @ seen.T, np.abs(places) ** 2 @ seen.T
        apart = np.abs(sums - sums.T) / frames.clip(1)
        spread = (squares + squares.T - 2 * (places @ places.conj().T).real) / frames.clip(1) - apart**2
        self._apart = np.where((frames >= FEWEST_FRAMES) & ~np.eye(len(points), dtype=bool), apart, np.inf)
        self._shear = (np.sqrt(spread.clip(0)) + NOISE) / (frames.clip(1) * (apart + NEAR))

    def jump(self, first: Indexes, second: Indexes) -> float:
        """How many times faster near tracks shear across the seam than they do within the calmer group."""
        across, within = [], []
        for own, other in (first, second), (second, first):
            apart = self._apart[np.ix_(own, other)]
            edge = np.argsort(distances := apart.min(axis=1))[:SEAM]
            if not len(edge := edge[np.isfinite(distances[edge])]):
                return np.inf
            across.append(self._shear[own[edge], other[apart[edge].argmin(axis=1)]])
            # As far away, since noise counts for more between near tracks.
            peers = np.abs(self._apart[np.ix_(own[edge], own)] - distances[edge, None]).argsort(axis=1)[:, :3]
            within.append(np.median(self._shear[own[edge, None], own[peers]]))
        return float(np.median(np.concatenate(across)) / min(within))
