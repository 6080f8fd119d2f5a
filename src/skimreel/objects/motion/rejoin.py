"""Long-range repair: join appearances whose sides match across a wide baseline."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from skimreel.base.arrays import Floats, Indexes
from skimreel.media.compare import Pixels
from skimreel.objects import places
from skimreel.objects.features import describe, enlarged_grey
from skimreel.objects.finder import SURE, verified
from skimreel.objects.method import Method
from skimreel.objects.query import OWN_VIEW, Query
from skimreel.objects.vocabulary import quantise, word_count
from skimreel.store.keyframes import InvertedFile
from skimreel.store.postings import MOST_FRAMES, Postings
from skimreel.store.records import REGION

METHOD = Method(far_views=False)


def regions_of(side: Pixels) -> NDArray[np.void]:
    features = describe(enlarged_grey(side), OWN_VIEW.regions)
    words, regions = quantise(features.sift, features.kind), np.zeros(len(features), REGION)
    regions["word"], regions["code"] = words.word, words.code
    regions["place"] = places.pack(features.centre, features.shape)
    return regions


def inverted(sides: Sequence[NDArray[np.void]]) -> InvertedFile:
    """Each side's regions are one frame."""
    files = []
    for first in range(0, len(sides), MOST_FRAMES):
        batch = sides[first : first + MOST_FRAMES]
        regions, numbers = np.concatenate(batch), np.arange(len(batch), dtype=np.int32)
        frames = numbers.repeat([len(each) for each in batch])
        postings = Postings.invert(regions["word"], word_count(), regions["code"], frames, regions["place"])
        files.append((postings, first + numbers))
    return InvertedFile(np.array([np.linalg.norm(np.unique_counts(each["word"]).counts) for each in sides]), files)


def matching(index: InvertedFile, side: Pixels) -> Iterator[tuple[Indexes, Floats]]:
    """Batches of the sides that surely show the same thing, and the evidence for each."""
    query = Query.whole(side, METHOD)
    for fits in [] if query.is_plain else verified(index, query, METHOD):
        yield fits.frame[fits.evidence >= SURE], fits.evidence[fits.evidence >= SURE]
