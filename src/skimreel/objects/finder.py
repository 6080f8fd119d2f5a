"""Answer a query: rank by angle, re-rank by spatial consistency, verify, and ask again with what was verified."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from skimreel.base.arrays import Floats, Indexes, Map, Reals
from skimreel.objects.consistency import support
from skimreel.objects.expansion import expanded
from skimreel.objects.geometry import Fits, apply, verify, weightiest
from skimreel.objects.homographies import as_points
from skimreel.objects.method import Method
from skimreel.objects.query import Query
from skimreel.objects.ranking import Lookup
from skimreel.objects.sightings import Sightings
from skimreel.store.keyframes import InvertedFile, Keyframes

# Keyframes at a time. More follow for as long as the object keeps turning up.
RERANKED, VERIFIED = 600, 200
ENOUGH = 2.1  # evidence; docs/objects.md tells how it was set
ENOUGH_OF_SIDE, SURE = 1.5 * ENOUGH, 2 * ENOUGH


def sight(
    index: Keyframes, query: Query | None, sides: Sequence[Query], method: Method, each_of: Map = map
) -> Sightings:
    """Where the query or any of its object's sides is seen. Each keyframe gets the best of them."""
    asked = [(query, ENOUGH)] if query else []
    asked += [(side, ENOUGH_OF_SIDE) for side in sides]  # each is one more chance of a false match
    if not len(index) or not (found := [hits for each in asked if (hits := located(index, *each, method, each_of))]):
        return Sightings.none()
    frames, outlines, evidence = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-evidence, kind="stable")
    best = order[np.unique(frames[order], return_index=True)[1]]
    return Sightings.of(index, frames[best], outlines[best], (evidence / (evidence + ENOUGH))[best])


def located(
    index: Keyframes, query: Query, least: float, method: Method, each_of: Map
) -> tuple[Indexes, Reals, Floats] | None:
    """Keyframes, the query's outline in each, and the evidence."""
    if not (batches := verified(index, query, method, each_of)):
        return None
    fits = Fits.joined(batches)
    if method.expansion and len(sure := fits[fits.evidence >= SURE]):
        more = Fits.joined([fits, *verified(index, expanded(query, index, sure), method, each_of)])
        more = more[~np.isin(more.frame, fits.frame)]
        # Likeness to another sighting counts for less than likeness to the query.
        fits = Fits.joined([fits, replace(more, evidence=np.sqrt(ENOUGH * np.minimum(more.evidence, SURE)))])
    if not len(fits := fits[fits.evidence >= least]):
        return None
    outlines = apply(fits.homography, as_points(query.corners))[0]
    return fits.frame, np.stack([outlines.real, outlines.imag], axis=2), fits.evidence


def verified(index: InvertedFile, query: Query, method: Method, each_of: Map = map) -> list[Fits]:
    found = []
    for frames, fits in candidates(index, query, method, each_of):
        fits = fits[fits.evidence >= ENOUGH]
        found.append(replace(fits, frame=frames[fits.frame]))
        if not (fits.frame >= len(frames) // 2).any():
            break
    return found


def candidates(index: InvertedFile, query: Query, method: Method, each_of: Map = map) -> Iterator[tuple[Indexes, Fits]]:
    """Batches of keyframes, likeliest first, and the fits in each."""
    lookup = Lookup(index, query.words, method, each_of)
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
