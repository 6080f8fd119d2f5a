"""Fit many homographies at once, by least squares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Floats, Reals

Points = NDArray[np.complexfloating[Any, Any]]  # x + iy


def as_points(xy: NDArray[Any]) -> Points:
    return np.ascontiguousarray(xy, np.float32).view(np.complex64)[..., 0]


def similarities(scale: NDArray[Any], shift: Points) -> Floats:
    none = np.zeros(len(scale))
    return np.stack([scale, none, shift.real, none, scale, shift.imag, none, none, none + 1], axis=1).reshape(-1, 3, 3)


def fitted(source: Points, target: Points, weight: Reals, likely: Reals, trust: Floats) -> Floats:
    """For each row of pairs of points, which lie about 1 from 0. Its eight numbers lean toward the `likely` ones."""
    x, y, u, v = source.real, source.imag, target.real, target.imag
    one, none = np.ones_like(x), np.zeros_like(x)
    across = np.stack([x, y, one, none, none, none, -u * x, -u * y, u], axis=1)
    down = np.stack([none, none, none, x, y, one, -v * x, -v * y, v], axis=1)
    normal = np.add(*((rows * weight[:, None]) @ rows.transpose(0, 2, 1) for rows in (across, down)))
    solved = np.linalg.solve(normal[:, :8, :8] + np.diag(trust), normal[:, :8, 8:] + (trust * likely)[..., None])
    return np.append(solved[..., 0], np.ones((len(x), 1)), axis=1).reshape(-1, 3, 3)
