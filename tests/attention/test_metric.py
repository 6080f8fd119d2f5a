import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from skimreel import SkimreelError, semantic_score
from skimreel.attention.metric import average_precision
from skimreel.attention.qfvs import read_annotations

SUMMARIES = st.lists(st.integers(0, 7), min_size=1, max_size=4, unique=True)


def test_the_published_cases(data):
    annotations = read_annotations(data / "qfvs")
    assert [len(video.tags) for video in annotations.videos] == [2783, 3692, 2152, 3588]
    cases = json.loads((data / "qfvs/metric-cases.json").read_text())
    assert len(cases) == 12
    for case in cases:
        [video] = [each for each in annotations.videos if each.name == case["video"]]
        [query] = [each for each in video.queries if [annotations.concepts[n] for n in each.concepts] == case["query"]]
        scores = semantic_score(video.tags, np.array(case["shots_1based"]) - 1, query.oracle)
        assert scores == pytest.approx((case["P"], case["R"], case["F1"]), abs=1e-9)


@given(arrays(bool, (8, 3)), SUMMARIES, SUMMARIES)
def test_it_is_the_best_of_all_matchings(tags, a, b):
    few, many = sorted([a, b], key=len)
    best = max(
        sum((tags[i] & tags[j]).sum() / max(1, (tags[i] | tags[j]).sum()) for i, j in zip(few, order, strict=True))
        for order in permutations(many, len(few))
    )
    assert semantic_score(tags, a, b) == pytest.approx((best / len(a), best / len(b), 2 * best / (len(a) + len(b))))


def test_an_empty_summary_scores_nothing():
    assert semantic_score([[1, 0], [0, 1]], [], [1]) == (0, 0, 0)


@pytest.mark.parametrize("shots", [[2], [-1], [0.5], [True, False], "a"])
def test_what_is_no_shot_number_is_refused(shots):
    with pytest.raises(SkimreelError, match="from 0 to 1"):
        semantic_score([[1, 0], [0, 1]], shots, [1])


def test_average_precision_gives_ties_no_order():
    wanted = np.array([True, False, True, False])
    assert average_precision(np.array([4.0, 3, 2, 1]), wanted) == pytest.approx((1 + 2 / 3) / 2)
    assert average_precision(np.zeros(4), wanted) == 0.5


@pytest.mark.parametrize("tags", [[["Car", "Sky"], ["Book", "Tree"]], [[1], [0, 1]], [1, 0]])
def test_tags_must_be_a_table_of_numbers(tags):
    with pytest.raises(SkimreelError, match="Bad tags"):
        semantic_score(tags, [0], [1])
