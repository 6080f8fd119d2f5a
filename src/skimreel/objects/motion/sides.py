"""Pictures of a body from each side that it shows, with the background blurred away."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from skimreel.base.arrays import Reals, evenly
from skimreel.media.compare import Pixels
from skimreel.objects.motion.bodies import Body
from skimreel.objects.motion.movers import FEWEST
from skimreel.objects.query import OWN_VIEW, resized

MOST_SIDES = 12  # of a body
# A side is new if few of its tracks were in the last one, or if they have moved by this much against each other.
LEAST_SHARED, MOST_BENT = 0.5, 0.12
MARGIN, STEP = 8, 4  # pixels: around the outermost tracks, and of the mask's grid


def turned(before: Reals, after: Reals) -> bool:
    """Given the same tracks in two frames. Turning within the picture shows nothing new, nor does a small zoom."""
    old, new = (each[:, 0] + 1j * each[:, 1] for each in (before, after))
    shared = ~np.isnan(old + new)
    if shared.sum() < max(2, LEAST_SHARED * (~np.isnan(new)).sum()):
        return True
    old, new = (each[shared] - each[shared].mean() for each in (old, new))
    scale = np.vdot(old, new) / (np.vdot(old, old) + 1e-6)
    return bool(np.linalg.norm(new - scale * old) > MOST_BENT * np.linalg.norm(new) or abs(scale) > 1.5)


def side_frames(body: Body, kept: list[int]) -> list[int]:
    """Of the frames whose pictures are kept, those that show its sides, counted as its own frames are."""
    chosen: list[int] = []
    rich = (~np.isnan(body.points[..., 0])).sum(axis=0) >= FEWEST
    for frame in np.flatnonzero(np.isin(body.frames, kept) & rich).tolist():
        if not chosen or turned(body.points[:, chosen[-1]], body.points[:, frame]):
            chosen.append(frame)
    return evenly(chosen, MOST_SIDES)


def around(picture: Pixels, points: Reals, margin: float) -> tuple[Pixels, Reals]:
    """The part that holds the points, and its top left corner."""
    corner = np.floor(np.nanmin(points, axis=0) - margin).clip(0)
    (left, top), (right, bottom) = corner.astype(int), np.ceil(np.nanmax(points, axis=0) + margin).astype(int)
    return picture[top:bottom, left:right], corner


def cut_out(picture: Pixels, own: Reals, every: Reals) -> Pixels:
    """Sharp within the outline of its own tracks, except where only other tracks are near."""
    own = own[~np.isnan(own[:, 0])]
    crop, corner = around(picture, own, MARGIN)
    grid = np.stack(np.meshgrid(*(np.arange(0, n, STEP) + STEP / 2 for n in crop.shape[1::-1])), axis=2)
    hull = np.zeros(grid.shape[:2], np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(((own - corner) / STEP).astype(np.int32)), (1,))
    near, nearest = (KDTree(each - corner).query(grid)[0] for each in (own, every))
    mask = cv2.dilate(hull, np.ones((3, 3))) * (near <= nearest + MARGIN / 2)
    mask = cv2.resize(cv2.blur(mask.astype(np.float32), (2, 2)), crop.shape[1::-1])
    # A blur, since a painted edge would make regions of its own.
    soft = cv2.blur(cv2.blur(crop, (25, 25)), (25, 25))
    side = cv2.blendLinear(crop, soft, mask, 1 - mask)
    return resized(side, min(1, OWN_VIEW.side / mask.size**0.5))
