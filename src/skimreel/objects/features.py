"""From a grey picture to described regions of both kinds."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Reals
from skimreel.objects.harris import harris_affine
from skimreel.objects.mser import mser_ellipses
from skimreel.objects.pyramid import Pyramid
from skimreel.objects.regions import Regions
from skimreel.objects.sift import LENGTH, oriented, root_sift

BLOB_SHARE = 0.25  # of a picture's regions, at most
WORKING_SIZE = 1280, 960  # limits on a keyframe's long and short side
ENLARGED_PIXELS, MOST_ENLARGED = 450_000, 1.6


@dataclass(frozen=True)
class Features(Regions):
    sift: Reals


def enlarged_grey(picture: NDArray[Any]) -> NDArray[Any]:
    """Small pictures are enlarged, or their details would be finer than the finest regions."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    scale = min(MOST_ENLARGED, (ENLARGED_PIXELS / grey.size) ** 0.5, WORKING_SIZE[0] / max(grey.shape))
    return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC) if scale > 1 else grey


def detect(pyramid: Pyramid, grey: NDArray[Any], count: int) -> Regions:
    """At most `count` regions, in an order in which any first part has the best of both kinds."""
    blobs = mser_ellipses(grey, int(BLOB_SHARE * count))
    corners = harris_affine(pyramid, count - len(blobs))
    turn = np.append(np.arange(len(corners)) / (1 - BLOB_SHARE), np.arange(len(blobs)) / BLOB_SHARE)
    return Regions.joined([corners, blobs])[np.argsort(turn, kind="stable")]


def describe(grey: NDArray[Any], count: int, ambiguous: bool = False) -> Features:
    pyramid = Pyramid(grey)
    regions = detect(pyramid, grey, count)
    sift = np.zeros((0, LENGTH), np.float32)
    if len(regions):
        regions = oriented(pyramid, regions, ambiguous)
        sift = root_sift(pyramid, regions)
    return Features(regions.centre, regions.shape, regions.kind, regions.strength, sift)
