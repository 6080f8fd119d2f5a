"""Turn each region to its main direction, and describe it with RootSIFT."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from skimreel.base.arrays import Reals
from skimreel.objects.harris import summit
from skimreel.objects.pyramid import Pyramid, gradients, grid, window
from skimreel.objects.regions import Regions, rotations

DIRECTIONS, DIRECTION_SIDE = 36, 15
SECOND_PEAK = 0.7
SIDE, CELLS, BINS = 20, 4, 8
LENGTH = CELLS * CELLS * BINS
MARGIN = 1.25  # the outer cells' weights reach past the region
CHUNK = 256  # regions at a time, so that they stay in the processor's cache


def oriented(pyramid: Pyramid, regions: Regions, ambiguous: bool) -> Regions:
    """With `ambiguous`, a region that has two likely directions is given twice."""
    patches = pyramid.patches(regions.centre, regions.shape * 0.85, DIRECTION_SIDE, 0.8)
    length, angle = cv2.cartToPolar(*gradients(patches, DIRECTION_SIDE))
    bins = (angle * (DIRECTIONS / (2 * np.pi))).astype(np.intp).clip(max=DIRECTIONS - 1)
    bins += DIRECTIONS * np.arange(len(regions))[:, None]
    votes = np.bincount(bins.ravel(), (length * window(DIRECTION_SIDE, 0.45)).ravel(), DIRECTIONS * len(regions))
    steps = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    votes = votes.reshape(-1, DIRECTIONS) @ np.exp(12 * (np.cos(steps - steps[:, None]) - 1))
    before, after = np.roll(votes, 1, axis=1), np.roll(votes, -1, axis=1)
    least = votes.max(axis=1, keepdims=True) * (SECOND_PEAK if ambiguous else 1)
    peaks = row, column = np.nonzero((votes > before) & (votes >= after) & (votes >= least))
    angle = (column + 0.5 + summit(before[peaks], votes[peaks], after[peaks])) * (2 * np.pi / DIRECTIONS)
    return replace(regions[row], shape=regions.shape[row] @ rotations(angle))


@cache
def pooling() -> tuple[Reals, Reals]:
    """Each pixel's share in each cell, and each of 256 angles' share in each bin."""
    x, y, _ = grid(SIDE) * MARGIN * CELLS / 2
    across, down = (np.maximum(1 - np.abs(each[:, None] - np.arange(CELLS) + (CELLS - 1) / 2), 0) for each in (x, y))
    cells = (down[:, :, None] * across[:, None]).reshape(-1, CELLS * CELLS) * window(SIDE, 1 / MARGIN)[:, None]
    apart = ((np.arange(256) + 0.5) * BINS / 256 - np.arange(BINS)[:, None] + BINS / 2) % BINS - BINS / 2
    return cells.astype(np.float32), np.maximum(1 - np.abs(apart), 0).astype(np.float32)


def root_sift(pyramid: Pyramid, regions: Regions) -> Reals:
    """n × 128 unit vectors."""
    cells, shares = pooling()
    patches = pyramid.patches(regions.centre, regions.shape * MARGIN, SIDE, 0.7)
    counts = np.empty((len(regions), CELLS * CELLS, BINS), np.float32)
    for first in range(0, len(regions), CHUNK):
        length, angle = cv2.cartToPolar(*gradients(patches[first : first + CHUNK], SIDE))
        angle = (angle * (255.99 / (2 * np.pi))).astype(np.uint8)
        for number, share in enumerate(shares):
            counts[first : first + CHUNK, :, number] = (cv2.LUT(angle, share) * length) @ cells
    flat = counts.reshape(-1, LENGTH)
    flat = np.minimum(flat, 0.2 * np.linalg.norm(flat, axis=1, keepdims=True))
    return np.asarray(np.sqrt(flat / (flat.sum(axis=1, keepdims=True) + 1e-9)))
