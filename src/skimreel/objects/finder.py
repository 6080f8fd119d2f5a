"""Answer a query: rank by angle, re-rank by spatial consistency, verify, and ask again with what was verified."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from skimreel.arrays import Indexes
from skimreel.objects.consistency import support
from skimreel.objects.expansion import expanded
from skimreel.objects.geometry import Fits, apply, as_points, verify, weightiest
from skimreel.objects.method import Method
from skimreel.objects.query import Query
from skimreel.objects.ranking import Lookup
from skimreel.objects.sightings import Sightings
from skimreel.store.keyframes import Keyframes

# Keyframes at a time. More follow for as long as the object keeps turning up.
RERANKED, VERIFIED = 600, 200
ENOUGH = 2.1  # evidence; docs/how-it-works.md tells how it was set
SURE = 2 * ENOUGH


def sight(index: Keyframes, query: Query, method: Method) -> Sightings:
    if not len(index) or not (batches := verified(index, query, method)):
        return Sightings.none()
    fits = Fits.joined(batches)
    if method.expansion and len(sure := fits[fits.evidence >= SURE]):
        more = Fits.joined([fits, *verified(index, expanded(query, index, sure), method)])
        more = more[~np.isin(more.frame, fits.frame)]
        # Likeness to another sighting counts for less than likeness to the query.
        fits = Fits.joined([fits, replace(more, evidence=np.sqrt(ENOUGH * np.minimum(more.evidence, SURE)))])
    outlines = apply(fits.homography, as_points(query.corners))[0]
    scores = fits.evidence / (fits.evidence + ENOUGH)
    return Sightings.of(index, fits.frame, np.stack([outlines.real, outlines.imag], axis=2), scores)


def verified(index: Keyframes, query: Query, method: Method) -> list[Fits]:
    found = []
    for frames, fits in candidates(index, query, method):
        fits = fits[fits.evidence >= ENOUGH]
        found.append(replace(fits, frame=frames[fits.frame]))
        if not (fits.frame >= len(frames) // 2).any():
            break
    return found


def candidates(index: Keyframes, query: Query, method: Method) -> Iterator[tuple[Indexes, Fits]]:
    """Batches of keyframes, likeliest first, and the fits in each."""
    lookup = Lookup(index, query.words, method)
    cosines = lookup.cosines()
    ranked = np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines)]
    for first in range(0, len(ranked), RERANKED):
        frames = ranked[first : first + RERANKED]
        matches, order = lookup.matches(frames), np.arange(len(frames))
        if not len(matches):
            return
        if method.consistency:
            votes = support(matches, query.neighbours, len(frames))
            order = np.argsort(-np.bincount(matches.frame, votes, len(frames)), kind="stable")
            matches = replace(matches, weight=matches.weight * (1 + votes))
        table = weightiest(matches, len(frames))
        for batch in np.split(order, range(VERIFIED, len(order), VERIFIED)):
            yield frames[batch], verify(query, matches, table[batch])
