import numpy as np

from skimreel.summary.relevance import BAR_FOR_ONE, LOWEST_BAR, TAIL, bar_for


def test_repeating_footage_never_changes_the_bar():
    fits = np.random.default_rng(0).normal(0, 2.2, 2000).astype(np.float32)
    assert (fits >= bar_for(fits, 100)).sum() * 20 == (np.tile(fits, 20) >= bar_for(np.tile(fits, 20), 100)).sum()


def test_chance_matches_do_not_grow_with_the_number_of_scenes():
    chance = np.random.default_rng(0)

    def false_share(scenes):
        # Simulated fits of an absent thing, of which one in ten clears the bar for one scene.
        trials = chance.gumbel(BAR_FOR_ONE - 2.25 * TAIL, TAIL, (300, scenes)).astype(np.float32)
        return np.mean([fits.max() >= bar_for(fits, scenes) for fits in trials])

    assert max(map(false_share, (30, 300, 10_000))) < 0.15


def test_what_fills_the_footage_needs_only_the_lowest_bar():
    assert bar_for(np.full(10_000, 6, np.float32), 5000) == LOWEST_BAR
