"""From a picture and a box to the regions and words that are looked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Indexes, Map, Reals
from skimreel.moments import Box
from skimreel.objects.features import Features, describe
from skimreel.objects.method import Method
from skimreel.objects.places import neighbours
from skimreel.objects.regions import rotations
from skimreel.objects.vocabulary import Words, quantise

MOST_ENLARGED = 1.6
CELLS = 12  # across the box; regions in one cell are one spot
FEWEST_SPOTS = 7
MARGIN = 8  # pixels around the box in a view, so that corners on its edge are seen


class View(NamedTuple):
    """A way in which the box might be seen."""

    side: float  # pixels: the square root of its area, before the tilt
    regions: int
    tilt: float = 1.0  # how far it is squeezed...
    degrees: float = 0.0  # ...along this direction
    backdrop: int | None = None  # a grey to put around it, in place of what the picture has there


OWN_VIEW = View(380, 500)
# A distant object has few regions, and a slight change of view or background moves them all.
FAR_VIEWS = (
    View(70, 80, backdrop=128),
    View(85, 80, 0.7, 0, 40),
    View(100, 80, 0.7, 90, 200),
    View(115, 80, 0.7, 45, 90),
    View(130, 80, 0.7, 135, 160),
)


@dataclass(frozen=True)
class Query:
    """Places are measured from the box's middle, and the box's area is 1."""

    size: tuple[float, float]
    centre: Reals
    shape: Reals
    words: Words
    spots: int  # how many places in the box itself have a region

    @classmethod
    def of(cls, picture: NDArray[Any], box: Box, method: Method, each_of: Map = map) -> Self:
        side = (box[2] * box[3]) ** 0.5
        grey, edges = cut_out(picture, box, min(MOST_ENLARGED, OWN_VIEW.side / side))
        views = [OWN_VIEW, *FAR_VIEWS] if method.far_views else [OWN_VIEW]
        size = box[2] / side, box[3] / side
        seen = list(each_of(lambda view: seen_as(view, grey, edges), views))
        seen = [each[(np.abs(each.centre) / size).max(axis=1) <= 0.5] for each in seen]
        spots, features = len(np.unique(np.floor(seen[0].centre * CELLS), axis=0)), Features.joined(seen)
        words = quantise(features.sift, features.kind, method.words_tried)
        return cls(size, features.centre, features.shape, words, spots)

    @classmethod
    def whole(cls, picture: NDArray[Any], method: Method) -> Self:
        return cls.of(picture, (0, 0, picture.shape[1], picture.shape[0]), method)

    @property
    def corners(self) -> Reals:
        return np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]] * np.divide(self.size, 2), np.float32)

    @property
    def is_plain(self) -> bool:
        """Too bare of texture to be told from other things."""
        return self.spots < FEWEST_SPOTS

    @cached_property
    def neighbours(self) -> Indexes:
        return neighbours(self.centre)[1]


def resized(grey: NDArray[Any], scale: float) -> NDArray[Any]:
    size = [max(1, round(each * scale)) for each in grey.shape[1::-1]]
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def cut_out(picture: NDArray[Any], box: Box, scale: float) -> tuple[NDArray[Any], NDArray[np.float64]]:
    """The box and its margin in grey, and where its top left and bottom right corners lie in that."""
    x, y, width, height = box
    margin = round(MARGIN / scale)
    left, top = max(0, x - margin), max(0, y - margin)
    grey = cv2.cvtColor(picture[top : y + height + margin, left : x + width + margin], cv2.COLOR_RGB2GRAY)
    small = resized(grey, scale)
    return small, (np.array([[x, y], [x + width, y + height]]) - [left, top]) * small.shape[::-1] / grey.shape[::-1]


def seen_as(view: View, grey: NDArray[Any], edges: NDArray[np.float64]) -> Features:
    """The regions of a view, in the query's own measures."""
    side = np.ptp(edges, axis=0).prod() ** 0.5
    linear, middle = np.eye(2) * side, edges.mean(axis=0) - 0.5
    if view.backdrop is not None:
        (left, top), (right, bottom) = np.floor(edges[0]).astype(int), np.ceil(edges[1]).astype(int)
        # Smaller than the box itself, even where that is small.
        small = resized(grey[top:bottom, left:right], view.side / max(side, OWN_VIEW.side / 2))
        squeeze = np.diag([view.tilt, 1]) @ rotations(np.radians(view.degrees))
        size = np.ceil(np.abs(squeeze) @ small.shape[::-1]).astype(int) + 2 * MARGIN
        linear, middle = squeeze * small.size**0.5, (size - 1) / 2
        warp = np.column_stack([squeeze, middle - squeeze @ np.subtract(small.shape[::-1], 1) / 2])
        grey = cv2.warpAffine(small, warp, size.tolist(), borderValue=(view.backdrop,))
    features, back = describe(grey, view.regions, ambiguous=True), np.linalg.inv(linear).astype(np.float32)
    return replace(features, centre=(features.centre - middle.astype(np.float32)) @ back.T, shape=back @ features.shape)
