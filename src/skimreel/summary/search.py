"""Rank the stretches that fit a query."""

import numpy as np

from skimreel.arrays import Flags, Indexes
from skimreel.store.timeline import Timeline
from skimreel.summary.relevance import Relevance, score
from skimreel.summary.spans import Pick

LEVEL = 0.5  # weak neighbours are one moment while their fits differ by less


def runs(chosen: Flags, joined: Flags) -> tuple[Indexes, Indexes]:
    """The first and last shots of each run of chosen ones. `joined` says which shots may follow the one before."""
    follows = chosen & joined & np.roll(chosen, 1)
    return np.flatnonzero(chosen & ~follows), np.flatnonzero(chosen & ~np.roll(follows, -1))


def rank(
    timeline: Timeline, relevance: Relevance, allowed: Flags, limit: int | None, weak: bool
) -> tuple[list[Pick], int]:
    """The best `limit` stretches, best first, and how many there are."""
    fits, matches = relevance.of_shots, relevance.matches
    first, last = runs(matches, timeline.continues)
    if weak:
        level = np.abs(np.diff(fits, prepend=0)) < LEVEL
        weak_first, weak_last = runs(allowed & ~matches, timeline.flows & level)
        first, last = np.append(first, weak_first), np.append(last, weak_last)
    best = np.maximum.reduceat(np.pad(fits, (0, 1)), np.column_stack([first, last + 1]).ravel())[::2]
    return [
        Pick(
            int(first[n]),
            int(last[n]),
            relevance.best_sample(timeline, first[n], last[n]),
            score(best[n]),
            "match" if matches[first[n]] else "weak",
            relevance.query,
        )
        for n in np.lexsort((first, -best, ~matches[first]))[:limit]
    ], len(first)
