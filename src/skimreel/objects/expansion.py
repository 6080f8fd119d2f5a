"""Query expansion: add to a query what verified keyframes show of the same object."""

from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from skimreel.base.arrays import Floats, Reals
from skimreel.objects.geometry import Fits
from skimreel.objects.places import centres_of, shapes_of
from skimreel.objects.query import Query
from skimreel.objects.vocabulary import Words
from skimreel.store.keyframes import Keyframes

TEACHERS = 5  # keyframes
MOST_REGIONS = 300  # from each


def expanded(query: Query, index: Keyframes, sure: Fits) -> Query:
    """Keyframes are taken from the best fit down to the poorest, which has most to add."""
    order = np.argsort(-sure.evidence, kind="stable")
    for teacher in order[np.unique(np.linspace(0, len(order) - 1, TEACHERS).round().astype(int))]:
        words, codes, places = index.postings_of(int(sure.frame[teacher]))
        inliers = sure.inliers[teacher][~np.isnan(sure.inliers[teacher])]
        # Only between verified matches: the rest of the box may be background.
        walls = ConvexHull(np.stack([inliers.real, inliers.imag], axis=1), qhull_options="QJ").equations
        inside = np.flatnonzero((centres_of(places) @ walls[:, :2].T + walls[:, 2] <= 1).all(axis=1))
        inside = inside[np.argsort(places["size"][inside], kind="stable")[-MOST_REGIONS:]]
        back = np.linalg.inv(sure.homography[teacher])
        centre, shape = carried(back, centres_of(places[inside]), shapes_of(places[inside]))
        added = Words(len(query.centre) + np.arange(len(inside)), words[inside], codes[inside])
        centre, shape = np.vstack([query.centre, centre]), np.vstack([query.shape, shape])
        query = replace(query, centre=centre, shape=shape, words=Words.joined([query.words, added]))
    return query


def carried(homography: Floats, centres: Reals, shapes: Reals) -> tuple[Reals, Reals]:
    """Ellipses as a homography maps them."""
    moved = centres @ homography[:, :2].T + homography[:, 2]
    centres = moved[:, :2] / moved[:, 2:]
    slopes = (homography[:2, :2] - centres[..., None] * homography[2, :2]) / moved[:, 2:, None]
    return centres.astype(np.float32), (slopes @ shapes).astype(np.float32)
