"""The frozen vocabularies, which turn a descriptor into a visual word and a 64-bit code of its place in that word."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Columns, Reals
from skimreel.objects.method import VOCABULARY
from skimreel.objects.regions import Kind

FILE = Path(__file__).with_name(f"vocabulary-{VOCABULARY}.npz")
BITS = 64
LEVELS = 256  # centres are stored as int8, in steps of one over this
BRANCHES_TRIED = 4


@dataclass(frozen=True)
class Words(Columns):
    region: NDArray[np.intp]
    word: NDArray[np.intp]
    code: NDArray[np.uint64]  # for each axis, on which side of the word's centre the descriptor lies


def closeness(points: Reals, centres: Reals) -> Reals:
    """Ranks centres as the squared distance does, nearest highest."""
    return np.asarray(points @ centres.T - 0.5 * np.einsum("ij,ij->i", centres, centres))


def take_best(values: Reals, count: int) -> tuple[NDArray[np.intp], Reals]:
    """The columns and values of each row's few highest, highest first. `values` is spoilt."""
    rows = np.arange(len(values))
    columns, best = np.empty((len(values), count), np.intp), np.empty((len(values), count), np.float32)
    for rank in range(count):
        columns[:, rank] = column = values.argmax(axis=1)
        best[:, rank], values[rows, column] = values[rows, column], -np.inf
    return columns, best


def project(sift: Reals, mean: Reals, axes: Reals) -> Reals:
    """Into the space where plain distance is Mahalanobis distance."""
    points = (sift - mean) @ axes
    return np.asarray(points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-9))


@dataclass(frozen=True)
class Tree:
    """One kind's words: k-means within each cell of a coarser k-means."""

    mean: Reals
    axes: Reals  # 128 × BITS
    branches: Reals
    leaves: Reals  # branches × words of each × BITS

    @cached_property
    def _planes(self) -> Reals:
        """For `closeness` in one product."""
        halves = -0.5 * np.einsum("ijk,ijk->ij", self.leaves, self.leaves)
        return np.concatenate([self.leaves, halves[..., None]], axis=2).transpose(0, 2, 1).copy()

    def nearest(self, points: Reals, count: int) -> NDArray[np.intp]:
        """n × count words, nearest first."""
        branch = take_best(closeness(points, self.branches), BRANCHES_TRIED)[0].ravel()
        order = np.argsort(branch, kind="stable")
        ends = np.bincount(branch, minlength=len(self.branches)).cumsum().tolist()
        asked = np.column_stack([points, np.ones(len(points), np.float32)])[order // BRANCHES_TRIED]
        fits = np.empty((len(branch), self.leaves.shape[1]), np.float32)
        for planes, first, end in zip(self._planes, [0, *ends], ends, strict=False):
            np.matmul(asked[first:end], planes, out=fits[first:end])
        (leaf, fit), back = take_best(fits, count), np.argsort(order)
        leaf, fit = leaf[back], fit[back]
        words = (branch[:, None] * self.leaves.shape[1] + leaf).reshape(-1, BRANCHES_TRIED * count)
        return np.take_along_axis(words, take_best(fit.reshape(words.shape), count)[0], axis=1)


@cache
def trees() -> list[Tree]:
    with np.load(FILE) as stored:
        parts = [[stored[f"{kind.name}_{part}"] for part in ("mean", "axes", "branches", "leaves")] for kind in Kind]
    return [Tree(mean, axes, branches, leaves / np.float32(LEVELS)) for mean, axes, branches, leaves in parts]


def word_count() -> int:
    return sum(tree.leaves.size // BITS for tree in trees())


def quantise(sift: Reals, kinds: NDArray[np.uint8], count: int = 1) -> Words:
    """The `count` nearest words of each descriptor, in order of descriptor. Blobs' words come after corners'."""
    words, codes = np.empty((len(sift), count), np.intp), np.empty((len(sift), count), np.uint64)
    first = 0
    for kind, tree in zip(Kind, trees(), strict=True):
        centres, rows = tree.leaves.reshape(-1, BITS), kinds == kind
        points = project(sift[rows], tree.mean, tree.axes)
        nearest = tree.nearest(points, count)
        words[rows] = first + nearest
        codes[rows] = np.packbits(points[:, None] > centres[nearest], axis=2).view("<u8")[..., 0]
        first += len(centres)
    return Words(np.repeat(np.arange(len(sift)), count), words.ravel(), codes.ravel())
