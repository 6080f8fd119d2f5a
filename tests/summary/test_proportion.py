from itertools import islice

import numpy as np

from skimreel.base.arrays import unit
from skimreel.summary.proportion import Proportion

KINDS = np.repeat([0, 1, 2], [20, 100, 80])
VECTORS = unit(np.eye(30)[KINDS] + np.random.default_rng(0).normal(0, 0.03, (200, 30)))


def test_each_kind_of_scene_gets_its_share_of_the_chances():
    chances = np.array([0.6 / 20, 0.3 / 100, 0.1 / 80])[KINDS]
    taken = list(islice(Proportion(VECTORS, np.full(200, 1.1)).best_first(np.arange(200), chances), 20))
    assert np.abs(np.bincount(KINDS[taken]) - [12, 6, 2]).max() <= 1


def test_repeats_and_what_was_taken_are_left_out():
    chooser = Proportion(VECTORS, np.full(200, 0.8))
    chooser.take(0)
    assert sorted(KINDS[list(chooser.best_first(np.arange(200), np.ones(200)))]) == [1, 2]
