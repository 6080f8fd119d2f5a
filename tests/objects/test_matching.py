from dataclasses import replace

import clips
import numpy as np
import pytest

from skimreel.objects import places, ranking
from skimreel.objects.consistency import support
from skimreel.objects.expansion import expanded
from skimreel.objects.finder import ENOUGH, verified
from skimreel.objects.geometry import Fits, verify, weightiest
from skimreel.objects.method import Method
from skimreel.objects.query import Query
from skimreel.objects.ranking import Lookup, Matches, stopped
from skimreel.store.catalogue import Catalogue
from skimreel.store.keyframes import load_keyframes

MAP = np.array([[200, 40, 400], [-30, 160, 300], [0.1, 0.05, 1]])


@pytest.fixture
def query():
    centres = np.random.default_rng(0).uniform(-0.5, 0.5, (60, 2)).astype(np.float32)
    return Query((1, 1), centres, np.tile(np.eye(2, dtype=np.float32) * 0.05, (60, 1, 1)), None, 60)


def moved(points, homography=MAP):
    points = points @ homography[:, :2].T + homography[:, 2]
    return points[:, :2] / points[:, 2:]


def matched(query, centres, linear=MAP[:2, :2]):
    ones = np.ones(len(centres), np.float32)
    place = places.pack(centres, linear @ query.shape)
    return Matches(np.zeros(len(centres), int), np.arange(len(centres)), ones, ones, place)


def fitted(query, matches):
    return verify(query, matches, weightiest(matches, 1))


def test_the_stop_list_has_the_commonest_and_the_rarest(monkeypatch):
    counts = words = np.arange(101)
    assert words[~stopped(counts, words, (0.05, 0.1))].tolist() == list(range(11, 96))
    assert words[stopped(counts, words, (0, 0))].tolist() == [0]
    monkeypatch.setattr(ranking, "MOST_POSTINGS", 60)
    assert words[~stopped(counts, words, (0, 0))].tolist() == list(range(1, 11))


def test_neighbours_support_matches_only_where_they_stay_together(query):
    centres = moved(query.centre)
    orderly, shuffled = (support(matched(query, each), query.neighbours, 1) for each in (centres, centres[::-1]))
    assert orderly.mean() > 12 > 5 > shuffled.mean()


def test_a_homography_is_found_among_wrong_matches(query):
    centres = moved(query.centre)
    centres[::2] = np.random.default_rng(1).uniform(100, 700, (30, 2))
    fits = fitted(query, matched(query, centres))
    assert moved(query.corners, fits.homography[0]) == pytest.approx(moved(query.corners), abs=3)
    assert fits.evidence[0] > 5 * ENOUGH


def test_a_mirror_image_is_no_fit(query):
    centres = moved(query.centre, MAP * [-1, 1, 1])
    assert fitted(query, matched(query, centres, np.eye(2) * 180)).evidence.sum() < ENOUGH


def test_matches_along_one_line_count_for_little(query):
    line = replace(query, centre=query.centre * np.float32([1, 0.02]))
    broad, thin = (fitted(each, matched(each, moved(each.centre))).evidence[0] for each in (query, line))
    assert thin < broad / 5


@pytest.fixture
def index(library, gallery):
    library.index(gallery, objects=True)
    return load_keyframes(library.folder, list(Catalogue(library.folder).videos().values()), Method().recipe)


@pytest.fixture
def poster():
    return Query.of(clips.poster(), (0, 0, 360, 360), Method())


def test_angles_rank_the_right_keyframes_first_and_codes_widen_the_gap(index, poster):
    assert index.at.tolist() == pytest.approx([0, 4, 8, 12, 16])  # none where nothing changes
    gaps = []
    for hamming in (False, True):
        cosines = Lookup(index, poster.words, Method(hamming=hamming)).cosines()
        gaps.append(cosines[[1, 3]].min() / cosines[[0, 2, 4]].max())
    assert 1 < gaps[0] < gaps[1]


def test_a_region_that_matches_all_over_is_discounted(index, poster):
    plain, burst = (Lookup(index, poster.words, Method(burstiness=on)).matches(np.array([1])) for on in (False, True))
    assert (plain.weight / burst.weight) ** 2 == pytest.approx(np.bincount(plain.region)[plain.region], rel=1e-3)


def test_expansion_adds_only_what_lies_on_the_object(index, poster):
    more = expanded(poster, index, Fits.joined(verified(index, poster, Method())))
    assert len(more.centre) > len(poster.centre) + 100
    assert np.abs(more.centre).max() < 0.53
