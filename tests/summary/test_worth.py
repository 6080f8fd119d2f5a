import numpy as np

from skimreel.summary.worth import MOST_LEAN, Worth


def lean(*margins):
    above, ones = np.array(margins, float), np.ones(len(margins))
    return Worth.of([above], [above >= 0], ones, ones, ones > 0).lean


def test_without_a_match_context_leans_toward_the_nearest_shots():
    assert lean(-2, -3, -9)[0] == MOST_LEAN > lean(-2, -3, -9)[1] > 2


def test_a_wish_that_nothing_comes_near_changes_little():
    assert lean(-8, -9, -12).max() < 1.1
