"""Harris corners with Laplacian scale selection and iterative shape adaptation, batched over all points."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Reals
from skimreel.objects.pyramid import STEP, Pyramid, blurred, gradients, grid, window
from skimreel.objects.regions import Kind, Regions, elongation, radius, square_root, without_twins

INTEGRATION = 1.4  # in a level's pixels
ALPHA = 0.04
FAINTEST = 1.0  # levels of 255 a pixel: the fourth root of the least response
COARSE_BONUS = 1.15  # for each level: large regions are few, and they alone outlive blur and distance
REACH = 7.5  # a region's radius, in its level's pixels, before its scale is selected
SCALES = 2 ** (np.arange(-3, 4) / 6)  # those tried, around the level's own
LAPLACIAN = 1.8  # the middle scale, in a level's pixels
SIDE = 15  # of the patches on which scale and shape are measured
SHAPE_REACH = 1.15
ROUNDS = 4
ROUND_ENOUGH = 1.1
MOST_ELONGATED = 5.0


def corners(level: NDArray[Any]) -> tuple[Reals, Reals]:
    """The places and strengths of the peaks of det(μ) - α·trace²(μ)."""
    x, y = (cv2.Sobel(level, -1, dx, 1 - dx, ksize=1, scale=0.5) for dx in (1, 0))
    xx, xy, yy = (blurred(product, INTEGRATION) for product in (x * x, x * y, y * y))
    trace = xx + yy
    xx *= yy
    xy *= xy
    xx -= xy
    trace *= trace
    response = cv2.scaleAdd(trace, -ALPHA, xx)
    peaks = (response >= cv2.dilate(response, np.ones((3, 3)))) & (response > FAINTEST**4)
    row, column = np.divmod(np.flatnonzero(peaks), level.shape[1])
    inside = (np.minimum(row, column) >= 2) & (row < level.shape[0] - 2) & (column < level.shape[1] - 2)
    row, column = row[inside], column[inside]
    peak = response[row, column]
    x = column + summit(response[row, column - 1], peak, response[row, column + 1])
    y = row + summit(response[row - 1, column], peak, response[row + 1, column])
    return np.stack([x, y], axis=1, dtype=np.float32), peak**0.25


def summit(before: NDArray[Any], peak: NDArray[Any], after: NDArray[Any]) -> NDArray[Any]:
    """How far from the middle one of three values their parabola peaks."""
    return np.asarray(np.clip((after - before) / np.maximum(2 * (2 * peak - before - after), 1e-9), -0.5, 0.5))


@cache
def laplacians() -> Reals:
    """side² × scales: scale-normalised Laplacians of Gaussians, for a patch of a whole region."""
    x, y, _ = grid(SIDE)
    squares = (x * x + y * y)[:, None] / (2 * (LAPLACIAN / REACH * SCALES) ** 2)
    bells = np.exp(-squares) / np.exp(-squares).sum(axis=0)
    return np.asarray(bells * (squares - (bells * squares).sum(axis=0)), np.float32)


def select_scales(pyramid: Pyramid, centre: Reals, shape: Reals) -> Reals:
    """Resize each region to where the Laplacian peaks. Without a peak nearby, as at an ideal corner, it stays."""
    responses = np.abs(pyramid.patches(centre, shape, SIDE, 0.8) @ laplacians())
    best = responses.argmax(axis=1)
    peaked = (best > 0) & (best < len(SCALES) - 1)
    around = np.take_along_axis(responses, best.clip(1, len(SCALES) - 2)[:, None] + [-1, 0, 1], axis=1)
    factor = np.where(peaked, SCALES[best] * (SCALES[1] / SCALES[0]) ** summit(*around.T), 1)
    return shape * factor.astype(np.float32)[:, None, None]


def adapt_shapes(pyramid: Pyramid, centre: Reals, shape: Reals) -> Reals:
    """U ← U·μ^(-1/2), at the same area, until each region's gradients are alike in all directions."""
    shape, active, weights = shape.copy(), np.arange(len(shape)), window(SIDE, 0.5)
    for _ in range(ROUNDS):
        if not len(active):
            break
        x, y = gradients(pyramid.patches(centre[active], shape[active] * SHAPE_REACH, SIDE, 0.6), SIDE)
        change = square_root((y * y) @ weights + 1, -(x * y) @ weights, (x * x) @ weights + 1)
        shape[active] = shape[active] @ (change / radius(change)[:, None, None])
        active = active[(elongation(change) > ROUND_ENOUGH) & (elongation(shape[active]) <= MOST_ELONGATED)]
    return shape


def harris_corners(pyramid: Pyramid) -> Regions:
    """Of every level, as circles, strongest first."""
    found = []
    for number, level in enumerate(pyramid.levels):
        centre, strength = corners(level)
        shape = np.broadcast_to(np.eye(2, dtype=np.float32) * (REACH * STEP**number), (len(centre), 2, 2))
        kind = np.full(len(centre), Kind.CORNER, np.uint8)
        found.append(Regions((centre + 0.5) * STEP**number - 0.5, shape, kind, strength * COARSE_BONUS**number))
    regions = Regions.joined(found)
    return regions[np.argsort(-regions.strength, kind="stable")]


def harris_affine(pyramid: Pyramid, count: int) -> Regions:
    """At most `count` regions, strongest first."""
    regions = harris_corners(pyramid)[: round(1.2 * count)]
    shape = adapt_shapes(pyramid, regions.centre, select_scales(pyramid, regions.centre, regions.shape))
    regions = Regions(regions.centre, shape, regions.kind, regions.strength)
    return without_twins(regions[elongation(shape) <= MOST_ELONGATED])[:count]
