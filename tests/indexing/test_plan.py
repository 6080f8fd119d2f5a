import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from skimreel.indexing.plan import choose_frames, cut_evidence


@given(st.sampled_from([1, 3, 10, 23.976, 30, 60]), st.lists(st.integers(1, 400), min_size=1, max_size=12))
def test_whatever_lasts_three_seconds_is_sampled(rate, groups):
    keys = np.concatenate([np.arange(count) == 0 for count in groups])
    times, end = np.arange(len(keys)) / rate, len(keys) / rate
    chosen = choose_frames(times, keys, np.zeros(len(keys)), end)
    assert chosen[0] == 0
    gaps = np.diff(times[chosen], append=end)
    assert 0 < gaps.min() <= gaps.max() < 3


def test_only_keyframes_are_decoded_where_they_are_close_enough():
    keys = np.arange(1800) % 60 == 0
    assert np.array_equal(choose_frames(np.arange(1800) / 30, keys, np.zeros(1800), 60), np.flatnonzero(keys))


def test_a_brief_shot_between_keyframes_is_sampled():
    keys, sizes = np.arange(180) % 60 == 0, np.full(180, 100)
    sizes[keys] = sizes[[70, 110]] = 5000
    assert choose_frames(np.arange(180) / 30, keys, cut_evidence(sizes, keys), 6).tolist() == [0, 60, 70, 120]


def test_a_brief_shot_that_the_encoder_gave_keyframes_is_sampled():
    keys = np.isin(np.arange(180), [0, 60, 75, 112, 172])
    assert 75 in choose_frames(np.arange(180) / 30, keys, np.zeros(180), 6)
