from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skimreel.attention.examples import STRETCH, stretches
from skimreel.attention.segments import LONGEST, kernel_starts, segment


@given(st.integers(1, 150), st.sampled_from(["fixed", "kts"]), st.booleans())
def test_each_shot_is_in_one_segment_in_order(count, kind, still):
    features = np.random.default_rng(count).normal(size=(count, 3)).astype(np.float32) * (not still)
    members, own = segment(features, kind)
    assert members[members >= 0].tolist() == list(range(count))
    assert all(shot in members[own[shot]] for shot in range(count))
    assert members.shape[1] <= LONGEST


@pytest.mark.parametrize("seed", range(5))
def test_kernel_segments_have_the_least_scatter(seed):
    features = np.random.default_rng(seed).normal(size=(11, 2)).astype(np.float32)

    def scatter(starts):
        return sum(np.square(part - part.mean(axis=0)).sum() for part in np.split(features, starts))

    assert tuple(kernel_starts(features, 4)[1:]) == min(combinations(range(1, 11), 3), key=scatter)


@given(st.integers(1, 100_000))
def test_stretches_cover_all_shots(count):
    parts = [range(count)[part] for part in stretches(count)]
    assert sum(map(len, parts)) == count
    assert max(map(len, parts)) <= STRETCH
