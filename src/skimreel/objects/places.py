"""Regions' ellipses, packed into the nine bytes that a posting has for them."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from skimreel.base.arrays import Reals
from skimreel.objects.regions import matrices, radius, rotations
from skimreel.store.records import PLACE

SUBPIXELS = 16
OCTAVE = 24  # steps in which a length doubles
STRETCH = 80  # steps in one unit of the symmetric part
NEIGHBOURS = 15  # the nearest regions, among which Sivic and Zisserman look for support


def neighbours(centres: Reals) -> tuple[Reals, NDArray[np.intp]]:
    """The distance within which each region's nearest others lie, and their numbers."""
    ranks = range(1, min(NEIGHBOURS + 1, max(1, len(centres))) + 1)
    distances, nearest = KDTree(centres).query(centres, ranks)
    return np.asarray(distances, np.float32)[:, -1], np.asarray(nearest)


def pack(centres: Reals, shapes: Reals) -> NDArray[np.void]:
    """A shape is stored as size · symmetric stretch · turn."""
    places, size = np.zeros(len(centres), PLACE), radius(shapes)
    turn = np.arctan2(shapes[:, 1, 0] - shapes[:, 0, 1], shapes[:, 0, 0] + shapes[:, 1, 1])
    (xx, xy), (_, yy) = (shapes @ rotations(-turn)).transpose(1, 2, 0) / size
    places["centre"] = np.rint(centres * SUBPIXELS).clip(0, 65_535)
    places["turn"] = np.rint(turn * 128 / np.pi) % 256
    places["stretch"] = np.rint(np.stack([(xx - yy) / 2, xy], axis=1) * STRETCH).clip(-127, 127)
    for name, length in (("size", size), ("reach", neighbours(centres)[0])):
        places[name] = np.rint(np.log2(np.maximum(length, 1)) * OCTAVE).clip(max=255)
    return places


def centres_of(places: NDArray[np.void]) -> Reals:
    return np.asarray(places["centre"] / np.float32(SUBPIXELS))


def length_of(steps: NDArray[np.uint8]) -> Reals:
    return np.asarray(np.exp2(steps / np.float32(OCTAVE)))


def shapes_of(places: NDArray[np.void]) -> Reals:
    size, turn = length_of(places["size"]), places["turn"] * np.float32(np.pi / 128)
    p, q = (places["stretch"][..., n] / np.float32(STRETCH) for n in (0, 1))
    mean, cos, sin = np.sqrt(1 + p * p + q * q), size * np.cos(turn), size * np.sin(turn)
    xx, yy = mean + p, mean - p
    return matrices(xx * cos + q * sin, q * cos - xx * sin, q * cos + yy * sin, yy * cos - q * sin)
