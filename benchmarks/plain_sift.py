"""The baseline for `find`: RootSIFT on a frame each second, matched against every frame, then MAGSAC."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from props import Box, bounds

POINTS, RATIO, FEWEST_INLIERS = 1500, 0.8, 10


@dataclass(frozen=True)
class Described:
    points: np.ndarray
    vectors: np.ndarray
    box: Box


def describe(picture: np.ndarray, box: Box | None = None) -> Described:
    x, y, width, height = box = box or (0, 0, *picture.shape[1::-1])
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)[y : y + height, x : x + width]
    keypoints, vectors = cv2.SIFT.create(POINTS).detectAndCompute(grey, None)
    vectors = vectors if keypoints else np.zeros((0, 128), np.float32)
    points = np.array([each.pt for each in keypoints], np.float32).reshape(-1, 2) + np.float32([x, y])
    return Described(points, np.sqrt(vectors / (vectors.sum(axis=1, keepdims=True) + 1e-9)), box)


def each_second(video: Path) -> Iterator[Described]:
    capture, number, seconds = cv2.VideoCapture(str(video)), 0, 0
    while capture.grab():
        if number >= seconds * capture.get(cv2.CAP_PROP_FPS):
            seconds += 1
            yield describe(capture.retrieve()[1])
        number += 1


def match(query: Described, frame: Described) -> tuple[int, Box | None]:
    """The inliers, each point of the frame counted once, and the query's box in the frame."""
    if min(len(query.points), len(frame.points)) < 4:
        return 0, None
    cosines, own = query.vectors @ frame.vectors.T, np.arange(len(query.points))
    best = cosines.argmax(axis=1)
    nearest, cosines[own, best] = cosines[own, best], -1
    clear = 1 - nearest < RATIO**2 * (1 - cosines.max(axis=1))
    if clear.sum() < FEWEST_INLIERS // 2:
        return 0, None
    targets = frame.points[best[clear]]
    homography, inliers = cv2.findHomography(query.points[clear], targets, cv2.USAC_MAGSAC, 5.0)
    if homography is None:
        return 0, None
    x, y, width, height = query.box
    corners = np.array([[[x, y], [x + width, y], [x + width, y + height], [x, y + height]]], float)
    count = len(np.unique(targets[inliers[:, 0] > 0], axis=0))
    return count, bounds(cv2.perspectiveTransform(corners, homography)[0])


def find(query: Described, frames: list[Described]) -> list[tuple[int, Box]]:
    """The best second of each run of matching ones, and its box, best first."""
    runs, last = [], -2
    for second, (count, box) in enumerate(match(query, frame) for frame in frames):
        if count >= FEWEST_INLIERS:
            runs += [] if second == last + 1 else [[]]
            runs[-1].append((count, second, box))
            last = second
    return [(second, box) for _, second, box in sorted(map(max, runs), reverse=True)]
