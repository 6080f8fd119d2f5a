"""Elliptical regions of a picture, as arrays."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from skimreel.base.arrays import Columns, Reals


class Kind(IntEnum):
    CORNER = 0
    BLOB = 1


@dataclass(frozen=True)
class Regions(Columns):
    centre: Reals  # n × 2: x and y, in pixels from the middle of the first
    shape: Reals  # n × 2 × 2: takes the unit circle to the ellipse that is described, and (1, 0) to its direction
    kind: NDArray[np.uint8]
    strength: Reals  # comparable within a kind


def determinant(matrices: Reals) -> Reals:
    return matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] * matrices[..., 1, 0]


def radius(shapes: Reals) -> Reals:
    """Of the circle with each ellipse's area."""
    return np.sqrt(np.abs(determinant(shapes)))


def elongation(shapes: Reals) -> Reals:
    """Each ellipse's long axis over its short one."""
    half = np.square(shapes).sum(axis=(-2, -1)) / (2 * np.abs(determinant(shapes)) + 1e-12)
    return np.asarray(half + np.sqrt(np.maximum(half * half - 1, 0)))


def matrices(a: NDArray[Any], b: NDArray[Any], c: NDArray[Any], d: NDArray[Any]) -> Reals:
    """With rows (a, b) and (c, d)."""
    return np.stack([a, b, c, d], axis=-1, dtype=np.float32).reshape(*a.shape, 2, 2)


def inverse(each: Reals) -> Reals:
    adjugate = matrices(each[..., 1, 1], -each[..., 0, 1], -each[..., 1, 0], each[..., 0, 0])
    return adjugate / determinant(each)[..., None, None]


def rotations(angles: NDArray[Any]) -> Reals:
    cos, sin = np.cos(angles), np.sin(angles)
    return matrices(cos, -sin, sin, cos)


def square_root(xx: NDArray[Any], xy: NDArray[Any], yy: NDArray[Any]) -> Reals:
    """Of symmetric positive matrices."""
    area = np.sqrt(np.maximum(xx * yy - xy * xy, 1e-20))
    norm = np.sqrt(xx + yy + 2 * area)
    return matrices((xx + area) / norm, xy / norm, xy / norm, (yy + area) / norm)


def without_twins(regions: Regions) -> Regions:
    """Strongest first, and without those that have the place and size of a stronger one."""
    regions = regions[np.argsort(-regions.strength, kind="stable")]
    size = radius(regions.shape)
    near = KDTree(regions.centre).query(regions.centre, 5)[1].clip(max=len(regions) - 1)
    apart = np.linalg.norm(regions.centre[near] - regions.centre[:, None], axis=2) / size[:, None]
    twin = (apart < 0.12) & (np.abs(np.log(size[near] / size[:, None])) < 0.17)
    return regions[~(twin & (near < np.arange(len(regions))[:, None])).any(axis=1)]
