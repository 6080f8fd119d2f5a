"""Short-range repair: look for a lost track where its last few frames say that it should be."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import KDTree

from skimreel.base.arrays import Flags, Indexes, Reals
from skimreel.media.compare import Pixels
from skimreel.objects.harris import summit
from skimreel.objects.motion.correlation import SIDE, normalised, squares

MEMORY, LONGEST_GAP = 5, 5  # frames
AREA = 4  # pixels each way from the prediction
NEIGHBOURS, COMPANY = 6, 1.5  # tracks, and pixels
ALIKE, AMBIGUOUS = 0.85, 0.03  # a correlation, and its lead over any place 3 pixels away or more


def refound(grey: Pixels, predicted: Reals, looks: Reals) -> Reals:
    """The one place near each prediction that has that look, or NaN."""
    windows = sliding_window_view(squares(grey, predicted, SIDE + 2 * AREA), (SIDE, SIDE), axis=(1, 2))
    likeness = np.vecdot(normalised(windows), looks[:, None, None])
    own, steps = np.arange(len(predicted)), np.arange(2 * AREA + 1)
    y, x = np.divmod(likeness.reshape(len(own), len(steps) ** 2).argmax(axis=1), len(steps))
    far = np.maximum(np.abs(steps - y[:, None])[..., None], np.abs(steps - x[:, None])[:, None]) >= 3
    peak, rival = likeness[own, y, x], np.where(far, likeness, -1).max(axis=(1, 2))
    # A peak on the area's rim may be the foot of one outside.
    found = (peak >= ALIKE) & (peak - rival >= AMBIGUOUS) & (np.minimum(x, y) > 0) & (np.maximum(x, y) < 2 * AREA)
    x, y = x.clip(1, 2 * AREA - 1), y.clip(1, 2 * AREA - 1)
    across = x + summit(likeness[own, y, x - 1], peak, likeness[own, y, x + 1])
    down = y + summit(likeness[own, y - 1, x], peak, likeness[own, y + 1, x])
    return np.where(found[:, None], predicted + np.stack([across, down], axis=1, dtype=np.float32) - AREA, np.nan)


def in_company(paths: Reals, since: Indexes, others: Reals) -> Flags:
    """Whether each has moved, from that place of its path to the last, as one of its nearest unbroken tracks has."""
    if len(others) < NEIGHBOURS:
        return np.ones(len(paths), bool)
    near = np.asarray(KDTree(others[:, -1]).query(paths[:, -1], NEIGHBOURS)[1])
    own, theirs = paths[:, -1] - paths[np.arange(len(paths)), since], others[near, -1] - others[near, since[:, None]]
    return np.asarray(np.linalg.norm(theirs - own[:, None], axis=2).min(axis=1) <= COMPANY)
