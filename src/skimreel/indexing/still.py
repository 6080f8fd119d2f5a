"""Find small subjects in the pictures of a camera that doesn't move."""

from dataclasses import dataclass

import cv2
import numpy as np

from skimreel.base.boxes import overlap
from skimreel.media.compare import Pixels, difference, least_change, relit, shrink

AREA = 240 * 135  # pixels at which pictures are compared
SMALLEST, LARGEST = 0.0015, 0.10  # shares of the view; a larger subject shows well in the whole picture
CAPTION_HEIGHT, CAPTION_BAND = 0.09, 0.16  # a flat region this near the top or bottom is a burnt-in clock or caption
SOLID = 0.35  # the least share of its box that a subject fills; the fringe of something that sways fills less
MOST_REGIONS = 3
MARGIN = 0.15  # of a region's size, on each side of its crop
SMALLEST_CROP = 0.10  # of the side of a square as large as the view

Region = tuple[float, float, float, float]  # x, y, width and height as shares of the picture's


@dataclass(frozen=True)
class Subjects:
    plain: int  # the picture with least going on
    passing: list[list[Region]]  # for each picture, where it differs from the background
    lingering: list[Region]  # where something may stay so long that it is part of the background


def find_subjects(pictures: list[Pixels]) -> Subjects:
    height, width = pictures[0].shape[:2]
    factor = max(1, round((width * height / AREA) ** 0.5))
    small = [cv2.blur(shrink(picture, width // factor, height // factor), (3, 3)) for picture in pictures]
    background = typical([relit(picture, small[0]) for picture in small[:: -(-len(small) // 11)]])
    change = least_change(background)
    # Any value found within a pixel of its place is background: cameras tremble.
    low, high = cv2.erode(background, box(3, 3)), cv2.dilate(background, box(3, 3))
    lit = [relit(picture, background) for picture in small]
    departures = [difference(picture, cv2.min(cv2.max(picture, low), high)) for picture in lit]

    # What stirs most of the time (noise, leaves, a clock's last digit and so its neighbours) sets a higher bar there.
    stirring = np.zeros_like(departures[0])
    if len(pictures) >= 8:
        stirring = typical([cv2.dilate(departure, box(3, 3)) for departure in departures])
    bar = cv2.max(cv2.convertScaleAbs(cv2.dilate(stirring, box(21, 3)), alpha=1.5), np.full_like(stirring, change))
    masks = [departure > bar for departure in departures]

    # A place that differs in the same way for long may be the gap that a subject has left.
    steady = np.zeros_like(masks[0])
    for n in range(1, len(masks)):
        steady |= masks[n - 1] & masks[n] & (difference(lit[n - 1], lit[n]) <= change)
    at_an_end = steady & (masks[0] | masks[-1])
    return Subjects(
        plain=int(np.argmin([mask.sum() for mask in masks])),
        passing=[passing(departure, bar, change) for departure in departures],
        lingering=regions(at_an_end | (stirring > 2 * change)),
    )


def passing(departure: Pixels, bar: Pixels, change: int) -> list[Region]:
    """A subject's shadow, or a change of light, may join it to a blob too large to crop; a higher bar parts them."""
    found = regions(departure > bar)
    if (departure > bar).mean() > LARGEST / 3:
        strong = regions(departure > np.maximum(bar, 3 * change))
        found += [region for region in strong if all(overlap(region, other) == 0 for other in found)]
    return found[:MOST_REGIONS]


def typical(images: list[Pixels]) -> Pixels:
    """The median of each pixel; of an even number, the lower middle value."""
    ordered = list(images)
    # An odd-even sort, on whole pictures at once.
    for turn in range(len(ordered)):
        for n in range(turn % 2, len(ordered) - 1, 2):
            ordered[n : n + 2] = np.minimum(*ordered[n : n + 2]), np.maximum(*ordered[n : n + 2])
    return ordered[(len(ordered) - 1) // 2]


def box(width: int, height: int) -> Pixels:
    return np.ones((height, width), np.uint8)


def regions(mask: Pixels) -> list[Region]:
    """Crops around the mask's largest blobs that are of a subject's size and shape."""
    height, width = mask.shape
    solid = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, box(2, 2))
    blobs = cv2.connectedComponentsWithStats(cv2.morphologyEx(solid, cv2.MORPH_CLOSE, box(7, 7)))[2][1:]
    found = []
    # Large and solid first.
    for x, y, w, h, area in sorted(blobs.tolist(), key=lambda blob: -(blob[4] ** 2) / (blob[2] * blob[3])):
        caption = h < CAPTION_HEIGHT * height and min(y + h, height - y) < CAPTION_BAND * height
        if area >= max(SMALLEST * mask.size, SOLID * w * h) and w * h / mask.size <= LARGEST and not caption:
            # The model squeezes its input to a square, which does no harm up to about 3:2.
            least = max(SMALLEST_CROP * mask.size**0.5, max(w, h) * (1 + 2 * MARGIN) / 1.5)
            crop_w, crop_h = (
                min(max(side * (1 + 2 * MARGIN), least), limit) for side, limit in ((w, width), (h, height))
            )
            left = min(max(x + (w - crop_w) / 2, 0), width - crop_w)
            top = min(max(y + (h - crop_h) / 2, 0), height - crop_h)
            found.append((left / width, top / height, crop_w / width, crop_h / height))
    return found[:MOST_REGIONS]


def cut_out(picture: Pixels, region: Region) -> Pixels:
    height, width = picture.shape[:2]
    x, y, w, h = region
    left, top = int(x * width), int(y * height)
    return picture[top : top + max(1, round(h * height)), left : left + max(1, round(w * width))]
